import { type Attributes, ValueType } from "@opentelemetry/api";
import type { Counted } from "../../ledger/counters.js";
import type { Answer } from "../state/answer.js";
import { instrumentsOf, unlessItThrows } from "../state/meter.js";

/** In seconds. The SDK's own suit milliseconds. */
const BUCKETS = [0.001, 0.005, ...Array.from({ length: 14 }, (_, power) => 0.01 * 2 ** power)];

/** `tool` is undefined for a name that no contract declares. */
type RecordCall = (tool: Counted | undefined, answer: Answer, durationMs: number) => void;

/** Undefined where no meter provider is registered. */
export const callRecorder: () => RecordCall | undefined = instrumentsOf((meter): RecordCall => {
  const calls = meter.createCounter("toolc.tool.calls", {
    unit: "{call}",
    description: "Tool calls that have got their answer.",
    valueType: ValueType.INT,
  });
  const duration = meter.createHistogram("gen_ai.execute_tool.duration", {
    unit: "s",
    description: "The time from a call's start to its answer.",
    advice: { explicitBucketBoundaries: BUCKETS },
  });
  return (tool, { state, error, replayed }, durationMs) => {
    // Each value comes from a contract or from the gateway, so the number of series is bounded.
    const attributes: Attributes = { "toolc.outcome": replayed ? "replayed" : state };
    if (tool) {
      attributes["gen_ai.tool.name"] = tool.name;
      attributes["toolc.tool.version"] = tool.version;
      if (tool.hash) attributes["toolc.contract.hash"] = tool.hash;
    }
    if (error) attributes["error.type"] = error.code;
    unlessItThrows(() => {
      calls.add(1, attributes);
      duration.record(durationMs / 1000, attributes);
    });
  };
});
