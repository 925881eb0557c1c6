import type { Json } from "../core/json.js";
import { callKey, ownerOf } from "./keys.js";
import type { Ledger, StoredRecord } from "./ledger.js";
import {
  CALL_STATES,
  type CallRecord,
  isClaimed,
  isLive,
  isUnsettled,
  prunedLabel,
  type RecordedState,
} from "./records.js";
import { Transaction } from "./transaction.js";
import { dropValues, recordDecision, recordOutcome } from "./transitions.js";

const RESULTS_KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const PRUNE_PAGE = 500;

/** An operation that the ledger's state does not allow. The message says why, for a person. */
export class LedgerRefusal extends Error {
  override readonly name = "LedgerRefusal";
}

/** `expired` is an approval that was not used in time. A write whose process died is `outcome_unknown`. */
export type ViewState = RecordedState | "expired";
export const VIEW_STATES: readonly ViewState[] = [...CALL_STATES, "expired"];

/** A recorded call as an operator sees it. */
export interface CallView
  extends Pick<CallRecord, "id" | "principal" | "conversation" | "task" | "callId" | "tool" | "version">,
    Pick<CallRecord, "createdAt" | "approval" | "replayOf" | "resolved" | "pruned"> {
  state: ViewState;
  needs?: "approval" | "settling";
  /** Its executor may still be running. */
  live: boolean;
  updatedAt: number;
  idempotencyKey?: string;
  input?: Json;
  output?: Json;
  errorCode?: string;
}

export interface CallFilter {
  states?: readonly ViewState[];
  principal?: string;
  /** Default: 50. */
  limit?: number;
}

/** What needs a person comes first, longest waiting first; then the rest, newest first. */
export async function listCalls(ledger: Ledger, filter: CallFilter = {}): Promise<CallView[]> {
  const { states = VIEW_STATES, limit = 50 } = filter;
  const owner = filter.principal === undefined ? undefined : ownerOf(filter.principal);
  const find = async (labels: readonly string[], most?: number): Promise<CallView[]> => {
    if (labels.length === 0) return [];
    const { now, records } = await ledger.scan({ kind: "call", labels, owner, limit: most });
    return records.map((record) => viewOf(record, now)).filter((view) => states.includes(view.state));
  };
  // These are few, and what they are shown as depends on the time.
  const changing: readonly RecordedState[] = ["outcome_unknown", "executing", "pending_approval", "approved"];
  const final = CALL_STATES.filter((state) => states.includes(state) && !changing.includes(state));
  const views = (
    await Promise.all([find(changing), find([...final, ...final.map(prunedLabel)], limit)])
  ).flat();
  return [
    ...views.filter((view) => view.needs).sort((a, b) => a.createdAt - b.createdAt),
    ...views.filter((view) => !view.needs).sort((a, b) => b.updatedAt - a.updatedAt),
  ].slice(0, limit);
}

export async function showCall(ledger: Ledger, id: string): Promise<CallView> {
  const { now, records } = await ledger.read([checkedKey(id)]);
  return viewOf(records[0] ?? refuseMissing(id), now);
}

/** The first decision wins, and returns true. The same one again changes nothing, and the opposite one is refused. */
export async function decideApproval(
  ledger: Ledger,
  id: string,
  decision: "approved" | "denied",
  by: string,
): Promise<boolean> {
  requireName(by);
  const transaction = new Transaction(ledger);
  return transaction.run([checkedKey(id)], () => {
    const call = transaction.getCall(id) ?? refuseMissing(id);
    const { approval } = call;
    if (approval?.decision === decision) return false;
    if (approval?.decision)
      throw new LedgerRefusal(`Call ${id} was already ${approval.decision} by ${approval.by}.`);
    if (approval && approval.expiresAt <= transaction.now) {
      throw new LedgerRefusal(`The approval of call ${id} has expired. The model must ask again.`);
    }
    if (!approval || call.state !== "pending_approval") {
      throw new LedgerRefusal(`Call ${id} is not waiting for approval: its state is ${call.state}.`);
    }
    recordDecision(transaction, { ...call, approval }, decision, by);
    return true;
  });
}

export type Settlement = { by: string } & (
  | { state: "succeeded"; output?: Json; outputVersion?: number }
  | { state: "failed" }
);

/** Records an unknown outcome that a person has looked up. `output` has the shape of `outputVersion`: by default, the one that ran. */
export async function settleCall(ledger: Ledger, id: string, settlement: Settlement): Promise<void> {
  requireName(settlement.by);
  if (settlement.state !== "succeeded" && settlement.state !== "failed") {
    throw new LedgerRefusal('A call is settled as "succeeded" or as "failed".');
  }
  const transaction = new Transaction(ledger);
  await transaction.run([checkedKey(id)], () => {
    const call = transaction.getCall(id) ?? refuseMissing(id);
    if (call.resolved && call.state === settlement.state) return;
    if (!isClaimed(call) || !isUnsettled(call)) {
      throw new LedgerRefusal(`The outcome of call ${id} is not unknown: its state is ${call.state}.`);
    }
    const resolved = { through: "settle", by: settlement.by } as const;
    if (settlement.state === "succeeded") {
      const version = settlement.outputVersion ?? call.input?.version ?? call.version;
      const output =
        settlement.output === undefined
          ? undefined
          : { version, text: JSON.stringify(settlement.output), unchecked: true as const };
      return recordOutcome(transaction, call, { state: "succeeded", output }, resolved);
    }
    if (isLive(call, transaction.now)) {
      throw new LedgerRefusal(
        `Call ${id} may still be running, so it could yet succeed. Wait until it ends, or stop its process.`,
      );
    }
    return recordOutcome(transaction, call, { state: "failed" }, resolved);
  });
}

/** Drops old results and the input of lapsed approvals. Keys and states stay, so nothing can run again. */
export async function pruneLedger(ledger: Ledger, olderThanMs: number = RESULTS_KEPT_MS): Promise<number> {
  const before = (await ledger.scan({ kind: "switches" })).now - olderThanMs;
  const settled: RecordedState[] = ["succeeded", "failed", "rejected", "denied"];
  const lapsed = await ledger.scan({ kind: "call", labels: ["pending_approval", "approved"], before });
  let pruned = await prune(
    ledger,
    lapsed.records.filter((record) => viewOf(record, lapsed.now).state === "expired"),
  );
  for (;;) {
    const { records } = await ledger.scan({ kind: "call", labels: settled, before, limit: PRUNE_PAGE });
    if (records.length === 0) return pruned;
    pruned += await prune(ledger, records);
  }
}

async function prune(ledger: Ledger, records: readonly StoredRecord[]): Promise<number> {
  const transaction = new Transaction(ledger);
  for (const record of records) {
    const call = record.body as CallRecord;
    const refusal = call.refusal && withoutValues(call.refusal);
    transaction.adopt(record);
    dropValues(transaction, call, refusal);
  }
  return (await transaction.commit()) ? records.length : 0;
}

/** An error's issues and details may quote the arguments. */
function withoutValues(refusal: NonNullable<CallRecord["refusal"]>): CallRecord["refusal"] {
  const { issues: _, ...error } = refusal.error;
  return {
    ...refusal,
    error,
    result: JSON.stringify({ error: { code: error.code, retryable: error.retryable } }),
  };
}

/** Deletes everything kept about a principal, including what stops their past writes from running again. */
export async function forgetPrincipal(ledger: Ledger, principal: string): Promise<number> {
  const owner = ownerOf(principal);
  const { records } = await ledger.scan({ kind: "call", labels: ["executing", "outcome_unknown"], owner });
  if (records.length > 0) {
    const ids = records.map((record) => (record.body as CallRecord).id).join(", ");
    throw new LedgerRefusal(
      `This principal has writes whose outcome is not known. Settle them first: ${ids}.`,
    );
  }
  return ledger.erase(owner);
}

function viewOf(record: StoredRecord, now: number): CallView {
  const {
    attempt,
    input,
    output,
    refusal,
    untold: _,
    rerunBy: __,
    settledAt: ___,
    ...call
  } = record.body as CallRecord;
  const live = isLive(record.body as CallRecord, now);
  let state: ViewState = call.state;
  if (state === "executing" && !live) state = "outcome_unknown";
  if ((state === "pending_approval" || state === "approved") && (call.approval?.expiresAt ?? 0) <= now) {
    state = "expired";
  }
  return {
    ...call,
    state,
    needs: state === "pending_approval" ? "approval" : state === "outcome_unknown" ? "settling" : undefined,
    live,
    updatedAt: record.updatedAt,
    idempotencyKey: attempt?.idempotencyKey,
    input: input && JSON.parse(input.text),
    output: output && JSON.parse(output.text),
    errorCode: refusal?.error.code,
  };
}

function checkedKey(id: string): string {
  return /^[0-9a-f]{32}$/.test(id) ? callKey(id) : refuseMissing(id);
}

function refuseMissing(id: string): never {
  throw new LedgerRefusal(
    `The ledger has no call ${JSON.stringify(id)}. \`toolc ledger list\` shows the ids.`,
  );
}

function requireName(by: string): void {
  if (typeof by !== "string" || by === "") throw new LedgerRefusal("`by` must name who decided.");
}
