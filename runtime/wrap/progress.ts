import type { WrapContext } from "./executor.js";

/** Reports each value that a tool yields on its way as a step of progress. Never throws. */
export function progressReporter(ctx: WrapContext): (value: unknown) => void {
  let progress = 0;
  return (value) => ctx.progress({ progress: ++progress, message: messageOf(value) });
}

function messageOf(value: unknown): string | undefined {
  try {
    return typeof value === "string" ? value : JSON.stringify(value);
  } catch {
    // A cycle in a status must not make the outcome of a write unknown.
    return undefined;
  }
}
