import type { Scope } from "../core/contract.js";
import type { Provider } from "../core/wire.js";
import type { ConversationRecord } from "../ledger/records.js";
import { SWITCHES_KEY } from "../ledger/switches.js";
import { Transaction } from "../ledger/transaction.js";
import type { Catalogue } from "./catalogue.js";
import { type Home, homeFor, newConversation, type Offer, type Offers, shownAs } from "./pins.js";
import type { Services } from "./services.js";
import type { Session, Standalone } from "./session.js";

/** Who makes a standalone call, and whichever of its bounds they have given. */
export interface Caller
  extends Pick<Session, "principal" | "context" | "signal" | "offers">,
    Omit<Standalone, "unbounded" | "opening"> {
  provider: Provider;
  conversation: string | undefined;
  task: string | undefined;
}

/** For a provider whose names carry the version: all that this process has are callable, and the newest listed. */
export async function offerEveryVersion(catalogue: Catalogue, provider: Provider): Promise<Offers> {
  const loaded = await Promise.all([...catalogue.tools.values()].map((tool) => tool.load()));
  const tools = loaded.map(({ definition }) =>
    definition.versions.map((version) => shownAs(provider, definition, version)),
  );
  const all = tools.flat();
  return {
    listed: tools.flatMap((versions) => versions.slice(-1)),
    byName: new Map<string, Offer>(all.map((offer) => [offer.wire.name, offer])),
    byTool: new Map<string, Offer>(all.map((offer) => [offer.tool, offer])),
  };
}

/** Opens a session for one call. Only its conversation is kept, in a record that does not grow. */
export async function openStandalone(services: Services, caller: Caller): Promise<Session> {
  const { principal, provider, windowMs, canAsk } = caller;
  const conversationId = caller.conversation ?? provider;
  const taskId = caller.task ?? provider;
  const unbounded: Scope[] = [];
  if (caller.conversation === undefined) unbounded.push("conversation");
  if (caller.task === undefined) unbounded.push("task");

  const home = homeOf(principal.id, conversationId);
  const keys = [home.conversation, SWITCHES_KEY];
  const opening = new Transaction(services.ledger);
  await opening.load(keys);
  const conversation = opening.get("conversation", home.conversation) ?? (await create(opening, home));
  return {
    services,
    conversationId,
    taskId,
    principal,
    context: caller.context,
    provider,
    signal: caller.signal,
    standalone: { unbounded, windowMs, canAsk, opening },
    policy: "auto",
    known: undefined,
    eventBase: { conversationId, taskId, provider },
    home,
    keys,
    offers: caller.offers,
    conversation,
    task: { pins: "", shown: [], startedAt: opening.now },
    repeatedTurns: 0,
  };
}

async function create(transaction: Transaction, home: Home): Promise<ConversationRecord> {
  return transaction.run([home.conversation], () => {
    const found = transaction.get("conversation", home.conversation);
    if (found) return found;
    const created = newConversation(transaction.now);
    transaction.putConversation(home.conversation, home.owner, created);
    return created;
  });
}

let latest: { principal: string; conversation: string; home: Home } | undefined;

/** Calls come in runs from one caller. Their task has no record, so its key does not matter. */
function homeOf(principal: string, conversation: string): Home {
  if (latest?.principal !== principal || latest.conversation !== conversation)
    latest = { principal, conversation, home: homeFor(principal, conversation, "") };
  return latest.home;
}
