export { agentTools } from "./agent-tools.js";
export type { AgentTools, AgentToolsOptions } from "./types.js";
