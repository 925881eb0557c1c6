import { asText } from "./arguments.js";
import { type Fields, fieldsOf, joinText, listOf, without } from "./fields.js";
import { awaitsClient, endsBeforeAnswer, findCalls, isUnfinished } from "./openai-items.js";
import { ResponsesAssembler } from "./openai-stream.js";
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
    completed: "normal",
    incomplete: "cut-off",
    max_output_tokens: "cut-off",
    max_messages: "cut-off",
    reasoning_deadline_exceeded: "cut-off",
    content_filter: "refused",
    steered: "incomplete",
    queued: "incomplete",
    in_progress: "incomplete",
  },
  legalName: /^[\w-]{1,128}$/,
};

/** OpenAI's Responses API. */
export const openai: Protocol<"openai"> = {
  assembler: (onText) => new ResponsesAssembler(onText),
  userMessage: (content) => ({ type: "message", role: "user", content }),
  read(value) {
    const response = fieldsOf(value);
    if (!Array.isArray(response.output)) throw wrongResponse("openai", "an `output` list", value);
    const items = listOf(response.output);
    const { status } = response;
    const parts = items.flatMap((item) => (item.type === "message" ? listOf(item.content) : []));
    const isRefusal = parts.length > 0 && parts.every((part) => part.type === "refusal");
    return toReading(RULES, {
      response,
      id: response.id,
      model: response.model,
      reason: status === "incomplete" ? (fieldsOf(response.incomplete_details).reason ?? status) : status,
      time: response.created_at,
      stamp: [response.created_at, response.usage],
      calls: findCalls(items, listOf(response.tools)),
      unanswered: endsBeforeAnswer(items) ? "paused" : isRefusal ? "refused" : undefined,
      awaitsClient: awaitsClient(items),
      text: () => joinText(parts),
      messages: (answers, ending) => [
        ...echo(items, answers, ending),
        ...resultMessages("openai", [...answers.values()]),
      ],
    });
  },
};

function echo(items: Fields[], answers: ReadonlyMap<Fields, Answer>, ending: Ending): Fields[] {
  const kept: Fields[] = [];
  for (const item of items) {
    const answer = answers.get(item);
    const copy = withoutAdditions(item);
    if (answer) {
      copy.call_id = answer.id;
      copy.name = answer.name;
      if (item.type === "function_call") copy.arguments = asText(answer.arguments);
    } else if (item.type === "message") {
      const content = listOf(item.content).map(withoutAdditions);
      if (content.length === 0) continue;
      copy.content = content;
    } else if (isBrokenOff(ending) && isUnfinished(item)) continue;
    kept.push(copy);
  }
  return dropTrailing(kept, (item) => item.type === "reasoning");
}

/** The API and the SDK's helpers add these to output, and the API refuses them as input. */
function withoutAdditions(item: Fields): Fields {
  const added = "created_by" in item || "parsed" in item || "parsed_arguments" in item;
  return added ? without(item, "created_by", "parsed", "parsed_arguments") : { ...item };
}
