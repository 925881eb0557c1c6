import type { Json } from "../core/json.js";
import { jsonEqual } from "../values/canonical.js";
import { callKey } from "./keys.js";
import type { Ledger } from "./ledger.js";
import { type CallRecord, isClaimed, isLive, isUnsettled } from "./records.js";
import { checkedKey, checkSignature, LedgerRefusal, refuseMissing, type Signature } from "./refusal.js";
import { Transaction } from "./transaction.js";
import {
  acknowledgeDouble,
  correctOutput,
  type Outcome,
  recordDecision,
  recordOutcome,
  withDecision,
} from "./transitions.js";
import { causeOf, showCall } from "./views.js";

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
    const attempt = { ...call.attempt, cause: causeOf(call, transaction.now) };
    const signed = withDecision(transaction, { ...call, attempt }, { decision: state, by, note });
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
