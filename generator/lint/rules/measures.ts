import type { Field } from "../model.js";
import { eachField, onDescription, onWords, type Rule } from "../rule.js";
import { type Dimension, SHORT_UNIT, unitsIn } from "../text/units.js";
import { ID_WORDS } from "../text/vocabulary.js";
import { phrases, quote, sentencesOf, stemOf, wordSet, wordsOf } from "../text/words.js";

interface Measure {
  noun: string;
  dimensions: Dimension[];
  /** As the head of a field's name, or of its description. */
  words: ReadonlySet<string>;
  opening?: RegExp;
  /** A unit to suggest. */
  unit: string;
}

const MEASURES: Measure[] = [
  {
    noun: "a duration",
    dimensions: ["time"],
    words:
      wordSet(`timeout duration delay interval ttl wait sleep pause cooldown backoff lifetime lifespan expiry
      expiration expire retention validity latency lookback snooze grace time deadline eta`),
    opening: phrases(`how (?:long|soon|often|far (?:back|ahead|in advance)|much time), this long,
      (?:longer|older|newer) than this, ^(?:the )?(?:length|amount|period) of time,
      ^(?:the )?time (?:to|until|before|between|after|allowed),
      length of (?:the |a )?(?:meeting|break|call|session|stay|trial|video|recording|event|slot|appointment|visit)`),
    unit: "seconds",
  },
  {
    noun: "an amount of money",
    dimensions: ["money", "share"],
    words:
      wordSet(`amount price cost fee salary wage fare tip deposit subtotal surcharge refund revenue spend income
      rent discount tax worth funds commission compensation payout reimbursement donation`),
    opening:
      phrases(`^how much (?:money|to (?:pay|refund|charge|give back|credit|transfer|spend)), ^(?:the )?(?:sum|money),
      is worth, (?:total|price|cost|amount|balance) (?:is |of )?(?:above|below|over|under|at least|at most) this, (?:spending|credit|price|cost) (?:limit|cap|ceiling), to (?:pay|spend|refund)$,
      be (?:charged|paid|spent|refunded)$`),
    unit: "cents",
  },
  {
    noun: "a weight",
    dimensions: ["weight"],
    words: wordSet("weight mass"),
    opening: phrases("^how heavy, weighs"),
    unit: "grams",
  },
  {
    noun: "a distance",
    dimensions: ["length"],
    words: wordSet("distance radius altitude elevation diameter thickness mileage"),
    opening: phrases("^how (?:far|wide|tall|high|thick)"),
    unit: "metres",
  },
  { noun: "a size", dimensions: ["size"], words: wordSet("filesize bandwidth"), unit: "bytes" },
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
    { noun: "a quantity", dimensions: ["weight", "other"], words: new Set(), unit: "grams" },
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
    { noun: "a temperature", dimensions: ["other"], words: new Set(), unit: "celsius" },
  ],
  [
    /^(?:speed|velocity)$/,
    phrases("vehicle, car, top speed, speed limit, wind, driving, travel\\w*"),
    { noun: "a speed", dimensions: ["other", "length"], words: new Set(), unit: "kmh" },
  ],
  [
    /^rate$/,
    phrases("tax, interest, discount, vat, commission"),
    { noun: "a rate", dimensions: ["share"], words: new Set(), unit: "percent" },
  ],
];
const QUALIFIERS = wordSet(
  "min max minimum maximum limit total value from to after before in for the a an optional new threshold cap s",
);
const UNITLESS =
  phrases(`number of, how many, count, index, score, relative, unix, epoch, timestamp, utc, priority, rank\\w*,
  font, load balanc\\w+, upstream, node, edge, cosine, vector, similarity, edit, importance, factor, amount of(?! money| time| funds| the| an?\\b| each| this), page size, batch, corner, border, blur, penalty, currency of, \\w+ currency, units?`);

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

function hasUnitElsewhere(field: Field, { dimensions }: Measure): boolean {
  const { siblings, parent, tool, leaf } = field;
  // Beside a currency, a decimal amount is in whole units; a whole number may be in cents.
  const isDecimal = leaf?.kind === "number" && !leaf.integer;
  const gives = ({ words }: Field): boolean =>
    words.includes("unit") ||
    (isDecimal && words.some((word) => ["currency", "token", "coin", "asset", "symbol"].includes(word)));
  const around = `${parent?.description.text ?? ""} ${tool.purpose.text}`;
  return (
    siblings.some(gives) ||
    unitsIn(around.match(/\bin \w+ ?\w*/g)?.join(" ") ?? "").some(({ dimension }) =>
      dimensions.includes(dimension),
    )
  );
}

export const missingUnit: Rule = {
  name: "missing-unit",
  reason: "A number with no unit is a guess between seconds and milliseconds, or euros and cents.",
  wrong: "timeout: { type: integer, description: How long to wait. }",
  right: "timeout_seconds: { type: integer, description: How long to wait. }",
  check: eachField((field) => {
    const { leaf, name, words, description, readable } = field;
    if (
      leaf?.kind !== "number" ||
      leaf.enum ||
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
      (leaf.maximum ?? 2) <= 1
    )
      return undefined;
    const isUnit = ({ dimension, name }: ReturnType<typeof unitsIn>[number]): boolean =>
      measure.dimensions.includes(dimension) ||
      new RegExp(`(?:\\bin|^|_) ?${name.slice(0, -1)}`, "i").test(text);
    if (unitsIn(text).some(isUnit) || hasUnitElsewhere(field, measure)) return undefined;
    return {
      ...onDescription(field),
      message: `\`${name}\` is ${measure.noun} with no unit${description.text ? `: ${quote(description.text)}` : ""}.`,
      remedy: `Put the unit in the name or the description, as in \`${name}_${measure.unit}\` or "in ${measure.unit}".`,
    };
  }),
};

const DATE_NAMES = wordSet(
  "date datetime timestamp time deadline birthday birthdate dob expiry expiration expire at day month",
);
/** Dates only if the description says so, or there is none. */
const MAYBE_DATES = wordSet(
  "since until after before from to on by in out start end when due created updated departure arrival cutoff",
);
const DATED_EVENTS = new Set(
  [
    ...wordSet(
      "create update modify modified place deliver ship due valid expire close open publish schedule start end pay paid sent receive issue",
    ),
  ].map(stemOf),
);
const ABOUT_TIME = phrases(
  "date, day, timestamp, night, moment, (?:start|beginning|end) of the (?:\\w+ )?(?:period|window|stay|meeting|event|trip|booking)",
);
const DATE_OPENING =
  phrases(`^(?:the |a |an |optional )*(?:(?!of|by|for|with)[\\w-]+ ){0,2}(?:date|day|timestamp|datetime|deadline)(?= (?:of|on|for|to|from|by|when|at|that|the|and|after|before|until)\\b|[.,;]| \\(|$),
    ^when (?:the|it|to)(?![^.]*(?:,|true|false)), date of birth, point in time, (?:newer|older|later|earlier) than this, (?:after|before|since|until) this(?=\\.), (?:this|that|given|specified) (?:date|day|time|moment|timestamp)`);
const NO_DATE = phrases(
  "^(?:the )?(?:name|field|column), of the week, weekday, time (?:filter|range|period|frame), hook, rule, condition, applies, trigger",
);
const FORMAT_GIVEN =
  /iso|rfc|yy|hh:|unix|epoch|\d|%[a-z]|natural|relative|cron|today|yesterday|tomorrow|monday|\bformat ?:|e\.g|such as/i;
const PLAIN_DATE = /(?<![\w-])yyyy-mm-dd(?![\w-]| ?(?:t?hh|\[))/i;
const OTHER_FORMS = phrases("or, relative, also, either, empty, blank, range, comma");

function isDate({ words, description, name }: Field): boolean {
  const head = words.at(-1) ?? "";
  const text = description.english;
  if (
    words.some((word) =>
      [
        "format",
        "zone",
        "timezone",
        "range",
        "field",
        "unit",
        "type",
        "id",
        "sort",
        "query",
        "name",
        "filter",
        "text",
        "note",
      ].includes(word),
    )
  )
    return false;
  if (NO_DATE.test(text)) return false;
  if (DATE_OPENING.test(text)) return true;
  if (DATE_NAMES.has(head) || words[0] === "date")
    return (
      name !== "at" && (!["time", "day"].includes(head) || !/durat|how long|week|period|range/i.test(text))
    );
  // `placed_after`, `deliver_on` and `due_by` are dates; `depends_on` and `insert_after` are not.
  if (words.length > 1 && MAYBE_DATES.has(head) && DATED_EVENTS.has(stemOf(words.at(-2) as string)))
    return !/\b(?:id|user|name)\b/i.test(text) && (head !== "by" || words[0] === "due");
  return MAYBE_DATES.has(head) && (text ? ABOUT_TIME.test(text) : /^(?:since|until)$/.test(name));
}

export const missingDateFormat: Rule = {
  name: "missing-date-format",
  reason: 'A date with no format arrives as 03/04/2027, or as "next Tuesday".',
  wrong: "placed_after: { type: string, description: Only orders placed after this day. }",
  right: "placed_after: { type: string, format: date, description: Only orders placed after this day. }",
  check: eachField((field) => {
    const { leaf, name, description, tool, schema, readable } = field;
    if (leaf?.kind !== "string" || leaf.enum || leaf.format || leaf.pattern || !readable || !isDate(field))
      return undefined;
    // A list may have a format that contracts do not know.
    if (tool.places.written(tool.places.definition(leaf), "format") !== undefined) return undefined;
    const stated = PLAIN_DATE.exec(description.english)?.[0];
    if (stated && !OTHER_FORMS.test(description.english.replace(/\bon or\b/gi, "")))
      return {
        ...onWords(description, stated),
        message: `\`${name}\` has its format only in prose, ${quote(stated)}, so nothing checks it.`,
        remedy: "Add `format: date`.",
      };
    const isShown =
      schema.examples ||
      schema.default ||
      /iso ?-?8601|rfc ?3339|yyyy/i.test(tool.purpose.text + (field.parent?.description.text ?? ""));
    if (isShown || FORMAT_GIVEN.test(description.text)) return undefined;
    return {
      ...onDescription(field),
      message: `\`${name}\` is a date or time with no format${description.text ? `: ${quote(description.text)}` : ""}.`,
      remedy: "Add `format: date` or `format: date-time`, or a `pattern` and an example.",
    };
  }),
};
