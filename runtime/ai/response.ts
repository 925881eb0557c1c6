import { argumentText, matchCalls } from "../frameworks/calls.js";
import type { Ending } from "../gateway/api/index.js";
import type { HostedCall, ReadResponse } from "../gateway/host.js";
import type { CallPart, ModelResponse, StreamPart } from "./types.js";

type FinishReason = ModelResponse["finishReason"];
export type Part = ModelResponse["content"][number] | StreamPart;

/** A call that the SDK will be given. */
export type ClientCall = CallPart & Pick<HostedCall, "fault">;

const ENDINGS: Partial<Record<FinishReason["unified"], Ending>> = {
  "tool-calls": "calls",
  stop: "calls",
  length: "cut-off",
  "content-filter": "refused",
  error: "failed",
};

/** For a model whose API the gateway cannot read. */
export function endingOf(reason: FinishReason | undefined): Ending {
  return (reason && ENDINGS[reason.unified]) ?? "incomplete";
}

export function isClientCall(part: Part): part is CallPart {
  return part.type === "tool-call" && !part.providerExecuted;
}

/**
 * The parts of a response, with the calls that the gateway's own reader found in it. The SDK's provider packages
 * pass on calls that were withdrawn or left unfinished, and lose others. `isOthers` names the application's tools.
 */
export function withReadCalls<P extends Part>(
  parts: readonly P[],
  { calls }: ReadResponse,
  isOthers: (name: string) => boolean,
): (P | ClientCall)[] {
  const parsed = parts.map((part) =>
    part.type === "tool-call"
      ? { id: part.toolCallId, name: part.providerExecuted ? undefined : part.toolName }
      : undefined,
  );
  const { matches, lost } = matchCalls(parsed, calls, isOthers);
  const kept = parts.flatMap((part, index): (P | ClientCall)[] => {
    if (!isClientCall(part) || isOthers(part.toolName)) return [part];
    const call = matches[index];
    return call ? [{ ...part, ...partOf(call), toolCallId: part.toolCallId }] : [];
  });
  return [...kept, ...lost.map(partOf)];
}

export function partOf(call: HostedCall): ClientCall {
  const { id, name, fault } = call;
  return {
    type: "tool-call",
    toolCallId: id,
    toolName: name,
    input: argumentText(call),
    ...(fault && { fault }),
  };
}
