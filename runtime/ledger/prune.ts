import { actionKey, callKey, clusterOf, type TaskKeys } from "./keys.js";
import type { Ledger, RecordKind, StoredRecord } from "./ledger.js";
import { type Change, changeEach } from "./pages.js";
import {
  type CallRecord,
  isLive,
  isWaiting,
  JOINED,
  keysOf,
  needsSettling,
  OPEN_LABELS,
  SENSITIVE_FACT,
  SETTLED_LABELS,
  type TaskRecord,
} from "./records.js";
import { Transaction } from "./transaction.js";
import { eraseCall, leaveTombstone } from "./transitions.js";

const DAY_MS = 24 * 60 * 60_000;
const KEPT_MS = 30 * DAY_MS;

const EXPIRED = {
  code: "TASK_EXPIRED",
  message: "The records of this task have been pruned.",
  state: { unknownWrites: [] },
  recovery: "What it did stands, but is no longer on record. Open a new task.",
};

export interface PruneOptions {
  /** Stops the run between pages, without purging. The next run takes up what is left. */
  signal?: AbortSignal | undefined;
  /** Purge even if nothing was erased, as after a purge that failed. On SQLite a purge pauses the process. */
  alwaysPurge?: boolean;
}

/**
 * Erases the records of the tasks that have been finished for this long, and returns how many calls they had.
 * Each leaves a mark that refuses further deliveries. Several processes may prune at once.
 */
export async function pruneLedger(
  ledger: Ledger,
  olderThanMs: number = KEPT_MS,
  { signal, alwaysPurge }: PruneOptions = {},
): Promise<number> {
  const { now, records } = await ledger.scan({ kind: "call", labels: OPEN_LABELS });
  const before = now - olderThanMs;
  const drain = (kind: RecordKind, labels: string[], remove: Change): Promise<number> =>
    changeEach(ledger, { kind, labels, before }, remove, signal);
  const open = records.map(({ body }) => body as CallRecord).filter((call) => isOpen(call, now));
  const busyTasks = new Set(open.map((call) => keysOf(call).task));
  // A claim rewrites its task's record, so none can slip in between the scan and the mark.
  const tasks = await drain("task", [""], async (record) => {
    if (isUnderWay(record, now)) busyTasks.add(record.key);
    return !busyTasks.has(record.key) && markTask(ledger, record);
  });
  const calls = await drain("call", [...OPEN_LABELS, ...SETTLED_LABELS, JOINED], (record) =>
    pruneCall(ledger, record),
  );
  const busyClusters = new Set([...busyTasks].map(clusterOf));
  const facts = await drain(
    "fact",
    [SENSITIVE_FACT],
    async ({ key }) => !busyClusters.has(clusterOf(key)) && eraseFact(ledger, key, olderThanMs),
  );
  if (!signal?.aborted && (alwaysPurge || tasks + calls + facts > 0)) await ledger.purge();
  return calls;
}

function isOpen(call: CallRecord, now: number): boolean {
  return needsSettling(call) || isLive(call, now) || isWaiting(call, now) || call.doubles !== undefined;
}

/** However short the age that is asked for, a task in the middle of its loop has a day to go on. */
function isUnderWay({ body, updatedAt }: StoredRecord, now: number): boolean {
  const { turns, done, stop } = body as TaskRecord;
  return turns !== undefined && !done && !stop && now - updatedAt < DAY_MS;
}

function markTask(ledger: Ledger, record: StoredRecord): Promise<boolean> {
  const { startedAt } = record.body as TaskRecord;
  const transaction = new Transaction(ledger);
  transaction.adopt(record);
  transaction.put(
    "task",
    record.key,
    record.owner,
    { pins: "", shown: [], startedAt, stop: EXPIRED, pruned: true },
    "pruned",
  );
  return transaction.commit();
}

/** It is read again: since the scan another process may have pruned it, and a call brought it back. */
function eraseFact(ledger: Ledger, key: string, olderThanMs: number): Promise<boolean> {
  const transaction = new Transaction(ledger);
  return transaction.run([key], () => {
    const isOld = transaction.get("fact", key) !== undefined && transaction.ageOf(key) > olderThanMs;
    if (isOld) transaction.delete("fact", key);
    return isOld;
  });
}

function pruneCall(ledger: Ledger, record: StoredRecord): Promise<boolean> {
  const { id } = record.body as CallRecord;
  const keys = keysOf(record.body as CallRecord);
  const { lasting, shortLived } = actionsOf(record.body as CallRecord);
  const transaction = new Transaction(ledger);
  return transaction.run([callKey(id), keys.task, keys.conversation, ...lasting, ...shortLived], () => {
    const call = transaction.getCall(id);
    if (!call || isOpen(call, transaction.now)) return false;
    // A call without a task has no mark to refuse its repeats, so it stays for its window.
    const task = transaction.get("task", keys.task);
    const isInWindow = transaction.now - (call.settledAt ?? call.createdAt) < (call.attempt?.windowMs ?? 0);
    if (isInWindow || (task && !task.pruned)) return false;

    const pointsHere = (action: string): boolean => transaction.get("action", action)?.call === id;
    const remembered = call.state === "succeeded" ? lasting.filter(pointsHere) : [];
    const isUntold =
      call.untold &&
      transaction.get("conversation", keys.conversation)?.open.some((entry) => entry.call === id);
    const identity = remembered.length > 0 ? (call.attempt?.identity ?? "") : "";
    const tombstone =
      remembered.length > 0 || isUntold ? leaveTombstone(transaction, call, identity) : undefined;
    for (const action of new Set([...lasting, ...shortLived].filter(pointsHere))) {
      if (tombstone && remembered.includes(action))
        transaction.put("action", action, keys.owner, { call: tombstone });
      else transaction.delete("action", action);
    }
    unlist(transaction, keys, call, isUntold ? tombstone : undefined);
    eraseCall(transaction, call);
    return true;
  });
}

/** The action records that may point at a call. Format 1 did not list them, so each scope's is worked out. */
function actionsOf(call: CallRecord): { lasting: string[]; shortLived: string[] } {
  const { attempt, conversation, task } = call;
  const pointers = call.approval?.pointer ? [call.approval.pointer] : [];
  if (!attempt) return { lasting: [], shortLived: pointers };
  const [keys, { identity, digests, actions }] = [keysOf(call), attempt];
  const key = (within: string[], name: string): string =>
    actionKey(keys, call.principal, within, call.tool, name);
  const scopes = [[conversation], [conversation, task], [conversation, task, call.id]];
  return {
    lasting: [key([], identity), key([conversation], identity)],
    shortLived: [
      ...pointers,
      ...(actions ?? scopes.flatMap((within) => [identity, ...digests].map((name) => key(within, name)))),
    ],
  };
}

/** Takes a call's id out of its conversation. A late success that no call has been told of leaves its tombstone. */
function unlist(
  transaction: Transaction,
  keys: TaskKeys,
  { id, tool }: CallRecord,
  tombstone: string | undefined,
): void {
  const before = transaction.get("conversation", keys.conversation);
  if (!before) return;
  const isOther = ({ call }: { call: string }): boolean => call !== id;
  const { open, unpinned = [], assumed } = before;
  const isLatest = [before.lastWrite, assumed?.latest, assumed?.latestLikelyWrite].includes(id);
  if (!isLatest && [...open, ...unpinned].every(isOther)) return;
  transaction.putConversation(keys, {
    ...before,
    open: [...before.open.filter(isOther), ...(tombstone ? [{ lane: tool, call: tombstone }] : [])],
    unpinned: before.unpinned?.filter(isOther),
    ...(isLatest && { lastWrite: undefined, assumed: undefined }),
  });
}
