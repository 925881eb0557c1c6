import { ID_WORDS } from "../../words/vocabulary.js";
import { phrases, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { amongSiblings, type Rule } from "../rule.js";
import { openingOf, subjectOf } from "../text/subject.js";
import { type Dimension, SHORT_UNIT, type Unit, unitsIn } from "../text/units.js";
import { eachGap, type Gap } from "./gaps.js";

const THINGS = "parcel, package, box, room, person, patient, user, shipment, cable, vehicle";

/** Something that is measured. It is known by the head of a name or description, or by how a description opens. */
interface Measure {
  dimensions: Dimension[];
  heads: ReadonlySet<string>;
  /** Where the head is a measure only of certain things: not the temperature of a model, or the width of a window. */
  context?: RegExp;
  opening?: RegExp;
}

const measure = (
  dimensions: Dimension[],
  heads: string,
  cues: { context?: string; opening?: string } = {},
): Measure => ({
  dimensions,
  heads: wordSet(heads),
  context: cues.context ? phrases(cues.context) : undefined,
  opening: cues.opening ? phrases(cues.opening) : undefined,
});

const MEASURES = [
  measure(
    ["time"],
    `timeout duration delay interval ttl wait sleep pause cooldown backoff lifetime lifespan expiry expiration expire
    retention validity latency lookback snooze grace time deadline eta`,
    {
      opening: `how (?:long|soon|early|late|often|far (?:back|ahead|in advance)|much time), this long, (?:longer|older|newer) than this,
      ^(?:length|amount|period) of time, ^(?:time|gap) (?:to|until|before|between|after|allowed),
      length of (?:the |a )?(?:meeting|break|call|session|stay|trial|video|recording|event|slot|appointment|visit)`,
    },
  ),
  measure(
    ["money", "share"],
    `amount price cost fee salary wage fare tip deposit subtotal surcharge refund revenue spend income rent discount tax
    worth funds commission compensation payout reimbursement donation copay deductible toll fine`,
    {
      opening:
        "^how much (?:money|to (?:pay|refund|charge|transfer|spend)), ^sum, is worth, spending limit, to (?:pay|spend|refund)$",
    },
  ),
  measure(["length"], "distance radius altitude elevation diameter thickness mileage odometer", {
    opening: "^how (?:far|wide|tall|high|thick)",
  }),
  measure(["size"], "filesize bandwidth ram", {
    opening:
      "(?:disk|storage) (?:space|quota), memory (?:limit|to (?:reserve|allocate)), (?:how much|amount of) (?:memory|storage)",
  }),
  measure(["weight"], "weight mass", { context: `${THINGS}, load, body, item, product, heav\\w+` }),
  measure(["length"], "width height length depth", { context: THINGS }),
  measure(["time"], "period window lead notice frequency age", {
    context:
      "time, before, after, between, notice, grace, valid\\w*, poll\\w*, refresh\\w*, remind\\w*, trial, expir\\w+, newer, cache\\w*",
  }),
  measure(["money", "share"], "total budget balance credit charge payment premium bid", {
    context:
      "order, invoice, cart, bill, money, spend\\w*, pa(?:y|id), account, card, customer, trip, campaign, project",
  }),
  measure(["weight", "other"], "quantity volume dose dosage capacity", {
    context:
      "how much, dose, dosage, bottle, container, liquid, fuel, water, tank, medic\\w+, drug, ingredient",
  }),
  measure(["size"], "size", { context: "file, upload, attachment, disk, download, payload" }),
  measure(["other"], "temperature temp", {
    context: "room, thermostat, oven, water, air, heat\\w*, cool\\w*, to set, body, patient, target, outside",
  }),
  measure(["other", "length"], "speed velocity", {
    context: "vehicle, car, (?:top|highest|max\\w*) speed, speed limit, wind, travel\\w*",
  }),
  measure(["other"], "angle loudness pressure density energy amplitude acceleration torque"),
  measure(["share"], "rate", { context: "tax, interest, discount, vat, commission, growth, inflation" }),
];
/** Numbers that mean nothing without the ends of their scale. */
const SCALED = wordSet(
  "threshold rating score precision confidence sensitivity brightness opacity intensity quality priority",
);
const QUALIFIERS = wordSet(
  "min max minimum maximum limit total value from to after before in for the a an optional new threshold cap s",
);
const UNITLESS =
  phrases(`number of, (?:how|this) many, (?<=\\()in \\w+s(?=\\)), count, index, score, relative, unix, epoch, timestamp, utc, priority, rank\\w*,
  font, load balanc\\w+, upstream, node, edge, cosine, vector, similarity, edit, importance, factor, ratio, normali[sz]ed, proportion\\w*, embedding, semantic, fuzzy, 0(?:\\.0)? ?(?:-|to|and) ?1(?:\\.0)?(?![.,]?\\d), amount of(?! memory| storage| fuel| water| oil| liquid| energy| money| time| funds| the| an?\\b| each| this), page size, batch, corner, border, blur, penalty, currency of, \\w+ currency, units?`);

const CALCULATES = /^(?:\w+ ){0,3}(?:calculat|comput|convert)|\b(?:area|circumference)\b/i;

function headOf(words: string[]): string {
  return (
    words.findLast((word) => !QUALIFIERS.has(word) && !/^\d/.test(word)) ??
    (words.includes("total") ? "total" : "")
  );
}

function measureOf({ words, description }: Field): Measure | undefined {
  const opening = openingOf(description.english);
  const heads = [headOf(words), headOf(subjectOf(description.english))];
  return MEASURES.find(
    (measure) =>
      measure.opening?.test(opening) ||
      (heads.some((head) => measure.heads.has(head)) &&
        (measure.context?.test(`${words.join(" ")} ${opening}`) ?? true)),
  );
}

const namesAround = amongSiblings((siblings) => new Set(siblings.flatMap(({ words }) => words)));

function hasUnitElsewhere(field: Field, { dimensions }: Measure): boolean {
  const { parent, tool, leaf } = field;
  // Beside a currency, a decimal amount is in whole units; a whole number may be in cents.
  const isDecimal = leaf?.kind === "number" && !leaf.integer;
  const givers = ["unit", ...(isDecimal ? ["currency", "token", "coin", "asset", "symbol"] : [])];
  const around = `${parent?.description.text ?? ""} ${tool.purpose.text}`;
  return (
    givers.some((word) => namesAround(field).has(word)) ||
    unitsIn(around.match(/\bin \w+ ?\w*/g)?.join(" ") ?? "").some(({ dimension }) =>
      dimensions.includes(dimension),
    )
  );
}

const isFraction = (value: unknown): boolean => typeof value === "number" && value > 0 && value < 1;

function lacksScale({ leaf, words, description, schema, depth }: Field): boolean {
  const isScaled = [words, subjectOf(description.english)].some((phrase) => SCALED.has(phrase.at(-1) ?? ""));
  if (leaf?.kind !== "number" || !isScaled || schema.default || schema.examples) return false;
  if (depth > (description.text ? 2 : 1)) return false;
  // The priority of a protocol's records, such as MX, has that protocol's scale.
  if (/\bpriority (?:of|for) (?:an? |the )?[A-Z]{2}/.test(description.text)) return false;
  const told = description.text.replace(/default\D*0[.0]*/i, "");
  const isTold = /\d|number of|count|digits|places|high|low|larger|smaller/i.test(told);
  return leaf.maximum === undefined && !isTold && unitsIn(description.text).length === 0;
}

const SCALE = { lack: "the scale", remedy: "Give the lowest and the highest value, and say what they mean." };
const THRESHOLD = {
  lack: "the unit or scale",
  remedy:
    "Say what it is measured in. If that depends on another field, say it for each of that field's values.",
};

export function unstatedUnit(field: Field): Gap | undefined {
  const { leaf, name, words, description } = field;
  const isCount = words.some((word) => ID_WORDS.has(word) || word === "count" || word === "num");
  // `max_periods` counts periods.
  const isPlural = /(?:period|time|interval|payment|charge|refund|credit|wait)s$/i.test(name);
  if (leaf?.kind !== "number" || field.enumerated || isCount || isPlural) return undefined;
  const measure = measureOf(field);
  if (!measure) return lacksScale(field) ? (/threshold/i.test(name) ? THRESHOLD : SCALE) : undefined;
  // A formula gives its answer in whatever unit of money or length it was given.
  const isAnyUnit = measure.dimensions[0] === "money" || ["radius", "diameter"].includes(words.at(-1) ?? "");
  if (isAnyUnit && !field.tool.writes && CALCULATES.test(field.tool.purpose.english)) return undefined;
  // Science has more units than any list.
  if (measure.dimensions[0] === "other" && /\bin (?!the|an?\b|which|this)\w|\w\/\w/.test(description.text))
    return undefined;
  const text = `${words.join(" ")}. ${description.text} ${field.schema.title ?? ""}`;
  const isRatio =
    (leaf.maximum ?? 2) <= 1 || (measure.dimensions[0] !== "time" && isFraction(field.schema.default));
  if (isRatio || UNITLESS.test(text) || SHORT_UNIT.test(text) || words.at(-1) === "s") return undefined;
  const isUnit = ({ dimension, name }: Unit): boolean =>
    measure.dimensions.includes(dimension) ||
    new RegExp(`(?:\\bin|^|_) ?${name.slice(0, -1)}`, "i").test(text);
  if (unitsIn(text).some(isUnit) || hasUnitElsewhere(field, measure)) return undefined;
  const lack = measure.dimensions[0] === "money" ? "currency and unit" : "unit";
  return {
    lack: `the ${lack}`,
    remedy: `Say in the name or the description which ${lack} the tool expects.`,
  };
}

export const missingUnit: Rule = {
  name: "missing-unit",
  reason: "A number with no unit or scale is a guess between seconds and milliseconds, or euros and cents.",
  wrong: "timeout: { type: integer, description: How long to wait. }",
  right: "timeout_seconds: { type: integer, description: How long to wait. }",
  ...eachGap(unstatedUnit),
};
