import { digest } from "./keys.js";
import { type ClaimedCall, isLive, isUnsettled } from "./records.js";

/** A write that has not been delivered before. */
export interface Write {
  idempotent: boolean;
  /** The key of its action's record. */
  action: string;
  identity: string;
  digests: readonly string[];
  /** If set, a success that is this old no longer makes the action a duplicate. */
  windowMs?: number;
  version: number;
  /** Where the scope is the task: its id. */
  task: string | undefined;
  actionFor(identity: string): string;
  /** Writes in one lane of a conversation wait for each other. Absent where the action alone sees to that. */
  lane: string | undefined;
  /** The newest input, as JSON, fixed before any of the application's code can touch it. */
  inputText: string;
  /** A retry of it may come under the name of another version. */
  unpinned: boolean;
  /** Where the same write is recorded if it was made as another version. `claimed`: it leaves its own id there. */
  aliases: readonly { action: string; digest: string; claimed: boolean }[];
}

export interface History {
  now: number;
  /** The latest call that carried out the same action, or reran it from another task. */
  prior: ClaimedCall | undefined;
  /** The open writes of this conversation in the write's lane. */
  open: readonly ClaimedCall[];
  /** For each of the write's aliases, the latest call. */
  aliased: readonly (ClaimedCall | undefined)[];
  /** The latest writes from before deploys that leave no way to compare them with this one. */
  incomparable: readonly ClaimedCall[];
  lastWrite: string | undefined;
  /** The live attempts that the write has waited for as long as it may. */
  waited: ReadonlySet<string>;
  /** The calls that `reconcile` has been asked about on its behalf. */
  asked: ReadonlySet<string>;
}

export type Verdict =
  | { do: "run"; idempotencyKey: string; repeats: string[]; predecessor: ClaimedCall | undefined }
  /** `replay` gives the call's result, `conflict` and `tell` say what it did, `refuse` says that nobody knows. */
  | { do: "replay" | "conflict" | "tell" | "wait" | "reconcile" | "refuse"; call: ClaimedCall };

/** Every rule about whether a write may run, given the writes before it. */
export function decide(write: Write, history: History): Verdict {
  const verdict = decideInVersion(write, history);
  if (verdict.do !== "run") return verdict;
  for (const [index, { digest }] of write.aliases.entries()) {
    const other = decideInVersion(
      { ...write, digests: [digest] },
      { ...history, prior: history.aliased[index], open: [] },
    );
    if (other.do === "replay") return other;
  }
  const inScope = (call: ClaimedCall): boolean =>
    write.windowMs === undefined
      ? call.task === (write.task ?? call.task)
      : history.now - (call.settledAt ?? 0) < write.windowMs;
  const unmatched = history.incomparable.find(
    (call) => call.state === "succeeded" && call.version !== write.version && inScope(call),
  );
  return unmatched ? { do: "tell", call: unmatched } : verdict;
}

function decideInVersion(write: Write, history: History): Verdict {
  const { now, prior, open } = history;
  const isSame = (call: ClaimedCall): boolean =>
    call.attempt.digests.some((candidate) => write.digests.includes(candidate));

  // Another write may have undone an idempotent one.
  const stands = (call: ClaimedCall): boolean => !write.idempotent || history.lastWrite === call.id;

  const lapsed =
    prior?.state === "succeeded" && now - (prior.settledAt ?? now) >= (write.windowMs ?? Infinity);
  if (prior?.state === "succeeded" && !lapsed && stands(prior)) {
    if (isSame(prior)) return { do: "replay", call: prior };
    if (!write.idempotent) return { do: "conflict", call: prior };
  }

  const earlier = prior && !open.some((call) => call.id === prior.id) ? [...open, prior] : open;
  const untold = earlier.find((call) => call.untold && (stands(call) || !isSame(call)));
  if (untold) return { do: isSame(untold) ? "replay" : "tell", call: untold };

  const unsettled = earlier.filter(isUnsettled);
  for (const call of unsettled) {
    if (!history.waited.has(call.id) && isLive(call, now)) return { do: "wait", call };
    if (!history.asked.has(call.id)) return { do: "reconcile", call };
    if (!write.idempotent || !isSame(call)) return { do: "refuse", call };
  }

  const predecessor =
    unsettled[0] ?? open.findLast((call) => call.attempt.identity === write.identity) ?? prior;
  return {
    do: "run",
    idempotencyKey: keyAfter(predecessor, write, lapsed && predecessor === prior),
    repeats: unsettled.map(({ id }) => id),
    predecessor,
  };
}

/**
 * A downstream system remembers a refusal under its key, so a write that its executor refused needs a new
 * one, as does an action that is meant anew because its window has `lapsed`. In every other case the old key
 * is what lets that system see a repeat.
 */
function keyAfter(predecessor: ClaimedCall | undefined, write: Write, lapsed: boolean): string {
  if (!predecessor) return digest("key", write.action);
  const { idempotencyKey } = predecessor.attempt;
  return lapsed || (predecessor.state === "failed" && !predecessor.resolved)
    ? digest("key", write.action, idempotencyKey)
    : idempotencyKey;
}
