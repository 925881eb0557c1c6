import type { CallToolResult } from "@modelcontextprotocol/server";
import type { CallResult, Json } from "../gateway/api/index.js";
import type { TaskHost } from "../gateway/host.js";
import { attachmentBlock } from "./attachments.js";
import { withCutsNoted } from "./cut-note.js";
import { wellFormed } from "./well-formed.js";

const MISFIT =
  "The call succeeded, but its result does not fit the output schema of this version of the tool. Do not repeat it.";
const TOO_LONG = "The call succeeded. Its result was too long, and this is a part of it.";

/** It has no structured content, which some clients check against the output schema even beside an error. */
export function errorResult(text: string): CallToolResult {
  return { content: [{ type: "text", text: wellFormed(text) }], isError: true };
}

/**
 * Clients throw away a success that lacks what its output schema promises, and the model would send the call
 * again. Such a one travels as an error whose text says that it succeeded.
 */
export async function toolResult(host: TaskHost, name: string, answer: CallResult): Promise<CallToolResult> {
  const { state, result: text, attachments = [], replayed, cut } = answer;
  if (state !== "succeeded") return errorResult(text);
  const schema = host.findTool(name)?.outputSchema;
  const whole = structuredContentOf(answer, schema !== undefined);
  let structured = wellFormed(cut && whole !== undefined ? await host.cutOutput(name, whole) : whole);
  if (schema && structured === undefined) return errorResult(text);
  if (schema && structured !== undefined && !host.fitsOutput(name, structured)) {
    const noted = cut
      ? withCutsNoted(structured, schema, (value) => host.fitsOutput(name, value))
      : undefined;
    const message = cut ? TOO_LONG : MISFIT;
    if (!noted)
      return errorResult(JSON.stringify({ succeeded: true, replayed, message, result: structured }));
    structured = noted;
  }
  const blocks = attachments.map(attachmentBlock);
  const result: CallToolResult = {
    content: isPassedOn(answer) ? blocks : [{ type: "text", text }, ...blocks],
  };
  if (structured !== undefined) result.structuredContent = structured;
  if (replayed) result._meta = { "toolc/replayed": true };
  return result;
}

/**
 * Many clients show the model structured content in place of all the rest. Unless a schema promises it, it is left
 * out where it would say nothing, quote a text or hide an attachment.
 */
function structuredContentOf(answer: CallResult, hasSchema: boolean): Json | undefined {
  const { output, attachments } = answer;
  if (hasSchema) return output;
  const wouldHide = attachments?.length && !isPassedOn(answer);
  return output === null || typeof output === "string" || wouldHide ? undefined : output;
}

/** The attachments are an MCP backend's whole content, its text included. */
function isPassedOn({ attachments }: CallResult): boolean {
  return attachments?.[0]?.block !== undefined;
}
