import type { CallResult, Json } from "../gateway/api/index.js";

/** The `error` of a `tool-error` part. Its message is the gateway's feedback. */
export class ToolCallError extends Error {
  override readonly name = "ToolCallError";
  readonly call: CallResult;

  constructor(call: CallResult) {
    super(call.result);
    this.call = call;
  }

  /** The SDK gives the model this. */
  override toString(): string {
    return this.message;
  }
}

/** A write whose output was withheld has none of its tool's type either; its text says that it succeeded. */
export function outputOf(call: CallResult): Json {
  if (call.output === undefined) throw new ToolCallError(call);
  return call.output;
}
