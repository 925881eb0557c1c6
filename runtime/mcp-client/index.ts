import type { Backend, BackendClient, Environment } from "../core/backend.js";
import type { McpSettings } from "../core/backend-settings.js";
import { readSettings } from "./settings.js";

/**
 * An MCP server as a backend. Generated code calls this for each one in `toolc.yaml`.
 *
 * @example
 * mcpBackend("files", { command: "npx", args: ["mcp-server-filesystem", "./data"] });
 */
export function mcpBackend(name: string, settings: McpSettings): Backend {
  return { name, open: (env) => openClient(name, settings, env) };
}

function openClient(name: string, written: McpSettings, env: Environment): BackendClient {
  const { settings, redactor } = readSettings(name, written, env);
  let client: Promise<BackendClient> | undefined;
  return {
    async run(tool, values, ctx) {
      // The SDK takes longer to load than all of toolc's runtime.
      client ??= import("./client.js").then(({ clientOf }) => clientOf(name, settings, redactor));
      return (await client).run(tool, values, ctx);
    },
    close: async () => (await client)?.close(),
  };
}
