import { callKey, digest, keyBeside } from "../../ledger/keys.js";
import type { CallRecord } from "../../ledger/records.js";
import type { Transaction } from "../../ledger/transaction.js";
import { salted, type ValidCall } from "../state/call.js";

// An action has one waiting approval. A call that finds it joins it, and is from then on a delivery of the call
// that asked first: whichever of them comes after the decision runs, and the others get its result.

/** The key of the record that points at the action's approval. Undefined where each call is an action of its own. */
export function pointerOf({ session, write, fingerprint }: ValidCall): string | undefined {
  const { owner, conversation } = session.keys;
  if (write?.scope === "call") return undefined;
  return write?.scope === "principal"
    ? keyBeside(owner, "action", digest("approval", write.action, write.ownDigests.at(-1)))
    : keyBeside(conversation, "action", salted(session, "approval", fingerprint()));
}

/** The record that holds a delivery's approval and outcome: that of the call which it has joined, or else its own. */
export async function loadDecisive(transaction: Transaction, id: string): Promise<CallRecord | undefined> {
  await transaction.load([callKey(id)]);
  const own = transaction.getCall(id);
  if (!own?.joins) return own;
  await transaction.load([callKey(own.joins)]);
  const first = transaction.getCall(own.joins);
  // What its own task refused it for need not hold in this one.
  const hasDroppedOut = first?.refusal && first.state !== "failed" && first.approval?.decision !== "denied";
  return hasDroppedOut ? own : first;
}
