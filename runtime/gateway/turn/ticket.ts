import type { Provider } from "../../core/wire.js";
import { callKey } from "../../ledger/keys.js";
import type { CallRecord } from "../../ledger/records.js";
import { Transaction } from "../../ledger/transaction.js";
import type { Failure } from "../api/failures.js";
import type { ToolCall } from "../api/index.js";
import { loadDecisive } from "../call/shared-approval.js";
import { type CheckedCall, salted } from "../state/call.js";
import { firstNameOf, type Session } from "../state/session.js";
import { versionOf } from "../tools/catalogue.js";
import type { Offer } from "../tools/offers.js";

/** Where the ledger has a call's record, if it has one. */
export interface CallPlace {
  /** Its first name, as everywhere in a ticket, which may be resumed on either side of a rename. */
  tool: string;
  delivery: string;
}

export function placeOf({ session, offer, sent, deliveryId }: CheckedCall): CallPlace {
  return { tool: offer ? firstNameOf(session, offer.tool) : sent.name, delivery: deliveryId() };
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
  firstName: string,
  { provider }: Ticket,
): Promise<Offer | undefined> {
  const tool = session.services.catalogue.currentName(firstName);
  const offer = session.offers.byTool.get(tool);
  if (!offer || !provider || provider === session.provider) return offer;
  // If the tool cannot be loaded, its call will report why.
  const loaded = await session.services.catalogue.load(tool).catch(() => undefined);
  return {
    ...offer,
    wire: (loaded && versionOf(loaded, offer.version)?.contract.wire[provider]) ?? offer.wire,
  };
}

export async function recordsAt(
  session: Session,
  places: readonly CallPlace[],
): Promise<(CallRecord | undefined)[]> {
  if (places.length === 0) return [];
  const transaction = new Transaction(session.services.ledger);
  await transaction.load(places.map(({ delivery }) => callKey(delivery)));
  return Promise.all(places.map(({ delivery }) => loadDecisive(transaction, delivery)));
}
