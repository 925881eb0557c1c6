import {
  type Backend,
  type BackendClient,
  type BoundTool,
  type Environment,
  isFromKey,
} from "../../core/backend.js";
import { contextValues } from "../../core/context-fields.js";
import type { Executor, ExecutorContext } from "../../core/executor.js";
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

  async close(): Promise<void> {
    await Promise.all([...this.#clients.values()].map((client) => client.close()));
  }
}

/** The executor of a tool that has no `run` of its own. Both `check`s apply, and its own `reconcile` goes first. */
export function backendExecutor(
  client: BackendClient,
  tool: BoundTool,
  own: Partial<Executor<unknown, unknown, string>> = {},
): Executor<unknown, unknown, string> {
  const supplied = Object.entries(tool.backend.fields ?? {}).filter(
    ([, how]) => isFromKey(how) || how.value !== undefined,
  );
  const valuesOf = (input: unknown, ctx: ExecutorContext): JsonObject => {
    const values = { ...(input as JsonObject), ...contextValues(tool.backend, ctx.context) };
    for (const [field, { value }] of supplied)
      setOwn(values, field, value === undefined ? ctx.idempotencyKey : value);
    return values;
  };
  const { run, check, reconcile } = client;
  return {
    ...own,
    run: (input, ctx) => run.call(client, tool, valuesOf(input, ctx), ctx),
    check: check
      ? async (input, ctx) => {
          await own.check?.(input, ctx);
          await check.call(client, tool, valuesOf(input, ctx), ctx);
        }
      : own.check?.bind(own),
    reconcile:
      own.reconcile?.bind(own) ??
      (reconcile && ((input, ctx) => reconcile.call(client, tool, valuesOf(input, ctx), ctx))),
  };
}
