export type { Backend } from "./core/backend.js";
export type { Codec } from "./core/plan.js";
export type { ToolDefinition, VersionValidators } from "./core/tool.js";
export type * from "./gateway/api/index.js";
export { createGateway } from "./gateway/gateway.js";
export { repairHistory } from "./gateway/repair-history.js";
export type { Ledger } from "./ledger/ledger.js";
export { memoryLedger } from "./ledger/memory.js";
export { LedgerRefusal, type Settlement, type Signature } from "./ledger/operations.js";
export { sqliteLedger } from "./ledger/sqlite.js";
export { LedgerUnavailable } from "./ledger/transaction.js";
export { assemble } from "./providers/assemble.js";
export type { ProviderMessage } from "./providers/message-types.js";
export type { ProviderRequest } from "./providers/request-types.js";
export type {
  ProviderEvent,
  ProviderResponse,
  ProviderStream,
} from "./providers/types.js";
export { type InputSchema, inputSchema } from "./standard-schema.js";
