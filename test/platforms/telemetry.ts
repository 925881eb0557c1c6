export const SDK = ["@opentelemetry/sdk-metrics@2.12.2", "@opentelemetry/sdk-trace-base@2.12.2"];

/** Registers providers after the gateway is made, visits the shop, and says what they got. */
export const TELEMETRY = `
import { metrics, trace } from "@opentelemetry/api";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider } from "@opentelemetry/sdk-trace-base";
import { memoryLedger } from "toolc/runtime";
import { openShop, visit } from "./shop.js";

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

export async function observedVisit(options) {
  const gateway = openShop(memoryLedger(), options);
  const [reader, spans] = [new Reader(), []];
  const spanProcessors = [{ onStart() {}, onEnd: ({ name }) => spans.push(name) }];
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
  await visit(gateway, "c1");
  // This task holds the gateway while the gauges are read.
  const task = await gateway.task({ conversation: "c2", id: "m1", principal: { id: "me" } });
  await new Promise((resolve) => setTimeout(resolve, 1500));
  const [scope] = (await reader.collect()).resourceMetrics.scopeMetrics;
  await task.call({ id: "last", name: "find", arguments: { order: "ord_1" } });
  const sum = (name) =>
    scope.metrics.find(({ descriptor }) => descriptor.name === name)?.dataPoints.reduce((all, { value }) => all + value, 0);
  return { spans: spans.length, calls: sum("toolc.tool.calls"), waiting: sum("toolc.approval.waiting") };
}`;

/** One of the visit's nine calls is a redelivery, and one more call comes after the collection. */
export const OBSERVED = { spans: 10, calls: 8, waiting: 0 };
