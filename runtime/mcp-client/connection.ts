import {
  type CallToolResult,
  Client,
  ProtocolError,
  type RequestOptions,
  type StandardSchemaV1,
  type Tool,
} from "@modelcontextprotocol/client";
import type { McpSettings } from "../core/backend-settings.js";
import { isObject, type JsonObject } from "../core/json.js";
import type { Redactor } from "../core/redactor.js";
import { describeFailure } from "./failures.js";
import { HttpTransport } from "./http.js";
import { MAX_LIST_MEGABYTES, MAX_MESSAGE_BYTES } from "./limits.js";
import { ChildTransport } from "./stdio.js";

const MAX_PAGES = 10_000;
const QUOTED_STDERR = 2000;
/** For a server to hear that its session is over. */
const GOODBYE_MS = 1000;
/** The SDK says this, and then ends the server, which would pass for the cause. */
const OVERFLOW = /^ReadBuffer exceeded/;

/** The SDK's own schema would refuse a whole list for one odd tool, and drop the keys that it does not know. */
const AS_SENT: StandardSchemaV1<JsonObject> = {
  "~standard": { version: 1, vendor: "toolc", validate: (value) => ({ value: value as JsonObject }) },
};

/** A server that is the application's own code logs where the application does. */
export type ServerSettings = McpSettings & { showsStderr?: boolean };

/** One session with a server. */
export class Connection {
  readonly #settings: ServerSettings;
  #client: Client | undefined;
  #transport: ChildTransport | HttpTransport | undefined;
  /** By tool name, the server's own input schemas, where they may ask for headers. */
  #schemas = new Map<unknown, unknown>();
  #closing: Promise<void> | undefined;
  #hasOverflowed = false;

  /** `settings` have their variables filled in. */
  constructor(settings: ServerSettings) {
    this.#settings = settings;
  }

  get isOpen(): boolean {
    const hasEnded = this.#transport instanceof ChildTransport && this.#transport.ending !== undefined;
    return !this.#closing && !hasEnded && this.#client?.transport !== undefined;
  }

  get hasSession(): boolean {
    return this.#transport instanceof HttpTransport && this.#transport.sessionId !== undefined;
  }

  /** Call `close` if this fails. */
  async open(timeoutMs: number): Promise<void> {
    const deadline = Date.now() + timeoutMs;
    const left = (): number => Math.max(deadline - Date.now(), 1);
    if ("mcp" in this.#settings) {
      await this.#connect("auto", left());
      if (this.#client?.getProtocolEra() !== "modern") return;
      const tools = (await this.listTools(left())).filter((tool) => isObject(tool));
      this.#schemas = new Map(tools.map(({ name, inputSchema }) => [name, inputSchema]));
      return;
    }
    // Asked for the newer revision first, some older servers end or stay silent, and the SDK starts each twice.
    try {
      await this.#connect("legacy", left());
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      await this.#transport?.close();
      await this.#connect("auto", left());
    }
  }

  /** Every page of the list, as it was sent. */
  async listTools(timeoutMs: number): Promise<JsonObject[]> {
    const client = this.#client as Client;
    if (!client.getServerCapabilities()?.tools) return [];
    const deadline = Date.now() + timeoutMs;
    const pages: JsonObject[][] = [];
    const cursors = new Set<string>();
    let size = 0;
    for (let params = {}; ; ) {
      const timeout = Math.max(deadline - Date.now(), 1);
      const { tools, nextCursor } = await client.request({ method: "tools/list", params }, AS_SENT, {
        timeout,
      });
      if (!Array.isArray(tools)) throw new Error("its answer holds no list of tools");
      size += sizeOf(tools);
      if (size > MAX_LIST_MEGABYTES * 2 ** 20)
        throw new Error(`its list of tools is larger than ${MAX_LIST_MEGABYTES} MB`);
      pages.push(tools as JsonObject[]);
      if (typeof nextCursor !== "string" || nextCursor === "") return pages.flat();
      if (cursors.has(nextCursor) || cursors.size === MAX_PAGES)
        throw new Error("its list of tools has no end");
      cursors.add(nextCursor);
      params = { cursor: nextCursor };
    }
  }

  call(
    name: string,
    values: JsonObject,
    options: RequestOptions,
    _meta?: JsonObject,
  ): Promise<CallToolResult> {
    // Given a definition, the SDK never sends the call again. It has no output schema: the contract is the judge.
    const toolDefinition = { name, inputSchema: this.#schemas.get(name) ?? { type: "object" } } as Tool;
    return (this.#client as Client).callTool(
      { name, arguments: values, _meta },
      { ...options, toolDefinition },
    );
  }

  /** What went wrong, for the application, with the end of the server's stderr. */
  explain(error: unknown, redactor: Redactor): string {
    const redact = (text: string): string => redactor.text(text);
    const child = this.#transport instanceof ChildTransport ? this.#transport : undefined;
    const ending = this.#hasOverflowed
      ? `sent a message of more than ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`
      : child?.ending;
    const reason = ending ? `it ${ending}` : describeFailure(error, redact);
    const end = redact(child?.log ?? "")
      .slice(-QUOTED_STDERR)
      .trim();
    const log = this.#settings.showsStderr ? end.slice(end.lastIndexOf("\n") + 1) : end;
    return `${reason.replace(/\.$/, "")}.${log && ` Its stderr ends:\n${log}`}`;
  }

  /** Never rejects. */
  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }

  async #end(): Promise<void> {
    const transport = this.#transport;
    if (transport instanceof HttpTransport) {
      const timer = setTimeout(() => void transport.close(), GOODBYE_MS);
      await transport.terminateSession().catch(() => {});
      clearTimeout(timer);
    }
    await transport?.close();
  }

  async #connect(mode: "auto" | "legacy", timeout: number): Promise<void> {
    if (this.#closing) throw new Error("it has been closed");
    const settings = this.#settings;
    this.#transport =
      "mcp" in settings
        ? new HttpTransport(settings.mcp, settings.headers)
        : new ChildTransport({ ...settings, maxBufferSize: MAX_MESSAGE_BYTES }, settings.showsStderr);
    // With no capabilities, a server is not to ask for anything. Fulfilling a request would send the call again.
    this.#client = new Client(
      { name: "toolc", version: "1" },
      { versionNegotiation: { mode }, inputRequired: { autoFulfill: false } },
    );
    this.#client.onerror = ({ message }) => {
      this.#hasOverflowed ||= OVERFLOW.test(message);
    };
    await this.#client.connect(this.#transport, { timeout });
  }
}

function sizeOf(tools: unknown[]): number {
  try {
    return JSON.stringify(tools).length;
  } catch {
    throw new Error("its list of tools is nested too deeply");
  }
}
