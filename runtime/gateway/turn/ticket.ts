import type { Provider } from "../../core/wire.js";
import { callKey } from "../../ledger/keys.js";
import { decideApproval, LedgerRefusal } from "../../ledger/operations.js";
import type { CallRecord } from "../../ledger/records.js";
import { Transaction } from "../../ledger/transaction.js";
import { rejectCall } from "../../ledger/transitions.js";
import { APPROVAL_DENIED, type Failure, LEFT_BEHIND } from "../api/failures.js";
import type { AbandonedCall } from "../api/host.js";
import type { ToolCall } from "../api/index.js";
import { refusal, storedRefusal } from "../state/answer.js";
import { type CheckedCall, salted } from "../state/call.js";
import type { Session } from "../state/session.js";
import { versionOf } from "../tools/catalogue.js";
import type { Offer } from "../tools/offers.js";

/** Where the ledger has a call's record, if it has one. */
export interface CallPlace {
  tool: string;
  delivery: string;
}

export function placeOf({ offer, sent, deliveryId }: CheckedCall): CallPlace {
  return { tool: offer?.tool ?? sent.name, delivery: deliveryId() };
}

/** The rest of a turn that waits. It travels in a framework's state or a client's history, so it is sealed. */
export interface Ticket {
  task: string;
  turn: string;
  /** Whose form the arguments have. */
  provider: Provider | undefined;
  model: string | undefined;
  /** `version` is that of a write. A read leaves no record. */
  calls: (ToolCall & CallPlace & { waits: boolean; version: number | undefined })[];
  /** The writes before them that had yet to run. */
  earlier: CallPlace[];
  outcomes: [tool: string, succeeded: boolean][];
  forLaterWrites: Failure | undefined;
}

const DECLINED = "Nobody approved this action before the conversation went on, so it was not done.";
const NOT_REACHED = "This call was not run, since the conversation went on while it waited for an approval.";
const MAY_HAVE_RUN =
  "This call may have run, but its result is lost. Find out what it did before you send it again.";

export function seal(session: Session, ticket: Ticket): string {
  const text = JSON.stringify(ticket);
  return `${salted(session, "ticket", text)} ${text}`;
}

/** Undefined unless it was sealed in this conversation, and has not been changed. */
export function unseal(session: Session, sealed: unknown): Ticket | undefined {
  const [, mark, text = ""] = /^(\S+) (.*)$/s.exec(String(sealed)) ?? [];
  return mark === salted(session, "ticket", text) ? JSON.parse(text) : undefined;
}

/** The offer that reads a call which was made for another provider. Its version is the conversation's all the same. */
export async function offerFor(
  session: Session,
  tool: string,
  { provider }: Ticket,
): Promise<Offer | undefined> {
  const offer = session.offers.byTool.get(tool);
  if (!offer || !provider || provider === session.provider) return offer;
  // If the tool cannot be loaded, its call will report why.
  const loaded = await session.services.catalogue.load(tool).catch(() => undefined);
  return {
    ...offer,
    wire: (loaded && versionOf(loaded, offer.version)?.contract.wire[provider]) ?? offer.wire,
  };
}

/**
 * Records a person's decision. False if the approval was decided before, has expired, or was never asked for.
 * A no also holds against an earlier yes, for as long as the call has not started.
 */
export async function decide(
  session: Session,
  approval: string,
  decision: "approved" | "denied",
  by: string,
): Promise<boolean> {
  try {
    return (await decideApproval(session.services.ledger, approval, decision, { by })) !== undefined;
  } catch (error) {
    if (!(error instanceof LedgerRefusal)) throw error;
    if (decision === "approved") return false;
    return refuse(session, approval, APPROVAL_DENIED, (record) => record?.state === "approved" && record);
  }
}

/** Sees to it that the calls which have not started never will, and says what became of each. */
export async function abandon(
  session: Session,
  { task, calls }: Ticket,
  by: string,
): Promise<AbandonedCall[]> {
  const records = await recordsAt(session, calls);
  // An approval leaves a record, so without one the task has been erased.
  const isErased = calls.some(({ waits }, index) => waits && !records[index]);
  const { principal, conversationId: conversation } = session;
  for (const [index, { id: callId, tool, version, delivery: id }] of calls.entries()) {
    const state = records[index]?.state;
    if (state === "pending_approval" || state === "approved") await decide(session, id, "denied", by);
    if (state || isErased || version === undefined) continue;
    const blank = { id, principal: principal.id, conversation, task, callId, tool, version };
    await refuse(session, id, LEFT_BEHIND, (record, createdAt) => !record && { ...blank, createdAt });
  }
  // Another process may have started one of them meanwhile.
  const settled = await recordsAt(session, calls);
  return calls.map(({ id, name, arguments: sent, waits }, index) => {
    const { attempt, replayOf, resendOf } = settled[index] ?? {};
    const mayHaveRun = isErased || attempt || replayOf || resendOf;
    return { id, name, arguments: sent, result: mayHaveRun ? MAY_HAVE_RUN : waits ? DECLINED : NOT_REACHED };
  });
}

export async function recordsAt(
  session: Session,
  places: readonly CallPlace[],
): Promise<(CallRecord | undefined)[]> {
  if (places.length === 0) return [];
  const transaction = new Transaction(session.services.ledger);
  await transaction.load(places.map(({ delivery }) => callKey(delivery)));
  return places.map(({ delivery }) => transaction.getCall(delivery));
}

/** Makes `failure` the final answer of a delivery, if `recordOf` gives the record to keep it in. */
function refuse(
  session: Session,
  delivery: string,
  failure: Failure,
  recordOf: (found: CallRecord | undefined, now: number) => Omit<CallRecord, "state"> | false,
): Promise<boolean> {
  const transaction = new Transaction(session.services.ledger);
  return transaction.run([callKey(delivery)], () => {
    const record = recordOf(transaction.getCall(delivery), transaction.now);
    if (record) rejectCall(transaction, record, storedRefusal(refusal(failure)));
    return record !== false;
  });
}
