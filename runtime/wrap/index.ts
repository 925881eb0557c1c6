// Executors for tools that were written for a framework. No framework is imported here: each tool brings its own.
export { type AgentsSdk, fromAgentsTool } from "./agents.js";
export { fromAiTool } from "./ai.js";
export { toolNamed, type WrappedExecutor } from "./executor.js";
export { fromLangChainTool } from "./langchain.js";
