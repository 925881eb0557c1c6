import type { ArgumentSummary } from "../../arguments/summary.js";
import type { CallError, CallState } from "../../core/outcome.js";
import type { Provider } from "../../core/wire.js";
import type { Ending } from "../../providers/protocol.js";

// These fields are the allow-list. None may hold a value, an undeclared key or an exception's text.

export interface EventBase {
  traceId?: string;
  conversationId: string;
  taskId: string;
  /** Stands for `principal.id`. It is salted for each ledger, and so equal in all its processes and conversations. */
  principal?: string;
  provider?: Provider;
  model?: string;
  promptVersion?: string;
}

/** A call has its answer. */
export interface CallEvent extends EventBase {
  type: "call";
  turnId: string;
  callId: string;
  /** Absent for a name that no contract declares. */
  tool?: string;
  version?: number;
  /** Of the contract as the model was shown it. */
  contractHash?: string;
  state: CallState;
  /** With the state `pending_approval`: the id to give `gateway.approve`. */
  approval?: string;
  error?: Omit<CallError, "message" | "issues">;
  /** What was wrong, in the contract's own words, such as `items[].sku required`. */
  faults?: readonly string[];
  arguments?: ArgumentSummary;
  /** The fields that were converted to their one valid reading. */
  converted?: readonly string[];
  /** Equal for equal arguments to one tool within a conversation, and salted. */
  fingerprint?: string;
  replayed: boolean;
  /** Why a write's output was not passed on. */
  withheld?: string;
  retries: number;
  timeoutStage?: "authorize" | "wait" | "reconcile" | "check" | "run";
  startedAt: number;
  durationMs: number;
  resultBytes: number;
  /** Whether the result was handed back for the model; not while its turn waits for an approval. */
  delivered: boolean;
}

/** A response has been handled. */
export interface TurnEvent extends EventBase {
  type: "turn";
  turnId: string;
  ending: Ending;
  calls: number;
  next: "continue" | "done" | "approval" | "stop";
  stopCode?: string;
}

interface Decider {
  /** The person, as the application named them. Their note is only in the ledger. */
  by?: string;
  /** In place of `by`: the call's own principal decided. */
  byPrincipal?: true;
}

/** An approval has been given or refused in this process. */
export interface DecidedEvent extends EventBase, Decider {
  type: "decided";
  /** The approval's id. */
  approval: string;
  callId: string;
  tool: string;
  version: number;
  decision: "approved" | "denied";
}

/** An unknown outcome has become known in this process. */
export interface SettledEvent extends EventBase, Decider {
  type: "settled";
  callId: string;
  tool: string;
  version: number;
  state: "succeeded" | "failed";
  through: "late_result" | "reconcile" | "resend" | "settle";
}

/** Two calls have succeeded under one idempotency key, so the action may have happened twice. */
export interface DoubledEvent extends EventBase {
  type: "doubled";
  callId: string;
  tool: string;
  version: number;
  /** The ledger's ids of the two calls. */
  writes: [string, string];
}

/** `task.spend` was called. */
export interface SpendEvent extends EventBase {
  type: "spend";
  /** The application's own word. */
  reason: string;
  granted: boolean;
}

/** What `onEvent` gets. Narrow it on `type`. */
export type GatewayEvent = CallEvent | TurnEvent | DecidedEvent | SettledEvent | DoubledEvent | SpendEvent;
