import { createHash } from "node:crypto";
import { readCorpusLines } from "../../test/support/corpus.js";
import type { ListedTool } from "./corpus.js";
import type { Half } from "./halves.js";

export interface Question {
  ask: string;
  /** The name of the tool that answers it. */
  expected: string;
  half: Half;
}

interface Row {
  ask: string;
  tools: ListedTool[];
  expected: { tool: string } | null;
}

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
  const halfOf = (name: string): Half =>
    createHash("sha256").update(name).digest().readUInt8(0) % 2 === 0 ? "tuning" : "held-out";
  return {
    questions: rows.flatMap(({ ask, expected }) =>
      expected ? [{ ask, expected: expected.tool, half: halfOf(expected.tool) }] : [],
    ),
    tools: firstBy((tool) => tool.name),
    definitions: firstBy((tool) => JSON.stringify(tool)),
  };
}
