import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { hostGateway } from "toolc/host";
import { afterEach, expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { CLIENTS, connect, serveGateway } from "./mcp-support.js";

const tools = await compileTools([contract("look")]);
const [traceId, spanId] = ["0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"];
const traceparent = `00-${traceId}-${spanId}-01`;

function register({ hasManager = true } = {}) {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(
    new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
  );
  if (hasManager) context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  return () => exporter.getFinishedSpans();
}

afterEach(() => {
  trace.disable();
  context.disable();
});

async function setUp(kind = "v2 of 2026", executors = {}) {
  const { gateway, events } = testGateway(tools, executors);
  const { call } = await connect(kind, await serveGateway(gateway));
  return { events, look: (meta) => call("look", {}, meta) };
}

test.each(CLIENTS)("the trace of the client %s goes on through the call and its executor", async (kind) => {
  const spans = register();
  const { look, events } = await setUp(kind, { look: () => trace.getTracer("app").startSpan("query").end() });
  await look({ traceparent, tracestate: "rojo=1, not a member,congo=t61" });
  const [query, call] = spans();
  expect(call.parentSpanContext).toMatchObject({ traceId, spanId, isRemote: true });
  expect(query.parentSpanContext).toMatchObject({ traceId, spanId: call.spanContext().spanId });
  const { traceState } = query.spanContext();
  expect([traceState.serialize(), traceState.get("congo")]).toEqual(["rojo=1,congo=t61", "t61"]);
  expect(traceState.set("congo", "2").unset("rojo").serialize()).toBe("congo=2");
  expect(events).toMatchObject([{ traceId }]);
});

test("it needs no context manager, and the caller's choice not to sample holds", async () => {
  const spans = register({ hasManager: false });
  const { look } = await setUp();
  await look({ traceparent });
  await look({ traceparent: `00-${traceId}-${spanId}-00` });
  expect(spans().map((span) => span.parentSpanContext.spanId)).toEqual([spanId]);
});

test("the span that was active is linked", async () => {
  const spans = register();
  const host = await hostGateway(testGateway(tools).gateway).open({
    principal: { id: "u" },
    canAsk: false,
    traceparent,
  });
  const request = trace.getTracer("app").startSpan("POST /mcp");
  await context.with(trace.setSpan(context.active(), request), () => host.call({ id: "1", name: "look" }));
  expect(spans()).toMatchObject([
    { parentSpanContext: { spanId }, links: [{ context: request.spanContext() }] },
  ]);
});

test("events get the trace's id without a tracer, and never a malformed one", async () => {
  const { look, events } = await setUp();
  const valid = [traceparent, `01-${traceId}-${spanId}-01-more`];
  const malformed = [
    "a secret",
    7,
    `${traceparent}-more`,
    traceparent.toUpperCase(),
    `ff-${traceId}-${spanId}-01`,
    `00-${"0".repeat(32)}-${spanId}-01`,
    `00-${traceId}-${"0".repeat(16)}-01`,
  ];
  for (const traceparent of [...valid, ...malformed]) await look({ traceparent });
  expect(events.map((event) => event.traceId)).toEqual([
    ...valid.map(() => traceId),
    ...malformed.map(() => undefined),
  ]);
});
