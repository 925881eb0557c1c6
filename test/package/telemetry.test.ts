import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { run } from "../support/command.js";
import { contract, repository, tempDirectory, writeFiles } from "../support/project.js";

const PROGRAM = `
import { metrics, trace } from "@opentelemetry/api";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider } from "@opentelemetry/sdk-trace-base";
import { createGateway, memoryLedger } from "toolc/runtime";
import { tools } from "./generated/index.js";

const open = (ledger) => createGateway({ tools, executors: { look: { run: () => ({}) } }, authorize: () => "allow", ledger });
const [reader, spans] = [new MetricReader(), []];
const spanProcessors = [{ onStart() {}, onEnd: ({ name }) => spans.push(name) }];
const [meters, tracers] = [new MeterProvider({ readers: [reader] }), new BasicTracerProvider({ spanProcessors })];
// The old SDK takes them this way only.
meters.addMetricReader?.(reader);
tracers.addSpanProcessor?.(spanProcessors[0]);
metrics.setGlobalMeterProvider(meters);
trace.setGlobalTracerProvider(tracers);

const dropped = (() => {
  const ledger = memoryLedger();
  open(ledger);
  return new WeakRef(ledger);
})();
const gateway = open(memoryLedger());
globalThis.gateway = gateway;
const task = await gateway.task({ conversation: "c", id: "t", principal: { id: "u" } });
await task.call({ id: "1", name: "look", arguments: {} });
await new Promise((resolve) => setTimeout(resolve));
gc();
const [scope] = (await reader.collect()).resourceMetrics.scopeMetrics;
console.log(JSON.stringify({ spans, metrics: scope.metrics.map(({ descriptor }) => descriptor.name), isFreed: !dropped.deref() }));`;

function succeed(cwd, program, ...args) {
  const { status, stdout, stderr } = run(cwd, program, args);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

let tarball = "";
beforeAll(() => {
  const folder = tempDirectory();
  succeed(repository, "npm", "pack", "--pack-destination", folder);
  tarball = join(folder, readdirSync(folder)[0]);
});

// Both need an older API than the newest, which toolc alone brings. The second needs the oldest that toolc allows.
it.each(["2.12.2", "1.8.0"])(
  "reports to an SDK %s that is installed later, and holds on to no gateway that was dropped",
  { timeout: 600_000 },
  (version) => {
    const root = tempDirectory();
    writeFiles(root, {
      "package.json": { type: "module" },
      "contracts/look.yaml": contract("look"),
      "main.js": PROGRAM,
    });
    const install = (...names) =>
      succeed(root, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...names);
    install(tarball);
    succeed(root, "npx", "--no", "toolc", "generate");
    install(`@opentelemetry/sdk-metrics@${version}`, `@opentelemetry/sdk-trace-base@${version}`);
    expect(JSON.parse(succeed(root, process.execPath, "--expose-gc", "--import", "tsx", "main.js"))).toEqual({
      spans: ["execute_tool look"],
      metrics: expect.arrayContaining(["toolc.tool.calls", "toolc.approval.waiting"]),
      isFreed: true,
    });
  },
);
