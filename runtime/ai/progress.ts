import type { CallProgress } from "../gateway/api/index.js";

/** A stream that is aborted leaves a preliminary result in the UI's message. */
export function isProgress(output: unknown): boolean {
  const { inProgress, progress } = Object(output);
  return inProgress === true && typeof progress === "number";
}

/** The SDK sends the last value that it iterates twice, first as a preliminary result. */
export function withoutEarlyOutputs<Part extends { type: string }>(
  isOurs: (name: string) => boolean,
): TransformStream<Part, Part> {
  return new TransformStream({
    transform(part, controller) {
      const {
        preliminary,
        toolName = "",
        output,
      } = part as { preliminary?: boolean; toolName?: string; output?: unknown };
      if (!preliminary || !isOurs(toolName) || isProgress(output)) controller.enqueue(part);
    },
  });
}

/** One call's progress. Only the latest report waits to be read, so a chatty executor costs no memory. */
export class ProgressFeed {
  #latest: CallProgress | undefined;
  #wake: (() => void) | undefined;

  push(progress: CallProgress): void {
    this.#latest = progress;
    this.#wake?.();
  }

  /** The SDK iterates this for preliminary results. A wrapper that awaits it gets the output. */
  before<Output>(output: Promise<Output>): Promise<Output> {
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
      if (!this.#latest)
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      const report = this.#latest;
      this.#latest = undefined;
      if (!report) continue;
      const { id: _, tool: __, ...progress } = report;
      yield { inProgress: true, ...progress };
    }
    yield await output;
  }
}
