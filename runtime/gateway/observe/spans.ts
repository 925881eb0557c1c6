import type { Attributes, Context, ContextManager, Span, TracerProvider } from "@opentelemetry/api";
import type { CallEvent } from "../api/events.js";
import type { TraceContext } from "../state/trace-context.js";
import { spanContextIn, withRemoteParent } from "./remote-parent.js";

/**
 * Where every 1.x copy of `@opentelemetry/api` keeps what the application has registered. Looking there costs
 * one read for each call, needs no import, and finds a tracer however late it is registered.
 */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const OPERATION = "execute_tool";
const STATUS_ERROR = 2;

type Registry = { trace?: TracerProvider; context?: ContextManager };

export interface ToolSpan {
  /** Makes this the parent of the spans that `run` starts. */
  within<T>(run: () => T): T;
  end(event: CallEvent): void;
}

/** Undefined where no tracer is registered. `tool` is a declared name, never one that a model made up. */
export function startToolSpan(tool: string | undefined, remote?: TraceContext): ToolSpan | undefined {
  const registry = (globalThis as { [REGISTRY]?: Registry })[REGISTRY];
  if (!registry?.trace) return undefined;
  const { trace, context: manager } = registry;
  const name = tool === undefined ? OPERATION : `${OPERATION} ${tool}`;
  const attributes = {
    "gen_ai.operation.name": OPERATION,
    "gen_ai.tool.type": "function",
    ...(tool !== undefined && { "gen_ai.tool.name": tool }),
  };
  const started = (span: Span): ToolSpan => {
    const active = manager?.active() as Context;
    return {
      within: (run) => (manager ? manager.with(active, run) : run()),
      end: (event) => unlessItThrows(() => finish(span, event)),
    };
  };
  return unlessItThrows(() => {
    const tracer = trace.getTracer("toolc");
    if (!remote) return tracer.startActiveSpan(name, { attributes }, started);
    // The span that would have been the parent, such as the HTTP request's, is linked instead.
    const ambient = manager?.active();
    const context = spanContextIn(ambient);
    const links = context ? [{ context }] : [];
    return tracer.startActiveSpan(name, { attributes, links }, withRemoteParent(ambient, remote), started);
  });
}

/** A broken tracer or exporter must not change a call's outcome. */
function unlessItThrows<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function finish(span: Span, event: CallEvent): void {
  if (span.isRecording()) {
    span.setAttributes(attributesOf(event));
    if (event.error) span.setStatus({ code: STATUS_ERROR });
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
    "toolc.state": event.state,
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
