import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { readCorpusLines } from "../../test/support/corpus.js";
import type { ListedTool } from "./corpus.js";
import type { Half } from "./halves.js";

export interface Question {
  ask: string;
  /** The name of the tool that answers it. */
  expected: string;
  half: Half;
}

/** A question with the tools that come with it. */
export interface Row {
  id: string;
  ask: string;
  tools: ListedTool[];
  /** `""` among a field's accepted values means that it may be left out. */
  expected: { tool: string; accepted: Record<string, unknown[]> } | null;
}

const hashOf = (text: string): Buffer => createHash("sha256").update(text).digest();
const halfOf = (name: string): Half => (hashOf(name).readUInt8(0) % 2 === 0 ? "tuning" : "held-out");

/**
 * The corpus's questions that a tool answers, and the tools of all its questions. A server has one tool to a name,
 * so `tools` has each name's first definition. The halves share no expected tool.
 */
export function readQuestions(): { questions: Question[]; tools: ListedTool[]; definitions: ListedTool[] } {
  const rows: Row[] = readCorpusLines("questions.jsonl");
  const all = rows.flatMap((row) => row.tools);
  const firstBy = (keyOf: (tool: ListedTool) => string): ListedTool[] => {
    const seen = new Set<string>();
    return all.filter((tool) => !seen.has(keyOf(tool)) && seen.add(keyOf(tool)));
  };
  return {
    questions: rows.flatMap(({ ask, expected }) =>
      expected ? [{ ask, expected: expected.tool, half: halfOf(expected.tool) }] : [],
    ),
    tools: firstBy((tool) => tool.name),
    definitions: firstBy((tool) => JSON.stringify(tool)),
  };
}

/** Questions about one tool are not independent. */
export const groupOf = ({ expected, tools }: Row): string => expected?.tool ?? tools[0]?.name ?? "";

/** `count` questions of one half, drawn by the hash of their ids. Those with the same tools are neighbours. */
export function drawRows(half: Half, count: number): Row[] {
  return (readCorpusLines("questions.jsonl") as Row[])
    .filter((row) => halfOf(groupOf(row)) === half)
    .sort((a, b) => hashOf(a.id).compare(hashOf(b.id)))
    .slice(0, count)
    .sort((a, b) => JSON.stringify(a.tools).localeCompare(JSON.stringify(b.tools), "en"));
}

/** Whether each field has an accepted value. Text is compared without its case, spaces and punctuation. */
export function isAccepted(accepted: Record<string, unknown[]>, input: unknown): boolean {
  const given = Object(input);
  return Object.entries(accepted).every(([field, values]) =>
    values.some((value) => (given[field] === undefined ? value === "" : matches(value, given[field]))),
  );
}

function matches(wanted: unknown, given: unknown): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/[\s,./_*^'"-]/g, "");
  if (typeof wanted === "string" && typeof given === "string") return plain(wanted) === plain(given);
  if (Array.isArray(wanted) && Array.isArray(given))
    return wanted.length === given.length && wanted.every((item, index) => matches(item, given[index]));
  const isNested = wanted && typeof wanted === "object" && Object.values(wanted).every(Array.isArray);
  return isNested ? isAccepted(wanted as Record<string, unknown[]>, given) : isDeepStrictEqual(wanted, given);
}
