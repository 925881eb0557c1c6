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
  const unmatched = new Set(calls);
  const take = (isIt: (call: HostedCall) => boolean): HostedCall | undefined => {
    const call = [...unmatched].find(isIt);
    if (call) unmatched.delete(call);
    return call;
  };
  // Where the server gave no id, the SDK and the reader have each made one up.
  const byId = parts.map((part) => part.type === "tool-call" && take(({ id }) => id === part.toolCallId));
  const kept = parts.flatMap((part, index): (P | ClientCall)[] => {
    if (!isClientCall(part)) return [part];
    const call = byId[index] || take(({ name }) => part.toolName.includes(name));
    if (isOthers(part.toolName)) return [part];
    return call ? [{ ...part, ...partOf(call), toolCallId: part.toolCallId }] : [];
  });
  const lost = [...unmatched].filter(({ name, fault }) => !isOthers(name) && fault !== "unsupported");
  return [...kept, ...lost.map(partOf)];
}

function partOf({ id, name, arguments: sent = "", fault }: HostedCall): ClientCall {
  const input = typeof sent === "string" ? sent : JSON.stringify(sent);
  return { type: "tool-call", toolCallId: id, toolName: name, input, ...(fault && { fault }) };
}
