import { feedbackText } from "../arguments/feedback.js";
import { isObject } from "../core/json.js";
import type { Fields } from "../providers/fields.js";
import { History, type PastCall } from "../providers/history.js";
import type { ProviderMessage } from "../providers/message-types.js";
import type { WireResult } from "../providers/protocol.js";
import { protocolFor } from "../providers/protocols.js";
import type { ModelProvider } from "../providers/types.js";
import type { TaskBase } from "./api/index.js";
import { openTaskOf } from "./turn/open-task.js";
import { type Recalled, recallCalls } from "./turn/recall.js";

const MISSING = {
  waiting:
    "This call has not run: it was left waiting for a person's approval. Do not send it again; tell the user.",
  unknown:
    "The result of this call was lost, and the call may have run. Find out whether it did before you send it again.",
  unrun:
    "This call was interrupted, and there is no record that it changed anything. Send it again if it is still wanted.",
};

/**
 * A history that the provider will take, after trimming or a crash: every call has a result, and every result a
 * call. With a task of the conversation, a write gets the answer that the ledger has for it. No call is run.
 *
 * @example
 * const messages = await repairHistory("anthropic", stored.slice(-40), task);
 */
export async function repairHistory<P extends ModelProvider, Message extends object>(
  provider: P,
  messages: readonly Message[],
  task?: Pick<TaskBase, "spend">,
): Promise<(Message | ProviderMessage<P>)[]> {
  protocolFor(provider);
  if (!Array.isArray(messages) || !messages.every(isObject))
    throw new TypeError("repairHistory needs the provider's list of messages, each an object.");
  const open = task && openTaskOf(task);
  if (open && open.session.provider !== provider)
    throw new TypeError(`repairHistory needs a task that was opened with the provider "${provider}".`);

  const history = new History(provider, messages as Fields[]);
  const { unanswered } = history;
  const lost = unanswered.map(({ call, hasTwin }) => ({ ...call, hasTwin }));
  const recalled = open && (await open.session.services.during(() => recallCalls(open.dispatcher, lost)));
  const results = unanswered.map(({ call }, index): [PastCall, WireResult] => [
    call,
    resultOf(provider, recalled?.[index] ?? "unknown"),
  ]);
  return history.repaired(new Map(results)) as Message[];
}

function resultOf(provider: ModelProvider, recalled: Recalled): WireResult {
  const isKnown = typeof recalled === "object";
  const text = isKnown
    ? recalled.result
    : feedbackText({ code: "RESULT_MISSING", retryable: recalled === "unrun", message: MISSING[recalled] });
  // Some of Bedrock's models refuse the flag, and the text says as much.
  return { text, isError: provider !== "bedrock" && !(isKnown && recalled.state === "succeeded") };
}
