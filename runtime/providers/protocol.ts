import type { Attachment } from "../core/executor.js";
import type { ProviderMessage } from "./message-types.js";
import type { ModelProvider, ProviderResponse } from "./types.js";

/** One model API: how calls arrive, and how results go back. */
export interface Protocol<P extends ModelProvider = ModelProvider> {
  assembler(onText: OnText): Assembler;
  /** For feedback that answers no call. */
  userMessage(text: string): ProviderMessage<P>;
  /** Stands for a turn with nothing in it, before such feedback, where the roles must alternate. */
  emptyTurn?(): ProviderMessage<P>;
  /** Never changes the response. Throws a TypeError if it is not a whole response of this provider. */
  read(response: unknown): Reading<P>;
}

/** "required" forces some call only where the provider is known to accept that. */
export type ToolChoice = "auto" | "none" | "required";

export type OnText = (text: string) => void;

export interface Assembler {
  /** False for an event of a type that this provider is not known to send. */
  add(event: Record<string, unknown>): boolean;
  /** Without its terminal event, the response has no end reason. */
  finish(): object;
}

/** How a response ended. Calls run after "calls", and after nothing else. */
export type Ending =
  /** For a reason on the provider's allow-list, with at least one call. */
  | "calls"
  /** The model has answered, and made no call. */
  | "finished"
  /** It met a limit on tokens or time. */
  | "cut-off"
  /** The provider wants the history sent again, to go on with the turn. */
  | "paused"
  /** The model botched a call, or ended in a way that is at odds with its calls. Asking again may help. */
  | "malformed"
  /** The model or a filter declined. */
  | "refused"
  /** The provider reported an error, or a reason that is not known here. */
  | "failed"
  /** The stream ended early, or the response is not final. */
  | "incomplete";

export interface Reading<P extends ModelProvider = ModelProvider> {
  /** The whole response as plain JSON. Reading it again gives the same. */
  response: ProviderResponse<P>;
  id: string | undefined;
  /** When the provider says that it made the response, in its own form. */
  time: string | undefined;
  model: string | undefined;
  ending: Ending;
  /** The provider's own word for the ending. */
  reason: string | undefined;
  calls: WireCall[];
  /** It asks for something that only the application can give, such as its approval of a hosted tool's call. */
  awaitsClient: boolean;
  /** What the model said, without its reasoning. */
  text(): string;
  /**
   * The model's turn and the results, of which there must be one for each call, in the same order.
   * `renamed` has the calls under the names that they were taken to mean.
   */
  messages(results: readonly WireResult[], renamed?: readonly WireCall[]): ProviderMessage<P>[];
}

export interface WireCall {
  /** Not blank, and unique in the response: the provider's, or else minted from the response. */
  id: string;
  /** As the model wrote it, and empty if it wrote none. */
  name: string;
  /** A string is JSON text as it arrived; anything else is a value. Undefined and "" mean no arguments. */
  arguments: unknown;
  /** A call with a fault must not run, however the response ended. */
  fault: CallFault | undefined;
}

export type CallFault =
  /** Arguments without a name, or a name without arguments beside them. */
  | "orphan"
  /** The provider did not finish this call. */
  | "unfinished"
  /** Not a call of a function tool: a custom or legacy one, or one in the application's own namespace. */
  | "unsupported";

export interface WireResult {
  text: string;
  isError: boolean;
  attachments?: readonly Attachment[] | undefined;
  /** The model that will read it, which decides where attachments go. */
  model?: string | undefined;
}
