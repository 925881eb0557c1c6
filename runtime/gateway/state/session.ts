import type { Principal } from "../../core/executor.js";
import { updated } from "../../core/json.js";
import type { Provider } from "../../core/wire.js";
import type { TaskKeys } from "../../ledger/keys.js";
import type { ConversationRecord, TaskRecord } from "../../ledger/records.js";
import { disabledIn, SWITCHES_KEY } from "../../ledger/switches.js";
import { Transaction } from "../../ledger/transaction.js";
import type { ToolChoice } from "../../providers/protocol.js";
import type { EventBase } from "../api/events.js";
import type { Budget, Policy, TaskOptions } from "../api/index.js";
import type { Offers } from "../tools/offers.js";
import { type Opening, usedMs } from "./budget.js";
import type { SessionPolicy } from "./policy.js";
import type { Services } from "./services.js";
import type { TraceContext } from "./trace-context.js";

/** One opening of a task, in this process. */
export interface Session {
  readonly services: Services;
  readonly policy: SessionPolicy;
  readonly conversationId: string;
  readonly taskId: string;
  readonly principal: Principal;
  readonly context: unknown;
  readonly provider: Provider | undefined;
  readonly signal: AbortSignal | undefined;
  readonly toolPolicy: Policy;
  readonly known: TaskOptions["known"];
  readonly budget: Budget;
  readonly opening: Opening;
  readonly eventBase: EventBase;
  /** The caller's span, where it is in another process. */
  readonly remoteParent?: TraceContext | undefined;
  readonly offers: Offers;
  readonly keys: TaskKeys;
  /** The keys of the records that every call reads. */
  readonly commonKeys: readonly string[];
  /** Where a session lasts for one call: the records read to open it, which are all that most reads need. */
  readonly preloaded?: Transaction;
  /** A cached copy; every field but `salt` may be stale. */
  conversation: ConversationRecord;
  /** A cached copy. */
  task: TaskRecord;
  /** How many responses this session was handed that the task had handled before. */
  repeatedTurns: number;
}

/** The name that the ledger knows a tool by. */
export function firstNameOf({ services }: Session, tool: string): string {
  return services.catalogue.firstName(tool);
}

/** Under any of its names. */
export function isDisabled({ services }: Session, transaction: Transaction, tool: string): boolean {
  return disabledIn(transaction).some((name) => services.catalogue.currentName(name) === tool);
}

export function missingTools(session: Session, task: TaskRecord): readonly string[] {
  const { toolPolicy } = session;
  if (typeof toolPolicy !== "object") return [];
  return toolPolicy.require.filter((tool) => !task.satisfied?.includes(firstNameOf(session, tool)));
}

export function toolChoiceOf(session: Session): ToolChoice {
  if (session.toolPolicy === "none" || session.task.stop) return "none";
  return missingTools(session, session.task).length > 0 ? "required" : "auto";
}

export function isOverdue({ opening, budget }: Session, task: TaskRecord, now: number): boolean {
  return usedMs(task, now, opening) > budget.durationMs;
}

/** The record as the transaction has it, or else the cached copy. */
export function taskIn(session: Session, transaction: Transaction): TaskRecord {
  return transaction.get("task", session.keys.task) ?? session.task;
}

/** If the principal has been forgotten meanwhile, only the salt and the pins carry on. */
export function conversationIn(session: Session, transaction: Transaction): ConversationRecord {
  return (
    transaction.get("conversation", session.keys.conversation) ?? {
      ...session.conversation,
      succeeded: [],
      open: [],
      lastWrite: undefined,
    }
  );
}

export function changeTask(
  session: Session,
  transaction: Transaction,
  change: (task: TaskRecord) => TaskRecord,
): void {
  if (!session.policy.keepsTask) return;
  const before = taskIn(session, transaction);
  const after = change(before);
  if (after === before || before.pruned) return;
  const timed = updated(after, { usedMs: usedMs(after, transaction.now, session.opening) });
  transaction.put("task", session.keys.task, session.keys.owner, timed);
}

export function changeConversation(
  session: Session,
  transaction: Transaction,
  change: (conversation: ConversationRecord) => ConversationRecord,
): void {
  const before = conversationIn(session, transaction);
  const after = change(before);
  if (after !== before) transaction.putConversation(session.keys, after);
}

/** Updates the cached copies after a commit. A slower call's older copy never hides a stop. */
export function refreshCache(session: Session, transaction: Transaction): void {
  const task = taskIn(session, transaction);
  if (task.stop || !session.task.stop) session.task = task;
  session.conversation = transaction.get("conversation", session.keys.conversation) ?? session.conversation;
  if (transaction.get("switches", SWITCHES_KEY)) session.services.disabled = disabledIn(transaction);
}

/** Lets a transaction go by the cached copies during an outage. */
export function assumeCached(session: Session, transaction: Transaction): void {
  transaction.assume("task", session.keys.task, session.task);
  transaction.assume("conversation", session.keys.conversation, session.conversation);
  transaction.assume("switches", SWITCHES_KEY, { disabled: session.services.disabled });
}

/** Commits a change to the task. During an outage it holds in this process alone, so that the loop still ends. */
export async function updateTask(
  session: Session,
  change: (task: TaskRecord, now: number) => TaskRecord,
): Promise<void> {
  const { services, conversationId, taskId } = session;
  const transaction = new Transaction(services.ledger);
  try {
    await transaction.run([session.keys.task], () =>
      changeTask(session, transaction, (task) => change(task, transaction.now)),
    );
    refreshCache(session, transaction);
  } catch (error) {
    services.listeners.report(error, { stage: "ledger", conversationId, taskId });
    session.task = change(session.task, 0);
  }
}
