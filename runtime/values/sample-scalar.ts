import type { NumberSchema, StringSchema } from "../core/schema.js";
import { numberVerdicts, stringVerdicts } from "./limits.js";
import type { Random } from "./random.js";
import { samplePattern } from "./sample-pattern.js";
import { lengthOf } from "./validator.js";

const TRIES = 24;
const WORDS = [
  "alpha",
  "",
  "two words",
  "null",
  "12",
  '{"a":1}',
  'a "quote" \\',
  "naïve 中文 😀",
  "line\nbreak",
];
const DAY = "20[12]\\d-(0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])";
const TIME = "(0\\d|1\\d|2[0-3]):[0-5]\\d:[0-5]\\dZ";
const ADDRESS = "https://example\\.com/[a-z]+";
const EMAIL = "[a-z]+@example\\.com";
const HOST = "[a-z]+\\.example";

/** For each format, a pattern whose every match has it. */
export const FORMAT_PATTERNS = new Map(
  Object.entries({
    date: DAY,
    time: TIME,
    "iso-time": TIME,
    "date-time": `${DAY}T${TIME}`,
    "iso-date-time": `${DAY}T${TIME}`,
    duration: "P[1-9]DT[1-9]H",
    uri: ADDRESS,
    url: ADDRESS,
    "uri-reference": ADDRESS,
    "uri-template": ADDRESS,
    iri: ADDRESS,
    "iri-reference": ADDRESS,
    email: EMAIL,
    "idn-email": EMAIL,
    hostname: HOST,
    "idn-hostname": HOST,
    ipv4: "192\\.0\\.2\\.[1-9]\\d?",
    ipv6: "2001:db8::[1-9a-f]{1,4}",
    regex: "[a-z]+",
    uuid: "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}",
    "json-pointer": "/[a-z]+",
    "json-pointer-uri-fragment": "#/[a-z]+",
    "relative-json-pointer": "0/[a-z]+",
    byte: "([A-Za-z0-9]{4})+",
  }),
);

/** A string that meets the schema's own limits, if one is found. Its rules are not heeded. */
export function sampleString(schema: StringSchema, random: Random, plain: boolean): string | undefined {
  const { minLength = 0, maxLength = Number.POSITIVE_INFINITY, pattern, format } = schema;
  const meets = (text: string): boolean => stringVerdicts(schema, text).every(Boolean);
  if (schema.enum) return random.pick(schema.enum.filter(meets));

  const sources = [FORMAT_PATTERNS.get(format ?? ""), pattern].filter((source) => source !== undefined);
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const stretch = random.pick([0, 2, 4, 8, minLength, minLength * 2]);
    const drawn =
      sources.length > 0
        ? samplePattern(random.pick(sources), random, stretch)
        : plain
          ? "a"
          : random.pick(WORDS);
    const sized =
      [...drawn].slice(0, maxLength).join("") + "a".repeat(Math.max(0, minLength - lengthOf(drawn)));
    const found = [drawn, sized].find(meets);
    if (found !== undefined) return found;
  }
  return schema.examples?.filter((example) => typeof example === "string").find(meets);
}

/** A number that meets the schema's own limits, if one is found. Bounds are drawn often. */
export function sampleNumber(schema: NumberSchema, random: Random, plain: boolean): number | undefined {
  const { integer, multipleOf, format } = schema;
  const {
    minimum = -Infinity,
    maximum = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
  } = schema;
  const meets = (value: number): boolean => numberVerdicts(schema, value).every(Boolean);
  if (schema.enum) return random.pick(schema.enum.filter(meets));

  const [low, high] = [Math.max(minimum, exclusiveMinimum), Math.min(maximum, exclusiveMaximum)];
  const anchors = [1, 0, low, high, (low + high) / 2].filter(Number.isFinite);
  const step = multipleOf ?? (integer || format?.startsWith("int") ? 1 : undefined);
  const snap = (value: number): number =>
    (step ? Number((Math.round(value / step) * step).toPrecision(16)) : value) + 0;
  const near = anchors.flatMap((anchor) => [anchor, anchor + (step ?? 1), anchor - (step ?? 1)]);
  const spread = Array.from(
    { length: plain ? 0 : 4 },
    () => random.pick(anchors) + (random.integer(-400, 400) / 4) * (step ?? 1),
  );
  // An integer that is a multiple of 0.3 may be many steps from any bound.
  const stepped = (): number[] =>
    anchors.flatMap((anchor) =>
      Array.from({ length: 201 }, (_, index) => anchor + (index - 100) * (step ?? 1)),
    );
  let fitting = [...near, ...spread].map(snap).filter(meets);
  if (fitting.length === 0)
    fitting = stepped()
      .map((value) => Number(snap(value).toPrecision(14)))
      .filter(meets);
  return plain ? fitting[0] : random.pick(fitting);
}
