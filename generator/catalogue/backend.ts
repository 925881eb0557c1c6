import type { Binding } from "../../runtime/core/backend.js";
import { type BackendSettings, isHttp } from "../config/backends.js";
import type { BackendEntry } from "./model.js";

/**
 * What the page may say of a tool's backend. An address, a command line, a header and a fixed value can each hold a
 * credential that nothing marks as one, so none of them is taken.
 */
export function backendOf(
  { name, request, tool }: Binding,
  settings: BackendSettings | undefined,
): BackendEntry {
  return {
    name,
    kind: settings && kindOf(settings),
    request: request?.replace(/([?&][^=&]*=)(?!\{[^{}]*\}(?:&|$))[^&]+/g, "$1…"),
    tool,
  };
}

function kindOf(settings: BackendSettings): string {
  if (isHttp(settings)) return "HTTP API";
  return "command" in settings ? "MCP server over stdio" : "MCP server over HTTP";
}
