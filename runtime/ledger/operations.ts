import type { Json } from "../core/json.js";
import { jsonEqual } from "../values/canonical.js";
import { callKey, ownerOf } from "./keys.js";
import type { Ledger, StoredRecord } from "./ledger.js";
import {
  CALL_STATES,
  type CallRecord,
  isClaimed,
  isLive,
  isUnsettled,
  isWaiting,
  needsSettling,
  OPEN_LABELS,
  type RecordedState,
  SETTLED_LABELS,
} from "./records.js";
import { Transaction } from "./transaction.js";
import {
  acknowledgeDouble,
  correctOutput,
  type Outcome,
  recordDecision,
  recordOutcome,
  withDecision,
} from "./transitions.js";

const MAX_NOTE_LENGTH = 2000;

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
    Pick<CallRecord, "createdAt" | "approval" | "replayOf" | "resendOf" | "doubles" | "resolved" | "pruned"> {
  state: ViewState;
  /** `review`: it succeeded under the same key as `doubles`, and so may have happened twice. */
  needs?: "approval" | "settling" | "review";
  /** Its executor may still be running. */
  live: boolean;
  updatedAt: number;
  idempotencyKey?: string;
  input?: Json;
  output?: Json;
  /** An output that was withheld from the model. */
  rawOutput?: Json;
  errorCode?: string;
}

export interface CallFilter {
  states?: readonly ViewState[];
  principal?: string;
  /** Default: 50. */
  limit?: number;
}

/** Doubled writes come first, then what else needs a person, longest waiting first; then the rest, newest first. */
export async function listCalls(ledger: Ledger, filter: CallFilter = {}): Promise<CallView[]> {
  const { states = VIEW_STATES, limit = 50 } = filter;
  const owner = filter.principal === undefined ? undefined : ownerOf(filter.principal);
  const find = async (labels: readonly string[], most?: number): Promise<CallView[]> => {
    if (labels.length === 0) return [];
    const { now, records } = await ledger.scan({ kind: "call", labels, owner, limit: most });
    return records.map((record) => viewOf(record, now)).filter((view) => states.includes(view.state));
  };
  const settled = [...SETTLED_LABELS, "succeeded:tombstone"].filter((label) =>
    states.some((state) => label.startsWith(state)),
  );
  // What an open call is shown as depends on the time, so all of them are read.
  const views = (await Promise.all([find(OPEN_LABELS), find(settled, limit)])).flat();
  const oldestFirst = views.toSorted((a, b) => a.createdAt - b.createdAt);
  return [
    ...oldestFirst.filter(({ needs }) => needs === "review"),
    ...oldestFirst.filter(({ needs }) => needs && needs !== "review"),
    ...views.filter(({ needs }) => !needs).sort((a, b) => b.updatedAt - a.updatedAt),
  ].slice(0, limit);
}

export async function showCall(ledger: Ledger, id: string): Promise<CallView> {
  const { now, records } = await ledger.read([checkedKey(id)]);
  return viewOf(records[0] ?? refuseMissing(id), now);
}

/** Who decided, and why. */
export interface Signature {
  by: string;
  /** Kept in the audit trail. That of a denial also reaches the model. */
  note?: string | undefined;
}

/** The first decision wins, and returns the call. The same one again changes nothing, and the opposite one is refused. */
export async function decideApproval(
  ledger: Ledger,
  id: string,
  decision: "approved" | "denied",
  { by, note }: Signature,
): Promise<CallRecord | undefined> {
  checkSignature({ by, note });
  const transaction = new Transaction(ledger);
  return transaction.run([checkedKey(id)], () => {
    const call = transaction.getCall(id) ?? refuseMissing(id);
    const { approval } = call;
    if (approval?.decision === decision) return undefined;
    if (approval?.decision)
      throw new LedgerRefusal(`Call ${id} was already ${approval.decision} by ${approval.by}.`);
    if (approval && approval.expiresAt <= transaction.now) {
      throw new LedgerRefusal(`The approval of call ${id} has expired. The model must ask again.`);
    }
    if (!approval || call.state !== "pending_approval") {
      throw new LedgerRefusal(`Call ${id} is not waiting for approval: its state is ${call.state}.`);
    }
    return recordDecision(transaction, { ...call, approval }, decision, by, note);
  });
}

/** What a person found out about an unknown write. */
export type Settlement = Signature &
  (
    | {
        state: "succeeded";
        output?: Json;
        /** The version whose shape `output` has. Default: the one that ran. */
        outputVersion?: number;
      }
    | { state: "failed" }
  );

export interface Settled {
  readonly call: CallRecord;
  /** `corrected`: it had been settled with another output. `reviewed`: its flag as doubled is cleared. */
  readonly change: "settled" | "corrected" | "reviewed" | "none";
  /** Another call that has succeeded under the same key. */
  readonly twin?: CallRecord | undefined;
}

/** Records an unknown outcome that a person has looked up, or that they have looked into a doubled write. */
export async function settleCall(ledger: Ledger, given: string, settlement: Settlement): Promise<Settled> {
  checkSignature(settlement);
  const { state, by, note } = settlement;
  if (state !== "succeeded" && state !== "failed") {
    throw new LedgerRefusal('A call is settled as "succeeded" or as "failed".');
  }
  const id = (await showCall(ledger, given)).resendOf ?? given;
  const transaction = new Transaction(ledger);
  return transaction.run([callKey(id)], async () => {
    const call = transaction.getCall(id) ?? refuseMissing(id);
    if (call.state === state && (call.resolved || call.doubles))
      return settleAgain(transaction, call, settlement);
    if (!isClaimed(call) || !isUnsettled(call)) {
      throw new LedgerRefusal(`The outcome of call ${id} is not unknown: its state is ${call.state}.`);
    }
    if (state === "failed" && isLive(call, transaction.now)) {
      throw new LedgerRefusal(
        `Call ${id} may still be running, so it could yet succeed. Wait until it ends, or stop its process.`,
      );
    }
    const signed = withDecision(transaction, call, { decision: state, by, note });
    const twin = await recordOutcome(transaction, signed, outcomeOf(call, settlement), {
      through: "settle",
      by,
    });
    return { call, change: "settled", twin };
  });
}

/** A person's output may be put right, but not one that the executor gave. */
function settleAgain(transaction: Transaction, call: CallRecord, settlement: Settlement): Settled {
  const outcome = outcomeOf(call, settlement);
  const output = outcome.state === "succeeded" ? outcome.output : undefined;
  const isOther =
    output && !(call.output && jsonEqual(JSON.parse(call.output.text), JSON.parse(output.text)));
  if (isOther && call.resolved?.through !== "settle") {
    throw new LedgerRefusal(
      `Call ${call.id} has the result that its executor gave, which cannot be replaced. Nothing was changed.`,
    );
  }
  if (isOther) {
    correctOutput(
      transaction,
      withDecision(transaction, call, { ...settlement, decision: "succeeded" }),
      output,
    );
    return { call, change: "corrected" };
  }
  if (!call.doubles) return { call, change: "none" };
  acknowledgeDouble(transaction, withDecision(transaction, call, { ...settlement, decision: "reviewed" }));
  return { call, change: "reviewed" };
}

function outcomeOf(call: CallRecord, settlement: Settlement): Outcome {
  if (settlement.state === "failed" || settlement.output === undefined) return { state: settlement.state };
  const version = settlement.outputVersion ?? call.input?.version ?? call.attempt?.newest ?? call.version;
  return {
    state: "succeeded",
    output: { version, text: JSON.stringify(settlement.output), unchecked: true },
  };
}

function viewOf({ body, updatedAt }: StoredRecord, now: number): CallView {
  const call = body as CallRecord;
  const { id, principal, conversation, task, callId, tool, version, createdAt } = call;
  const { approval, replayOf, resendOf, doubles, resolved, pruned, input, output, rawOutput } = call;
  const live = isLive(call, now);
  let state: ViewState = call.state;
  if (state === "executing" && !live) state = "outcome_unknown";
  if ((state === "pending_approval" || state === "approved") && !isWaiting(call, now)) state = "expired";
  let needs: CallView["needs"] = doubles ? "review" : undefined;
  if (state === "pending_approval") needs = "approval";
  if (state === "outcome_unknown" && needsSettling(call)) needs = "settling";
  return {
    ...{ id, principal, conversation, task, callId, tool, version, createdAt, state, needs, live, updatedAt },
    ...{ approval, replayOf, resendOf, doubles, resolved, pruned },
    idempotencyKey: pruned ? undefined : call.attempt?.idempotencyKey,
    input: input && JSON.parse(input.text),
    output: output && JSON.parse(output.text),
    rawOutput: rawOutput && JSON.parse(rawOutput),
    errorCode: call.refusal?.error.code,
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

function checkSignature({ by, note = "" }: Signature): void {
  if (typeof by !== "string" || by === "") throw new LedgerRefusal("`by` must name who decided.");
  if (typeof note !== "string" || note.length > MAX_NOTE_LENGTH)
    throw new LedgerRefusal(`A note must be a text of at most ${MAX_NOTE_LENGTH} characters.`);
}
