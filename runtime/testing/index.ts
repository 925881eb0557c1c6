export { type ManualClock, manualClock } from "./clock.js";
export { ExecutorFailure, testContext } from "./context.js";
export { encodeCall } from "./encode-call.js";
export { type LedgerCheck, type LedgerSuiteOptions, ledgerSuite } from "./ledger-suite.js";
export { type Invariant, InvariantViolation } from "./scenario/invariants.js";
export { scenario } from "./scenario/scenario.js";
export type {
  PlannedCall,
  PlayedTurn,
  Run,
  ScenarioOptions,
  ScenarioTask,
  ScenarioTaskOptions,
  SendOptions,
  Stage,
} from "./scenario/types.js";
export type { Script, ScriptedCall } from "./script.js";
export { type Chunking, scriptedResponse, scriptedStream } from "./scripted.js";
export type { Sandbox, SandboxCase, Sandboxes, SuccessCase } from "./suite/sandbox.js";
export { contractSuite } from "./suite/suite.js";
