import { digest } from "./keys.js";
import { type Attempt, type CallRecord, isLive, isUnsettled } from "./records.js";

/** A write that has not been delivered before. */
export interface Proposal {
  idempotent: boolean;
  /** The key of its action's record. */
  action: string;
  identity: string;
  digests: readonly string[];
  /** If set, a success that is this old no longer makes the action a duplicate. */
  windowMs?: number;
}

export interface Situation {
  now: number;
  /** The latest call that carried out the same action, or reran it from another task. */
  prior: CallRecord | undefined;
  /** The open writes of this conversation in the proposal's lane. */
  open: readonly CallRecord[];
  lastWrite: string | undefined;
  /** The live attempts that the proposal has waited for as long as it may. */
  waited: ReadonlySet<string>;
  /** The calls that `reconcile` has been asked about on its behalf. */
  asked: ReadonlySet<string>;
}

export type Verdict =
  | { do: "run"; idempotencyKey: string; repeats: string[]; predecessor: CallRecord | undefined }
  /** `replay` gives the call's result, `conflict` and `tell` say what it did, `refuse` says that nobody knows. */
  | { do: "replay" | "conflict" | "tell" | "wait" | "reconcile" | "refuse"; call: CallRecord };

/** Every rule about whether a write may run, given the writes before it. */
export function decide(proposal: Proposal, situation: Situation): Verdict {
  const { now, prior, open } = situation;
  const isSame = (call: CallRecord): boolean =>
    attemptOf(call).digests.some((candidate) => proposal.digests.includes(candidate));

  // Another write may have undone an idempotent one.
  const stands = (call: CallRecord): boolean => !proposal.idempotent || situation.lastWrite === call.id;

  const lapsed =
    prior?.state === "succeeded" && now - (prior.settledAt ?? now) >= (proposal.windowMs ?? Infinity);
  if (prior?.state === "succeeded" && !lapsed && stands(prior)) {
    if (isSame(prior)) return { do: "replay", call: prior };
    if (!proposal.idempotent) return { do: "conflict", call: prior };
  }

  const earlier = prior && !open.some((call) => call.id === prior.id) ? [...open, prior] : open;
  const untold = earlier.find((call) => call.untold && (stands(call) || !isSame(call)));
  if (untold) return { do: isSame(untold) ? "replay" : "tell", call: untold };

  const unsettled = earlier.filter(isUnsettled);
  for (const call of unsettled) {
    if (!situation.waited.has(call.id) && isLive(call, now)) return { do: "wait", call };
    if (!situation.asked.has(call.id)) return { do: "reconcile", call };
    if (!proposal.idempotent || !isSame(call)) return { do: "refuse", call };
  }

  const predecessor =
    unsettled[0] ?? open.findLast((call) => attemptOf(call).identity === proposal.identity) ?? prior;
  return {
    do: "run",
    idempotencyKey: keyAfter(predecessor, proposal, lapsed && predecessor === prior),
    repeats: unsettled.map(({ id }) => id),
    predecessor,
  };
}

/**
 * A downstream system remembers a refusal under its key, so a write that its executor refused needs a new
 * one, as does an action that is meant anew because its window has `lapsed`. In every other case the old key
 * is what lets that system see a repeat.
 */
function keyAfter(predecessor: CallRecord | undefined, proposal: Proposal, lapsed: boolean): string {
  if (!predecessor) return digest("key", proposal.action);
  const { idempotencyKey } = attemptOf(predecessor);
  return lapsed || (predecessor.state === "failed" && !predecessor.resolved)
    ? digest("key", proposal.action, idempotencyKey)
    : idempotencyKey;
}

/** For calls that an action or a lane points at, all of which were claimed. */
export function attemptOf(call: CallRecord): Attempt {
  return call.attempt as Attempt;
}
