import { type BackendSettings, isHttp, kindOf } from "../config/backends.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, suggest } from "../diagnostics/finding.js";
import type { ToolSummary } from "../emit/summary.js";

/** Finds each tool whose backend `toolc.yaml` lacks, or has as one of another kind. */
export function checkBindings(
  tools: readonly Pick<ToolSummary, "file" | "backend">[],
  backends: Readonly<Record<string, BackendSettings>>,
): Finding[] {
  return tools.flatMap(({ file, backend }) => {
    if (!backend) return [];
    const { name, http } = backend;
    const at = placeIn(file, "backend", "name");
    const settings = Object.hasOwn(backends, name) ? backends[name] : undefined;
    if (!settings) {
      const remedy = suggest(name, Object.keys(backends), "Add it under `backends` in toolc.yaml.");
      return error("unknown-backend", at, `There is no backend \`${name}\`.`, remedy);
    }
    if (isHttp(settings) === http) return [];
    if (kindOf(settings) === "python")
      return error("invalid-backend", at, `${name} has executors in Python.`, "Remove `request`.");
    return http
      ? error("invalid-backend", at, `${name} is an MCP server.`, "Give its `tool` in place of `request`.")
      : error(
          "invalid-backend",
          at,
          `${name} is an HTTP API.`,
          "Give `request`, such as `GET /orders/{id}`.",
        );
  });
}
