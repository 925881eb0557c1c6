import type { Failure } from "../api/failures.js";
import type { HandleOptions } from "../api/index.js";

/** What is known of a turn before its calls are checked. */
export interface TurnStart extends Pick<HandleOptions, "onCall"> {
  /** Worked out only if something needs it. The same for a redelivery. */
  readonly id: () => string;
  readonly responseId?: string | undefined;
  readonly model?: string | undefined;
  readonly signal: AbortSignal | undefined;
}

/** The calls of one response, or calls to `task.call` that overlap: what its earlier calls mean for later ones. */
export interface TurnState extends TurnStart {
  /** A call is waiting for approval. */
  held: boolean;
  /** A write's outcome is unknown. */
  uncertain: boolean;
  /** What later writes get once one could not be judged: they would be out of order when the turn is redelivered. */
  interrupted: Failure | undefined;
  /** Write groups already answered `ALREADY_DONE` in this turn. */
  readonly alreadyDone: string[];
  /** The time spent on checking arguments, during which the process does nothing else. */
  checkingMs: number;
  /** For each tool called so far, whether all its calls succeeded. */
  readonly outcomes: Map<string, boolean>;
}

export function newTurn({ id, responseId, model, signal, onCall }: TurnStart): TurnState {
  return {
    id,
    responseId,
    model,
    signal,
    onCall,
    held: false,
    uncertain: false,
    interrupted: undefined,
    alreadyDone: [],
    checkingMs: 0,
    outcomes: new Map(),
  };
}
