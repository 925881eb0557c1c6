import { groupBy } from "./group-by.js";
import { actionKey, clusterOf, ownerOf, taskKeys } from "./keys.js";
import type { Ledger, RecordKind, StoredRecord } from "./ledger.js";
import { scanPages } from "./pages.js";
import {
  type Bodies,
  type CallRecord,
  type ConversationRecord,
  isLive,
  keysOf,
  needsSettling,
  OPEN_LABELS,
} from "./records.js";
import { LedgerRefusal } from "./refusal.js";
import { Transaction } from "./transaction.js";
import { eraseCall, leaveTombstone } from "./transitions.js";

const PER_COMMIT = 500;
const MAX_TRIES = 5;

/** Deletes everything kept about a principal, including what stops their past writes from running again. */
export async function forgetPrincipal(ledger: Ledger, principal: string): Promise<number> {
  const owner = ownerOf(principal);
  await refuseWhileUnsettled(ledger, owner, "principal", () => true);
  const erased = await ledger.erase(owner);
  await ledger.purge();
  return erased;
}

export interface Forgotten {
  erased: number;
  /** The writes that still count as done, because their scope is the principal. */
  kept: number;
  /** The tasks and facts that were left because they may be another conversation's. */
  undecided: number;
}

/** Deletes one conversation. Its own record goes last, so that a run which fails can be repeated. */
export async function forgetConversation(
  ledger: Ledger,
  principal: string,
  conversation: string,
): Promise<Forgotten> {
  // A tombstone has the empty conversation.
  if (conversation === "") throw new LedgerRefusal("A conversation's id cannot be empty.");
  const forgotten = { erased: 0, kept: 0, undecided: 0 };
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const found = await findConversation(ledger, principal, conversation);
    forgotten.undecided = found.undecided;
    if (await eraseFound(ledger, found, forgotten)) {
      await ledger.purge();
      return forgotten;
    }
  }
  throw new LedgerRefusal(
    "This conversation is in use, so only part of it may be erased. Try again once it is idle.",
  );
}

interface Found {
  calls: StoredRecord[];
  /** The calls of other conversations that shared an approval with this one, and ran in it. */
  guests: StoredRecord[];
  /** By the call that they point at. */
  actions: ReadonlyMap<string, StoredRecord[]>;
  others: StoredRecord[];
  undecided: number;
}

async function findConversation(ledger: Ledger, principal: string, conversation: string): Promise<Found> {
  const { owner, conversation: key } = taskKeys(principal, conversation, "");
  const isNear = (record: StoredRecord): boolean => clusterOf(record.key) === clusterOf(key);
  const find = async (
    kind: RecordKind,
    isWanted: (record: StoredRecord) => boolean,
  ): Promise<StoredRecord[]> => {
    const found = new Map<string, StoredRecord>();
    for await (const { records } of scanPages(ledger, { kind, owner }))
      for (const record of records) if (isWanted(record)) found.set(record.key, record);
    return [...found.values()];
  };

  const { now: startedAt } = await ledger.read([]);
  // A claim rewrites its task, so with the tasks read first, one that comes after the check makes a commit fail.
  const unnamed = [...(await find("task", isNear)), ...(await find("fact", isNear))];
  const hasRunHere = (call: CallRecord): boolean => call.ranAs?.conversation === conversation;
  const isMadeHere = (record: StoredRecord): boolean => callOf(record).conversation === conversation;
  const named = await find("call", (record) => isMadeHere(record) || hasRunHere(callOf(record)));
  const calls = named.filter(isMadeHere);
  const ids = new Set(calls.map((record) => callOf(record).id));
  const resent = new Set(calls.map((record) => callOf(record).resendOf));
  const isOurs = (call: CallRecord): boolean =>
    call.conversation === conversation || hasRunHere(call) || resent.has(call.id);
  await refuseWhileUnsettled(ledger, owner, "conversation", isOurs);
  const pointedAt = ({ body }: StoredRecord): string => (body as Bodies["action"]).call;
  const actions = await find("action", (record) => isNear(record) || ids.has(pointedAt(record)));

  // A principal's conversations share their choices, which are read first so that new ones are not taken for unused.
  const choices = await find("shared", () => true);
  const choicesInUse = new Set<string | undefined>();
  const conversations = await find("conversation", (record) => {
    if (record.key !== key) choicesInUse.add((record.body as ConversationRecord).choices);
    return isNear(record);
  });

  // A task or a fact does not name its conversation. Where two share a prefix, only a call shows whose a task is.
  const isAlone = conversations.every((record) => record.key === key);
  const tasksOfCalls = new Set(calls.map((record) => keysOf(callOf(record)).task));
  const certain = unnamed.filter((record) => isAlone || tasksOfCalls.has(record.key));
  const ownsPrefix = isAlone && clusterOf(owner) !== clusterOf(key);
  // A newer one may be that of a write which has just been claimed.
  const strays = actions.filter(
    (record) => ownsPrefix && !ids.has(pointedAt(record)) && record.updatedAt <= startedAt,
  );
  const own = conversations.filter((record) => record.key === key);
  return {
    calls,
    guests: named.filter((record) => !isMadeHere(record)),
    actions: groupBy(actions, pointedAt),
    others: [...certain, ...strays, ...choices.filter((record) => !choicesInUse.has(record.key)), ...own],
    undecided: own.length > 0 ? unnamed.length - certain.length : 0,
  };
}

/** Adds to `forgotten` as it goes. False if a record had changed since it was found. */
async function eraseFound(
  ledger: Ledger,
  { calls, guests, actions, others }: Found,
  forgotten: Forgotten,
): Promise<boolean> {
  const ranAs = { id: "", conversation: "", task: "", callId: "" };
  const unnamed = guests.map(({ key, kind, owner, label, body, revision }) => ({
    key,
    kind,
    owner,
    label,
    body: { ...body, ranAs },
    expected: revision,
  }));
  if (!(await ledger.commit(unnamed))) return false;
  // Tasks go first: a claim that has come since the check fails that commit, before any call is touched.
  const isTask = ({ kind }: StoredRecord): boolean => kind === "task";
  const records = [...others.filter(isTask), ...calls, ...others.filter((record) => !isTask(record))];
  while (records.length > 0) {
    const transaction = new Transaction(ledger);
    let { erased, kept } = forgotten;
    for (const record of records.splice(0, PER_COMMIT)) {
      transaction.adopt(record);
      erased++;
      if (record.kind !== "call") {
        transaction.delete(record.kind, record.key);
        continue;
      }
      const pointers = actions.get(callOf(record).id) ?? [];
      const lasting = stageCall(transaction, callOf(record), pointers);
      erased += pointers.length - lasting;
      if (lasting > 0) kept++;
    }
    if (!(await transaction.commit())) return false;
    Object.assign(forgotten, { erased, kept });
  }
  return true;
}

/** Erases a call with the actions that point at it. Returns how many of those point at a tombstone instead. */
function stageCall(transaction: Transaction, call: CallRecord, pointers: readonly StoredRecord[]): number {
  const keys = keysOf(call);
  const identity = call.attempt?.identity;
  const isPrincipals = ({ key }: StoredRecord): boolean =>
    clusterOf(key) !== clusterOf(keys.conversation) ||
    key === actionKey(keys, call.principal, [], call.tool, identity ?? "");
  const isDone = call.state === "succeeded" && identity !== undefined;
  const lasting = isDone
    ? pointers.filter((record) => isPrincipals(record) && record.key !== call.approval?.pointer)
    : [];
  // Its id starts as the owner's keys do, so nothing in it leads to the conversation.
  const nameless = { ...call, id: keys.owner, conversation: "", task: "", untold: undefined };
  const tombstone = isDone && lasting.length > 0 && leaveTombstone(transaction, nameless, identity);
  for (const record of pointers) {
    transaction.adopt(record);
    if (tombstone && lasting.includes(record))
      transaction.put("action", record.key, keys.owner, { call: tombstone });
    else transaction.delete("action", record.key);
  }
  eraseCall(transaction, call);
  return lasting.length;
}

async function refuseWhileUnsettled(
  ledger: Ledger,
  owner: string,
  subject: string,
  isConcerned: (call: CallRecord) => boolean,
): Promise<void> {
  const { now, records } = await ledger.scan({
    kind: "call",
    labels: [...OPEN_LABELS, "outcome_unknown:free"],
    owner,
  });
  const unsettled = records
    .map(callOf)
    .filter((call) => isConcerned(call) && (needsSettling(call) || isLive(call, now)));
  if (unsettled.length === 0) return;
  const ids = unsettled.map(({ id }) => id).join(", ");
  throw new LedgerRefusal(
    `This ${subject} has writes whose outcome is not known. Settle them first: ${ids}.`,
  );
}

function callOf({ body }: StoredRecord): CallRecord {
  return body as CallRecord;
}
