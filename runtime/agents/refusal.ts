import { withNote } from "./notes.js";
import type { CallItem } from "./types.js";

/**
 * The SDK throws on a call to a tool that it lacks, and answers broken JSON in its own words. It is given such calls
 * as calls to this tool, which no model is shown.
 */
export const REFUSAL_TOOL = {
  name: "toolc_refusal",
  description: "Not for calling.",
  schema: { type: "object", properties: {}, required: [], additionalProperties: false },
  strict: true,
};

/** The stand-in for a call that cannot run. Its name and arguments are ones that a provider will take back. */
export function asRefusal(call: CallItem): CallItem {
  const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";
  const sent = parseObject(call.arguments) ? call.arguments : "{}";
  return withNote({ ...call, name: REFUSAL_TOOL.name, arguments: sent }, { name });
}

/** The usual other ways to send an object, rewritten as one: the SDK reads nothing else. */
export function normalized(given: string): string {
  const text = given.startsWith("\uFEFF") ? given.slice(1) : given;
  const value = text.trim() === "" ? null : parse(text);
  if (value === null) return "{}";
  return typeof value === "string" && parseObject(value) ? value : text;
}

/** The gateway may convert such a value, and would then run it where the tool's guardrails do not see it. */
export function isOtherJson(text: string): boolean {
  return parse(text.trim()) !== undefined && !parseObject(text);
}

export function parseObject(text: string): object | undefined {
  const value = parse(text);
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
