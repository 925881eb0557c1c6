import type { Scope } from "../core/contract.js";
import type { Principal } from "../core/executor.js";
import type { Provider } from "../core/wire.js";
import type { ConversationRecord, TaskRecord } from "../ledger/records.js";
import { disabledIn, SWITCHES_KEY } from "../ledger/switches.js";
import { Transaction } from "../ledger/transaction.js";
import type { ToolChoice } from "../providers/protocol.js";
import type { EventBase } from "./events.js";
import type { Home, Offers } from "./pins.js";
import type { Services } from "./services.js";
import type { Policy, TaskOptions } from "./types.js";

/** A call that belongs to no task which the ledger keeps, so that nothing is pinned and no stop lasts. */
export interface Standalone {
  /** The scopes whose bounds the caller has not given. For those, an action lasts for `windowMs`. */
  unbounded: readonly Scope[];
  windowMs: number;
  /** Whether there is anybody to ask for an approval. */
  canAsk: boolean;
  /** Holds the records as the session opened, which are all that most reads need. */
  opening: Transaction;
}

/** One opened task, as this process knows it. */
export interface Session {
  readonly services: Services;
  readonly conversationId: string;
  readonly taskId: string;
  readonly principal: Principal;
  readonly context: unknown;
  readonly provider: Provider | undefined;
  /** An adapter may join its framework's signal to it while calls run. */
  signal: AbortSignal | undefined;
  readonly standalone?: Standalone;
  readonly policy: Policy;
  readonly known: TaskOptions["known"];
  readonly eventBase: EventBase;
  readonly home: Home;
  /** The records that every call reads. */
  readonly keys: readonly string[];
  readonly offers: Offers;
  /** As last read. Only the salt is never out of date. */
  conversation: ConversationRecord;
  task: TaskRecord;
  /** How often this object has been handed a response that the task had seen. */
  repeatedTurns: number;
}

/** The name by which the model knows a tool. */
export function shownName(session: Session, tool: string): string {
  return session.offers.byTool.get(tool)?.wire?.name ?? tool;
}

export function missingTools(policy: Policy, task: TaskRecord): readonly string[] {
  return typeof policy === "object" ? policy.require.filter((tool) => !task.satisfied?.includes(tool)) : [];
}

export function toolChoiceOf({ policy, task }: Session): ToolChoice {
  if (policy === "none" || task.stop) return "none";
  return missingTools(policy, task).length > 0 ? "required" : "auto";
}

/** The record as the transaction has it, or else as last read. */
export function taskIn(session: Session, transaction: Transaction): TaskRecord {
  return transaction.get("task", session.home.task) ?? session.task;
}

export function conversationIn(session: Session, transaction: Transaction): ConversationRecord {
  return (
    transaction.get("conversation", session.home.conversation) ?? {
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
  if (session.standalone) return;
  const before = taskIn(session, transaction);
  const after = change(before);
  if (after !== before) transaction.put("task", session.home.task, session.home.owner, after);
}

export function changeConversation(
  session: Session,
  transaction: Transaction,
  change: (conversation: ConversationRecord) => ConversationRecord,
): void {
  const before = conversationIn(session, transaction);
  const after = change(before);
  if (after !== before) transaction.putConversation(session.home.conversation, session.home.owner, after);
}

/** After a commit. A stop is for good, so a slower call's older reading never hides one. */
export function refresh(session: Session, transaction: Transaction): void {
  const task = taskIn(session, transaction);
  if (task.stop || !session.task.stop) session.task = task;
  session.conversation = transaction.get("conversation", session.home.conversation) ?? session.conversation;
  if (transaction.get("switches", SWITCHES_KEY)) session.services.disabled = disabledIn(transaction);
}

/** Lets a transaction go by the records as they last were. */
export function assumeLastKnown(session: Session, transaction: Transaction): void {
  transaction.assume("task", session.home.task, session.task);
  transaction.assume("conversation", session.home.conversation, session.conversation);
  transaction.assume("switches", SWITCHES_KEY, { disabled: session.services.disabled });
}

/** If the ledger is away, the change holds in this process alone, so that its loop still ends. */
export async function updateTask(
  session: Session,
  change: (task: TaskRecord, now: number) => TaskRecord,
): Promise<void> {
  const { services, conversationId, taskId } = session;
  const transaction = new Transaction(services.ledger);
  try {
    await transaction.run([session.home.task], () =>
      changeTask(session, transaction, (task) => change(task, transaction.now)),
    );
    refresh(session, transaction);
  } catch (error) {
    services.report(error, { stage: "ledger", conversationId, taskId });
    session.task = change(session.task, 0);
  }
}
