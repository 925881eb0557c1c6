export type { Executor, ExecutorContext, Principal, Reconciliation } from "./core/executor.js";
export type { Issue } from "./core/issue.js";
export type { Json, JsonObject } from "./core/json.js";
export type { CallError, CallState, FailureClass, Stop } from "./core/outcome.js";
export type { Codec } from "./core/plan.js";
export type { Tool, ToolDefinition, Tools, VersionValidators } from "./core/tool.js";
export type { Provider, WireTool } from "./core/wire.js";
export type { CallEvent, GatewayEvent, SettledEvent, SpendEvent, TurnEvent } from "./gateway/events.js";
export { createGateway } from "./gateway/gateway.js";
export type { ReplayBundle } from "./gateway/replay/bundle.js";
export type { Budget, Limits } from "./gateway/settings.js";
export type {
  Approval,
  Authorization,
  AuthorizeRequest,
  CallResult,
  ErrorOrigin,
  ExecutorOf,
  Gateway,
  GatewayOptions,
  HandleOptions,
  ModelTask,
  Policy,
  Task,
  TaskOptions,
  ToolCall,
  Trace,
  Turn,
} from "./gateway/types.js";
export type { Ledger } from "./ledger/ledger.js";
export { memoryLedger } from "./ledger/memory.js";
export { LedgerRefusal, type Settlement } from "./ledger/operations.js";
export { sqliteLedger } from "./ledger/sqlite.js";
export { LedgerUnavailable } from "./ledger/transaction.js";
export { assemble } from "./providers/assemble.js";
export type {
  ModelProvider,
  ProviderEvent,
  ProviderMessage,
  ProviderRequest,
  ProviderResponse,
  ProviderStream,
} from "./providers/types.js";
export { type InputSchema, inputSchema } from "./standard-schema.js";
