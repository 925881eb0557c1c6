import type { CallRecord } from "../../ledger/records.js";
import type { DecidedEvent, SettledEvent } from "../api/index.js";
import { loadFingerprint } from "../state/fingerprint.js";
import type { Services } from "../state/services.js";
import type { Session } from "../state/session.js";

/** A session or, for what a person does through the gateway, a stand-in for one. */
export interface Announcer {
  readonly services: Services;
  readonly eventBase: Partial<Session["eventBase"]>;
}

/** It never rejects: what is to be announced has happened. */
export async function announcerFor(services: Services, { principal }: CallRecord): Promise<Announcer> {
  return {
    services,
    eventBase: { principal: await loadFingerprint(services, principal).catch(() => undefined) },
  };
}

type About = Pick<SettledEvent, "conversationId" | "taskId" | "callId" | "tool" | "version">;

function about({ services, eventBase }: Announcer, call: CallRecord): About {
  const { conversation: conversationId, task: taskId, callId, version } = call;
  return {
    ...eventBase,
    conversationId,
    taskId,
    callId,
    tool: services.catalogue.currentName(call.tool),
    version,
  };
}

/** Events never name a principal, who may have decided their own call. */
function decider(
  { principal }: CallRecord,
  by: string | undefined,
): Pick<DecidedEvent, "by" | "byPrincipal"> {
  return by === undefined ? {} : by === principal ? { byPrincipal: true } : { by };
}

export function announceDecided(from: Announcer, call: CallRecord, decision: DecidedEvent["decision"]): void {
  from.services.listeners.emit({
    ...about(from, call),
    type: "decided",
    approval: call.id,
    decision,
    ...decider(call, call.approval?.by),
  });
}

export function announceSettled(
  from: Announcer,
  write: CallRecord,
  state: SettledEvent["state"],
  through: SettledEvent["through"],
  by?: string,
): void {
  from.services.listeners.emit({
    ...about(from, write),
    type: "settled",
    state,
    through,
    ...decider(write, by),
  });
}

export function announceDoubled(from: Announcer, write: CallRecord, twin: CallRecord): void {
  from.services.listeners.emit({ ...about(from, write), type: "doubled", writes: [write.id, twin.id] });
}
