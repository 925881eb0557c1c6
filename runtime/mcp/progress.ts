import type { ProgressToken, ServerContext } from "@modelcontextprotocol/server";
import type { Progress } from "../gateway/api/index.js";

const HEARTBEAT_MS = 1000;
/** Past this many, only the latest report is sent, with the next heartbeat. */
const REPORTS_PER_BEAT = 100;
/** Too small to show in a progress bar, or to overtake the executor's next report. */
const STEP = 1e-6;

/** By the request's signal. After an approval on the older revision, the handler runs again under the same token. */
const lastSent = new WeakMap<AbortSignal, number>();

/** Undefined for a request without a progress token. */
export function startProgress({ mcpReq }: ServerContext): ProgressSender | undefined {
  const token = mcpReq._meta?.progressToken;
  return token === undefined ? undefined : new ProgressSender(mcpReq, token);
}

/** Sends one request's progress: the executor's reports, and heartbeats that keep the client from timing out. */
export class ProgressSender {
  readonly #request: ServerContext["mcpReq"];
  readonly #token: ProgressToken;
  #timer: NodeJS.Timeout | undefined;
  #latest: Progress = { progress: 0 };
  #reports = 0;
  #sending: Promise<unknown> | undefined;

  constructor(request: ServerContext["mcpReq"], token: ProgressToken) {
    this.#request = request;
    this.#token = token;
    this.#timer = setInterval(() => {
      this.#reports = 0;
      this.#send();
    }, HEARTBEAT_MS);
    this.#timer.unref?.();
  }

  report = (progress: Progress): void => {
    this.#latest = progress;
    if (++this.#reports <= REPORTS_PER_BEAT) this.#send();
  };

  /** Wait for this before the result is sent, so that no notification follows it. */
  stop(): Promise<unknown> | undefined {
    clearInterval(this.#timer);
    this.#timer = undefined;
    return this.#sending;
  }

  #send(): void {
    const { signal } = this.#request;
    if (signal.aborted) this.stop();
    if (!this.#timer) return;
    // MCP wants each value above the last, though the work may stand still, or start again in a retry.
    const { progress: reported, total, message } = this.#latest;
    const last = lastSent.get(signal);
    const progress =
      last === undefined || reported > last
        ? reported
        : last + Math.max(STEP, Math.abs(last) * Number.EPSILON);
    lastSent.set(signal, progress);
    const params = {
      progressToken: this.#token,
      progress,
      ...(total !== undefined && { total: Math.max(total, progress) }),
      ...(message !== undefined && { message }),
    };
    // A client that has gone must not change the call's outcome.
    this.#sending = this.#request.notify({ method: "notifications/progress", params }).catch(() => {});
  }
}
