import type { CallToolResult } from "@modelcontextprotocol/server";
import type { CallResult } from "../gateway/api/index.js";
import type { TaskHost } from "../gateway/host.js";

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
export function toolResult(host: TaskHost, name: string, answer: CallResult): CallToolResult {
  const { state, result: text, output, replayed } = answer;
  if (state !== "succeeded") return errorResult(text);
  if (host.findTool(name)?.outputSchema) {
    if (output === undefined) return errorResult(text);
    if (!host.fitsOutput(name, output))
      return errorResult(JSON.stringify({ succeeded: true, replayed, message: MISFIT, result: output }));
  }
  const result: CallToolResult = { content: [{ type: "text", text }] };
  if (typeof output === "object" && output !== null && !Array.isArray(output))
    result.structuredContent = output;
  if (replayed) result._meta = { "toolc/replayed": true };
  return result;
}
