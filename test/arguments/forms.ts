import { dialectFor } from "../../generator/lower/dialects.js";
import { lowerTool } from "../../generator/lower/lower-tool.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { feedbackText } from "../../runtime/arguments/feedback.js";
import { readArguments } from "../../runtime/arguments/read.js";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { contractOf, documentOf } from "../support/schemas.js";

export const MODEL_PROVIDERS = PROVIDERS.filter((provider) => provider !== "mcp");

const LIMITS = { argumentBytes: 2 ** 20, argumentDepth: 64 };

/** An input as a provider is shown it. Each of `later` is `{ input, changes }`. */
export function formOf(input, provider = undefined, later = []) {
  const contract = contractOf(input);
  return {
    version: { version: 1, input: contract.input, wire: {} },
    later: later.map((next, index) => ({
      version: index + 2,
      input: documentOf(next.input),
      changes: next.changes?.map((change) => ({ in: "input", ...change })),
      wire: {},
    })),
    validator: validatorFor(contract.input),
    wire: provider && lowerTool(contract, dialectFor(provider), () => 1).wire,
  };
}

export const read = (form, raw, limits = {}) => readArguments(form, raw, { ...LIMITS, ...limits });

export const told = (form, raw) => feedbackText({ ...read(form, raw).failure, retryable: true });
