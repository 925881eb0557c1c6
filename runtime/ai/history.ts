import type { ModelMessage, ToolApprovalStatus } from "ai";
import { relayDecision } from "../gateway/approval.js";
import { deliveryId } from "../gateway/delivery.js";
import type { ToolCall } from "../gateway/types.js";
import { callKey } from "../ledger/keys.js";
import { Transaction } from "../ledger/transaction.js";
import { deliverAlone, type Link } from "./step.js";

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
  { session }: Link,
  call: ToolCall,
  approver: string | undefined,
): Promise<ToolApprovalStatus> {
  const id = deliveryId(session, call);
  const transaction = new Transaction(session.services.ledger);
  await session.services.during(() => transaction.load([callKey(id)]));
  if (!transaction.getCall(id)?.approval) return { type: "denied", reason: NEVER_ASKED };
  if (approver !== undefined) await relayDecision(session, id, "approved", approver);
  return undefined;
}

/** The SDK tells the model of a denial by itself. The ledger must hear of it, or the call could yet be approved. */
export async function recordDenials(
  link: Link,
  messages: readonly ModelMessage[],
  approver: string | undefined,
): Promise<void> {
  const { session } = link;
  for (const { call, approved } of respondedTo(messages)) {
    if (approved || !session.offers.byName.has(call.name)) continue;
    if (await relayDecision(session, deliveryId(session, call), "denied", approver ?? session.principal.id))
      await deliverAlone(link, call, undefined);
  }
}
