import type { Backend } from "../../../runtime/core/backend.js";
import { getOwn } from "../../../runtime/core/json.js";
import type { Tools } from "../../../runtime/core/tool.js";
import type { GatewayOptions } from "../../../runtime/gateway/api/index.js";
import { liveTool } from "../../compile/live-tool.js";
import type { Snapshot } from "../../compile/snapshot.js";
import { type BackendSettings, isHttp } from "../../config/backends.js";
import { UsageError } from "../../diagnostics/usage-error.js";

const MOST_NAMED = 10;

/** The snapshot's tools, each with its backend. */
export async function toolsOf({ config, tools }: Snapshot): Promise<Tools> {
  const used = new Set(tools.map(({ policy }) => policy.backend?.name));
  const backends = new Map<string | undefined, Backend>();
  for (const [name, settings] of Object.entries(config.backends))
    if (used.has(name)) backends.set(name, await backendOf(name, settings));
  return Object.fromEntries(
    tools.map((tool) => [tool.entry.name, liveTool(tool, backends.get(tool.policy.backend?.name))]),
  );
}

async function backendOf(name: string, settings: BackendSettings): Promise<Backend> {
  if ("python" in settings)
    return (await import("../../../runtime/python/backend.js")).pythonBackend(name, settings);
  return isHttp(settings)
    ? (await import("../../../runtime/http/index.js")).httpBackend(name, settings)
    : (await import("../../../runtime/mcp-client/index.js")).mcpBackend(name, settings);
}

/** Throws, with the remedy, if a tool has neither a backend nor an executor. */
export function checkRunnable({ config, tools }: Snapshot, executors: GatewayOptions["executors"]): void {
  const missing = tools
    .filter(
      ({ entry, policy }) => !policy.backend && typeof getOwn(executors, entry.name)?.run !== "function",
    )
    .map(({ entry }) => entry.name);
  if (missing.length === 0) return;
  const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more` : "";
  const remedy = config.executors
    ? `Run \`toolc generate\`, which writes each stub and lists it in ${config.executors}/index.ts, and fill them in.`
    : "Export them from serve.ts as `executors`.";
  throw new UsageError(
    `These tools have no \`backend\` and no executor: ${missing.slice(0, MOST_NAMED).join(", ")}${more}. ${remedy}`,
  );
}
