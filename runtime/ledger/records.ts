import type { IdempotencyClass } from "../core/contract.js";
import type { CallError, CallState, Stop } from "../core/outcome.js";
import type { WireTool } from "../core/wire.js";
import { type TaskKeys, taskKeys } from "./keys.js";
import type { RecordKind } from "./ledger.js";

/**
 * What each kind of record holds. Nothing here grows with the length of a conversation.
 * A `tool` is always the tool's first name, so that the releases before and after a rename share their records.
 */
export interface Bodies extends Record<RecordKind, object> {
  conversation: ConversationRecord;
  task: TaskRecord;
  call: CallRecord;
  /** Points at the latest call that carried out an action; or, with the turn that asked last, at its approval. */
  action: { call: string; turn?: string };
  /** That a tool returned a value; its key is the value's salted fingerprint. */
  fact: { sensitive?: true };
  /** Stored once, under its hash unless it is the salt, and never changed. */
  shared: PinsRecord | ShownRecord | ShownTool | ChoicesRecord | SaltRecord;
  switches: SwitchesRecord | SwitchChange;
  counts: CountsRecord;
}

/** Read with every call, so who changed it and why is kept apart. */
export interface SwitchesRecord {
  disabled: readonly string[];
  /** How many `SwitchChange` records there are. */
  changes?: number | undefined;
}

/** One use of the kill switch. */
export interface SwitchChange {
  tool: string;
  change: "disabled" | "enabled";
  by: string;
  at: number;
  reason?: string | undefined;
}

export interface CountsRecord {
  tool: string;
  /** The names that it was counted under, and when each last was. */
  names?: readonly (readonly [name: string, at: number])[];
  buckets?: readonly Bucket[];
  /** Format 1's counts, which have no time or hash. */
  versions?: Record<string, Partial<Counts>>;
}

/** The counts of the flushes between two times. Those that are 0 are left out. */
export interface Bucket {
  firstAt: number;
  lastAt: number;
  rows: readonly { version: number; hash?: string | undefined; counts: Partial<Counts> }[];
}

export interface PinsRecord {
  versions: readonly (readonly [tool: string, version: number])[];
}

/** Of the fingerprints of principals. */
export interface SaltRecord {
  salt: string;
}

/** The values of `x-choices` fields. */
export interface ChoicesRecord {
  choices: Readonly<Record<string, readonly string[]>>;
}

export interface ShownTool {
  tool: string;
  version: number;
  /** Of the contract that was shown. Absent in format 1. */
  hash?: string;
  wire: WireTool;
  write: boolean;
}

export interface ShownRecord {
  /** The key of each `ShownTool`, so that a schema is stored once. Format 1 had the tools themselves. */
  tools: readonly (string | ShownTool)[];
}

export interface Pinned {
  /** The key of a `PinsRecord`. Empty while only calls without a task have used it. */
  pins: string;
  /** The key of a `ShownRecord` for each provider and choice of tools, oldest first. */
  shown: readonly (readonly [choice: string, key: string])[];
}

export interface ConversationRecord extends Pinned {
  salt: string;
  /** The key of a `ChoicesRecord`. */
  choices?: string;
  /** Moved on by a new task at most once a day, so that statistics show which pins are in use. */
  usedAt: number;
  /** The tools that have succeeded. */
  succeeded: readonly string[];
  /** Keyless writes that are unsettled, or that succeeded late. A lane is a tool; format 1 had some for keys too. */
  open: readonly { lane: string; call: string }[];
  /** The generation of a keyless write beside which, and after which, no other has run. */
  lastWrite?: string;
  /** The writes of an assumed class that have run in that generation. */
  assumed?: AssumedWrites;
  /** The latest success with no key, for each tool and each version that was then its newest. */
  unpinned?: readonly { tool: string; newest: number; call: string }[];
}

/** The ids of the latest one, and of the latest that is not taken for a read, as an assumed repeatable write is. */
export interface AssumedWrites {
  latest: string;
  latestLikelyWrite?: string;
}

export interface TaskRecord extends Pinned {
  startedAt: number;
  /** The time that its openings have taken, without waits for approval. */
  usedMs?: number;
  /** The ids for which it has been restarted. */
  restarts?: readonly string[];
  /** Time spent on approvals that have been decided. */
  waitedMs?: number;
  /** The approvals that it has asked for, the last of which lapses at `until`. */
  waiting?: { since: number; until: number; calls: readonly string[] };
  /** Absent where it has handled no response, so that its end cannot be seen. */
  turns?: number;
  /** The latest response that it has handled, or the latest turn of single calls in which a write ran. */
  latestTurn?: string;
  /** The latest turns, so that handling one again is free. */
  recentTurns?: readonly string[];
  /** Repairs and retries. */
  spent?: number;
  /** Errors since their tool last succeeded. `unrun`: any write makes it worth another try. */
  errors?: readonly { tool?: string; signature: string; turn: string; unrun?: true }[];
  /** The turns and calls whose errors have been paid for. */
  charged?: readonly string[];
  /** Calls that ended in a terminal error since the last write. */
  refused?: readonly { request: string; delivery: string; error: CallError; declared?: true }[];
  /** The repeatable writes that have failed since the last write that did not. */
  failedCommands?: readonly string[];
  /** The writes that the task was told are unknown, and has not heard of since. */
  unknownWrites?: readonly string[];
  /** The tools that the model's responses have called. */
  used?: readonly (readonly [tool: string, version: number])[];
  /** The required tools that have been called. */
  satisfied?: readonly string[];
  /** The turn that was answered with a reminder of a required tool. */
  reminded?: string;
  /** The call that was last found in doubt, and the writing turn after its own, once there is one. */
  doubt?: { action: string; causes: readonly string[]; turn: string; nextTurn?: string };
  /** The actions that have run after a confirmation, with what it covered. */
  confirmed?: readonly { action: string; causes: readonly string[] }[];
  /** The model has answered, and made no call since. */
  done?: true;
  stop?: Stop;
  /** Its calls have been erased, so it cannot tell a redelivery from a new call. */
  pruned?: true;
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

export interface StoredInput extends VersionedJson {
  /** A digest of the fields that its backend is sent from `context`. */
  context?: string | undefined;
  /** `text` with its sensitive parts masked, or null if it has none. Absent in format 1. */
  masked?: string | null;
}

export interface ApprovalRecord {
  expiresAt: number;
  decision?: "approved" | "denied";
  by?: string;
  at?: number;
  /** The earlier writes that the call may repeat, in words for whoever decides. */
  warning?: string;
  /** It asks only whether a repeat is meant. */
  repeatOnly?: true;
  /** The key of the record that points at it, through which other deliveries find it. */
  pointer?: string;
}

/** What a person decided about a call. `reviewed`: they have looked into a doubled write. */
export interface PersonDecision {
  decision: "approved" | "denied" | "succeeded" | "failed" | "reviewed";
  by: string;
  at: number;
  note?: string | undefined;
}

/** One delivery of a write, which runs at most once, or of a read that needs approval. */
export interface CallRecord {
  id: string;
  principal: string;
  conversation: string;
  task: string;
  callId: string;
  /** The time that the provider gave its response. */
  responseTime?: string;
  tool: string;
  /** The name that the tool had at the time, if that was another. */
  name?: string | undefined;
  /** The version that was called. */
  version: number;
  createdAt: number;
  state: RecordedState;
  /** As the executor gets it. Kept until a write is settled, or for a read until it is pruned. */
  input?: StoredInput;
  approval?: ApprovalRecord;
  /** Oldest first. In format 1, `approval` and `resolved` had all that was kept. */
  decisions?: readonly PersonDecision[];
  /** As JSON text, what people decided about. It outlasts `input`. */
  maskedInput?: string | undefined;
  /** The call whose waiting approval this one found. Its deliveries are that call's. */
  joins?: string | undefined;
  /** The joined call that ran in its name. */
  ranAs?: Pick<CallRecord, "id" | "conversation" | "task" | "callId"> | undefined;
  /** The other calls that shared its approval, and have been given its result. */
  sharedWith?: readonly string[];
  /** The related writes that had succeeded when it began to wait for an approval. Absent in format 1. */
  askedAfter?: readonly string[] | undefined;
  /** The doubts that were confirmed for it, or that its approval asks about. */
  confirms?: readonly string[];
  attempt?: Attempt;
  /** The unknown write that it sent again, and whose outcome it shares. */
  resendOf?: string;
  /** Absent from a success whose output was withheld or never learnt. */
  output?: StoredOutput;
  /** As JSON text, an output that was withheld from the model. */
  rawOutput?: string;
  /** The earlier call whose result this one was given. */
  replayOf?: string;
  /** Format 1 only: the call that took over its key after it had failed. */
  rerunBy?: string;
  refusal?: StoredRefusal;
  /** How an unknown outcome became known. */
  resolved?: { through: "late_result" | "reconcile" | "settle" | "rerun"; by?: string };
  /** When its outcome was recorded. A late success that is replayed counts from then. */
  settledAt?: number;
  /** It succeeded after its outcome had been called unknown, and no later call has been told. */
  untold?: true;
  /** The digests of the call that was told of that late success. */
  toldTo?: readonly string[];
  /** Its caller had gone when it succeeded, and no retry has fetched the result. */
  cancelled?: true;
  /** Another call that succeeded under the same key, until a person has looked into it. */
  doubles?: string;
  /** It has no arguments or result. In format 1 it kept its digests; now it is a tombstone. */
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
  /** Its cause may pass: while this is the task's latest turn, a redelivery is judged afresh. */
  passingIn?: string;
  /** It does not show that nothing was changed. */
  mayHaveActed?: true;
}

export interface StoredOutput extends VersionedJson {
  /** A person gave it, perhaps with no contract at hand. */
  unchecked?: true;
  /** Its contract has sensitive parts. */
  sensitive?: true;
  /** It came with attachments, which are not kept. */
  attached?: true;
}

/** The optional fields are absent in format 1. */
export interface Attempt {
  /** Tells the process that claimed the call, or resent it last, from another that tried to. */
  token: string;
  class?: IdempotencyClass;
  /** The class is a guess, so this write does not count as having undone one whose class is known. */
  assumed?: true;
  idempotencyKey: string;
  /** An earlier call has had that key. */
  keptKey?: true;
  /** The later call that has taken that key over. */
  passedTo?: string;
  /** A digest of the key fields, or else of all the arguments. */
  identity: string;
  /** Digests of the arguments, as called and as upgraded. */
  digests: readonly string[];
  /** The version that it ran as. */
  newest?: number;
  /** The keys of the action records that point at it. */
  actions?: readonly string[];
  /** The writes of one lane wait for each other. Absent where an action record sees to that. */
  lane?: string;
  /** While the conversation's `lastWrite` is this, no other write has run. */
  generation?: string;
  /** For a call without a task: the window in which its repeats are looked for. */
  windowMs?: number;
  startedAt?: number;
  /** Until then the executor may still be running; 0 once it has ended, at `endedAt`. */
  leaseUntil: number;
  endedAt?: number;
  /** Why its outcome is or was unknown, in words that hold no value. */
  cause?: string | undefined;
  /** It was sent again after an unknown outcome, so a failure of the latest attempt proves nothing. */
  resent?: true;
  /** The task that sent it last, and so gets its result. */
  resentIn?: string;
  /** An earlier attempt may still have been running then. */
  overlapped?: true;
  /** An earlier attempt had another key, under which `reconcile` does not look. */
  rekeyed?: true;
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
  "undeployed",
] as const;
export type Counts = Record<(typeof COUNTERS)[number], number>;

export function isUnsettled(call: CallRecord): boolean {
  return call.state === "executing" || call.state === "outcome_unknown";
}

export function isLive(call: CallRecord, now: number): boolean {
  return isUnsettled(call) && (call.attempt?.leaseUntil ?? 0) > now;
}

/** An unknown outcome that blocks other calls. A repeatable write's blocks nothing, and a resend has none of its own. */
export function needsSettling(call: CallRecord): boolean {
  return isUnsettled(call) && !call.resendOf && call.attempt?.class !== "repeatable_write";
}

/** Whether it has an approval that could yet let it run. */
export function isWaiting({ state, approval }: CallRecord, now: number): boolean {
  return (state === "pending_approval" || state === "approved") && (approval?.expiresAt ?? 0) > now;
}

export function decisionsOf(
  call: Omit<CallRecord, "state"> & { state?: RecordedState },
): readonly PersonDecision[] {
  if (call.decisions) return call.decisions;
  const { approval, resolved, state, createdAt, settledAt = createdAt } = call;
  const found: PersonDecision[] = [];
  if (approval?.decision)
    found.push({ decision: approval.decision, by: approval.by ?? "", at: approval.at ?? createdAt });
  if (resolved?.by)
    found.push({ decision: state === "failed" ? "failed" : "succeeded", by: resolved.by, at: settledAt });
  return found;
}

export function denialNoteOf(call: CallRecord | undefined): string | undefined {
  return call?.approval?.decision === "denied" ? decisionsOf(call).at(-1)?.note : undefined;
}

/** Undefined where format 1 did not say which parts are sensitive. */
export function maskedInputOf({
  maskedInput,
  input,
}: Pick<CallRecord, "maskedInput" | "input">): string | undefined {
  return maskedInput ?? (input?.masked === null ? input.text : input?.masked);
}

export function generationOf({ id, attempt }: ClaimedCall): string {
  return attempt.generation ?? id;
}

export function newestVersionOf({ attempt, input, output, version }: ClaimedCall): number {
  return attempt.newest ?? input?.version ?? output?.version ?? version;
}

/** What a call's record is found by: its state, with a suffix where an operator sees it otherwise. */
export function labelOf(call: CallRecord): string {
  if (call.doubles) return "succeeded:doubled";
  if (call.pruned) return "succeeded:tombstone";
  if (call.joins) return JOINED;
  return call.state === "outcome_unknown" && !needsSettling(call) ? "outcome_unknown:free" : call.state;
}

/** The label of a record that only leads to another. No operator is shown it. */
export const JOINED = "joined";

/** The labels of the calls that may need a person. They are few. */
export const OPEN_LABELS = [
  "succeeded:doubled",
  "outcome_unknown",
  "executing",
  "pending_approval",
  "approved",
];

/** All the others but tombstones and joined calls. Those that end in `:pruned` are from format 1. */
export const SETTLED_LABELS = [
  "outcome_unknown:free",
  ...["succeeded", "failed", "rejected", "denied"].flatMap((state) => [state, `${state}:pruned`]),
];

/** The label of a fact about a sensitive value. It is pruned, since a short value can be guessed from its key. */
export const SENSITIVE_FACT = "sensitive";

/** Where the records that go with a call are kept. */
export function keysOf(call: CallRecord): TaskKeys {
  return taskKeys(call.principal, call.conversation, call.task);
}

/** A call that was claimed, as is every call that an action or a conversation points at. */
export type ClaimedCall = CallRecord & { attempt: Attempt };

export function isClaimed(call: CallRecord | undefined): call is ClaimedCall {
  return call?.attempt !== undefined;
}
