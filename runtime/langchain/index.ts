export { toolcMiddleware } from "./middleware.js";
export { toolcNodes } from "./nodes.js";
export type { ApprovalRequest, LangChainOptions, ToolcNodes } from "./types.js";
