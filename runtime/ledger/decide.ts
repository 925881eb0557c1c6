import type { IdempotencyClass, Scope } from "../core/contract.js";
import {
  type AssumedWrites,
  type ClaimedCall,
  generationOf,
  isLive,
  isUnsettled,
  newestVersionOf,
} from "./records.js";

// The verdict on every repeat is reached here. docs/reference/side-effects.md has the same rules as tables.
// Never report as done now what was not done now. Never do twice what was meant once.

/** For how long a backend is trusted to remember an idempotency key. */
const RESEND_MS = 24 * 60 * 60_000;

/** What a write means, apart from its history. */
export interface Write {
  readonly class: Exclude<IdempotencyClass, "read_only">;
  /** The backend honours the idempotency key. */
  readonly resend: boolean;
  /** Whether the values of `key` fields identify it. Otherwise all its arguments do. */
  readonly keyed: boolean;
  /** A digest of whichever identifies it. */
  readonly identity: string;
  readonly scope: Scope;
  /** The caller has not said where that scope ends, so the window stands in for it. */
  readonly windowed: boolean;
  readonly windowMs: number;
  /** Undefined if the caller names no task. */
  readonly task: string | undefined;
  /** Who can say that a repeat is meant. Without a task it is never the model, since clients retry by themselves. */
  readonly confirmer: "model" | "user" | "nobody";
  /** The version that was called. */
  readonly version: number;
  /** Digests of its arguments, as each version that can express them has them. */
  readonly digests: readonly string[];
  /** An earlier write that ran as one of these versions has a digest in common with it, or else other arguments. */
  readonly comparableVersions: readonly number[];
  /** The key of the action's first attempt, where that must be the same even after a ledger is restored. */
  readonly firstKey: string | undefined;
}

/** The earlier writes that bear on one. A call may be in several of these. */
export interface History {
  readonly now: number;
  /** A key that nothing has run under. */
  readonly newKey: string;
  /** Where this very call has been delivered before, and its outcome is unknown: the write to settle. */
  readonly redelivered: ClaimedCall | undefined;
  /** The latest attempt at the same action within its scope. */
  readonly own: ClaimedCall | undefined;
  /** The latest attempts at it anywhere in the conversation, as the newest version first. */
  readonly related: readonly ClaimedCall[];
  /** The tool's writes in the conversation that are unsettled, or that succeeded late. */
  readonly open: readonly ClaimedCall[];
  /** The tool's latest successes from before each deploy or rollback. */
  readonly beforeDeploys: readonly ClaimedCall[];
  /** The generation of the conversation's latest write, if no other has run beside it. */
  readonly lastWrite: string | undefined;
  readonly assumed: AssumedWrites | undefined;
  /** Whether each of their tasks reached `done`. Absent where that cannot be seen. */
  readonly taskIsDone: ReadonlyMap<string, boolean>;
  /** The calls that had already ended when this one arrived. */
  readonly endedBefore: ReadonlySet<string>;
  /** The calls that have succeeded while this one waited for its approval. Whoever approved it was not told of them. */
  readonly doneMeanwhile?: ReadonlySet<string>;
  /** The live attempts that it has waited for as long as it may. */
  readonly waited: ReadonlySet<string>;
  /** The calls that `reconcile` has been asked about on its behalf. */
  readonly asked: ReadonlySet<string>;
  /** The doubts that have been confirmed for it, as `doubtOf` names them. */
  readonly confirmed: readonly string[];
  /** False once the task has used its one confirmation for this action, or the user has been asked. */
  readonly mayConfirm: boolean;
  /** Whether the budget has room for a resend. */
  readonly mayResend: boolean;
  /** Whether it needs an approval, for which that of the write that it sends again will do. */
  readonly needsApproval: boolean;
}

export interface Run {
  readonly do: "run";
  readonly idempotencyKey: string;
  /** An earlier attempt has had that key. */
  readonly keptKey: boolean;
  /** The earlier writes that it runs in spite of, because that has been confirmed or the user is to be asked. */
  readonly despite: readonly ClaimedCall[];
  readonly askUser: boolean;
}

/** Another attempt at a write whose outcome is unknown. If it succeeds, so has that write. */
export interface Resend {
  readonly do: "resend";
  readonly idempotencyKey: string;
  readonly call: ClaimedCall;
  /** Further unknown attempts at the same write, which format 1 kept apart. */
  readonly twins: readonly ClaimedCall[];
}

/** Nothing runs, because of `call`. */
export interface Withhold {
  /**
   * `wait` and `reconcile` find out more first; `block`: its outcome is unknown; `replay` gives its result;
   * `conflict`: it did this action with other arguments; `already-done`: it may have done this one.
   */
  readonly do: "wait" | "reconcile" | "block" | "replay" | "conflict" | "already-done";
  readonly call: ClaimedCall;
}

/** Nothing runs, because the model may or may not mean a second effect. */
export interface Doubt {
  readonly do: "doubt";
  /** The latest of `causes`. */
  readonly call: ClaimedCall;
  readonly causes: readonly ClaimedCall[];
  readonly mayConfirm: boolean;
}

export type Verdict = Run | Resend | Withhold | Doubt;

/** Whether a write may run, given the writes before it. */
export function decide(write: Write, history: History): Verdict {
  const { redelivered } = history;
  if (redelivered) return resendOrBlock(write, history, [redelivered]);
  if (write.class === "repeatable_write") return run(write, history, []);
  return (
    (isStrict(write) ? afterStrictSuccess(write, history) : undefined) ??
    whileUnsettled(write, history) ??
    (isStrict(write) ? undefined : afterRecentSuccess(write, history)) ??
    resolveDoubts(write, history)
  );
}

/** A confirmation covers what the model or the user was told, and so not an unknown write that succeeds later. */
export function doubtOf(call: ClaimedCall): string {
  return `${call.id} ${call.state}`;
}

/** Whether a call may take as its own the success of one with which it shared an approval. */
export function canShare(write: Write, latest: LatestWrites, success: ClaimedCall): boolean {
  return isStrict(write) || isLatest(latest, success);
}

/** With a key or a wide scope, the contract has said what happens once, so a repeat is never in doubt. */
function isStrict(write: Write): boolean {
  return write.class === "non_idempotent_write" && (write.keyed || write.scope === "conversation");
}

function afterStrictSuccess(write: Write, history: History): Verdict | undefined {
  const earlier = earlierCalls(history).filter(
    (call) =>
      call.state === "succeeded" &&
      (!write.windowed || isRecent(write, history, call) || isMeanwhile(history, call)),
  );
  const counts = (call: ClaimedCall): boolean =>
    isInScope(write, history, call) ||
    (isMeanwhile(history, call) && (isSame(write, call) || !isComparable(write, call)));
  const done = earlier.find(
    (call) => counts(call) && (isSameAction(write, call) || (call.pruned && call === history.own)),
  );
  if (done) {
    if (isSame(write, done) || !write.keyed) return { do: "replay", call: done };
    return { do: isComparable(write, done) ? "conflict" : "already-done", call: done };
  }
  const late = earlier.find(({ untold }) => untold);
  return late && { do: isSame(write, late) ? "replay" : "already-done", call: late };
}

function whileUnsettled(write: Write, history: History): Verdict | undefined {
  const unsettled = earlierCalls(history).filter(isUnsettled);
  const inquiry = nextRecoveryStep(unsettled, history);
  if (inquiry) return inquiry;
  const same = unsettled.filter((call) => isSame(write, call));
  const other = unsettled.find((call) => !same.includes(call) && blocksOthers(write, history, call));
  if (other) return { do: "block", call: other };
  return isFilled(same) ? resendOrBlock(write, history, same) : undefined;
}

/** What is left to try before these count as unknown. */
export function nextRecoveryStep(
  unsettled: readonly ClaimedCall[],
  { now, waited, asked }: Pick<History, "now" | "waited" | "asked">,
): Withhold | undefined {
  for (const call of unsettled) {
    if (!waited.has(call.id) && isLive(call, now)) return { do: "wait", call };
    if (!asked.has(call.id)) return { do: "reconcile", call };
  }
  return undefined;
}

/** Whether an unknown write blocks one with other arguments, which may be the same request in other words. */
function blocksOthers(write: Write, { now }: History, call: ClaimedCall): boolean {
  if (isSameAction(write, call)) return true;
  // A keyed write meets only its own action, and calls that left the key out, which have the default scope.
  if (isStrict(write) && !write.keyed && !write.windowed) return true;
  // It may have had these very arguments.
  if (write.class === "non_idempotent_write" && !write.keyed && !isComparable(write, call)) return true;
  const endedAt = Math.max(call.attempt.leaseUntil, call.attempt.endedAt ?? call.createdAt);
  return ranIn(write.task, call) || now - endedAt < write.windowMs;
}

function resendOrBlock(write: Write, history: History, unknown: Filled<ClaimedCall>): Verdict {
  const [call, ...twins] = unknown;
  const { idempotencyKey } = call.attempt;
  const isAllowed = history.mayResend && (!history.needsApproval || call.approval !== undefined);
  // Under the old key, a backend that honours keys would skip a write that another has since undone.
  const isUndisturbed = unknown.some((one) => isSurelyLatest(history, one));
  const isCurrent = history.redelivered !== undefined || isStrict(write) || isUndisturbed;
  if (write.resend && isAllowed && isCurrent && history.now - startOf(call) < RESEND_MS)
    return { do: "resend", call, twins, idempotencyKey };
  if (write.class !== "idempotent_write" || history.redelivered) return { do: "block", call };
  return { do: "resend", call, twins, idempotencyKey: isUndisturbed ? idempotencyKey : history.newKey };
}

/** The cases in which the same call can only be a retry, and no other write can have undone the first. */
function afterRecentSuccess(write: Write, history: History): Verdict | undefined {
  const call = sameSuccesses(write, history).find((earlier) => {
    if (!isLatest(history, earlier)) return false;
    if (isInTask(write, history, earlier) || isMeanwhile(history, earlier)) return true;
    if (write.confirmer === "model") return false;
    const wasCancelled = earlier.cancelled && isRecent(write, history, earlier);
    return wasCancelled || !history.endedBefore.has(earlier.id);
  });
  return call && { do: "replay", call };
}

function resolveDoubts(write: Write, history: History): Verdict {
  const causes = causesOfDoubt(write, history);
  const unconfirmed = causes.filter((call) => !history.confirmed.includes(doubtOf(call)));
  const call = unconfirmed.toSorted((a, b) => a.createdAt - b.createdAt).at(-1);
  if (!call) return run(write, history, causes);
  if (write.confirmer === "model") return { do: "doubt", call, causes, mayConfirm: history.mayConfirm };
  if (write.confirmer === "user" && history.mayConfirm)
    return { ...run(write, history, causes), askUser: true };
  const recent = unconfirmed.findLast(
    (cause) => !isUnsettled(cause) && (isRecent(write, history, cause) || isMeanwhile(history, cause)),
  );
  return recent ? { do: "already-done", call: recent } : run(write, history, causes);
}

/** The earlier writes that this one may or may not be meant to repeat. */
function causesOfDoubt(write: Write, history: History): ClaimedCall[] {
  const earlier = earlierCalls(history);
  // Those that still block have been dealt with.
  const unknown = earlier.filter(isUnsettled);
  if (write.class === "idempotent_write") return unknown;
  const mayBeRetried = (call: ClaimedCall): boolean => {
    if (isMeanwhile(history, call)) return true;
    const isDone = history.taskIsDone.get(call.id);
    return isDone === false || (isRecent(write, history, call) && (!isDone || write.confirmer !== "model"));
  };
  const repeated = (isStrict(write) ? [] : sameSuccesses(write, history)).filter(
    (call) => isInTask(write, history, call) || call.resolved || mayBeRetried(call),
  );
  const late = earlier.filter(
    (call) => call.untold || (hasDigest(write, call.toldTo) && isRecent(write, history, call)),
  );
  const incomparable = history.beforeDeploys.filter(
    (call) =>
      call.state === "succeeded" &&
      write.scope !== "call" &&
      !isComparable(write, call) &&
      (mayBeRetried(call) || (isStrict(write) && write.confirmer === "model")),
  );
  const unproven = earlier.filter(
    (call) =>
      call.refusal?.mayHaveActed &&
      write.scope !== "call" &&
      isSame(write, call) &&
      (isInTask(write, history, call) || isRecent(write, history, call)),
  );
  return [...new Set([...unknown, ...repeated, ...late, ...incomparable, ...unproven])];
}

function run(write: Write, history: History, despite: readonly ClaimedCall[]): Run {
  const { own, related, open, newKey } = history;
  // An older release leaves the records of newer versions pointing at earlier attempts.
  const [latest] = [...related, ...open.toReversed(), ...(own ? [own] : [])]
    .filter((call) => isSameAction(write, call) && !call.attempt.passedTo)
    .sort((a, b) => startOf(b) - startOf(a));
  const keptKey =
    latest !== undefined &&
    leavesKey(latest) &&
    (write.class !== "idempotent_write" || isSurelyLatest(history, latest));
  const unusedKey = own ? newKey : (write.firstKey ?? newKey);
  const idempotencyKey = keptKey ? latest.attempt.idempotencyKey : unusedKey;
  return { do: "run", idempotencyKey, keptKey, despite, askUser: false };
}

/**
 * A backend remembers a refusal under its key, so a write that its executor refused needs a new one. After any
 * other failure the write may have got through, and the old key is what lets the backend see a repeat.
 */
function leavesKey({ state, resolved, refusal }: ClaimedCall): boolean {
  if (state !== "failed") return state !== "succeeded";
  return resolved !== undefined || refusal?.error.kind === "TEMPORARY_UNAVAILABLE";
}

export function earlierCalls({
  own,
  related,
  open,
}: Pick<History, "own" | "related" | "open">): ClaimedCall[] {
  return [...new Set([...(own ? [own] : []), ...open, ...related])];
}

/** An idempotent write always runs, and so does one whose scope is the call. */
function sameSuccesses(write: Write, history: History): ClaimedCall[] {
  if (write.class === "idempotent_write" || write.scope === "call") return [];
  return earlierCalls(history).filter((call) => call.state === "succeeded" && isSame(write, call));
}

export function isSame(write: Write, call: ClaimedCall): boolean {
  return hasDigest(write, call.attempt.digests);
}

function hasDigest(write: Write, digests: readonly string[] = []): boolean {
  return digests.some((digest) => write.digests.includes(digest));
}

function isSameAction(write: Write, call: ClaimedCall): boolean {
  return write.keyed ? call.attempt.identity === write.identity : isSame(write, call);
}

function isComparable(write: Write, call: ClaimedCall): boolean {
  if (call.attempt.digests.length === 0) return false;
  return call.version === write.version || write.comparableVersions.includes(newestVersionOf(call));
}

/** A success elsewhere under the key of this scope's own attempt has completed that attempt. */
function isInScope(write: Write, { own }: History, call: ClaimedCall): boolean {
  if (write.scope === "conversation" || call.attempt.idempotencyKey === own?.attempt.idempotencyKey)
    return true;
  return call === own;
}

function isInTask(write: Write, history: History, call: ClaimedCall): boolean {
  return write.task !== undefined && (ranIn(write.task, call) || isInScope(write, history, call));
}

/** A call whose approval was shared belongs to the task that asked first, and to the one that ran it. */
function ranIn(task: string | undefined, call: ClaimedCall): boolean {
  return task !== undefined && (call.task === task || call.ranAs?.task === task);
}

function isMeanwhile({ doneMeanwhile }: History, call: ClaimedCall): boolean {
  return doneMeanwhile?.has(call.id) === true;
}

type LatestWrites = Partial<Pick<History, "lastWrite" | "assumed">>;

/** Whether no other write has run since. An assumed one counts only against another, and if it is not taken for a read. */
function isLatest({ lastWrite, assumed }: LatestWrites, call: ClaimedCall): boolean {
  const isOvertaken = call.attempt.assumed && assumed?.latestLikelyWrite !== call.id;
  return lastWrite === generationOf(call) && !isOvertaken;
}

/** Counts every assumed write, for where the old key could make a backend skip a write unnoticed. */
function isSurelyLatest(history: History, call: ClaimedCall): boolean {
  return isLatest(history, call) && (history.assumed?.latest ?? call.id) === call.id;
}

export function isRecent({ windowMs }: Write, { now }: Pick<History, "now">, call: ClaimedCall): boolean {
  return now - (call.settledAt ?? call.createdAt) < windowMs;
}

function startOf({ attempt, createdAt }: ClaimedCall): number {
  return attempt.startedAt ?? createdAt;
}

type Filled<T> = readonly [T, ...T[]];

function isFilled<T>(list: readonly T[]): list is Filled<T> {
  return list.length > 0;
}
