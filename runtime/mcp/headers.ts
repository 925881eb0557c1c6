import { McpServer } from "@modelcontextprotocol/server";
import type { GatewayHost, ListedTool } from "../gateway/host.js";
import type { McpServerOptions } from "./options.js";
import { isSearchTool } from "./search/tools.js";
import { wellFormed } from "./well-formed.js";

type Schema = ListedTool["schema"];

/**
 * The SDK's HTTP handler refuses a call whose `Mcp-Param-*` headers disagree with its arguments, and only it can
 * answer with the status 400 that MCP demands. This shows it the schemas of tools that it has not registered.
 */
export class HeaderCheckingServer extends McpServer {
  readonly #host: GatewayHost;
  readonly #search: boolean;

  constructor(host: GatewayHost, options: McpServerOptions) {
    const { name = "toolc", version = "1", instructions, search = false } = options;
    // The SDK cannot wait for a schema, but it serves nothing until its extensions are set up.
    const extensions = host.isLoaded ? [] : [{ id: "toolc/load", setup: () => host.load() }];
    super(wellFormed({ name, version }), { instructions: wellFormed(instructions), extensions });
    this.#host = host;
    this.#search = search;
  }

  override toolInputSchemaJson(name: string): Schema | undefined {
    if (this.#search && isSearchTool(name)) return undefined;
    const schema = this.#host.findTool(name)?.schema;
    return schema && mayHaveHeaders(schema) ? schema : undefined;
  }
}

const verdicts = new WeakMap<Schema, boolean>();

/** Spares most calls the SDK's search of their schema. */
function mayHaveHeaders(schema: Schema): boolean {
  const verdict = verdicts.get(schema) ?? JSON.stringify(schema).includes('"x-mcp-header"');
  verdicts.set(schema, verdict);
  return verdict;
}
