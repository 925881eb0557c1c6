import { callKey } from "./keys.js";
import { type CallRecord, type ConversationRecord, isUnsettled } from "./records.js";
import { attemptOf } from "./table.js";
import type { Transaction } from "./transaction.js";

export type Outcome =
  { state: "succeeded"; output: CallRecord["output"] } | { state: "failed"; refusal?: CallRecord["refusal"] };

/**
 * Records what became of an attempt. `resolved` is absent only where its own caller is told in time.
 * `home` is where its conversation is kept.
 */
export async function recordOutcome(
  transaction: Transaction,
  home: { owner: string; conversation: string },
  call: CallRecord,
  outcome: Outcome,
  resolved: CallRecord["resolved"],
): Promise<void> {
  const attempt = attemptOf(call);
  const succeeded = outcome.state === "succeeded";
  const repeats = succeeded ? (attempt.repeats ?? []) : [];
  await transaction.load([home.conversation, ...repeats.map(callKey)]);
  const untold = (succeeded && resolved !== undefined) || undefined;
  const settled = { input: undefined, refusal: undefined, pruned: undefined, ...outcome };
  transaction.putCall({ ...call, ...settled, resolved, untold, settledAt: transaction.now }, home.owner);
  for (const id of repeats) {
    const first = transaction.getCall(id);
    if (!first || !isUnsettled(first)) continue;
    transaction.putCall({ ...first, ...settled, resolved: { through: "rerun" } }, home.owner);
  }

  const before = transaction.get("conversation", home.conversation);
  if (!before) return;
  let after = succeeded ? withSuccess(before, call.tool) : before;
  if (succeeded && after.lastWrite && after.lastWrite !== call.id) after = { ...after, lastWrite: undefined };
  if (attempt.lane !== undefined) {
    // A resolved call stays in its lane: the next one is told of a success, or inherits a failure's key.
    const others = after.open.filter((entry) => entry.call !== call.id && !repeats.includes(entry.call));
    after = { ...after, open: resolved ? [...others, { lane: attempt.lane, call: call.id }] : others };
  }
  if (after !== before) transaction.putConversation(home.conversation, home.owner, after);
}

export function withSuccess(conversation: ConversationRecord, tool: string): ConversationRecord {
  const { succeeded } = conversation;
  return succeeded.includes(tool) ? conversation : { ...conversation, succeeded: [...succeeded, tool] };
}
