export type { McpServerOptions } from "./options.js";
export { mcpServer } from "./server.js";
