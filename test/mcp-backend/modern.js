// An MCP server on stdio that speaks only the 2026 revision.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(
  () => {
    const server = new McpServer({ name: "modern", version: "1" });
    server.registerTool("look", { description: "Look." }, () => ({
      content: [{ type: "text", text: "Modern." }],
    }));
    return server;
  },
  { legacy: "reject" },
);
