import type { Json } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Shape } from "../load/check-shape.js";
import { either, list, map, mapping, text } from "../load/shapes.js";

/** In `expect` and in reports: no call. */
export const NONE = "none";

export interface Call {
  tool: string;
  input?: Json;
  output?: Json;
  at: Origin;
}

/** One message of the user's before the case's own, with what came of it. */
export interface Exchange<Step = Call> {
  ask: string;
  calls: Step[];
  answer: string;
}

export interface Case {
  at: Origin;
  ask: string;
  /** Any one of these. A call without `tool` stands for an answer in words. */
  expect: (Omit<Call, "tool"> & { tool?: string })[];
  system?: string;
  earlier: Exchange[];
  results: Record<string, Json>;
  tools?: string[];
  choices?: Record<string, string[]>;
}

type WrittenExpectation = string | Omit<Call, "at">;

export interface WrittenCase extends Partial<Pick<Case, "system" | "results" | "tools" | "choices">> {
  ask: string;
  expect: WrittenExpectation | WrittenExpectation[];
  earlier?: (Omit<Exchange, "calls"> & { calls?: Omit<Call, "at">[] })[];
}

const ASK = text("What the user says.");
const TOOL = text("The tool's name.");

const EXPECTED: Shape[] = [
  text(`A tool's name, or ${NONE} for an answer in words.`),
  mapping("A call.", ["tool"], {
    tool: TOOL,
    input: { description: "The fields that must match. With null, a field must be null or absent." },
  }),
];

const EXCHANGE = mapping("One message of the user's, with what came of it.", ["ask", "answer"], {
  ask: ASK,
  calls: list(
    "The calls that the model made.",
    mapping("One call.", ["tool"], {
      tool: TOOL,
      input: { description: "Its arguments." },
      output: { description: "Its result. Default: that of the contract's example." },
    }),
  ),
  answer: text("What the model said."),
});

/** The one table from which both the checks and schemas/eval.schema.json come. */
export const CASES_FORMAT = list(
  "Write a list of cases, each with `ask` and `expect`.",
  mapping("One case.", ["ask", "expect"], {
    ask: ASK,
    expect: either(`Write ${NONE}, a tool's name, { tool, input }, or a list of these.`, ...EXPECTED, {
      ...list("Any one of these.", either(`Write ${NONE}, a tool's name or { tool, input }.`, ...EXPECTED)),
      minItems: 1,
    }),
    system: text("The system prompt, in place of that of --system."),
    earlier: list("The conversation so far.", EXCHANGE),
    results: map("By tool, the result of a call on the way to the expected one.", {}),
    tools: { ...list("The tools that the model is offered. Default: all.", TOOL), minItems: 1 },
    choices: map(
      "The values of fields with `x-choices`, by tool and path.",
      list("One field's values.", { type: "string" }),
    ),
  }),
);
