export type { Executor, ExecutorContext, Principal, Reconciliation } from "./core/executor.js";
export type { Json, JsonObject } from "./core/json.js";
export type { Codec } from "./core/plan.js";
export type { Tool, ToolDefinition, Tools, VersionValidators } from "./core/tool.js";
export type { Provider, WireTool } from "./core/wire.js";
export type { Ledger } from "./ledger/ledger.js";
export { memoryLedger } from "./ledger/memory.js";
export { sqliteLedger } from "./ledger/sqlite.js";
export { assemble } from "./providers/assemble.js";
export type {
  ModelProvider,
  ProviderEvent,
  ProviderMessage,
  ProviderRequest,
  ProviderResponse,
  ProviderStream,
} from "./providers/types.js";
