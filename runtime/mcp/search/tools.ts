import type { CallToolResult, Tool as McpTool } from "@modelcontextprotocol/server";
import type { ListedTool } from "../../gateway/host.js";
import { errorResult } from "../result.js";

export const FINDER = "find_tools";
export const READ_CALLER = "call_read_tool";
export const WRITE_CALLER = "call_write_tool";

/** A contract may have one of these names. It is found and called like any other, but not directly. */
export function isSearchTool(name: string): boolean {
  return name === FINDER || name === READ_CALLER || name === WRITE_CALLER;
}

export function callerOf(tool: Pick<ListedTool, "annotations"> | undefined): string {
  return tool?.annotations?.readOnlyHint ? READ_CALLER : WRITE_CALLER;
}

/** What a searching server lists. `coverage` says what there is to find. */
export function searchTools(coverage: string): McpTool[] {
  const reads = { readOnlyHint: true, destructiveHint: false, idempotentHint: true };
  const writes = { readOnlyHint: false, destructiveHint: true, idempotentHint: false };
  // As an open object, `arguments` would be refused by a strict provider, or closed so that it is always empty.
  const call = {
    name: `The tool's name, as ${FINDER} gave it.`,
    arguments: 'A JSON object that fits the tool\'s inputSchema, as text: {"id": 7}, or {} for none.',
  };
  return [
    {
      name: FINDER,
      description: `Find tools, with their input schemas and the tool to call them with. Look here before you conclude that something cannot be done. ${coverage}`,
      inputSchema: textFields({
        query: "One thing to do, in a few words, such as an action and its object. Or a tool's exact name.",
      }),
      annotations: { ...reads, openWorldHint: false },
    },
    {
      name: READ_CALLER,
      description: `Call a tool that only reads. Get its name and input schema from ${FINDER} first.`,
      inputSchema: textFields(call),
      annotations: { ...reads, openWorldHint: true },
    },
    {
      name: WRITE_CALLER,
      description: `Call a tool that may change something. Get its name and input schema from ${FINDER} first.`,
      inputSchema: textFields(call),
      annotations: { ...writes, openWorldHint: true },
    },
  ];
}

/** A refusal of a call to one of the three, in the form of the gateway's feedback. */
export function misuse(message: string, repair: string): CallToolResult {
  return errorResult(
    JSON.stringify({ error: { code: "INVALID_ARGUMENTS", retryable: true, message, repair } }),
  );
}

/** Closed, with only required strings, so that every provider's strict mode takes it as it is. */
function textFields(descriptions: Record<string, string>): McpTool["inputSchema"] {
  const fields = Object.entries(descriptions).map(([key, description]) => [
    key,
    { type: "string", description },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(fields),
    required: Object.keys(descriptions),
    additionalProperties: false,
  };
}
