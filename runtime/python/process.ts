import type { RequestOptions } from "@modelcontextprotocol/client";
import type { BoundTool } from "../core/backend.js";
import { BackendError } from "../core/backend-error.js";
import type { ExecutorContext } from "../core/executor.js";
import type { Json, JsonObject } from "../core/json.js";
import type { Redactor } from "../core/redactor.js";
import type { Connection, ServerSettings } from "../mcp-client/connection.js";
import { meaningOf } from "../mcp-client/failures.js";
import { START_MS } from "../mcp-client/limits.js";
import { Server } from "../mcp-client/server.js";
import { type Reply, resultOf } from "./reply.js";

export type Stage = "check" | "run" | "reconcile";

/** A request lasts as long as its function, since a write's lease is renewed only until then. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
const NEVER = new AbortController().signal;

/** What the generated server lists of a tool. */
interface Listed {
  version: number;
  stages: Stage[];
}

/** One backend's generated server. Each request is MCP's `tools/call`, with the rest under `_meta["toolc/call"]`. */
export class PythonProcess {
  readonly #server: Server;
  /** By connection, since a process that starts again may have other code. */
  readonly #lists = new WeakMap<Connection, Promise<Map<unknown, Listed>>>();
  #calls = 0;

  constructor(name: string, settings: ServerSettings, redactor: Redactor) {
    this.#server = new Server(`The Python backend ${name}`, settings, redactor);
  }

  /** Calls one of an executor's functions. Undefined if it has no such function. */
  call(stage: Stage, tool: BoundTool, values: JsonObject, ctx: ExecutorContext): Promise<Json | undefined> {
    const { redactor, who } = this.#server;
    const { signal, principal, conversationId, taskId, callId, idempotencyKey } = ctx;
    return this.#server.use(signal, async (connection) => {
      if (!(await this.#stagesOn(connection, tool)).includes(stage)) return undefined;
      if (signal.aborted) throw new BackendError("unavailable", `${who} was not ready in time.`);
      const [id, name] = [++this.#calls, String(tool.backend.tool)];
      const call = {
        id,
        stage,
        principal: this.#asJson(principal),
        conversationId,
        taskId,
        callId,
        idempotencyKey,
      };
      // MCP's own cancellation would end the request while the function goes on. Cutting most writes short
      // would only make their outcome unknown, so those are just told.
      const cancel = stage !== "run" || ["read_only", "repeatable_write"].includes(tool.idempotency.class);
      const abort = (): void =>
        void this.#send(connection, name, {}, { id, stage: "abort", cancel }).catch(() => {});
      signal.addEventListener("abort", abort);
      const reply = await this.#send(connection, name, values, call, ({ progress, total, message }) =>
        ctx.progress({ progress, total, message: message && redactor.text(message) }),
      ).finally(() => signal.removeEventListener("abort", abort));
      return resultOf(reply, who, ctx);
    });
  }

  stagesOf(tool: BoundTool): Promise<Stage[]> {
    return this.#server.use(NEVER, (connection) => this.#stagesOn(connection, tool));
  }

  /** Calls a function of `sandbox.py`. */
  async callSandbox(name: string, args: Json[]): Promise<Json> {
    const reply = await this.#server.use(NEVER, (connection) =>
      this.#send(connection, name, { args }, { stage: "sandbox" }),
    );
    return resultOf(reply, this.#server.who);
  }

  close(): Promise<void> {
    return this.#server.close();
  }

  async #stagesOn(connection: Connection, { backend: { tool }, version }: BoundTool): Promise<Stage[]> {
    const { who, redactor } = this.#server;
    const list =
      this.#lists.get(connection) ??
      connection
        .listTools(START_MS)
        .then((tools) => new Map(tools.map(({ name, _meta }) => [name, Object(_meta)["toolc/executor"]])));
    this.#lists.set(connection, list);
    const tools = await list.catch((error) => {
      this.#server.replace(connection);
      throw new BackendError("unavailable", `${who} gave no list: ${connection.explain(error, redactor)}`);
    });
    const listed = tools.get(tool);
    if (listed?.version === version) return listed.stages;
    throw new BackendError(
      "unavailable",
      `${who} lacks version ${version} of ${tool}. Run \`toolc generate\`, and start again.`,
    );
  }

  async #send(
    connection: Connection,
    name: string,
    values: JsonObject,
    call: JsonObject,
    onprogress?: RequestOptions["onprogress"],
  ): Promise<Reply> {
    const { who, redactor } = this.#server;
    const { content } = await connection
      .call(name, values, { timeout: NO_TIMEOUT_MS, onprogress }, { "toolc/call": call })
      .catch((error) => {
        // The server tells of an executor's errors in a result. Any other answer proves nothing, unless it is a refusal.
        const { outcome } = meaningOf(error);
        const meant = outcome === "refused" || outcome === "unavailable" ? "unavailable" : "lost";
        throw new BackendError(meant, `${who} gave no result: ${connection.explain(error, redactor)}`);
      });
    this.#server.answered();
    return withoutCredentials(JSON.parse(Object(content[0]).text), redactor);
  }

  #asJson(principal: object): JsonObject {
    try {
      return JSON.parse(JSON.stringify(principal));
    } catch {
      throw new BackendError("unavailable", `${this.#server.who} needs a principal that JSON can hold.`);
    }
  }
}

function withoutCredentials(reply: Reply, redactor: Redactor): Reply {
  if (reply.how === "failed") return { ...reply, details: redactor.value(reply.details) };
  if (reply.how === "threw") return { ...reply, message: redactor.text(reply.message) };
  if (reply.how !== "returned") return reply;
  const attachments = reply.attachments.filter(({ data }) => !redactor.finds(data));
  return { ...reply, value: redactor.value(reply.value), attachments };
}
