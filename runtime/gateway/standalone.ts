import type { Scope } from "../core/contract.js";
import type { Provider } from "../core/wire.js";
import { SWITCHES_KEY } from "../ledger/switches.js";
import { Transaction } from "../ledger/transaction.js";
import type { Catalogue } from "./catalogue.js";
import { homeFor, newConversation, type Offer, type Offers, shownAs } from "./pins.js";
import type { Services } from "./services.js";
import type { Session, Standalone } from "./session.js";

/** Who makes a standalone call, and whichever of its bounds they have given. */
export interface Caller
  extends Pick<Session, "principal" | "context" | "signal" | "offers">,
    Omit<Standalone, "unbounded"> {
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

  const home = homeFor(principal.id, conversationId, taskId);
  const transaction = new Transaction(services.ledger);
  const conversation = await transaction.run([home.conversation], () => {
    const found = transaction.get("conversation", home.conversation);
    if (found) return found;
    const created = newConversation(transaction.now);
    transaction.putConversation(home.conversation, home.owner, created);
    return created;
  });
  return {
    services,
    conversationId,
    taskId,
    principal,
    context: caller.context,
    provider,
    signal: caller.signal,
    standalone: { unbounded, windowMs, canAsk },
    policy: "auto",
    known: undefined,
    eventBase: { conversationId, taskId, provider },
    home,
    keys: [home.conversation, SWITCHES_KEY],
    offers: caller.offers,
    conversation,
    task: { pins: "", shown: [], startedAt: transaction.now },
    repeatedTurns: 0,
  };
}
