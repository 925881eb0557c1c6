import { isError, isPromise } from "../../core/built-ins.js";
import type { ErrorOrigin, GatewayEvent, GatewayOptions } from "../api/index.js";

type Options = Pick<GatewayOptions, "onEvent" | "onError" | "describeError">;

/** The application's listeners. None of them can hold up a call or change its outcome. */
export class Listeners {
  readonly wantsEvents: boolean;
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
    this.wantsEvents = options.onEvent !== undefined;
  }

  report(error: unknown, origin: ErrorOrigin): void {
    const { onError = logError } = this.#options;
    shielded(
      () => onError(error, origin),
      () => {},
    );
  }

  /** A timeout is no exception, but a write that it leaves unknown must not block others in silence. */
  reportTimeout(origin: ErrorOrigin): void {
    if (!this.#options.onError) log("A timeout", origin);
  }

  /** What the application wants the model to be told of an exception. */
  describe(error: unknown, origin: ErrorOrigin): string | undefined {
    const text = shielded(
      () => this.#options.describeError?.(error, origin),
      (thrown) => this.report(thrown, { ...origin, stage: "describeError" }),
    );
    return typeof text === "string" && text !== "" ? text : undefined;
  }

  emit(event: GatewayEvent): void {
    this.notify("onEvent", () => this.#options.onEvent?.(event));
  }

  /** Calls a listener, and reports what it throws. */
  notify(stage: "onEvent" | "onText" | "onCall" | "onProgress" | "replays", listener: () => unknown): void {
    shielded(listener, (error) => this.report(error, { stage }));
  }
}

function shielded(listener: () => unknown, onError: (error: unknown) => void): unknown {
  try {
    const result = listener();
    if (isPromise(result)) result.catch(onError);
    return result;
  } catch (error) {
    return onError(error);
  }
}

/** An exception's text may hold a secret, so only its class is written. That of the stage `version` is toolc's own. */
function logError(error: unknown, origin: ErrorOrigin): void {
  if (origin.stage === "version") log("A refusal", origin, (error as Error).message);
  else log(isError(error) ? error.constructor.name : `A thrown ${typeof error}`, origin);
}

function log(
  what: string,
  { stage, tool, conversationId, taskId, callId, unknownWrite }: ErrorOrigin,
  advice = "Give createGateway an `onError` to see more.",
): void {
  const ids = Object.entries({ conversation: conversationId, task: taskId, call: callId })
    .flatMap(([name, id]) => (id === undefined ? [] : `${name} ${JSON.stringify(id.slice(0, 128))}`))
    .join(", ");
  const remedy = unknownWrite
    ? `The outcome is unknown. Look it up, then run: toolc ledger settle ${unknownWrite} succeeded (or failed)`
    : advice;
  const line = `toolc: ${what} at the stage "${stage}"${tool ? ` of ${tool}` : ""}${ids && ` (${ids})`}. ${remedy}`;
  // A model chooses the call's id, which must neither break the line nor drive a terminal.
  console.error("%s", line.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "?"));
}
