import type { ListedTool } from "../values/strict-quota.js";
import { toolList } from "../values/tool-list.js";
import type { ToolChoice } from "./protocol.js";
import type { ModelProvider, ToolsOf } from "./types.js";

/** The tools of a request, or undefined if there are none: providers refuse an empty list. */
export function offer<P extends ModelProvider, Extra>(
  provider: P,
  tools: readonly ListedTool[],
  extraTools: readonly Extra[],
): ToolsOf<P, Extra> | undefined {
  const offered = [...toolList(provider, tools), ...extraTools.map(copyData)];
  return offered.length > 0 ? (offered as ToolsOf<P, Extra>) : undefined;
}

/** Copies plain data, and keeps an SDK's own objects and functions as they are. */
function copyData(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyData);
  if (typeof value !== "object" || value === null || value.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copyData(member)]));
}

/** Forcing a call also constrains it, which a schema that is not strict may not survive. */
export function geminiMode(
  tools: readonly ListedTool[],
  choice: ToolChoice,
): "none" | "auto" | "validated" | "any" {
  if (choice === "none") return "none";
  if (tools.length === 0 || tools.some(({ wire }) => wire.strict === false)) return "auto";
  return choice === "required" ? "any" : "validated";
}
