import type { Failure } from "../api/failures.js";
import type { HandleOptions, ToolCall } from "../api/index.js";

export type Permission = "allow" | "ask" | Failure;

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
  /** In one call's view: it is checked before its place in the turn has come, only to ask for its approval. */
  readonly isAhead?: true;
  /** What later writes get, once one is unknown, in doubt, or may yet run: they must not overtake it. */
  forLaterWrites: Failure | undefined;
  /** The time spent on checking arguments, during which the process does nothing else. */
  checkingMs: number;
  /** For each tool called so far, whether all its calls succeeded, or still may once an approval is given. */
  readonly outcomes: Map<string, boolean>;
  /** What `authorize` said when it was asked ahead, and when. Once any call has ended, it may say otherwise. */
  permissions: Map<ToolCall, { permission: Permission; at: number }> | undefined;
  /** The turn itself, of which this may be one call's view. */
  readonly shared: TurnState;
}

/** The call with a view of its turn that differs in these members. The others stay those of the turn. */
export function withView<Call extends { turn: TurnState }>(
  call: Call,
  own: Partial<Pick<TurnState, "signal" | "outcomes" | "isAhead">>,
): Call {
  return { ...call, turn: Object.assign(Object.create(call.turn), own) };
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
  const turn = {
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
    permissions: undefined,
  };
  return Object.assign(turn, { shared: turn as TurnState });
}
