import type { ModelMessage, ToolApprovalStatus } from "ai";
import type { ToolCall } from "../gateway/api/index.js";
import type { Link } from "./step.js";

const NEVER_ASKED = "No approval was asked for this call in this task, so it was not run.";

/** The calls that the history's last message approves or denies. Its author may have written anything. */
export function respondedTo(messages: readonly ModelMessage[]): { call: ToolCall; approved: boolean }[] {
  const last = messages.at(-1);
  if (last?.role !== "tool") return [];
  return last.content.flatMap((response) => {
    if (response.type !== "tool-approval-response") return [];
    const parts = messages.flatMap(({ role, content }) =>
      role === "assistant" && typeof content !== "string" ? content : [],
    );
    const { toolCallId: id } =
      parts
        .filter((part) => part.type === "tool-approval-request")
        .findLast(({ approvalId }) => approvalId === response.approvalId) ?? {};
    const call = parts.filter((part) => part.type === "tool-call").findLast((part) => part.toolCallId === id);
    if (!call) return [];
    return {
      call: { id: call.toolCallId, name: call.toolName, arguments: call.input },
      approved: response.approved,
    };
  });
}

/** A history may hand the gateway only a call that the ledger has asked about. Whether it runs is in the ledger too. */
export async function admit(
  { host }: Link,
  call: ToolCall,
  approver: string | undefined,
): Promise<ToolApprovalStatus> {
  const approval = await host.findApproval(call);
  if (!approval) return { type: "denied", reason: NEVER_ASKED };
  if (approver !== undefined) await host.decide(approval, "approved", approver);
  return undefined;
}

/** The SDK tells the model of a denial by itself. The ledger must hear of it, or the call could yet be approved. */
export async function recordDenials(
  { host, onCall }: Link,
  messages: readonly ModelMessage[],
  approver: string | undefined,
): Promise<void> {
  for (const { call, approved } of respondedTo(messages)) {
    const approval = !approved && host.findTool(call.name) && (await host.findApproval(call));
    if (approval && (await host.decide(approval, "denied", approver ?? host.info.principal.id)))
      await host.call(call, { onCall });
  }
}
