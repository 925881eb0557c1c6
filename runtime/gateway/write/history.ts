import { earlierCalls, type History } from "../../ledger/decide.js";
import { callKey } from "../../ledger/keys.js";
import { type CallRecord, type ClaimedCall, isClaimed, isUnsettled, keysOf } from "../../ledger/records.js";
import type { Transaction } from "../../ledger/transaction.js";
import { loadSuccessors } from "../../ledger/transitions.js";
import type { DescribedWrite, ValidCall } from "../state/call.js";
import { conversationIn, taskIn } from "../state/session.js";

type Records = Pick<
  History,
  "now" | "own" | "related" | "open" | "beforeDeploys" | "lastWrite" | "assumed" | "taskIsDone"
>;

/** Reads the earlier writes that bear on this one. Its action records have been loaded. */
export async function loadHistory(
  { session, tool, args }: ValidCall,
  write: DescribedWrite,
  transaction: Transaction,
): Promise<Records> {
  const conversation = conversationIn(session, transaction);
  const pointedAt = (actions: readonly string[]): string[] =>
    actions.flatMap((action) => transaction.get("action", action)?.call ?? []);
  const lanes =
    write.class === "repeatable_write" ? [] : [tool.firstName, `${tool.firstName} ${write.identity}`];
  const ids = {
    own: pointedAt(write.action ? [write.action] : []),
    related: pointedAt(write.related),
    open: conversation.open.filter(({ lane }) => lanes.includes(lane)).map(({ call }) => call),
    // A retry that drops its key must still meet the attempt that had one.
    keyed: args.called.key && !write.keyed ? (taskIn(session, transaction).unknownWrites ?? []) : [],
    beforeDeploys: (write.keyed ? [] : (conversation.unpinned ?? []))
      .filter((entry) => entry.tool === tool.firstName && !write.comparableVersions.includes(entry.newest))
      .map(({ call }) => call),
  };
  await transaction.load(
    [...new Set([...ids.own, ...ids.related, ...ids.open, ...ids.keyed, ...ids.beforeDeploys])].map(callKey),
  );
  const recordsOf = (calls: readonly string[]): ClaimedCall[] =>
    calls.map((id) => transaction.getCall(id)).filter(isClaimed);

  // A call that takes over a failed attempt's key carries on its action, from whichever task.
  let [own] = recordsOf(ids.own);
  if (own && own.state !== "succeeded") own = (await loadSuccessors(transaction, own)).at(-1) ?? own;
  const related = recordsOf(ids.related);
  const open = [
    ...recordsOf(ids.open),
    ...recordsOf(ids.keyed).filter((call) => call.tool === tool.firstName && isUnsettled(call)),
  ];
  const beforeDeploys = recordsOf(ids.beforeDeploys);
  const elsewhere = [...related, ...beforeDeploys].filter(
    (call) => call.state === "succeeded" && call.task !== session.taskId,
  );
  return {
    own,
    related,
    open,
    beforeDeploys,
    lastWrite: conversation.lastWrite,
    assumed: conversation.assumed,
    taskIsDone: await loadEndings(
      write.class === "non_idempotent_write" && !write.keyed ? elsewhere : [],
      transaction,
    ),
    now: transaction.now,
  };
}

export function successesIn(records: Records): ClaimedCall[] {
  return [...new Set([...earlierCalls(records), ...records.beforeDeploys])].filter(
    ({ state }) => state === "succeeded",
  );
}

/** The successes that have come since a call began to wait for an approval, as through a second approval. */
export function doneMeanwhile(records: Records, waiting: CallRecord | undefined): History["doneMeanwhile"] {
  if (!waiting?.approval && !waiting?.joins) return undefined;
  const { askedAfter, createdAt } = waiting;
  const isNew = ({ id, settledAt = 0 }: ClaimedCall): boolean =>
    askedAfter ? !askedAfter.includes(id) : settledAt > createdAt;
  return new Set(successesIn(records).flatMap((call) => (isNew(call) ? call.id : [])));
}

async function loadEndings(
  calls: readonly ClaimedCall[],
  transaction: Transaction,
): Promise<History["taskIsDone"]> {
  const endings = new Map<string, boolean>();
  for (const call of calls) {
    const key = keysOf({ ...call, task: call.attempt.resentIn ?? call.ranAs?.task ?? call.task }).task;
    await transaction.load([key]);
    const task = transaction.get("task", key);
    if (task?.done || task?.turns !== undefined) endings.set(call.id, task.done === true);
  }
  return endings;
}
