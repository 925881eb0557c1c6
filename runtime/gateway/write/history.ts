import type { History, Write } from "../../ledger/decide.js";
import { callKey } from "../../ledger/keys.js";
import { type ClaimedCall, isClaimed } from "../../ledger/records.js";
import type { Delivery, ValidCall } from "../state/call.js";
import { conversationIn } from "../state/session.js";
import { canUndoTo } from "./identity.js";
import type { Recovery } from "./recovery.js";

/** Reads the earlier writes that bear on this one. */
export async function loadHistory(
  { session, tool }: ValidCall,
  write: Write,
  { transaction, id }: Delivery,
  { waited, asked }: Recovery,
): Promise<History> {
  const conversation = conversationIn(session, transaction);
  await transaction.load(write.aliases.map(({ action }) => action));
  const callAt = (action: string): string[] => {
    const call = transaction.get("action", action)?.call;
    return call ? [call] : [];
  };
  // A write from a version without a key may be any action of the tool.
  const open = conversation.open
    .filter(({ lane }) => lane === write.lane || lane === tool.name)
    .map(({ call }) => call);
  const incomparable = (write.unpinned ? (conversation.unpinned ?? []) : [])
    .filter((entry) => entry.tool === tool.name && !canUndoTo(tool, entry.newest))
    .map(({ call }) => call);
  const aliased = write.aliases.flatMap(({ action }) => callAt(action));
  await transaction.load(
    [...new Set([...callAt(write.action), ...open, ...aliased, ...incomparable])].map(callKey),
  );
  const recordsOf = (ids: string[]): ClaimedCall[] =>
    ids.map((call) => transaction.getCall(call)).filter(isClaimed);

  let [prior] = recordsOf(callAt(write.action));
  // If it leads back here, another process has claimed this delivery meanwhile, as the commit will find.
  while (prior?.state === "failed" && prior.rerunBy && prior.rerunBy !== id()) {
    await transaction.load([callKey(prior.rerunBy)]);
    [prior] = recordsOf([prior.rerunBy]);
  }
  return {
    now: transaction.now,
    prior,
    open: recordsOf(open),
    aliased: write.aliases.map(({ action }) => recordsOf(callAt(action))[0]),
    incomparable: recordsOf(incomparable),
    lastWrite: conversation.lastWrite,
    waited,
    asked,
  };
}
