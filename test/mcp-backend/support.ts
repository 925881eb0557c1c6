import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "toolc";
import { createGateway, memoryLedger } from "toolc/runtime";
import { expect, onTestFinished } from "vitest";
import { mcpBackend } from "../../runtime/mcp-client/index.js";
// Generated code finds `toolc/mcp-client` in the built package.
import "../support/command.js";
import { PRINCIPAL } from "../support/gateway.js";
import { contract, tempDirectory, tempProject } from "../support/project.js";

export const SHOP = join(import.meta.dirname, "shop.js");

export async function compile(root) {
  const { diagnostics } = await generate({ root });
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return (await import(join(root, "generated/index.ts"))).tools;
}

/** Tools of the backend `shop` that take any input, from `{ name: keys of its contract }`. */
export function boundTools(contracts) {
  const input = { type: "object", properties: { how: { type: "string" } }, additionalProperties: true };
  const files = Object.entries(contracts).map(([name, keys]) => [
    `contracts/${name}/v1.yaml`,
    contract(name, { input, backend: { name: "shop" }, ...keys }),
  ]);
  const config = { tests: false, providers: ["mcp", "anthropic"], backends: { shop: { command: "node" } } };
  return compile(tempProject({ "toolc.yaml": config, ...Object.fromEntries(files) }));
}

/** A gateway that is closed after the test. With `settings`, they are those of every tool's backend. */
export function gatewayOf(tools, settings, options = {}) {
  const backend = settings && mcpBackend("shop", settings);
  const [events, errors] = [[], []];
  const gateway = createGateway({
    tools: backend
      ? Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, { ...tool, backend }]))
      : tools,
    authorize: () => "allow",
    ledger: memoryLedger(),
    onEvent: (event) => events.push(event),
    onError: (error) => errors.push(error.message),
    limits: { backoffMs: 1 },
    ...options,
  });
  onTestFinished(() => gateway.close());
  const open = (id = "t1", more = {}) =>
    gateway.task({ conversation: "c1", id, principal: PRINCIPAL, ...more });
  return { gateway, open, events, errors };
}

/** The settings of a new `shop.js`, and what it has logged. */
export function shop(env = {}) {
  const log = join(tempDirectory(), "log");
  const lines = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []);
  return {
    log,
    settings: { command: process.execPath, args: [SHOP], env: { LOG: log, ...env } },
    pids: () => lines().flatMap((line) => (line.startsWith("start ") ? Number(line.slice(6)) : [])),
    effects: () => lines().filter((line) => !line.startsWith("start ")),
  };
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // An orphan that has ended stays a zombie where nothing reaps it, as in some containers.
    return !existsSync(`/proc/${pid}`) || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
