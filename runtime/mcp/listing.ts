import {
  INTERNAL_ERROR,
  INVALID_REQUEST,
  type Tool as McpTool,
  ProtocolError,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Choices } from "../gateway/api/index.js";
import { withOptions } from "../gateway/api/showing.js";
import type { GatewayHost, ListedTool } from "../gateway/host.js";
import { identify, type McpServerOptions } from "./options.js";
import { wellFormedCopy } from "./well-formed.js";

/** The entries of all the tools, or of those with these names. */
export async function listTools(
  host: GatewayHost,
  choices: Choices | undefined,
  names?: readonly string[],
): Promise<McpTool[]> {
  const listed = await loadTools(host, choices, names);
  // A copy, since a client in this process may change what it gets.
  return listed.map((tool) => wellFormedCopy(withOptions(entryOf(tool), tool.options)) as McpTool);
}

export function loadTools(
  host: GatewayHost,
  choices: Choices | undefined,
  names?: readonly string[],
): Promise<ListedTool[]> {
  return host.listTools(choices, names).catch(() => {
    throw new ProtocolError(
      INTERNAL_ERROR,
      "The tools could not be listed. Were they compiled for mcp, and given their `choices`?",
    );
  });
}

/** Choices that depend on the caller may be private, so only then does a list need a principal. */
export async function choicesFor(
  host: GatewayHost,
  options: McpServerOptions,
  request: ServerContext,
): Promise<Choices | undefined> {
  if (typeof options.choices !== "function") return options.choices;
  const who = await identify(options, request).catch((error) => {
    throw new ProtocolError(INTERNAL_ERROR, host.refuseAfter(error));
  });
  if (!who) throw new ProtocolError(INVALID_REQUEST, host.refuseAnonymous());
  return who.choices;
}

function entryOf({ name, title, description, schema, outputSchema, annotations, meta }: ListedTool): object {
  const entry = { name, title, description, inputSchema: schema, outputSchema, annotations, _meta: meta };
  return Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== undefined));
}
