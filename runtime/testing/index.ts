export type { Script, ScriptedCall } from "./script.js";
export { type Chunking, scriptedResponse, scriptedStream } from "./scripted.js";
