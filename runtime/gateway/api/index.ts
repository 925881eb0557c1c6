// The types that applications and adapters see. `toolc/runtime` exports all of them.
export type {
  Attachment,
  Awaitable,
  Executor,
  ExecutorContext,
  FailOptions,
  NewAttachment,
  Principal,
  Progress,
  Reconciliation,
} from "../../core/executor.js";
export type { Issue } from "../../core/issue.js";
export type { Json, JsonObject } from "../../core/json.js";
export type { CallError, CallState, FailureClass, Stop } from "../../core/outcome.js";
export type { Tool, Tools } from "../../core/tool.js";
export type { Provider, WireTool } from "../../core/wire.js";
export type { Ending } from "../../providers/protocol.js";
export type { ModelProvider } from "../../providers/types.js";
export type { ReplayBundle } from "./bundle.js";
export type {
  CallEvent,
  DecidedEvent,
  DoubledEvent,
  GatewayEvent,
  SettledEvent,
  SpendEvent,
  TurnEvent,
} from "./events.js";
export type * from "./gateway.js";
export type { Budget, Limits } from "./settings.js";
export type * from "./task.js";
