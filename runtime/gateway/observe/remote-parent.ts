import type { Context, Span, SpanContext, TraceState } from "@opentelemetry/api";
import type { TraceContext } from "../state/trace-context.js";

// What `@opentelemetry/api` would do here. It is not imported, and a propagator need not be registered.

/** Where every 1.x copy of the API keeps a context's span. */
const SPAN_KEY = Symbol.for("OpenTelemetry Context Key SPAN");
const MEMBER = /^([a-z\d][a-z\d_*/@-]{0,255})=([ -+\--<>-~]{1,256})$/;
const MAX_MEMBERS = 32;

export function spanContextIn(context: Context | undefined): SpanContext | undefined {
  return (context?.getValue(SPAN_KEY) as Span | undefined)?.spanContext();
}

export function withRemoteParent(
  context: Context | undefined,
  { tracestate, ...ids }: TraceContext,
): Context {
  const traceState = tracestate === undefined ? undefined : traceStateOf(membersIn(tracestate));
  const parent: SpanContext = { ...ids, isRemote: true, traceState };
  return (context ?? contextOf(new Map())).setValue(SPAN_KEY, { spanContext: () => parent });
}

/** Stands in for the root context, where no context manager is registered. */
function contextOf(values: ReadonlyMap<symbol, unknown>): Context {
  return {
    getValue: (key) => values.get(key),
    setValue: (key, value) => contextOf(new Map(values).set(key, value)),
    deleteValue: (key) => contextOf(new Map(values).set(key, undefined)),
  };
}

type Member = readonly [key: string, value: string];

function membersIn(tracestate: string): Member[] {
  return tracestate.split(",", MAX_MEMBERS).flatMap((text): Member[] => {
    const [, key, value] = MEMBER.exec(text.trim()) ?? [];
    return key && value ? [[key, value]] : [];
  });
}

function traceStateOf(members: readonly Member[]): TraceState {
  const without = (key: string): Member[] => members.filter(([name]) => name !== key);
  return {
    get: (key) => members.find(([name]) => name === key)?.[1],
    set: (key, value) => traceStateOf([[key, value], ...without(key)]),
    unset: (key) => traceStateOf(without(key)),
    serialize: () => members.map((member) => member.join("=")).join(","),
  };
}
