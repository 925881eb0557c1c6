import {
  type Attributes,
  context,
  createTraceState,
  ProxyTracerProvider,
  type Span,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import type { CallEvent } from "../api/events.js";
import { SCOPE, unlessItThrows } from "../state/meter.js";
import type { TraceContext } from "../state/trace-context.js";

const OPERATION = "execute_tool";
/** What the API's provider delegates to until the application registers its own. */
const NO_PROVIDER = new ProxyTracerProvider().getDelegate();

export interface ToolSpan {
  /** Makes this the parent of the spans that `run` starts. */
  within<T>(run: () => T): T;
  end(event: CallEvent): void;
}

/** Whether a tracer provider is registered now. Cheap enough to ask for each call. */
export function isTracing(): boolean {
  // Not `instanceof`: the provider may be that of another copy of the API.
  return (trace.getTracerProvider() as Partial<ProxyTracerProvider>).getDelegate?.() !== NO_PROVIDER;
}

/** Undefined where no tracer is registered. `tool` is a declared name, never one that a model made up. */
export function startToolSpan(tool: string | undefined, remote?: TraceContext): ToolSpan | undefined {
  if (!isTracing()) return undefined;
  const name = tool === undefined ? OPERATION : `${OPERATION} ${tool}`;
  const attributes = {
    "gen_ai.operation.name": OPERATION,
    "gen_ai.tool.type": "function",
    ...(tool !== undefined && { "gen_ai.tool.name": tool }),
  };
  const started = (span: Span): ToolSpan => {
    const active = context.active();
    return {
      within: (run) => context.with(active, run),
      end: (event) => unlessItThrows(() => finish(span, event)),
    };
  };
  return unlessItThrows(() => {
    const tracer = trace.getTracer(SCOPE);
    if (!remote) return tracer.startActiveSpan(name, { attributes }, started);
    const { tracestate, ...ids } = remote;
    const traceState = tracestate === undefined ? undefined : createTraceState(tracestate);
    const parent = trace.setSpanContext(context.active(), { ...ids, isRemote: true, traceState });
    // The span that would have been the parent, such as the HTTP request's, is linked instead.
    const ambient = trace.getSpanContext(context.active());
    const links = ambient ? [{ context: ambient }] : [];
    return tracer.startActiveSpan(name, { attributes, links }, parent, started);
  });
}

function finish(span: Span, event: CallEvent): void {
  if (span.isRecording()) {
    span.setAttributes(attributesOf(event));
    if (event.error) span.setStatus({ code: SpanStatusCode.ERROR });
  }
  span.end();
}

/** The conventions' `gen_ai.tool.call.arguments` and `.result` hold values, so they are never set. */
function attributesOf(event: CallEvent): Attributes {
  const all: Attributes = {
    "gen_ai.tool.call.id": event.callId,
    "gen_ai.conversation.id": event.conversationId,
    "gen_ai.response.model": event.model,
    "error.type": event.error?.code,
    "toolc.trace.id": event.traceId,
    "toolc.task.id": event.taskId,
    "toolc.turn.id": event.turnId,
    "toolc.provider": event.provider,
    "toolc.prompt.version": event.promptVersion,
    "toolc.tool.version": event.version,
    "toolc.contract.hash": event.contractHash,
    "toolc.principal.fingerprint": event.principal,
    "toolc.state": event.state,
    "toolc.approval.id": event.approval,
    "toolc.error.class": event.error?.class,
    "toolc.error.kind": event.error?.kind,
    "toolc.error.retryable": event.error?.retryable,
    "toolc.error.faults": event.faults && [...event.faults],
    "toolc.arguments.summary": event.arguments && JSON.stringify(event.arguments),
    "toolc.arguments.converted": event.converted && [...event.converted],
    "toolc.arguments.fingerprint": event.fingerprint,
    "toolc.replayed": event.replayed,
    "toolc.retries": event.retries,
    "toolc.timeout.stage": event.timeoutStage,
    "toolc.result.bytes": event.resultBytes,
    "toolc.result.withheld": event.withheld,
    "toolc.result.delivered": event.delivered,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}
