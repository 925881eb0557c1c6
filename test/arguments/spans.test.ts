import { context, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { afterEach, describe, expect, it } from "vitest";
import { isTracing, startToolSpan } from "../../runtime/gateway/observe/spans.js";
import { compileTools, responseOf, send, testGateway } from "../support/gateway.js";
import { object } from "../support/schemas.js";

const MARK = "CANARY_51xQ";
const FRAGMENT = /CANA|NARY|Y_51|51xQ/;

const input = object({
  api_token: { type: "string", maxLength: 12, "x-sensitive": true },
  mode: { enum: ["fast", "safe"] },
  note: { type: "string" },
  labels: { type: "object", additionalProperties: { type: "integer" } },
});
const output = { type: "object", additionalProperties: { type: "string" } };
const tools = await compileTools([
  { name: "connect", version: 1, purpose: "Connects.", idempotency: "read_only", input, output },
]);

function register(...processors) {
  const exporter = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(exporter), ...processors];
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  return exporter;
}

afterEach(() => {
  trace.disable();
  context.disable();
});

describe("spans", () => {
  it("starts none without a tracer", () => {
    expect(startToolSpan("connect")).toBeUndefined();
  });

  it("knows whether a tracer is registered", () => {
    const before = isTracing();
    register();
    const during = isTracing();
    trace.disable();
    expect([before, during, isTracing()]).toEqual([false, true, false]);
  });

  it("names the contract, the approval and the principal as the event does", async () => {
    const exporter = register();
    const { open, events } = testGateway(tools, {}, { authorize: () => "ask" });
    const { approval } = await send(await open(), "connect");
    const event = events.find(({ type }) => type === "call");
    startToolSpan("connect").end({ ...event, principal: "f1" });
    const [real, withPrincipal] = exporter.getFinishedSpans().map(({ attributes }) => attributes);
    expect(real).toMatchObject({
      "toolc.contract.hash": expect.stringMatching(/^\w+$/),
      "toolc.approval.id": approval.id,
    });
    expect(real["toolc.contract.hash"]).toBe(event.contractHash);
    expect(withPrincipal["toolc.principal.fingerprint"]).toBe("f1");
  });

  it("follows the GenAI conventions, between the application's span and the executor's", async () => {
    const connect = async () => {
      await Promise.resolve();
      trace.getTracer("app").startSpan("query").end();
      return {};
    };
    const { open } = testGateway(tools, { connect }, { onEvent: undefined });
    const task = await open("t1", { provider: "openai" });
    const exporter = register();
    const { calls } = await trace
      .getTracer("app")
      .startActiveSpan("request", (span) =>
        task.handle(responseOf([["connect", { mode: "FAST" }]])).finally(() => span.end()),
      );

    const [query, call, request] = exporter.getFinishedSpans();
    expect(call).toMatchObject({
      name: "execute_tool connect",
      kind: SpanKind.INTERNAL,
      status: { code: SpanStatusCode.UNSET },
    });
    expect(call.attributes).toMatchObject({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": "connect",
      "gen_ai.tool.type": "function",
      "gen_ai.tool.call.id": calls[0].id,
      "gen_ai.conversation.id": "c1",
      "toolc.state": "succeeded",
      "toolc.arguments.summary": '{"mode":{"type":"string","member":"fast"}}',
      "toolc.arguments.converted": ["mode"],
    });
    expect(query.parentSpanContext.spanId).toBe(call.spanContext().spanId);
    expect(call.parentSpanContext.spanId).toBe(request.spanContext().spanId);
  });

  it("marks a refused call as an error, by its code", async () => {
    const exporter = register();
    await send(await testGateway(tools).open(), "connect", { mode: "slow" });
    expect(exporter.getFinishedSpans()).toMatchObject([
      {
        status: { code: SpanStatusCode.ERROR },
        attributes: { "error.type": "INVALID_ARGUMENTS", "toolc.error.faults": ["mode enum"] },
      },
    ]);
  });

  it.each(["onStart", "onEnd"])("changes no outcome when a processor's %s throws", async (hook) => {
    register({ onStart() {}, onEnd() {}, [hook]: () => JSON.parse("{") });
    expect((await send(await testGateway(tools).open(), "connect")).state).toBe("succeeded");
  });

  it.each([
    ["broken JSON", "connect", `{"api_token": ${MARK}}`, true],
    ["a sensitive value that is too long", "connect", { api_token: MARK.repeat(2) }, true],
    ["an exception", "connect", { api_token: MARK, mode: "safe" }, true],
    ["an undeclared key's value", "connect", { other: MARK }, true],
    ["a result's key", "connect", { api_token: MARK, mode: "fast" }, true],
    ["a plain value", "connect", { note: MARK }, false],
    ["a wrong enum member", "connect", { mode: MARK }, false],
    ["an undeclared key", "connect", { [MARK]: 1 }, false],
    ["a map's key", "connect", { labels: { [MARK]: "1" } }, false],
    ["a tool's name", MARK, {}, false],
  ])("no fragment of %s reaches a span or an event", async (_, name, args, hiddenFromModel) => {
    const exporter = register();
    const connect = ({ api_token, mode }) => {
      if (mode === "safe") throw new Error(`Refused ${api_token}`);
      return mode === "fast" ? { [api_token]: 1 } : {};
    };
    const { open, events } = testGateway(tools, { connect });
    const call = await send(await open(), name, args);
    const spans = exporter
      .getFinishedSpans()
      .map(({ name, attributes, status, events }) => [name, attributes, status, events]);
    expect([spans.length, events.length]).toEqual([1, 1]);
    expect(JSON.stringify([spans, events, hiddenFromModel && call])).not.toMatch(FRAGMENT);
  });
});
