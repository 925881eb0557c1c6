import type { CallToolResult } from "@modelcontextprotocol/server";
import { isObject, type Json } from "../core/json.js";
import type { Offer } from "../gateway/pins.js";
import type { Services } from "../gateway/services.js";
import type { CallResult } from "../gateway/types.js";

const MISFIT =
  "The call succeeded, but its result does not fit the output schema of this version of the tool. Do not repeat it.";

/** It has no structured content, which some clients check against the output schema even beside an error. */
export function errorResult(text: string): CallToolResult {
  return { content: [{ type: "text", text }], isError: true };
}

/**
 * Clients throw away a success that lacks what its output schema promises, and the model would send the call
 * again. Such a one travels as an error whose text says that it succeeded.
 */
export function toolResult(services: Services, offer: Offer, answer: CallResult): CallToolResult {
  const { state, result: text, output, replayed } = answer;
  if (state !== "succeeded") return errorResult(text);
  if (offer.wire?.outputSchema) {
    if (output === undefined) return errorResult(text);
    if (!fitsVersion(services, offer, output, replayed))
      return errorResult(JSON.stringify({ succeeded: true, replayed, message: MISFIT, result: output }));
  }
  const result: CallToolResult = { content: [{ type: "text", text }] };
  if (isObject(output)) result.structuredContent = output;
  if (replayed) result._meta = { "toolc/replayed": true };
  return result;
}

/** The gateway has checked a fresh output against the newest version, but not one that is stored or downgraded. */
function fitsVersion(
  { catalogue }: Services,
  offer: Offer,
  output: Json,
  replayed: true | undefined,
): boolean {
  const tool = catalogue.loaded(offer.tool);
  const called = tool?.versions.find(({ contract }) => contract.version === offer.version);
  return (called === tool?.newest && !replayed) || called?.output?.accepts(output) === true;
}
