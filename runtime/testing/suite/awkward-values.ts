import type { NumberSchema, StringSchema } from "../../core/schema.js";
import { UNICODE } from "./valid-cases.js";

// These reach real executors, some of them careless. So each may break a parser, but none does harm once parsed:
// there is no statement to run, no redirection, and no path that names a folder outside the sandbox.
const METACHARACTERS = {
  SQL: ["O'Brien", 'say "hi', "100%_", "a;b--"],
  "a regular expression": ["(", "[a", "*a", "c++", "a\\", "$&$1"],
  "a path": ["../toolc-no-such-file", "/dev/null/toolc", "toolc/no/such"],
  "a URL": ["%zz", "a?b=c&d#e"],
  markup: ["<a&", "{{a}} ${b", "a,b|c:d"],
};
const INHERITED_NAMES = ["__proto__", "constructor", "toString"];

export const AWKWARD_KEYS = [...INHERITED_NAMES, "", "a.b c'", "ключ😀"];

export type Labelled<Value> = [what: string, value: Value];

const labelled = <Value>(what: string, values: readonly Value[]): Labelled<Value>[] =>
  values.map((value) => [what, value]);

/** Texts that could stand in for `known`. The schema may refuse any of them. */
export function awkwardTexts(
  { minLength = 0, maxLength, format }: StringSchema,
  known: string,
): Labelled<string>[] {
  if (format?.includes("email")) {
    const locals = ["o'brien+tag", "First.Last", "a", "constructor", "jörg"];
    return labelled(
      "with an unusual local part",
      locals.map((local) => known.replace(/^.*@/, `${local}@`)),
    );
  }
  if (URL.canParse(known) && known.includes("//")) {
    const { origin } = new URL(known);
    const ends = ["", "/", "/a%20b/K%C3%B6ln/?q=a&q=%25#top"];
    return labelled(
      "with an unusual path",
      ends.map((end) => origin + end),
    );
  }
  const texts = [
    ...labelled("in other scripts", ["Zoë Straße", "日本語", "😀"]),
    ...labelled("in awkward Unicode", UNICODE),
    ...labelled("as white space", [" ", "a\nb\r\n\tc"]),
    ...labelled("as the text of another type", ["0", "null"]),
    ...labelled("as a name that every object inherits", INHERITED_NAMES),
    ...Object.entries(METACHARACTERS).flatMap(([of, some]) => labelled(`with metacharacters of ${of}`, some)),
  ];
  const padded = (text: string): string => text + "a".repeat(Math.max(0, minLength - [...text].length));
  // Upper case makes each of these longer.
  const longest = maxLength !== undefined && maxLength <= 4096 ? ["😀", "ß", "&"] : [];
  return [
    ...texts.map(([what, text]): Labelled<string> => [what, padded(text)]),
    ...labelled("in another case", [known.toUpperCase(), known.toLowerCase()]),
    ...labelled("with something added", [` ${known} `, `${known}'`, `${known} é😀`]),
    ...labelled(
      "at its longest, in one awkward character",
      longest.map((one) => one.repeat(maxLength ?? 0)),
    ),
  ];
}

/** Nothing huge is sent where the schema has no bound: an executor might loop that often. */
export function awkwardNumbers({ minimum, maximum }: NumberSchema, known: number): number[] {
  const inside = [(minimum ?? Number.NaN) + 1, (maximum ?? Number.NaN) - 1];
  const near = [known + 1, known - 1, known * 2, known + 0.5];
  return [0, 1, -1, 2, 3, 7, 100, 0.1, 0.07, 19.99, ...near, ...inside].filter(Number.isFinite);
}

const TIMES = ["00:00:00Z", "23:59:59.999Z", "12:00:00.123456Z", "00:30:00+14:00", "23:30:00-09:30"];

/** The ends of months, years and epochs, and the same of days. Undefined if the text is no date or time. */
export function edgeTimes({ format = "" }: StringSchema, known: string): string[] | undefined {
  if (format === "duration") return ["PT0S", "P1W", "P1M", "P1Y2M3DT4H5M6S", "PT36H"];
  if (/^(iso-)?time$/.test(format)) return TIMES;
  if (/^\d\d:\d\d$/.test(known)) return ["00:00", "09:08", "12:00", "23:59"];
  const [, year, day, rest] = /^(\d{4})(-\d\d-\d\d)(T.*)?$/i.exec(known) ?? [];
  if (year === undefined) return undefined;
  const leapYear = (Math.floor(Number(year) / 4) + 1) * 4;
  const days = [
    ...["01-01", "01-31", "02-28", "03-31", "08-09", "12-31"].map((edge) => `${year}-${edge}`),
    // One of each day of the week.
    ...[22, 23, 24, 25, 26, 27, 28].map((date) => `${year}${day?.slice(0, 4)}${date}`),
    ...[`${leapYear}-02-29`, "1969-12-31", "1970-01-01", "2038-01-20", "2099-12-31"],
  ];
  return [
    ...days.map((one) => one + (rest ?? "")),
    ...(rest ? TIMES.map((time) => `${year}${day}T${time}`) : []),
  ];
}
