import type { Caller } from "../api/host.js";

/** A span in another process, as W3C Trace Context names it. */
export interface TraceContext {
  readonly traceId: string;
  readonly spanId: string;
  readonly traceFlags: number;
  readonly tracestate: string | undefined;
}

/** Ids of all zeros are invalid. A version after 00 may have further fields. */
const TRACEPARENT =
  /^(?!ff|00.{54})[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(?:-|$)/s;

/** Undefined for a malformed one, which the standard says to ignore. Only checked ids may reach an event. */
export function readTraceContext({ traceparent, tracestate }: Caller): TraceContext | undefined {
  const [, traceId, spanId, flags] = (traceparent && TRACEPARENT.exec(traceparent)) || [];
  if (!traceId || !spanId || !flags) return undefined;
  return { traceId, spanId, traceFlags: Number.parseInt(flags, 16), tracestate };
}
