import { EVENT_ID, type Event, parseEvents, YAMLException } from "js-yaml";
import type { Json } from "../../runtime/core/json.js";
import { parseJson } from "../../runtime/values/parse-json.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import { type NodeEvent, type Outline, offsetOf, Unreadable, ValueBuilder } from "./build-value.js";
import { MAX_NESTING, MAX_SEPARATORS } from "./limits.js";

export interface Parsed {
  /** Absent if the file could not be read to its end; `findings` says why. */
  value?: Json;
  /** Where the value starts in the text. */
  start?: number;
  findings: Finding[];
  /** By pointer, the text of each value that does not print as it was written. */
  respelled: ReadonlyMap<string, string>;
}

const REMEDIES: [reason: RegExp, remedy: string][] = [
  [/^tab/, "Indent with spaces."],
  [
    /flow collection|deficient/,
    "Close each bracket and quote. Inside `[ ]` or `{ }`, put text that holds `,[]{}` in quotes.",
  ],
  [/escape|hexadecimal/, "Use single quotes, in which a backslash is plain text."],
  [/quoted scalar/, "Close the quotes."],
  [/non-printable|null byte|JSON character/, "Remove the control character, and save the file as UTF-8."],
];
const GENERAL_REMEDY =
  "Line up the keys of each mapping, and put text in quotes if it holds `: ` or starts with a sign.";

/** What pasting from a web page or a chat leaves behind, and the parser blames on something else. */
const PASTED: [pattern: RegExp, message: string, remedy: string][] = [
  [/^(?=```)/m, "This line is a Markdown fence.", "Remove it, and the one at the end."],
  [
    /^ *(?:[^\s:]+:|-)?(?=\u00a0)/m,
    "This is a no-break space, which YAML reads as a letter.",
    "Type an ordinary space.",
  ],
];

/** At the start of a line, where no block of text can hold one. `=======` counts only if it is alone there. */
const CONFLICT_MARKER = /^(?:(?:<{7,}|>{7,}|\|{7,})(?: .*)?|={7})$/m;

export function unparsed(finding: Finding): Parsed {
  return { findings: [finding], respelled: new Map() };
}

/** Reads one document of YAML, of which JSON is a part. */
export function parse(file: string, text: string, outline?: Outline): Parsed {
  const fault = (code: string, offset: number, message: string, remedy: string): Parsed =>
    unparsed({ ...error(code, placeIn(file), message, remedy), offset });
  if (hasTooManySeparators(text)) {
    const message = `This file has more than ${MAX_SEPARATORS} lines, commas and brackets.`;
    return fault("file-too-large", 0, message, "Split it.");
  }
  // Before parsing, since YAML can read a marker as a key or a value.
  const marker = CONFLICT_MARKER.exec(text);
  if (marker) {
    const remedy = "Keep one side of each conflict, and remove the lines of <<<<<<<, ======= and >>>>>>>.";
    return fault(
      "merge-conflict",
      marker.index,
      "This line is a marker of an unresolved merge conflict.",
      remedy,
    );
  }
  try {
    const jsonFault = /\.json$/i.test(file) ? findJsonFault(text) : undefined;
    if (jsonFault !== undefined) {
      const remedy =
        "Correct it here. JSON has no comments, trailing commas, single quotes, NaN or Infinity.";
      return fault("invalid-syntax", jsonFault, "This is not valid JSON.", remedy);
    }
    const events = parseEvents(text, { maxDepth: MAX_NESTING });
    const [first, second] = documentRoots(events);
    if (first === undefined) return fault("empty-file", 0, "This file is empty.", "Fill it in or delete it.");
    if (second !== undefined) {
      const offset = offsetOf(events[second] as NodeEvent);
      return fault(
        "several-documents",
        offset,
        "This file holds more than one YAML document.",
        "Give each its own file.",
      );
    }
    const builder = new ValueBuilder(file, text, events, outline);
    const value = builder.build(first);
    return {
      value,
      start: offsetOf(events[first] as NodeEvent),
      findings: builder.findings,
      respelled: builder.respelled,
    };
  } catch (thrown) {
    if (thrown instanceof Unreadable) return unparsed(thrown.finding);
    if (!(thrown instanceof YAMLException)) throw thrown;
    const { reason, mark } = thrown;
    const offset = mark?.position ?? 0;
    if (reason.startsWith("nesting")) {
      return fault(
        "file-too-large",
        offset,
        `This file nests more than ${MAX_NESTING} levels deep.`,
        "Flatten it.",
      );
    }
    for (const [pattern, message, remedy] of PASTED) {
      const match = pattern.exec(text.slice(0, offset + 3));
      if (match) return fault("invalid-syntax", match.index + match[0].length, message, remedy);
    }
    const remedy = REMEDIES.find(([pattern]) => pattern.test(reason))?.[1] ?? GENERAL_REMEDY;
    return fault("invalid-syntax", offset, `This is not valid YAML: ${reason}.`, remedy);
  }
}

/** Counted in the text, since the parser holds every value before it gives the first. */
function hasTooManySeparators(text: string): boolean {
  if (text.length <= MAX_SEPARATORS) return false;
  const separator = /[,\r\n[{]\s*|[-?]\s/g;
  let count = 0;
  while (count <= MAX_SEPARATORS && separator.test(text)) count++;
  return count > MAX_SEPARATORS;
}

/** Read as YAML, a `//` comment in JSON would silently become part of the next key. */
function findJsonFault(text: string): number | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch {
    const result = parseJson(text, MAX_NESTING);
    return result.fault && text.trim() !== "" ? result.fault.offset : undefined;
  }
}

/** The first event of each document that has content; a stray `---` at the end is no document. */
function documentRoots(events: readonly Event[]): number[] {
  const roots: number[] = [];
  for (let index = 1; index < events.length; index++) {
    const event = events[index] as Event;
    const blank = event.type === EVENT_ID.POP || (event.type === EVENT_ID.SCALAR && event.valueStart < 0);
    if (events[index - 1]?.type === EVENT_ID.DOCUMENT && !blank) roots.push(index);
  }
  return roots;
}
