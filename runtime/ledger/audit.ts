import { callKey } from "./keys.js";
import type { Ledger } from "./ledger.js";
import { OPEN_LABELS, SETTLED_LABELS, type SwitchChange } from "./records.js";
import { readSwitchChanges } from "./switch-changes.js";
import {
  type CallFilter,
  type CallView,
  findCalls,
  isWithin,
  showCall,
  type ViewState,
  viewOf,
} from "./views.js";

/** Links lead to a call that ran, so a longer chain is a loop. */
const MAX_LINKS = 8;
const AT_ONCE = 1000;

/** Who asked for what, who decided, and how it ended. It has no raw input and no output. */
export interface AuditEntry
  extends Pick<CallView, "id" | "tool" | "name" | "version" | "principal" | "conversation" | "task">,
    Pick<CallView, "createdAt" | "maskedInput" | "decisions" | "ranAs"> {
  /** Of its approval, if it asked for one. */
  expiresAt?: number | undefined;
  ended: Ending;
}

export interface Ending {
  state: ViewState;
  at: number;
  errorCode?: string | undefined;
  /** The other call whose outcome this is. */
  call?: string | undefined;
  /** It did not run, and was given that call's result. */
  replayed?: true | undefined;
}

/** `since` and `until` select a call that was made or decided between them. */
export interface AuditFilter extends Omit<CallFilter, "states"> {
  by?: string | undefined;
  limit: number;
}

/** The calls that a person decided or whose approval expired, most recently changed first. */
export async function auditCalls(ledger: Ledger, filter: AuditFilter): Promise<AuditEntry[]> {
  const views = await findCalls(ledger, [...OPEN_LABELS, ...SETTLED_LABELS], filter, (view) => {
    if (filter.by !== undefined)
      return view.decisions.some(({ by, at }) => by === filter.by && isWithin(filter, at));
    const isAudited = view.decisions.length > 0 || (view.approval !== undefined && view.needs !== "approval");
    return (
      isAudited && [view.createdAt, ...view.decisions.map(({ at }) => at)].some((at) => isWithin(filter, at))
    );
  });
  const entries: AuditEntry[] = [];
  while (views.length > 0)
    entries.push(...(await Promise.all(views.splice(0, AT_ONCE).map((view) => entryOf(ledger, view)))));
  return entries;
}

export async function auditCall(ledger: Ledger, id: string): Promise<AuditEntry> {
  return entryOf(ledger, await showCall(ledger, id));
}

/** The uses of the kill switch, newest first. They concern no principal. */
export async function auditSwitches(ledger: Ledger, filter: AuditFilter): Promise<SwitchChange[]> {
  if (filter.principal !== undefined) return [];
  return (await readSwitchChanges(ledger))
    .filter(({ tool, by }) => (filter.tools?.includes(tool) ?? true) && (filter.by ?? by) === by)
    .filter(({ at }) => isWithin(filter, at))
    .slice(0, filter.limit);
}

async function entryOf(ledger: Ledger, view: CallView): Promise<AuditEntry> {
  const { id, tool, name, version, principal, conversation, task, createdAt, maskedInput, decisions } = view;
  return {
    ...{ id, tool, name, version, principal, conversation, task, createdAt, maskedInput, decisions },
    ranAs: view.ranAs,
    expiresAt: view.approval?.expiresAt,
    ended: await endingOf(ledger, view),
  };
}

async function endingOf(ledger: Ledger, first: CallView): Promise<Ending> {
  let last = first;
  for (let links = 0; last.resendOf && links < MAX_LINKS; links++) {
    const { now, records } = await ledger.read([callKey(last.resendOf)]);
    if (!records[0]) break;
    last = viewOf(records[0], now);
  }
  const { approval, errorCode, replayOf, updatedAt } = last;
  // Sending a call again turns a denial or an expiry into a rejection.
  if (approval?.decision === "denied") return { state: "denied", at: approval.at ?? updatedAt };
  if (approval && (last.state === "expired" || errorCode === "APPROVAL_EXPIRED"))
    return {
      state: "expired",
      at: last.state === "expired" ? approval.expiresAt : Math.min(approval.expiresAt, updatedAt),
    };
  const call = replayOf ?? (last === first ? undefined : last.id);
  return { state: last.state, at: updatedAt, errorCode, call, replayed: replayOf ? true : undefined };
}
