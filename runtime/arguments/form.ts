import type { Json } from "../core/json.js";
import type { ToolVersion } from "../core/tool.js";
import type { WireTool } from "../core/wire.js";
import type { Validator } from "../values/validator.js";

/** One version of a tool's input as one model was shown it. Keep it: what is learnt about it is cached by identity. */
export interface ArgumentForm {
  version: ToolVersion;
  /** The newer versions, oldest first. What they call sensitive is sensitive here too. */
  later: readonly ToolVersion[];
  validator: Validator;
  /** Absent: the arguments come in the contract's own form. */
  wire?: WireTool | undefined;
}

export interface ArgumentLimits {
  argumentBytes: number;
  argumentDepth: number;
  /** How long the patterns may take, besides the time that the size calls for. */
  patternMs?: number;
}

export interface ReadArguments {
  /** Valid, with its defaults, and sharing nothing with the caller's value. */
  input: Json;
  /** As on the wire, for naming a field as the model did. */
  sent: Json;
  /** The fields that failed as they came and had exactly one reading that passes, in the contract's words. */
  converted?: string[];
}
