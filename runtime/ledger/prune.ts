import { actionKey, callKey, clusterOf, ownerOf, type TaskKeys } from "./keys.js";
import type { Ledger, RecordQuery, StoredRecord } from "./ledger.js";
import { LedgerRefusal } from "./operations.js";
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
const PAGE = 10_000;
/** Commits that overlap share a flush. */
const AT_ONCE = 128;

const EXPIRED = {
  code: "TASK_EXPIRED",
  message: "The records of this task have been pruned.",
  state: { unknownWrites: [] },
  recovery: "What it did stands, but is no longer on record. Open a new task.",
};

/**
 * Erases the records of the tasks that have been finished for this long, and returns how many calls they had.
 * Each leaves a mark that refuses further deliveries.
 */
export async function pruneLedger(ledger: Ledger, olderThanMs: number = KEPT_MS): Promise<number> {
  const { now, records } = await ledger.scan({ kind: "call", labels: OPEN_LABELS });
  const before = now - olderThanMs;
  const open = records.map(({ body }) => body as CallRecord).filter((call) => isOpen(call, now));
  const busyTasks = new Set(open.map((call) => keysOf(call).task));
  // A claim rewrites its task's record, so none can slip in between the scan and the mark.
  await drain(ledger, { kind: "task", labels: [""], before }, async (record) => {
    if (isUnderWay(record, now)) busyTasks.add(record.key);
    return !busyTasks.has(record.key) && markTask(ledger, record);
  });
  const pruned = await drain(
    ledger,
    { kind: "call", labels: [...OPEN_LABELS, ...SETTLED_LABELS, JOINED], before },
    (record) => pruneCall(ledger, record),
  );
  const busyClusters = new Set([...busyTasks].map(clusterOf));
  await drain(
    ledger,
    { kind: "fact", labels: [SENSITIVE_FACT], before },
    async (record) => !busyClusters.has(clusterOf(record.key)) && erase(ledger, record),
  );
  await ledger.purge();
  return pruned;
}

/** Deletes everything kept about a principal, including what stops their past writes from running again. */
export async function forgetPrincipal(ledger: Ledger, principal: string): Promise<number> {
  const owner = ownerOf(principal);
  const { now, records } = await ledger.scan({ kind: "call", labels: OPEN_LABELS, owner });
  const unsettled = records
    .map(({ body }) => body as CallRecord)
    .filter((call) => needsSettling(call) || isLive(call, now));
  if (unsettled.length > 0) {
    const ids = unsettled.map(({ id }) => id).join(", ");
    throw new LedgerRefusal(
      `This principal has writes whose outcome is not known. Settle them first: ${ids}.`,
    );
  }
  const erased = await ledger.erase(owner);
  await ledger.purge();
  return erased;
}

/** Offers each matching record once to `remove`, which takes it out of the query's reach or returns false. */
async function drain(
  ledger: Ledger,
  query: RecordQuery,
  remove: (record: StoredRecord) => Promise<boolean>,
): Promise<number> {
  const kept = new Set<string>();
  for (let removed = 0; ; ) {
    const { records } = await ledger.scan({ ...query, limit: PAGE + kept.size });
    const page = records.filter(({ key }) => !kept.has(key));
    if (page.length === 0) return removed;
    // The records of one conversation would collide, so they take turns.
    const groups = new Map<string, StoredRecord[]>();
    for (const record of page) {
      const cluster = clusterOf(record.key);
      const group = groups.get(cluster);
      if (group) group.push(record);
      else groups.set(cluster, [record]);
    }
    const queue = groups.values();
    const work = async (): Promise<void> => {
      for (const group of queue)
        for (const record of group) {
          if (await remove(record)) removed++;
          else kept.add(record.key);
        }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }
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

function erase(ledger: Ledger, record: StoredRecord): Promise<boolean> {
  const transaction = new Transaction(ledger);
  transaction.adopt(record);
  transaction.delete(record.kind, record.key);
  return transaction.commit();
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
