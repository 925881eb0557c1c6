import {
  type Backend,
  type BackendClient,
  type BoundTool,
  type Environment,
  isFromKey,
} from "../../core/backend.js";
import { contextValues } from "../../core/context-fields.js";
import type { ExecutorContext } from "../../core/executor.js";
import { type JsonObject, setOwn } from "../../core/json.js";

/** The backends that one gateway uses, each opened once. */
export class Backends {
  readonly #clients = new Map<Backend, BackendClient>();
  readonly #env: Environment;

  constructor(env: Environment) {
    this.#env = env;
  }

  open(backend: Backend): BackendClient {
    const client = this.#clients.get(backend) ?? backend.open(this.#env);
    this.#clients.set(backend, client);
    return client;
  }

  /** The `run` of a tool that has none of its own. */
  runOf(backend: Backend, tool: BoundTool): (input: unknown, ctx: ExecutorContext) => Promise<unknown> {
    const client = this.open(backend);
    const supplied = Object.entries(tool.backend.fields ?? {}).filter(
      ([, how]) => isFromKey(how) || how.value !== undefined,
    );
    return (input, ctx) => {
      const values = { ...(input as JsonObject), ...contextValues(tool.backend, ctx.context) };
      for (const [field, { value }] of supplied)
        setOwn(values, field, value === undefined ? ctx.idempotencyKey : value);
      return client.run(tool, values, ctx);
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#clients.values()].map((client) => client.close()));
  }
}
