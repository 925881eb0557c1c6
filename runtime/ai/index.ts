export { aiTools } from "./ai-tools.js";
export { ToolCallError } from "./results.js";
export type { AiTools, AiToolsOptions } from "./types.js";
