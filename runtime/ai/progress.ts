import type { CallProgress } from "../gateway/api/index.js";

export const INTERRUPTED =
  "This call was interrupted while it ran. Find out what it did before you send it again.";

/** A stream that is aborted leaves a preliminary result in the UI's message. */
export function isProgress(output: unknown): boolean {
  const { inProgress, progress } = Object(output);
  return inProgress === true && typeof progress === "number";
}

/** One call's progress. Only the latest report waits to be read, so a chatty executor costs no memory. */
export class ProgressFeed {
  #latest: CallProgress | undefined;
  #wake: (() => void) | undefined;

  push(progress: CallProgress): void {
    this.#latest = progress;
    this.#wake?.();
  }

  /** Settles once there is a report to read. */
  async reported(): Promise<undefined> {
    if (this.#latest) return;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
  }

  /** Once there is a report, the SDK iterates this for preliminary results. A wrapper that awaits it gets the output. */
  before<Output>(output: Promise<Output>): Promise<Output> {
    if (!this.#latest) return output;
    return Object.assign(output, { [Symbol.asyncIterator]: () => this.#until(output) });
  }

  async *#until(output: Promise<unknown>): AsyncGenerator<unknown> {
    let isOver = false;
    const end = (): void => {
      isOver = true;
      this.#wake?.();
    };
    output.then(end, end);
    while (!isOver) {
      await this.reported();
      const report = this.#latest;
      this.#latest = undefined;
      if (!report) continue;
      const { id: _, tool: __, ...progress } = report;
      yield { inProgress: true, ...progress };
    }
    yield await output;
  }
}
