import type { Provider } from "../../core/wire.js";
import { callKey } from "../../ledger/keys.js";
import { decideApproval, LedgerRefusal } from "../../ledger/operations.js";
import { Transaction } from "../../ledger/transaction.js";
import type { Failure } from "../api/failures.js";
import type { AbandonedCall } from "../api/host.js";
import type { ToolCall } from "../api/index.js";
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
  calls: (ToolCall & CallPlace & { waits: boolean })[];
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

/** Records a person's decision. False if the approval was decided before, has expired, or was never asked for. */
export async function decide(
  { services }: Session,
  approval: string,
  decision: "approved" | "denied",
  by: string,
): Promise<boolean> {
  try {
    return await decideApproval(services.ledger, approval, decision, by);
  } catch (error) {
    if (error instanceof LedgerRefusal) return false;
    throw error;
  }
}

/** Denies what still waits, and says what became of each call. */
export async function abandon(session: Session, { calls }: Ticket, by: string): Promise<AbandonedCall[]> {
  const transaction = new Transaction(session.services.ledger);
  await transaction.load(calls.map(({ delivery }) => callKey(delivery)));
  const records = calls.map(({ delivery }) => transaction.getCall(delivery));
  // An approval leaves a record, so without one the task has been erased.
  const isErased = calls.some(({ waits }, index) => waits && !records[index]);
  const abandoned: AbandonedCall[] = [];
  for (const [index, { id, name, arguments: sent, delivery, waits }] of calls.entries()) {
    const { state, attempt, replayOf, resendOf } = records[index] ?? {};
    if (state === "pending_approval") await decide(session, delivery, "denied", by);
    const mayHaveRun = isErased || attempt || replayOf || resendOf;
    abandoned.push({
      id,
      name,
      arguments: sent,
      result: mayHaveRun ? MAY_HAVE_RUN : waits ? DECLINED : NOT_REACHED,
    });
  }
  return abandoned;
}
