import type { Failure } from "../api/failures.js";
import type { HandleOptions } from "../api/index.js";

/** What is known of a turn before its calls are checked. */
export interface TurnStart extends Pick<HandleOptions, "onCall" | "onProgress"> {
  /** Worked out only if something needs it. The same for a redelivery. */
  readonly id: () => string;
  /** False for calls that come one by one. */
  readonly isResponse: boolean;
  readonly responseId?: string | undefined;
  readonly responseTime?: string | undefined;
  readonly model?: string | undefined;
  readonly signal: AbortSignal | undefined;
}

/** The calls of one response, or calls to `task.call` that overlap: what its earlier calls mean for later ones. */
export interface TurnState extends TurnStart {
  /** A call is waiting for approval. */
  held: boolean;
  /** What later writes get, once one is unknown, in doubt, or may yet run: they must not overtake it. */
  forLaterWrites: Failure | undefined;
  /** The time spent on checking arguments, during which the process does nothing else. */
  checkingMs: number;
  /** For each tool called so far, whether all its calls succeeded. */
  readonly outcomes: Map<string, boolean>;
}

export function newTurn({
  id,
  isResponse,
  responseId,
  responseTime,
  model,
  signal,
  onCall,
  onProgress,
}: TurnStart): TurnState {
  return {
    id,
    isResponse,
    responseId,
    responseTime,
    model,
    signal,
    onCall,
    onProgress,
    held: false,
    forLaterWrites: undefined,
    checkingMs: 0,
    outcomes: new Map(),
  };
}
