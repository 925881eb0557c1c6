import type { AssistantModelMessage, ModelMessage, ToolApprovalStatus, ToolResultPart } from "ai";
import { deciderOf } from "../frameworks/approver.js";
import { INTERRUPTED } from "../frameworks/calls.js";
import type { ToolCall } from "../gateway/api/index.js";
import { findNote } from "./notes.js";
import { partFor, Round } from "./round.js";
import type { Link } from "./step.js";

// A history comes from the client, whose author may have written anything in it.

type AssistantPart = Exclude<AssistantModelMessage["content"], string>[number];

const NEVER_ASKED = "No approval was asked for this call in this task, so it was not run.";
const PARTLY_ANSWERED =
  "Only some of this turn's requests for approval have a response, so nothing was run. Answer them all, then call the SDK again.";
const NEVER_ANSWERED = "Nobody approved this action before the conversation went on, so it was not done.";

interface ApprovalResponse {
  call: ToolCall;
  approved: boolean;
  reason: string | undefined;
}

/** The calls that the history's last message approves or denies. */
export function respondedTo(messages: readonly ModelMessage[]): ApprovalResponse[] {
  const last = messages.at(-1);
  if (last?.role !== "tool") return [];
  return last.content.flatMap((response) => {
    if (response.type !== "tool-approval-response") return [];
    const parts = messages.flatMap(assistantParts);
    const { toolCallId: id } =
      parts
        .filter((part) => part.type === "tool-approval-request")
        .findLast(({ approvalId }) => approvalId === response.approvalId) ?? {};
    const call = parts.filter((part) => part.type === "tool-call").findLast((part) => part.toolCallId === id);
    if (!call) return [];
    return {
      call: { id: call.toolCallId, name: call.toolName, arguments: call.input },
      approved: response.approved,
      reason: response.reason,
    };
  });
}

/**
 * Takes up the turn with which a history ends, if that was waiting. The SDK tells the model of a denial by itself;
 * the ledger must hear of it, or the call could yet be approved.
 */
export async function resume(link: Link, messages: readonly ModelMessage[]): Promise<Round | undefined> {
  const { host, onCall, onProgress } = link;
  const pause = findNote(
    "pause",
    messages.findLast(({ role }) => role !== "tool"),
  );
  const resumed = pause && (await host.resume(pause.ticket, { onCall, onProgress }));
  const responses = respondedTo(messages);
  const answered = [...responses.map(({ call }) => call.id), ...resultIds(messages)];
  // The SDK would run the approved calls, ahead of the others, and only then throw.
  if (responses.length > 0 && resumed?.waiting.some((id) => !answered.includes(id)))
    throw new TypeError(PARTLY_ANSWERED);
  for (const { call, approved, reason } of responses) {
    if (approved || !host.findTool(call.name)) continue;
    if (resumed?.waiting.includes(call.id)) {
      const answer = await resumed.turn.decline(call.id, deciderOf(link), reason);
      // The SDK passes on the client's reason, but knows of no other.
      const hasOtherNote = answer && !reason && JSON.parse(answer.result)?.error?.details !== undefined;
      if (answer?.state === "succeeded" || hasOtherNote) link.told.set(call.id, answer.result);
    } else {
      const approval = await host.findApproval(call);
      if (approval && (await host.decide(approval, "denied", deciderOf(link), reason)))
        await host.call(call, { onCall });
    }
  }
  return resumed && Round.resumed(resumed.turn, resumed.calls, resumed.waiting, pause);
}

/** A history may hand the gateway only a call that was asked about. Whether it runs is in the ledger. */
export async function admit(
  { host, approver }: Link,
  call: ToolCall,
  isAskedByApplication: () => Promise<boolean>,
): Promise<ToolApprovalStatus> {
  const approval = await host.findApproval(call);
  if (!approval) return (await isAskedByApplication()) ? undefined : { type: "denied", reason: NEVER_ASKED };
  if (approver !== undefined) await host.decide(approval, "approved", approver);
  return undefined;
}

/**
 * Declines what was still waiting when the conversation went on, and gives each such call a result. The SDK would
 * throw on it or, for UI messages, drop it and leave the model to think that it was never made. A call that an abort
 * has left without a result gets one too.
 */
export async function withUnansweredDeclined(link: Link, messages: ModelMessage[]): Promise<ModelMessage[]> {
  const toolParts = messages.flatMap((message) => (message.role === "tool" ? message.content : []));
  const settled = new Set(resultIds(messages));
  const responded = new Set(
    toolParts.flatMap((part) => (part.type === "tool-approval-response" ? part.approvalId : [])),
  );
  const mended = messages.map((message) => [message]);
  // From the end, since a later pause of one turn knows more of its calls.
  const last = messages.findLastIndex(({ role }) => role !== "tool");
  for (let index = last; index >= 0; index--) {
    const message = messages[index] as ModelMessage;
    const parts = assistantParts(message);
    const calls = parts.filter((part) => part.type === "tool-call");
    const lost: AssistantPart[] = [];
    const results: ToolResultPart[] = [];
    const settle = (toolCallId: string, toolName: string, value: string): void => {
      settled.add(toolCallId);
      results.push({ type: "tool-result", toolCallId, toolName, output: { type: "error-text", value } });
    };

    const pause = findNote("pause", message);
    const isOpen = pause?.calls.some(({ toolCallId }) => !settled.has(toolCallId));
    if (index < last && pause && isOpen && !isContinued(messages, index, pause.order)) {
      for (const call of await link.host.abandon(pause.ticket, deciderOf(link))) {
        if (settled.has(call.id)) continue;
        settle(call.id, call.name, call.result);
        const { providerMetadata: providerOptions, input, ...part } = partFor(call, pause);
        if (!calls.some(({ toolCallId }) => toolCallId === call.id))
          lost.push({
            ...part,
            input: JSON.parse(input.trim() || "{}"),
            ...(providerOptions && { providerOptions }),
          });
      }
    }
    const requests = parts.filter((part) => part.type === "tool-approval-request");
    for (const { toolCallId: id, toolName, providerExecuted } of calls) {
      if (settled.has(id) || providerExecuted || !link.host.findTool(toolName)) continue;
      const request = requests.find(({ toolCallId }) => toolCallId === id);
      if (!request || responded.has(request.approvalId)) settle(id, toolName, INTERRUPTED);
      else if (index < last) settle(id, toolName, NEVER_ANSWERED);
    }
    if (results.length > 0)
      mended[index] = [
        { ...message, role: "assistant", content: [...parts, ...lost] },
        { role: "tool", content: results },
      ];
  }
  return mended.some(({ length }) => length > 1) ? mended.flat() : messages;
}

/** Whether a later step has taken up this turn, and has paused it again. */
function isContinued(messages: readonly ModelMessage[], index: number, order: readonly string[]): boolean {
  const next = messages.slice(index + 1).find(({ role }) => role !== "tool");
  return findNote("pause", next)?.order[0] === order[0];
}

function resultIds(messages: readonly ModelMessage[]): string[] {
  const parts = messages.flatMap((message) => (message.role === "tool" ? message.content : []));
  return parts.flatMap((part) => (part.type === "tool-result" ? part.toolCallId : []));
}

function assistantParts({ role, content }: ModelMessage): AssistantPart[] {
  return role === "assistant" && typeof content !== "string" ? content : [];
}
