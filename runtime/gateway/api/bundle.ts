import type { CallError, CallState, FailureClass } from "../../core/outcome.js";
import type { Provider } from "../../core/wire.js";
import type { Ending } from "../../providers/protocol.js";
import type { EventBase } from "./events.js";
import type { Limits } from "./settings.js";

export const BUNDLE_FORMAT = 1;

/** One failed turn, as plain JSON. It holds no value that the model or an executor gave. */
export interface ReplayBundle extends EventBase {
  format: number;
  /** ISO 8601, in UTC. */
  time: string;
  provider?: Provider;
  turnId: string;
  toolChoice: "auto" | "none" | { require: readonly string[] };
  limits: Pick<Limits, "argumentBytes" | "argumentDepth">;
  /** Absent for calls that came through `task.call`. */
  ending?: Ending;
  calls: BundledCall[];
  /** The earliest layer that broke. */
  failure: TurnFailure;
  outcome: { next: "continue" | "done" | "approval" | "stop"; stopCode?: string };
}

export interface TurnFailure {
  class: FailureClass;
  code: string;
  /** Absent where no one call is to blame. */
  callId?: string;
}

export interface BundledCall {
  id: string;
  /** Absent for a name that no contract declares: the model may have put anything into it. */
  tool?: string;
  /** For such a name, the nearest one that was offered. */
  nearest?: string;
  /** Absent for a tool that the task was not offered. */
  version?: number;
  /** Masked, in the provider's form. Absent if they were too large, or no mask fares as they did. */
  arguments?: string;
  /** They were larger than `limits.argumentBytes`. */
  tooLarge?: true;
  /** The masked text gives the same code as the original, but not for exactly the same faults. */
  approximate?: true;
  /** What gave the answer: the response or the task, the arguments, or something after they had passed. */
  decidedBy: "protocol" | "arguments" | "later";
  state: CallState;
  error?: Omit<CallError, "message" | "issues"> & { declared?: true };
  /** What was wrong, in the contract's own words. */
  faults?: readonly string[];
  retries: number;
  timeoutStage?: string;
}

/** From the earliest layer to the last, with what holds in each when nothing is wrong. */
export const LAYERS: Record<FailureClass, string> = {
  selection: "The model calls the tools that its task offers and requires, and no others.",
  syntax: "A call arrives whole, and its arguments are one JSON value.",
  schema: "The arguments fit the contract.",
  semantic: "The call is authorized, and keeps the business rules.",
  correlation: "Each call can be told apart and given its own result.",
  execution: "The tool ends in time, with a known outcome and a result that fits its contract.",
  orchestration: "Each action happens once and in order, and the task ends within its budget.",
};
