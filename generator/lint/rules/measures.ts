import { ID_WORDS } from "../../words/vocabulary.js";
import { phrases, quote, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Field } from "../model.js";
import { amongSiblings, eachField, onDescription, type Rule } from "../rule.js";
import { type Dimension, SHORT_UNIT, unitsIn } from "../text/units.js";

interface Measure {
  noun: string;
  dimensions: Dimension[];
  /** As the head of a field's name, or of its description. */
  words: ReadonlySet<string>;
  opening?: RegExp;
}

const MEASURES: Measure[] = [
  {
    noun: "a duration",
    dimensions: ["time"],
    words:
      wordSet(`timeout duration delay interval ttl wait sleep pause cooldown backoff lifetime lifespan expiry
      expiration expire retention validity latency lookback snooze grace time deadline eta`),
    opening: phrases(`how (?:long|soon|early|late|often|far (?:back|ahead|in advance)|much time), this long,
      (?:longer|older|newer) than this, ^(?:the )?(?:length|amount|period) of time,
      ^(?:the )?(?:time|gap) (?:to|until|before|between|after|allowed),
      length of (?:the |a )?(?:meeting|break|call|session|stay|trial|video|recording|event|slot|appointment|visit)`),
  },
  {
    noun: "an amount of money",
    dimensions: ["money", "share"],
    words:
      wordSet(`amount price cost fee salary wage fare tip deposit subtotal surcharge refund revenue spend income
      rent discount tax worth funds commission compensation payout reimbursement donation copay deductible toll fine`),
    opening:
      phrases(`^how much (?:money|to (?:pay|refund|charge|give back|credit|transfer|spend)), ^(?:the )?(?:sum|money),
      is worth, (?:total|price|cost|amount|balance) (?:is |of )?(?:above|below|over|under|at least|at most) this, (?:spending|credit|price|cost) (?:limit|cap|ceiling), to (?:pay|spend|refund)$,
      be (?:charged|paid|spent|refunded)$`),
  },
  {
    noun: "a weight",
    dimensions: ["weight"],
    words: wordSet("weight mass"),
    opening: phrases("^how heavy, weighs?, heaviest, (?:can|may) (?:carry|lift)"),
  },
  {
    noun: "a distance",
    dimensions: ["length"],
    words: wordSet("distance radius altitude elevation diameter thickness mileage odometer"),
    opening: phrases("^how (?:far|wide|tall|high|thick)"),
  },
  {
    noun: "a size",
    dimensions: ["size"],
    words: wordSet("filesize bandwidth ram"),
    opening: phrases(
      "(?:disk|storage) (?:space|quota), memory (?:limit|to (?:reserve|allocate)), (?:how much|amount of) (?:memory|storage)",
    ),
  },
  {
    noun: "a quantity",
    dimensions: ["weight", "other"],
    words: new Set(),
    opening: phrases("(?:how much|amount of|volume of) (?:fuel|water|oil|liquid|energy)"),
  },
];
/** These are measures only of certain things: not the temperature of a model, or the width of a window. */
const IN_CONTEXT: [RegExp, RegExp, Measure][] = [
  [
    /^(?:period|window|lead|notice|frequency)$/,
    phrases(
      "time, before, after, between, notice, grace, valid\\w*, poll\\w*, refresh\\w*, remind\\w*, trial, expir\\w+",
    ),
    MEASURES[0] as Measure,
  ],
  [
    /^(?:total|budget|balance|credit|charge|payment|premium|bid)$/,
    phrases(
      "order, invoice, cart, bill, money, spend\\w*, pa(?:y|id), account, card, customer, trip, campaign, project",
    ),
    MEASURES[1] as Measure,
  ],
  [
    /^age$/,
    phrases("newer, older, cache\\w*, stale, fresh, ticket, order, file, message"),
    MEASURES[0] as Measure,
  ],
  [
    /^(?:quantity|volume|dose|dosage|capacity)$/,
    phrases(
      "how much, dose, dosage, bottle, container, liquid, fuel, water, tank, medic\\w+, drug, ingredient",
    ),
    { noun: "a quantity", dimensions: ["weight", "other"], words: new Set() },
  ],
  [
    /^(?:width|height|length|depth)$/,
    phrases("parcel, package, box, room, person, patient, shipment, cable, vehicle"),
    MEASURES[3] as Measure,
  ],
  [/^size$/, phrases("file, upload, attachment, disk, download, payload"), MEASURES[4] as Measure],
  [
    /^temp(?:erature)?$/,
    phrases(
      "room, thermostat, oven, water, air, heat\\w*, cool\\w*, storage, to set, body, patient, target, outside, fridge, kept",
    ),
    { noun: "a temperature", dimensions: ["other"], words: new Set() },
  ],
  [
    /^(?:speed|velocity)$/,
    phrases("vehicle, car, (?:top|highest|max\\w*) speed, speed limit, wind, driving, travel\\w*"),
    { noun: "a speed", dimensions: ["other", "length"], words: new Set() },
  ],
  [
    /^rate$/,
    phrases("tax, interest, discount, vat, commission"),
    { noun: "a rate", dimensions: ["share"], words: new Set() },
  ],
];
const QUALIFIERS = wordSet(
  "min max minimum maximum limit total value from to after before in for the a an optional new threshold cap s",
);
const UNITLESS =
  phrases(`number of, how many, count, index, score, relative, unix, epoch, timestamp, utc, priority, rank\\w*,
  font, load balanc\\w+, upstream, node, edge, cosine, vector, similarity, edit, importance, factor, ratio, normali[sz]ed, proportion\\w*, embedding, semantic, fuzzy, 0(?:\\.0)? ?(?:-|to|and) ?1(?:\\.0)?(?![.,]?\\d), amount of(?! memory| storage| fuel| water| oil| liquid| energy| money| time| funds| the| an?\\b| each| this), page size, batch, corner, border, blur, penalty, currency of, \\w+ currency, units?`);

function headOf(words: string[]): string {
  return (
    words.findLast((word) => !QUALIFIERS.has(word) && !/^\d/.test(word)) ??
    (words.includes("total") ? "total" : "")
  );
}

function measureOf({ words, description }: Field): Measure | undefined {
  const opening = sentencesOf(description.english)[0] ?? "";
  // The subject of a description ends where its first preposition or clause starts.
  const subject = wordsOf(
    opening.split(/ (?:of|for|to|in|on|at|that|which|per|between|before|after|from)\b|[,(:]/)[0] ?? "",
  );
  const heads = [headOf(words), ...(subject.length <= 4 ? [headOf(subject)] : [])];
  const context = `${words.join(" ")} ${opening}`;
  return (
    MEASURES.find((measure) => measure.opening?.test(opening)) ??
    heads.map((head) => MEASURES.find((measure) => measure.words.has(head))).find(Boolean) ??
    IN_CONTEXT.find(([head, cue]) => heads.some((word) => head.test(word)) && cue.test(context))?.[2]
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

export const missingUnit: Rule = {
  name: "missing-unit",
  reason: "A number with no unit is a guess between seconds and milliseconds, or euros and cents.",
  wrong: "timeout: { type: integer, description: How long to wait. }",
  right: "timeout_seconds: { type: integer, description: How long to wait. }",
  check: eachField((field) => {
    const { leaf, name, words, description, readable } = field;
    if (
      leaf?.kind !== "number" ||
      field.enumerated ||
      !readable ||
      words.some((word) => ID_WORDS.has(word) || word === "count" || word === "num")
    )
      return undefined;
    // `max_periods` counts periods.
    const measure = /(?:period|time|interval|payment|charge|refund|credit|wait)s$/i.test(name)
      ? undefined
      : measureOf(field);
    const text = `${words.join(" ")}. ${description.text} ${field.schema.title ?? ""}`;
    if (
      !measure ||
      UNITLESS.test(text) ||
      SHORT_UNIT.test(text) ||
      words.at(-1) === "s" ||
      (leaf.maximum ?? 2) <= 1 ||
      (measure.dimensions[0] !== "time" && isFraction(field.schema.default))
    )
      return undefined;
    const isUnit = ({ dimension, name }: ReturnType<typeof unitsIn>[number]): boolean =>
      measure.dimensions.includes(dimension) ||
      new RegExp(`(?:\\bin|^|_) ?${name.slice(0, -1)}`, "i").test(text);
    if (unitsIn(text).some(isUnit) || hasUnitElsewhere(field, measure)) return undefined;
    return {
      ...onDescription(field),
      message: `\`${name}\` is ${measure.noun} with no unit${description.text ? `: ${quote(description.text)}` : ""}.`,
      remedy: `Say in the name or the description which ${measure.dimensions[0] === "money" ? "currency and unit" : "unit"} the tool expects.`,
    };
  }),
};
