export { type ManualClock, manualClock } from "./clock.js";
export { ExecutorFailure, testContext } from "./context.js";
export { encodeCall } from "./encode-call.js";
export type { Script, ScriptedCall } from "./script.js";
export { type Chunking, scriptedResponse, scriptedStream } from "./scripted.js";
