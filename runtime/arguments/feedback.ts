import type { Issue } from "../core/issue.js";
import type { Json } from "../core/json.js";
import { wellFormedJson } from "../results/text.js";
import { clip, clipStart } from "./clip.js";

const MAX_BYTES = 1024;
const MAX_QUOTE_BYTES = 8192;
const MAX_NAME_BYTES = 128;
/** More entries than this could never fit, so they are only counted. */
const MAX_ENTRIES = 256;

/** An error as the model is to be told it. */
export interface Feedback {
  code: string;
  retryable: boolean;
  message?: string;
  repair?: string;
  issues?: readonly Issue[];
  /** Issues that were left out already. */
  omitted?: number;
  details?: Json;
  /** What a backend said. It is shown as `details`, and has a limit of its own. */
  quote?: string | undefined;
  suggestion?: string;
  /** What may be named instead, such as tools. */
  choices?: readonly string[];
  statusTool?: string;
  retryAfterMs?: number;
}

/** The bytes allowed for each kind of text. */
interface Wording {
  prose: number;
  expected: number;
  /** Issues that read alike share one entry, and their values are not quoted. */
  grouped?: true;
  withoutDetails?: true;
}

const FULL: Wording = { prose: MAX_BYTES, expected: MAX_BYTES };
const GROUPED: Wording[] = [
  { prose: MAX_BYTES, expected: 400, grouped: true },
  { prose: MAX_BYTES, expected: 160, grouped: true, withoutDetails: true },
  { prose: 440, expected: 80, grouped: true, withoutDetails: true },
  { prose: 320, expected: 40, grouped: true, withoutDetails: true },
];
/** With no entries this always fits: two texts of 240 bytes and three names of 128. */
const TERSEST: Wording = { prose: 240, expected: 0, grouped: true, withoutDetails: true };
const WORDINGS = [FULL, { ...FULL, expected: 600 }, { ...FULL, expected: 300 }, ...GROUPED];

/**
 * Valid JSON of at most 1 KB. What does not fit gives way in this order: long wording, repeats of a
 * mistake in other items of a list, what is acceptable, and only then whole fields, which are counted.
 */
export function feedbackText(feedback: Feedback): string {
  const { issues = [], choices = [], quote } = feedback;
  if (quote) return render({ ...feedback, details: clip(quote, MAX_QUOTE_BYTES) }, FULL, 0);
  if (issues.length + choices.length <= MAX_ENTRIES) {
    for (const wording of WORDINGS) {
      const text = render(feedback, wording, MAX_ENTRIES);
      if (fits(text)) return text;
    }
  }
  const { firsts, repeats } = splitRepeats(
    issues,
    (issue) => issue.path.replace(/\[\d+\]/g, "[]") + issue.problem,
  );
  const ranked = { ...feedback, issues: [...firsts, ...repeats] };
  const needed = Math.min(firsts.length, MAX_ENTRIES);
  const wording = GROUPED.find((candidate) => fits(render(ranked, candidate, needed))) ?? TERSEST;
  let [most, tooMany] = [0, MAX_ENTRIES + 1];
  while (tooMany - most > 1) {
    const count = (most + tooMany) >> 1;
    if (fits(render(ranked, wording, count))) most = count;
    else tooMany = count;
  }
  return render(ranked, wording, most);
}

/** Separates the first item of each kind from the later ones, keeping their order. */
export function splitRepeats<T>(
  items: readonly T[],
  kindOf: (item: T) => string,
): { firsts: T[]; repeats: T[] } {
  const firsts = new Map<string, T>();
  const repeats: T[] = [];
  for (const item of items) {
    const kind = kindOf(item);
    if (firsts.has(kind)) repeats.push(item);
    else firsts.set(kind, item);
  }
  return { firsts: [...firsts.values()], repeats };
}

function fits(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_BYTES;
}

function render(feedback: Feedback, wording: Wording, count: number): string {
  const { issues = [], choices = [], omitted = 0 } = feedback;
  const shownIssues = issues.slice(0, count);
  const shownChoices = choices.slice(0, count - shownIssues.length);
  const error = {
    code: clip(feedback.code, MAX_NAME_BYTES),
    retryable: feedback.retryable,
    message: clipped(feedback.message, wording.prose),
    repair: clipped(feedback.repair, wording.prose),
    suggestion: clipped(feedback.suggestion, MAX_NAME_BYTES),
    statusTool: clipped(feedback.statusTool, MAX_NAME_BYTES),
    retryAfterMs: feedback.retryAfterMs,
    details: wording.withoutDetails ? undefined : feedback.details,
    issues: shownIssues.length > 0 ? entries(shownIssues, wording) : undefined,
    moreIssues: omitted + issues.length - shownIssues.length || undefined,
    choices: shownChoices.length > 0 ? shownChoices : undefined,
    moreChoices: choices.length - shownChoices.length || undefined,
  };
  return wellFormedJson(JSON.stringify({ error }));
}

function entries(issues: readonly Issue[], wording: Wording): object[] {
  const groups = new Map<string | number, { paths: string[]; words: object }>();
  for (const [index, issue] of issues.entries()) {
    const words = {
      problem: clip(issue.problem, wording.prose),
      expected: clipped(issue.expected, wording.expected),
      received: wording.grouped ? undefined : issue.received,
      suggestion: clipped(issue.suggestion, MAX_NAME_BYTES),
    };
    const key = wording.grouped ? JSON.stringify(words) : index;
    const group = groups.get(key) ?? { paths: [], words };
    group.paths.push(clipStart(issue.path, wording.prose));
    groups.set(key, group);
  }
  return Array.from(groups.values(), ({ paths, words }) =>
    paths.length === 1 ? { path: paths[0], ...words } : { paths, ...words },
  );
}

function clipped(text: string | undefined, maxBytes: number): string | undefined {
  return text === undefined || maxBytes === 0 ? undefined : clip(text, maxBytes);
}
