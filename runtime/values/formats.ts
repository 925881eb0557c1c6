import ajvFormats from "ajv-formats/dist/formats.js";
import { getOwn } from "../core/json.js";
import { asciiEmail, asciiHostname, asciiIri } from "./international.js";
import { Pattern } from "./pattern.js";
import { isTimeLimited, takeSteps } from "./steps.js";

type Test = true | RegExp | ((value: never) => boolean);
type Format = Test | { type?: "number"; validate: Test };

const STANDARD = ajvFormats.fullFormats as Record<string, Format>;
const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?(?:z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/i;
const SECONDS_AT = "hh:mm:".length;
const URL_PATTERN = new Pattern(STANDARD.url as RegExp);
/** Compiling some patterns takes quadratic time: about one step for this many pairs of characters. */
const PAIRS_PER_STEP = 2500;

function isRegex(text: string): boolean {
  if (isTimeLimited()) takeSteps(Math.ceil(text.length ** 2 / PAIRS_PER_STEP));
  return passes(STANDARD.regex as Format, text);
}

function isTime(text: string): boolean {
  if (!TIME.test(text)) return false;
  // A leap second must end a day in UTC. Its fraction is left out, since a long one would round up to 61.
  return !text.startsWith("60", SECONDS_AT) || passes(STANDARD.time as Format, text.replace(/\.\d+/, ""));
}

/** A format that is another one once its text is written in ASCII. */
function international(format: string, toAscii: (text: string) => string | undefined): Test {
  return (text: string): boolean => {
    const ascii = toAscii(text);
    return ascii !== undefined && hasFormat(format, ascii);
  };
}

/** ajv-formats, less the forms that it passes and the standards do not: executors could not parse those. */
const FORMATS: Record<string, Format> = {
  ...STANDARD,
  url: (text: string): boolean => URL_PATTERN.test(text),
  regex: isRegex,
  time: isTime,
  "date-time": (text: string): boolean =>
    /^t$/i.test(text.charAt(10)) && hasFormat("date", text.slice(0, 10)) && isTime(text.slice(11)),
  uuid: /^[0-9a-f]{8}-(?:[0-9a-f]{4}-){3}[0-9a-f]{12}$/i,
  hostname: (text: string): boolean => !text.endsWith(".") && passes(STANDARD.hostname as Format, text),
  byte: (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
  iri: international("uri", asciiIri),
  "iri-reference": international("uri-reference", asciiIri),
  "idn-hostname": international("hostname", asciiHostname),
  "idn-email": international("email", asciiEmail),
};

export const FORMAT_NAMES: readonly string[] = Object.keys(FORMATS);

/** The type of the values that a format constrains, or undefined if the format is unknown. */
export function typeOfFormat(name: string): "string" | "number" | undefined {
  const format = getOwn(FORMATS, name);
  if (format === undefined) return undefined;
  return typeof format === "object" && "type" in format && format.type === "number" ? "number" : "string";
}

export function hasFormat(name: string, value: string | number): boolean {
  return passes(FORMATS[name] as Format, value);
}

function passes(format: Format, value: string | number): boolean {
  const test = typeof format === "object" && "validate" in format ? format.validate : format;
  if (test === true) return true;
  return test instanceof RegExp ? test.test(String(value)) : test(value as never);
}
