import type { CallError, CallState, Stop } from "../core/outcome.js";
import type { WireTool } from "../core/wire.js";
import { type TaskKeys, taskKeys } from "./keys.js";
import type { RecordKind } from "./ledger.js";

/** What each kind of record holds. Nothing here grows with the length of a conversation. */
export interface Bodies extends Record<RecordKind, object> {
  conversation: ConversationRecord;
  task: TaskRecord;
  call: CallRecord;
  /** Points at the latest call that carried out an action. */
  action: { call: string };
  /** That a tool returned a value; its key is the value's salted fingerprint. */
  fact: Record<string, never>;
  /** Stored once under its hash, and never changed. */
  shared: PinsRecord | ShownRecord;
  switches: { disabled: readonly string[] };
  counts: { tool: string; versions: Record<string, Counts> };
}

export interface PinsRecord {
  versions: readonly (readonly [tool: string, version: number])[];
}

export interface ShownTool {
  tool: string;
  version: number;
  wire: WireTool;
  write: boolean;
}

export interface ShownRecord {
  tools: readonly ShownTool[];
}

export interface Pinned {
  /** The key of a `PinsRecord`. Empty while only standalone calls have used it. */
  pins: string;
  /** The key of a `ShownRecord` for each provider and choice of tools, oldest first. */
  shown: readonly (readonly [choice: string, key: string])[];
}

export interface ConversationRecord extends Pinned {
  salt: string;
  /** Moved on by a new task at most once a day, so that statistics show which pins are in use. */
  usedAt: number;
  /** The tools that have succeeded. */
  succeeded: readonly string[];
  /** The writes that the next one in their lane must reckon with. */
  open: readonly { lane: string; call: string }[];
  /** An idempotent write beside which, and after which, no other write has run. */
  lastWrite?: string;
  /** The latest write with no pin and no key, for each tool and each version that was then its newest. */
  unpinned?: readonly { tool: string; newest: number; call: string }[];
}

export interface TaskRecord extends Pinned {
  startedAt: number;
  /** Time spent on approvals that have been decided. */
  waitedMs?: number;
  /** The approvals that it has asked for, the last of which lapses at `until`. */
  waiting?: { since: number; until: number; calls: readonly string[] };
  turns?: number;
  /** The latest turns, so that handling one again is free. */
  recentTurns?: readonly string[];
  /** Repairs and retries. */
  spent?: number;
  /** Errors since their tool last succeeded. */
  errors?: readonly { tool?: string; signature: string; turn: string; unrun?: true }[];
  /** The turns and calls whose errors have been paid for. */
  charged?: readonly string[];
  /** Calls that ended in a terminal error since the last write. */
  refused?: readonly { request: string; delivery: string; error: CallError }[];
  /** The writes that the task was told are unknown, and has not heard of since. */
  unknownWrites?: readonly string[];
  /** The tools that the model's responses have called. */
  used?: readonly (readonly [tool: string, version: number])[];
  /** The required tools that have been called. */
  satisfied?: readonly string[];
  /** The turn that was answered with a reminder of a required tool. */
  reminded?: string;
  done?: true;
  stop?: Stop;
}

export const CALL_STATES = [
  "outcome_unknown",
  "pending_approval",
  "executing",
  "approved",
  "denied",
  "rejected",
  "failed",
  "succeeded",
] as const;
export type RecordedState = (typeof CALL_STATES)[number];

/** JSON text, and the version of the tool whose shape it has. */
export interface VersionedJson {
  version: number;
  text: string;
}

/** One delivery of a write, which runs at most once, or of a read that needs approval. */
export interface CallRecord {
  id: string;
  principal: string;
  conversation: string;
  task: string;
  callId: string;
  tool: string;
  /** The version that was called. */
  version: number;
  createdAt: number;
  state: RecordedState;
  /** As the executor gets it. Kept until a write is settled, or a read's record is pruned. */
  input?: VersionedJson;
  approval?: { expiresAt: number; decision?: "approved" | "denied"; by?: string; at?: number };
  attempt?: Attempt;
  /** Absent from a success whose output was withheld, never learnt, or pruned. */
  output?: VersionedJson & {
    /** A person gave it, perhaps with no contract at hand. */ unchecked?: true;
  };
  /** The earlier call whose result this one was given. */
  replayOf?: string;
  /** The call that took over its key after it had failed, perhaps in another task. */
  rerunBy?: string;
  refusal?: StoredRefusal;
  /** How an unknown outcome became known. */
  resolved?: { through: "late_result" | "reconcile" | "settle" | "rerun"; by?: string };
  /** When its attempt's outcome was recorded or, if that came late, first told. */
  settledAt?: number;
  /** It succeeded after its outcome had been called unknown, and no later call has been told. */
  untold?: true;
  pruned?: true;
}

/** The answer of a call that was rejected or failed. */
export interface StoredRefusal {
  state: CallState;
  error: CallError;
  result: string;
  unknownWrite?: string;
  /** It ends the task. */
  stops?: true;
}

export interface Attempt {
  /** Tells the process that claimed the call from another that tried to. */
  token: string;
  idempotencyKey: string;
  /** A digest of the key fields, or else of all the arguments. */
  identity: string;
  /** Digests of the arguments, as called and as upgraded. */
  digests: readonly string[];
  lane?: string;
  /** Until then the executor may still be running; 0 once it has ended. */
  leaseUntil: number;
  /** Unknown attempts at the same idempotent write, which a success of this one settles. */
  repeats?: readonly string[];
}

export const COUNTERS = [
  "calls",
  "invalid",
  "refused",
  "duplicates",
  "succeeded",
  "failed",
  "unknown",
  "retries",
  "completedTasks",
] as const;
export type Counts = Record<(typeof COUNTERS)[number], number>;

export function isUnsettled(call: CallRecord): boolean {
  return call.state === "executing" || call.state === "outcome_unknown";
}

export function isLive(call: CallRecord, now: number): boolean {
  return isUnsettled(call) && (call.attempt?.leaseUntil ?? 0) > now;
}

export const prunedLabel = (state: RecordedState): string => `${state}:pruned`;

/** Where the records that go with a call are kept. */
export function keysOf(call: CallRecord): TaskKeys {
  return taskKeys(call.principal, call.conversation, call.task);
}

/** A call that was claimed, as is every call that an action or a conversation points at. */
export type ClaimedCall = CallRecord & { attempt: Attempt };

export function isClaimed(call: CallRecord | undefined): call is ClaimedCall {
  return call?.attempt !== undefined;
}
