import { metrics } from "@opentelemetry/api";
import { AggregationTemporality, MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { memoryLedger } from "toolc/runtime";
import { afterEach, describe, expect, test, vi } from "vitest";
import { listCalls } from "../../runtime/ledger/views.js";
import { brief, compileTools, latch, responseOf, send, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();
const RENT = { invoice: "rent", cents: 5 };
const MINUTE = 60_000;
const lost = () => Promise.reject(new Error("lost"));

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

/** With `DELTA`, a collection has only what was observed for it. With `CUMULATIVE`, the SDK repeats old values. */
function register(temporality = AggregationTemporality.CUMULATIVE) {
  const reader = new Reader({ aggregationTemporalitySelector: () => temporality });
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  const collect = async () => {
    const { resourceMetrics, errors } = await reader.collect();
    expect(errors).toEqual([]);
    const found = resourceMetrics.scopeMetrics.flatMap((scope) => scope.metrics);
    return Object.fromEntries(found.map((metric) => [metric.descriptor.name, metric]));
  };
  const series = (metric, ...names) =>
    metric &&
    Object.fromEntries(
      metric.dataPoints.map(({ attributes, value }) => [
        names.flatMap((name) => attributes[name] ?? []).join(" "),
        value,
      ]),
    );
  const calls = async () =>
    series((await collect())["toolc.tool.calls"], "gen_ai.tool.name", "toolc.outcome", "error.type");
  const gauges = async () => {
    const all = await collect();
    const value = (name) => all[name]?.dataPoints[0]?.value;
    return {
      unknown: series(all["toolc.write.unknown"], "gen_ai.tool.name"),
      doubled: value("toolc.write.doubled"),
      waiting: value("toolc.approval.waiting"),
      age: value("toolc.approval.max_age"),
    };
  };
  return { collect, calls, gauges };
}

/** A ledger that outlives its gateways. */
const shared = () => ({ ...memoryLedger(), close: async () => {} });
const advance = (ms) => vi.setSystemTime(Date.now() + ms);

afterEach(() => {
  metrics.disable();
  vi.useRealTimers();
});

describe("calls", () => {
  test("are counted and timed by tool, version, contract and outcome, by a provider that came late", async () => {
    const { open, events } = testGateway(tools);
    const task = await open();
    await send(task, "look");
    const { collect } = register();
    await send(task, "look");
    const all = await collect();
    const attributes = {
      "gen_ai.tool.name": "look",
      "toolc.tool.version": 1,
      "toolc.contract.hash": events[0].contractHash,
      "toolc.outcome": "succeeded",
    };
    expect(all["toolc.tool.calls"].dataPoints.map((point) => [point.attributes, point.value])).toStrictEqual([
      [attributes, 1],
    ]);
    expect(all["gen_ai.execute_tool.duration"]).toMatchObject({
      descriptor: { unit: "s" },
      dataPoints: [{ attributes, value: { count: 1, sum: events[1].durationMs / 1000 } }],
    });
  });

  test("with made-up names share one series", async () => {
    const { calls } = register();
    const look = (_, ctx) => ctx.fail("GONE");
    const task = await testGateway(tools, { look, pay: lost }, { onEvent: undefined }).open();
    for (const name of ["made_up", "also_made_up", "book", "look"]) await send(task, name);
    await send(task, "pay", RENT);
    expect(await calls()).toEqual({
      "rejected UNKNOWN_TOOL": 2,
      "book rejected INVALID_ARGUMENTS": 1,
      "look failed GONE": 1,
      "pay outcome_unknown OUTCOME_UNKNOWN": 1,
    });
  });

  test("succeed once, however often a write is delivered or repeated", async () => {
    const { calls } = register();
    const task = await testGateway(tools).open();
    for (const id of ["a", "a", "a", "b"]) await send(task, "pay", RENT, id);
    expect(await calls()).toEqual({ "pay succeeded": 1, "pay replayed": 1 });
  });

  test("that wait for an approval, or are held behind one, count only once they have run", async () => {
    const { calls } = register();
    const { gateway, open } = testGateway(tools);
    const task = await open("t1", { provider: "openai" });
    const response = responseOf([["refund", { cents: 1 }], ["ping"]]);
    const turn = await task.handle(response);
    expect(turn.calls.map(brief)).toEqual(["pending_approval", "rejected HELD"]);
    expect(await calls()).toBeUndefined();
    await gateway.approve(turn.calls[0].approval.id, { by: "kim" });
    await task.handle(response);
    expect(await calls()).toEqual({ "refund succeeded": 1, "ping succeeded": 1 });
  });

  const fail = () => JSON.parse("{");
  const brokenInstruments = {
    createCounter: () => ({ add: fail }),
    createHistogram: () => ({ record: fail }),
  };
  test.each([
    ["provider", { getMeter: fail }],
    ["instrument", { getMeter: () => brokenInstruments }],
  ])("have their outcome though the %s throws", async (_, provider) => {
    metrics.setGlobalMeterProvider(provider);
    expect(brief(await send(await testGateway(tools).open(), "pay", RENT))).toBe("succeeded");
  });
});

describe("gauges", () => {
  test("show what needs a person, and fall to zero when that is done", async () => {
    vi.setSystemTime(Date.now());
    const { gauges } = register();
    const { gateway, open } = testGateway(tools, { pay: lost, shell: lost });
    expect(await gauges()).toEqual({ doubled: 0, waiting: 0, age: 0 });
    const { unknownWrite } = await send(await open("t1"), "pay", RENT);
    await send(await open("t2"), "shell");
    const first = await send(await open("t3"), "refund", { cents: 1 });
    advance(MINUTE);
    const second = await send(await open("t4"), "refund", { cents: 2 });
    advance(MINUTE);
    expect(await gauges()).toEqual({ unknown: { pay: 1 }, doubled: 0, waiting: 2, age: 120 });

    await gateway.approve(first.approval.id, { by: "kim" });
    expect(await gauges()).toMatchObject({ waiting: 1, age: 60 });
    await gateway.deny(second.approval.id, { by: "kim" });
    await gateway.settle(unknownWrite, { state: "failed", by: "kim" });
    expect(await gauges()).toEqual({ unknown: { pay: 0 }, doubled: 0, waiting: 0, age: 0 });
  });

  test("leave out an approval that has expired", async () => {
    const { gauges } = register();
    await send(await testGateway(tools).open(), "refund", { cents: 1 });
    advance(25 * 60 * MINUTE);
    expect(await gauges()).toMatchObject({ waiting: 0, age: 0 });
  });

  test("follow a write that runs, is given up for dead, and is doubled", async () => {
    const { gauges } = register();
    const [ledger, started, end] = [shared(), latch(), latch()];
    const stalled = testGateway(tools, { pay: () => started.resolve() ?? end.promise }, { ledger });
    const call = send(await stalled.open("t1"), "pay", RENT);
    await started.promise;
    expect((await gauges()).unknown).toBeUndefined();
    advance(MINUTE);
    expect((await gauges()).unknown).toEqual({ pay: 1 });

    const other = testGateway(tools, { pay: { reconcile: () => ({ state: "failed" }) } }, { ledger });
    await send(await other.open("t2"), "pay", RENT);
    end.resolve({});
    await call;
    expect(await gauges()).toMatchObject({ unknown: { pay: 0 }, doubled: 1 });
    await other.gateway.settle((await listCalls(ledger))[0].id, { state: "succeeded", by: "kim" });
    expect(await gauges()).toMatchObject({ doubled: 0 });
  });

  test("reach a late provider in a process with no calls, under a tool's name of today", async () => {
    const ledger = shared();
    const before = testGateway(tools, { ping: lost, note: lost }, { ledger });
    await send(await before.open("t1"), "ping");
    await send(await before.open("t2"), "note");
    await send(await before.open("t3"), "refund", { cents: 1 });
    await before.gateway.close();

    testGateway(await compileTools([contract("nudge", { formerly: ["ping"] })]), {}, { ledger });
    const { gauges } = register();
    await expect
      .poll(gauges, { timeout: 30_000 })
      .toMatchObject({ unknown: { nudge: 1, note: 1 }, waiting: 1 });
  });

  test("add up a process's ledgers, each once", async () => {
    const { gauges } = register();
    const ledger = shared();
    const gateways = [{ ledger }, { ledger }, {}].map((options) => testGateway(tools, {}, options));
    for (const [cents, { open }] of gateways.entries())
      await send(await open(`t${cents}`), "refund", { cents });
    expect((await gauges()).waiting).toBe(3);
  });

  test("report an outage to onError, with no value, and stop when the gateway closes", async () => {
    const { gauges } = register(AggregationTemporality.DELTA);
    const ledger = memoryLedger();
    const scan = vi.fn(ledger.scan);
    const { gateway, open, errors } = testGateway(tools, {}, { ledger: { ...ledger, scan } });
    await send(await open(), "refund", { cents: 1 });
    scan.mockRejectedValueOnce(new Error("down"));
    expect(await gauges()).toEqual({});
    expect(errors).toEqual([{ error: new Error("down"), stage: "ledger" }]);
    expect((await gauges()).waiting).toBe(1);

    await gateway.close();
    scan.mockClear();
    expect(await gauges()).toEqual({});
    expect(scan).not.toHaveBeenCalled();
  });
});
