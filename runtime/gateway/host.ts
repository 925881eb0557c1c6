import { LedgerUnavailable, Transaction } from "../ledger/transaction.js";
import { withNamesResolved } from "../providers/names.js";
import { readAny } from "../providers/read-any.js";
import { overQuota } from "../values/strict-quota.js";
import { CHECK_FAILED, LEDGER_UNAVAILABLE, NOT_AUTHORIZED } from "./api/failures.js";
import type { GatewayHost, GatewayHostOptions, ListedTool, TaskHost } from "./api/host.js";
import type { Gateway, Json, TaskBase } from "./api/index.js";
import { checkOptionNames, selectTools } from "./api/options.js";
import { either } from "./api/signals.js";
import { loadDecisive } from "./call/shared-approval.js";
import { fitted } from "./executor/output.js";
import { refusal } from "./state/answer.js";
import { stopped } from "./state/budget.js";
import { deliveryIdOf, salted } from "./state/call.js";
import { openTasklessSession } from "./state/open-taskless.js";
import { type Services, servicesOf } from "./state/services.js";
import { toolChoiceOf, updateTask } from "./state/session.js";
import { versionOf } from "./tools/catalogue.js";
import { completeChoices, withCallerChoices } from "./tools/choices.js";
import { type Offer, type Offers, offerEveryVersion } from "./tools/offers.js";
import { abandon, decide } from "./turn/decisions.js";
import { HostedCalls, resumeTurn } from "./turn/hosted-turn.js";
import { type OpenTask, openTaskOf, toOpenTask } from "./turn/open-task.js";
import { unseal } from "./turn/ticket.js";
import { checkTurn } from "./turn/turn.js";

export type * from "./api/host.js";

/**
 * What an adapter for an agent framework needs of a task.
 *
 * @example
 * const host = hostTask(task);
 * const response = await askModel(host.listTools());
 * const turn = await host.checkTurn({ id: response.id, ending: "calls", calls: response.calls });
 * const { calls, next } = await turn.run();
 */
export function hostTask(task: Pick<TaskBase, "spend">): TaskHost {
  return new SessionHost(openTaskOf(task));
}

/** By selection of tools. A server is made for each request, and may select anew for each caller. */
const gatewayHosts = new WeakMap<Services, Map<string, GatewayHost>>();
const MAX_KEPT_HOSTS = 64;

/**
 * What an adapter needs of a gateway to serve calls that belong to no task, as MCP's do.
 *
 * @example
 * const host = await hostGateway(gateway).open({ principal: user, canAsk: false });
 * const { result } = await host.call({ id: randomUUID(), name, arguments: input });
 */
export function hostGateway(gateway: Pick<Gateway, "close">, options: GatewayHostOptions = {}): GatewayHost {
  checkOptionNames("hostGateway", options, ["tools"]);
  const services = servicesOf(gateway);
  const hosts = gatewayHosts.get(services) ?? new Map<string, GatewayHost>();
  gatewayHosts.set(services, hosts);
  const key = JSON.stringify([options.tools]);
  const host =
    hosts.get(key) ??
    newGatewayHost(services, options.tools && new Set(selectTools(options.tools, services.catalogue.tools)));
  // The one that was used longest ago goes first, and with it whatever adapters keep for it.
  hosts.delete(key);
  hosts.set(key, host);
  if (hosts.size > MAX_KEPT_HOSTS) hosts.delete(hosts.keys().next().value as string);
  return host;
}

function newGatewayHost(services: Services, only: ReadonlySet<string> | undefined): GatewayHost {
  let loading: Promise<Offers> | undefined;
  let loaded: Offers | undefined;
  const load = async (): Promise<Offers> => {
    loaded = await offerEveryVersion(services.catalogue, only);
    return loaded;
  };
  const offers = (): Promise<Offers> => {
    loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
  return {
    checkChoices: (choices) => void completeChoices(services.catalogue, only, choices),
    get isLoaded() {
      return loaded !== undefined;
    },
    async load() {
      await Promise.allSettled([offers()]);
    },
    findTool: (name) => loaded && findTool(loaded, name),
    async listTools(choices, names) {
      try {
        return listTools(withCallerChoices(services.catalogue, await offers(), choices), names);
      } catch (error) {
        services.listeners.report(error, { stage: "load" });
        throw error;
      }
    },
    open: (caller) =>
      services.during(
        async () => new SessionHost(toOpenTask(await openTasklessSession(services, await offers(), caller))),
      ),
    refuseAnonymous: () => refusal(NOT_AUTHORIZED).result,
    refuseAfter(error) {
      const isOutage = error instanceof LedgerUnavailable;
      services.listeners.report(error, { stage: isOutage ? "ledger" : "request" });
      return refusal(isOutage ? LEDGER_UNAVAILABLE : CHECK_FAILED).result;
    },
  };
}

function listTools(offers: Offers, names?: readonly string[]): ListedTool[] {
  const listed = names ? offers.listed.filter(({ wire }) => names.includes(wire.name)) : offers.listed;
  const misses = overQuota(listed);
  return listed.map(({ tool, version, wire }, index) => {
    const { codec, quota, choices, formerNames, ...shown } = wire;
    return { tool, version, ...shown, strict: misses.has(index) ? false : wire.strict };
  });
}

/** Adapters ask several times about each call. */
const found = new WeakMap<Offer, ReturnType<TaskHost["findTool"]>>();

function findTool({ byName }: Offers, name: string): ReturnType<TaskHost["findTool"]> {
  const offer = byName.get(name);
  if (offer && !found.has(offer))
    found.set(offer, Object.freeze({ ...offer.wire, tool: offer.tool, version: offer.version }));
  return offer && found.get(offer);
}

class SessionHost implements TaskHost {
  readonly #open: OpenTask;

  constructor(open: OpenTask) {
    this.#open = open;
  }

  get info(): TaskHost["info"] {
    const { provider, principal, signal, budget } = this.#open.session;
    return { provider, principal, signal, budget };
  }

  get toolChoice(): TaskHost["toolChoice"] {
    return toolChoiceOf(this.#open.session);
  }

  listTools(names?: readonly string[]): ListedTool[] {
    return listTools(this.#open.session.offers, names);
  }

  async hasPrerequisites(name: string): Promise<boolean> {
    const { offers, services } = this.#open.session;
    const offer = offers.byName.get(name);
    // If the tool cannot be loaded, its call will report why.
    const tool = offer && (await services.catalogue.load(offer.tool).catch(() => undefined));
    return (tool?.policy.dependsOn.length ?? 0) > 0;
  }

  findTool(name: string): ReturnType<TaskHost["findTool"]> {
    return findTool(this.#open.session.offers, name);
  }

  fitsOutput(name: string, output: Json): boolean {
    const { offers, services } = this.#open.session;
    const offer = offers.byName.get(name);
    const tool = offer && services.catalogue.loaded(offer.tool);
    return tool !== undefined && versionOf(tool, offer?.version ?? 0)?.output?.accepts(output) === true;
  }

  async cutOutput(name: string, output: Json): Promise<Json> {
    const { offers, services } = this.#open.session;
    const offer = offers.byName.get(name);
    return fitted(offer && (await services.catalogue.load(offer.tool)), services.limits, output);
  }

  read: TaskHost["read"] = async (raw, otherTools = []) => {
    const { provider, offers } = this.#open.session;
    const reading = provider && provider !== "mcp" ? await readAny(raw, provider) : undefined;
    return (
      reading && {
        ending: reading.ending,
        calls: withNamesResolved(reading.calls, offers.byName, otherTools),
      }
    );
  };

  checkTurn: TaskHost["checkTurn"] = async ({
    id,
    model,
    ending,
    calls,
    text = "",
    signal,
    onCall,
    onProgress,
  }) => {
    const { session, dispatcher } = this.#open;
    const { services } = session;
    const turnId = salted(
      session,
      id,
      calls.map((call) => call.id),
    );
    const received = {
      id: () => turnId,
      model,
      ending,
      calls,
      text: () => text,
      signal: either(session.signal, signal),
      onCall,
      onProgress,
    };
    return new HostedCalls(dispatcher, await services.during(() => checkTurn(dispatcher, received)));
  };

  resume: TaskHost["resume"] = async (sealed, options = {}) => {
    const { session, dispatcher } = this.#open;
    const ticket = unseal(session, sealed);
    if (ticket?.task !== session.taskId) return undefined;
    const signal = either(session.signal, options.signal);
    return session.services.during(() => resumeTurn(dispatcher, ticket, { ...options, signal }));
  };

  abandon: TaskHost["abandon"] = async (sealed, by) => {
    const { session } = this.#open;
    const ticket = unseal(session, sealed);
    return ticket ? session.services.during(() => abandon(session, ticket, by)) : [];
  };

  call: TaskHost["call"] = (call, { signal, onCall, onProgress } = {}) =>
    this.#open.singleCalls.call(call, {
      signal: either(this.#open.session.signal, signal),
      onCall,
      onProgress,
    });

  findApproval: TaskHost["findApproval"] = (call) => {
    const { session } = this.#open;
    const id = deliveryIdOf(session, call);
    const transaction = new Transaction(session.services.ledger);
    return session.services.during(async () => {
      const record = await loadDecisive(transaction, id);
      return record?.approval && record.id;
    });
  };

  decide(approval: string, decision: "approved" | "denied", by: string, note?: string): Promise<boolean> {
    const { session } = this.#open;
    return session.services.during(() => decide(session, approval, decision, by, note));
  }

  stop(reason: { code: string; message: string }): Promise<void> {
    return updateTask(this.#open.session, (task) => stopped(task, reason));
  }
}
