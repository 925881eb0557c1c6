import { INTERNAL_ERROR, type Tool as McpTool, ProtocolError } from "@modelcontextprotocol/server";
import type { GatewayHost, ListedTool } from "../gateway/host.js";
import { wellFormed } from "./well-formed.js";

export async function listTools(host: GatewayHost): Promise<McpTool[]> {
  const listed = await host.listTools().catch(() => {
    throw new ProtocolError(INTERNAL_ERROR, "The tools could not be loaded. Were they compiled for mcp?");
  });
  return wellFormed(JSON.parse(JSON.stringify(listed.map(entryOf))));
}

function entryOf({ name, title, description, schema, outputSchema, annotations, meta }: ListedTool): object {
  return { name, title, description, inputSchema: schema, outputSchema, annotations, _meta: meta };
}
