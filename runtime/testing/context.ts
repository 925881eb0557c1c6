import { randomUUID } from "node:crypto";
import type { ExecutorContext, FailOptions, Principal } from "../core/executor.js";
import type { Json } from "../core/json.js";

/** What `fail` throws in a test context. It holds the arguments that `fail` was given. */
export class ExecutorFailure extends Error {
  override readonly name = "ExecutorFailure";
  readonly code: string;
  readonly details: Json | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(code: string, details: Json | undefined, options?: FailOptions) {
    super(code);
    this.code = code;
    this.details = details;
    this.retryAfterMs = options?.retryAfterMs;
  }
}

/**
 * A `ctx` for calling an executor directly. Unless they are given, each has a new call id and key.
 *
 * @example
 * const output = await reserve.run({ sku: "A" }, testContext({ context: { stock } }));
 */
export function testContext<Context = undefined, Who extends Principal = Principal>(
  given: Partial<Omit<ExecutorContext<string, Context, Who>, "fail">> = {},
): ExecutorContext<string, NoInfer<Context>, NoInfer<Who>> {
  return {
    principal: given.principal ?? ({ id: "test-principal" } as Who),
    context: given.context as Context,
    conversationId: given.conversationId ?? "test-conversation",
    taskId: given.taskId ?? "test-task",
    callId: given.callId ?? randomUUID(),
    signal: given.signal ?? new AbortController().signal,
    idempotencyKey: given.idempotencyKey ?? randomUUID(),
    attach: given.attach ?? ((): void => {}),
    progress: given.progress ?? ((): void => {}),
    fail(code, details, options) {
      throw new ExecutorFailure(code, details, options);
    },
  };
}
