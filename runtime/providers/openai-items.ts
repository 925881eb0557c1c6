import { type Fields, fieldsOf, listOf, textOf, wordOf } from "./fields.js";
import type { FoundCall } from "./reading.js";
import { VARIATIONS } from "./variations.js";

// Whose each item of a Responses output is to answer: the gateway's, the provider's own, or the application's.

const CLIENT_CALLS: unknown[] = ["computer_call", "local_shell_call", "shell_call", "apply_patch_call"];
const STEPS_TO_AN_ANSWER: unknown[] = ["program", "program_output", "tool_search_output"];

/** The calls that the gateway answers. `tools` is the request's list, as the response repeats it. */
export function findCalls(items: readonly Fields[], tools: readonly Fields[]): FoundCall[] {
  return unanswered(items)
    .filter(
      (item) => item.type === "function_call" || (item.type === "custom_tool_call" && !isHosted(item, tools)),
    )
    .map((block) => {
      const foreign = block.type !== "function_call" || inForeignNamespace(block, tools);
      const fault = foreign ? "unsupported" : block.name && isUnfinished(block) ? "unfinished" : undefined;
      return { block, id: block.call_id, name: block.name, arguments: block.arguments ?? block.input, fault };
    });
}

/** Whether some item needs an answer that only the application can give. The next request is refused without it. */
export function awaitsClient(items: readonly Fields[]): boolean {
  const decided = new Set(items.map((item) => item.approval_request_id));
  return unanswered(items).some(({ type, id, execution, environment }) => {
    if (type === "mcp_approval_request") return id === undefined || !decided.has(id);
    if (execution) return execution === "client" && textOf(type).endsWith("_call");
    return CLIENT_CALLS.includes(type) && fieldsOf(environment).type !== "container_reference";
  });
}

/** A response may complete with a program's result, and the model's answer come only in the next. */
export function endsBeforeAnswer(items: readonly Fields[]): boolean {
  return STEPS_TO_AN_ANSWER.includes(items.findLast((item) => item.type !== "reasoning")?.type);
}

/** A program's call is whole, and stays `in_progress` for as long as the program waits for its result. */
export function isUnfinished({ status, caller }: Fields): boolean {
  return status === "incomplete" || (status === "in_progress" && fieldsOf(caller).type !== "program");
}

/** A call whose output follows it in the same response has been run by the server. Some servers reuse ids. */
function unanswered(items: readonly Fields[]): Fields[] {
  const latest = new Map<unknown, Fields>();
  const answered = new Set<Fields | undefined>();
  for (const item of items) {
    if (!wordOf(item.call_id)) continue;
    if (textOf(item.type).endsWith("_output")) answered.add(latest.get(item.call_id));
    else latest.set(item.call_id, item);
  }
  return items.filter((item) => !answered.has(item));
}

function isHosted({ name, call_id: id }: Fields, tools: readonly Fields[]): boolean {
  return (
    VARIATIONS.hostedCalls.some(
      ({ callId, names }) => callId.test(textOf(id)) || names.includes(textOf(name)),
    ) && !tools.some((tool) => tool.type === "custom" && tool.name === name)
  );
}

/**
 * A deferred tool is called in a namespace of its own name. One that the application has made may hold our tools
 * or its own, so a call there is ours only if no other tool of the request has that name.
 */
function inForeignNamespace({ name, namespace }: Fields, tools: readonly Fields[]): boolean {
  if (!namespace) return false;
  const holders = tools.filter((tool) =>
    (tool.type === "namespace" ? listOf(tool.tools) : [tool]).some((member) => member.name === name),
  );
  const isDeclared = holders.some((tool) => tool.type === "namespace" && tool.name === namespace);
  return isDeclared ? holders.length > 1 : namespace !== name && namespace !== "functions";
}
