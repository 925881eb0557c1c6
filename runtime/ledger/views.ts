import type { Json } from "../core/json.js";
import { ownerOf } from "./keys.js";
import type { Ledger, StoredRecord } from "./ledger.js";
import { scanPages } from "./pages.js";
import {
  type ApprovalRecord,
  CALL_STATES,
  type CallRecord,
  decisionsOf,
  isLive,
  isWaiting,
  maskedInputOf,
  needsSettling,
  OPEN_LABELS,
  type PersonDecision,
  type RecordedState,
  SETTLED_LABELS,
} from "./records.js";
import { checkedKey, refuseMissing } from "./refusal.js";

/** `expired` is an approval that was not used in time. A write whose process died is `outcome_unknown`. */
export type ViewState = RecordedState | "expired";
export const VIEW_STATES: readonly ViewState[] = [...CALL_STATES, "expired"];

/** The state that time alone can give a call with this label. */
const LAPSES_TO: Partial<Record<string, ViewState>> = {
  executing: "outcome_unknown",
  pending_approval: "expired",
  approved: "expired",
};

/** A recorded call as an operator sees it. `tool` is the tool's first name. */
export interface CallView
  extends Pick<CallRecord, "id" | "principal" | "conversation" | "task" | "callId" | "tool" | "version">,
    Pick<CallRecord, "createdAt" | "replayOf" | "resendOf" | "ranAs" | "doubles" | "resolved" | "pruned"> {
  /** The name that the tool had when it was called. */
  name: string;
  state: ViewState;
  /** `review`: it succeeded under the same key as `doubles`, and so may have happened twice. */
  needs?: "approval" | "settling" | "review";
  /** Its executor may still be running. */
  live: boolean;
  updatedAt: number;
  approval?: Pick<ApprovalRecord, "expiresAt" | "decision" | "by" | "at" | "warning">;
  /** Oldest first. */
  decisions: readonly PersonDecision[];
  /** Why its outcome is or was unknown, if that was recorded. */
  cause?: string;
  idempotencyKey?: string;
  input?: Json;
  /** The version whose shape `input` has. */
  inputVersion?: number;
  /** Absent where format 1 did not say which parts are sensitive, and from a finished call that no person decided. */
  maskedInput?: Json;
  output?: Json;
  /** The output has sensitive parts, or nobody has checked whether it does. */
  outputMayBeSensitive?: true | undefined;
  /** An output that was withheld from the model. */
  rawOutput?: Json;
  errorCode?: string;
}

export interface CallFilter {
  states?: readonly ViewState[] | undefined;
  principal?: string | undefined;
  /** Names of tools. A call matches by its tool's first name, or by the name that it used. */
  tools?: readonly string[] | undefined;
  /** Only calls made at or after this time. */
  since?: number | undefined;
  /** Only calls made before this time. */
  until?: number | undefined;
  /** Default: 50. */
  limit?: number;
}

/** Doubled writes come first, then what else needs a person, longest waiting first; then the rest, newest first. */
export async function listCalls(ledger: Ledger, filter: CallFilter = {}): Promise<CallView[]> {
  const { states = VIEW_STATES, limit = 50 } = filter;
  const find = (labels: readonly string[], most: number): Promise<CallView[]> =>
    findCalls(
      ledger,
      labels.filter((label) => states.some((state) => label.startsWith(state) || LAPSES_TO[label] === state)),
      { ...filter, limit: most },
      (view) => states.includes(view.state) && isWithin(filter, view.createdAt),
    );
  // What an open call is shown as depends on the time, so all of them are read.
  const found = await Promise.all([
    find(OPEN_LABELS, Number.POSITIVE_INFINITY),
    find([...SETTLED_LABELS, "succeeded:tombstone"], limit),
  ]);
  const views = found.flat();
  const oldestFirst = views.toSorted((a, b) => a.createdAt - b.createdAt);
  return [
    ...oldestFirst.filter(({ needs }) => needs === "review"),
    ...oldestFirst.filter(({ needs }) => needs && needs !== "review"),
    ...views.filter(({ needs }) => !needs).sort((a, b) => b.updatedAt - a.updatedAt),
  ].slice(0, limit);
}

/** The most recently changed calls that have one of these labels and are wanted. It holds one page beside those. */
export async function findCalls(
  ledger: Ledger,
  labels: readonly string[],
  { principal, tools, since, limit }: CallFilter & { limit: number },
  isWanted: (view: CallView) => boolean,
): Promise<CallView[]> {
  if (labels.length === 0) return [];
  const owner = principal === undefined ? undefined : ownerOf(principal);
  const firstPage = limit < 1000 ? 2 * limit + 1 : undefined;
  const found = new Map<string, CallView>();
  for await (const { now, records } of scanPages(ledger, {
    kind: "call",
    labels,
    owner,
    since,
    limit: firstPage,
  })) {
    for (const record of records) {
      const { tool, name = tool } = record.body as CallRecord;
      if (tools && !tools.includes(tool) && !tools.includes(name)) continue;
      const view = viewOf(record, now);
      if (isWanted(view)) found.set(view.id, view);
      if (found.size >= limit) return [...found.values()];
    }
  }
  return [...found.values()];
}

export function isWithin({ since = 0, until = Number.POSITIVE_INFINITY }: CallFilter, time: number): boolean {
  return time >= since && time < until;
}

/** A call that only joined another's approval is shown as that one. */
export async function showCall(ledger: Ledger, id: string): Promise<CallView> {
  const { now, records } = await ledger.read([checkedKey(id)]);
  const record = records[0] ?? refuseMissing(id);
  const { joins } = record.body as CallRecord;
  return joins ? showCall(ledger, joins) : viewOf(record, now);
}

/** An attempt that neither ended nor renewed its lease could not record why. */
export function causeOf(call: CallRecord, now: number): string | undefined {
  return call.state === "executing" && !isLive(call, now)
    ? "Its process stopped, or lost the ledger, while the write was running."
    : call.attempt?.cause;
}

export function viewOf({ body, updatedAt }: StoredRecord, now: number): CallView {
  const call = body as CallRecord;
  const { id, principal, conversation, task, callId, tool, name = tool, version, createdAt } = call;
  const { approval, replayOf, resendOf, ranAs, doubles, resolved, pruned, input, output, rawOutput } = call;
  const live = isLive(call, now);
  const state = (!live && !isWaiting(call, now) && LAPSES_TO[call.state]) || call.state;
  let needs: CallView["needs"] = doubles ? "review" : undefined;
  if (state === "pending_approval") needs = "approval";
  if (state === "outcome_unknown" && needsSettling(call)) needs = "settling";
  const masked = maskedInputOf(call);
  return {
    ...{ id, principal, conversation, task, callId, tool, name, version, createdAt },
    ...{ state, needs, live, updatedAt, replayOf, resendOf, ranAs, doubles, resolved, pruned },
    approval: approval && {
      expiresAt: approval.expiresAt,
      decision: approval.decision,
      by: approval.by,
      at: approval.at,
      warning: approval.warning,
    },
    decisions: decisionsOf(call),
    cause: causeOf(call, now),
    idempotencyKey: pruned ? undefined : call.attempt?.idempotencyKey,
    input: input && JSON.parse(input.text),
    inputVersion: input?.version,
    maskedInput: masked && JSON.parse(masked),
    output: output && JSON.parse(output.text),
    outputMayBeSensitive:
      output && (output.sensitive ?? output.unchecked ?? (!call.attempt?.class || undefined)),
    rawOutput: rawOutput && JSON.parse(rawOutput),
    errorCode: call.refusal?.error.code,
  };
}
