import type { Backend, BackendClient, BoundTool } from "../core/backend.js";
import { isBackendError } from "../core/backend-error.js";
import type { HttpSettings } from "../core/backend-settings.js";

import type { ExecutorContext } from "../core/executor.js";
import type { Json, JsonObject } from "../core/json.js";
import { outputOf } from "./answer.js";
import { type Connection, readConnection } from "./connection.js";
import { type Exchange, exchange } from "./exchange.js";
import type { Token } from "./oauth.js";
import { Route } from "./route.js";
import { LONGEST_CONNECT_MS } from "./transport.js";

/** An HTTP API that carries out tools. Generated code calls this with the settings in `toolc.yaml`. */
export function httpBackend(name: string, settings: HttpSettings): Backend {
  return { name, open: (env) => new HttpClient(readConnection(name, settings, env)) };
}

class HttpClient implements BackendClient {
  readonly #connection: Connection;
  readonly #routes = new WeakMap<BoundTool, Route>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async run(tool: BoundTool, values: JsonObject, ctx: ExecutorContext): Promise<Json> {
    const { who, url, query, tokens, redactor, maxBytes } = this.#connection;
    const route = this.#routeOf(tool);
    const writes = tool.idempotency.class !== "read_only";
    const { target, headers, body } = route.build(values, writes);
    // Waiting for a token or a connection ends before the call does, while it is known that nothing was sent.
    const patienceMs = Math.min(tool.timeoutMs / 2, LONGEST_CONNECT_MS);
    const send = async (token?: Token): Promise<Json> => {
      const request: Exchange = {
        who,
        origin: url,
        method: route.method,
        target,
        headers: token ? { authorization: `Bearer ${token.value}`, ...headers } : headers,
        body,
        connectMs: patienceMs,

        maxBytes,
        hasOwnQuery: query.length > 0,
        writes,
        redactor: (token?.redactor ?? redactor).with(route.credentialsIn(values)),
      };
      const answer = await exchange(request, ctx.signal);
      return outputOf(tool, request, answer, ctx, (link) => route.fieldsOf(link, values));
    };
    if (!tokens) return send();

    const token = await tokens.get(patienceMs);
    try {
      return await send(token);
    } catch (error) {
      if (!isBackendError(error) || error.status !== 401) throw error;
      return send(await tokens.get(patienceMs, token));
    }
  }

  /** Idle connections belong to Node's global agent, and keep no process alive. */
  async close(): Promise<void> {}

  #routeOf(tool: BoundTool): Route {
    let route = this.#routes.get(tool);
    if (!route) {
      route = new Route(tool.backend, this.#connection);
      this.#routes.set(tool, route);
    }
    return route;
  }
}
