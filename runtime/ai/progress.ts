import type { CallProgress } from "../gateway/api/index.js";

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
      yield progress;
    }
    yield await output;
  }
}
