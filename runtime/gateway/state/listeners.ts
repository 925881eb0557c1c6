import type { ErrorOrigin, GatewayEvent, GatewayOptions } from "../api/index.js";

/** The application's listeners. None of them can hold up a call or change its outcome. */
export class Listeners {
  readonly wantsEvents: boolean;
  readonly #options: Pick<GatewayOptions, "onEvent" | "onError">;

  constructor(options: Pick<GatewayOptions, "onEvent" | "onError">) {
    this.#options = options;
    this.wantsEvents = options.onEvent !== undefined;
  }

  report(error: unknown, origin: ErrorOrigin): void {
    shielded(
      () => this.#options.onError?.(error, origin),
      () => {},
    );
  }

  emit(event: GatewayEvent): void {
    this.notify("onEvent", () => this.#options.onEvent?.(event));
  }

  /** Calls a listener, and reports what it throws. */
  notify(stage: "onEvent" | "onText" | "onCall" | "replays", listener: () => unknown): void {
    shielded(listener, (error) => this.report(error, { stage }));
  }
}

function shielded(listener: () => unknown, onError: (error: unknown) => void): void {
  try {
    const result = listener();
    if (result instanceof Promise) result.catch(onError);
  } catch (error) {
    onError(error);
  }
}
