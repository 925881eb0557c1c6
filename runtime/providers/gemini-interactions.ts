import { asObject } from "./arguments.js";
import { type Fields, fieldsOf, joinText, listOf, textOf, without } from "./fields.js";
import { InteractionAssembler } from "./gemini-interactions-stream.js";
import type { Ending, Protocol } from "./protocol.js";
import {
  type Answer,
  dropTrailing,
  isBrokenOff,
  type ReadingRules,
  toReading,
  wrongResponse,
} from "./reading.js";
import { resultMessages } from "./results.js";

const RULES: ReadingRules = {
  endings: {
    requires_action: "calls",
    completed: "normal",
    incomplete: "cut-off",
    budget_exceeded: "cut-off",
    requires_continuation: "cut-off",
    queued: "incomplete",
    in_progress: "incomplete",
    idle: "incomplete",
  },
  legalName: /^[A-Za-z_][\w.:-]{0,127}$/,
};

/** Gemini's Interactions API. */
export const geminiInteractions: Protocol<"gemini-interactions"> = {
  assembler: (onText) => new InteractionAssembler(onText),
  userMessage: (text) => ({ type: "user_input", content: [{ type: "text", text }] }),
  read(value) {
    const response = fieldsOf(value);
    if (typeof response.status !== "string" || "output" in response || "outputs" in response) {
      throw wrongResponse("gemini-interactions", "a `status` and `steps`", value);
    }
    // An interaction that was fetched again also lists its input.
    const all = listOf(response.steps);
    const steps = all.slice(all.findLastIndex(isInput) + 1);
    return toReading(RULES, {
      response: without(response, "sdkHttpResponse"),
      id: response.id,
      model: response.model,
      reason: response.status,
      time: response.created,
      stamp: [response.created, response.usage],
      calls: steps
        .filter((step) => step.type === "function_call")
        .map((block) => ({ block, id: block.id, name: block.name, arguments: block.arguments })),
      text: () =>
        joinText(steps.flatMap((step) => (step.type === "model_output" ? listOf(step.content) : []))),
      messages: (answers, ending) => [
        ...echo(steps, answers, ending),
        ...resultMessages("gemini-interactions", [...answers.values()]),
      ],
    });
  },
};

function isInput({ type }: Fields): boolean {
  return type === "user_input" || type === "system_input" || type === "function_result";
}

function echo(steps: Fields[], answers: ReadonlyMap<Fields, Answer>, ending: Ending): Fields[] {
  const answered = isBrokenOff(ending) ? new Set(steps.map((step) => step.call_id)) : undefined;
  const kept: Fields[] = [];
  for (const step of steps) {
    const answer = answers.get(step);
    if (answer)
      kept.push({ ...step, id: answer.id, name: answer.name, arguments: asObject(answer.arguments) });
    else if (step.type === "model_output") {
      const content = listOf(step.content).filter((part) => part.type !== "text" || part.text);
      if (content.length > 0) kept.push({ ...step, content });
    } else if (!answered || !textOf(step.type).endsWith("_call") || answered.has(step.id)) kept.push(step);
  }
  // A thought's signature may come after the answer, so only one that is unsigned or alone is dropped.
  const alone = kept.every((step) => step.type === "thought");
  return dropTrailing(kept, (step) => step.type === "thought" && (alone || !step.signature));
}
