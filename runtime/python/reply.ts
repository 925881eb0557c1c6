import { BackendError } from "../core/backend-error.js";
import type { ExecutorContext } from "../core/executor.js";
import type { Json } from "../core/json.js";

/** How a Python function ended, as the generated server tells it. */
export type Reply =
  | { how: "returned"; value: Json; attachments: { mediaType: string; data: string; name: string | null }[] }
  | { how: "failed"; code: string; details: Json; retryAfterMs: number | null }
  | { how: "threw"; name: string; message: string; frames: string[] }
  /** It was never called, or it returned what JSON cannot hold. The message quotes no value. */
  | { how: "unavailable" | "unreadable"; message: string };

/** An exception of a Python executor's. Its name and stack are Python's. */
export class PythonError extends Error {
  constructor({ name, message, frames }: Reply & { how: "threw" }) {
    super(message);
    this.name = name;
    this.stack = [`${name}: ${message}`, ...frames.map((frame) => `    at ${frame}`)].join("\n");
  }
}

/** Returns or throws as the function would have in TypeScript. Without `ctx`, it can only have returned or thrown. */
export function resultOf(reply: Reply, who: string, ctx?: ExecutorContext): Json {
  switch (reply.how) {
    case "returned":
      for (const { name, ...file } of reply.attachments) ctx?.attach({ ...file, name: name ?? undefined });
      return reply.value;
    case "failed":
      ctx?.fail(reply.code, reply.details ?? undefined, { retryAfterMs: reply.retryAfterMs ?? undefined });
      throw new Error(`${who} failed with ${reply.code}, outside an executor.`);
    case "threw":
      throw new PythonError(reply);
    default:
      throw new BackendError(reply.how, `${who}: ${reply.message}`);
  }
}
