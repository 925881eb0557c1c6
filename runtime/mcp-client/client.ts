import type { BackendClient } from "../core/backend.js";
import type { McpSettings } from "../core/backend-settings.js";
import type { Redactor } from "../core/redactor.js";
import { callTool } from "./call.js";
import { Server } from "./server.js";

export function clientOf(name: string, settings: McpSettings, redactor: Redactor): BackendClient {
  const server = new Server(`The MCP server ${name}`, settings, redactor);
  return { run: (tool, values, ctx) => callTool(server, tool, values, ctx), close: () => server.close() };
}
