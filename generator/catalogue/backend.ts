// An address, a command line, a header or a fixed value can hold a credential that nothing marks as one.
// So none of them reaches the page.
import type { Binding } from "../../runtime/core/backend.js";
import { shownRequest } from "../breaking/target.js";
import { type BackendSettings, isHttp } from "../config/backends.js";
import type { BackendEntry } from "./model.js";

export function backendOf(
  { name, request, tool }: Binding,
  settings: BackendSettings | undefined,
): BackendEntry {
  return { name, kind: settings && kindOf(settings), request: request && shownRequest(request), tool };
}

function kindOf(settings: BackendSettings): string {
  if (isHttp(settings)) return "HTTP API";
  if ("python" in settings) return "Executors in Python";
  return "command" in settings ? "MCP server over stdio" : "MCP server over HTTP";
}
