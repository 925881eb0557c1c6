import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  INVALID_PARAMS,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  ProtocolError,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Approval, ToolCall } from "../gateway/api/index.js";
import type { TaskHost } from "../gateway/host.js";

const QUESTION = "approval";
const STATE = /^([0-9a-f-]{36})\.([0-9a-f]{32})$/;
/** Characters that show as nothing, or that reorder the text around them. */
const INVISIBLE = /[\p{Cf}\p{Zl}\p{Zp}\u007f-\u009f]/gu;

/** The newer revision declares capabilities in each request, the older one when it connects. */
export function canElicit({ server }: McpServer, { mcpReq }: ServerContext): boolean {
  const declared: ClientCapabilities | undefined = mcpReq.envelope
    ? Reflect.get(mcpReq.envelope, CLIENT_CAPABILITIES_META_KEY)
    : server.getClientCapabilities();
  const modes = declared?.elicitation;
  return Boolean(modes) && (modes?.form !== undefined || modes?.url === undefined);
}

/** For a client of the older revision, the SDK puts the question itself and calls the handler again. */
export function askFor(
  host: TaskHost,
  call: ToolCall,
  { id, tool, input, warning }: Approval,
): InputRequiredResult {
  const [purpose] = host.findTool(call.name)?.description?.split("\n") ?? [];
  const shown = JSON.stringify(input, null, 2).replace(INVISIBLE, (character) =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
  const question = inputRequired.elicit({
    message: `Approve this call to ${tool}?\n${purpose}\n\n${warning ? `It may be a repeat. ${warning}\n\n` : ""}${shown}`,
    requestedSchema: { type: "object", properties: {} },
  });
  return inputRequired({ inputRequests: { [QUESTION]: question }, requestState: `${call.id}.${id}` });
}

/**
 * Records the person's answer, and gives the id under which to deliver the call again: undefined to start afresh.
 * The state needs no signature. An approval's id is a digest of the call and of a secret in the ledger, so it
 * fits no other principal, conversation, task, tool or arguments, and the ledger takes one decision for it.
 */
export async function takeAnswer(
  host: TaskHost,
  { mcpReq }: ServerContext,
  name: string,
  sent: unknown,
): Promise<string | undefined> {
  const [, id, approval] = STATE.exec(String(mcpReq.requestState())) ?? [];
  if (!id || !approval || approval !== (await host.findApproval({ id, name, arguments: sent })))
    throw new ProtocolError(INVALID_PARAMS, "This requestState was not issued for this call.");

  const response = inputResponse(mcpReq.inputResponses, QUESTION);
  const decision = response.kind === "elicit" && (response.action === "accept" ? "approved" : "denied");
  const isFirst = decision && (await host.decide(approval, decision, host.info.principal.id));
  // A write's delivery has one final answer. A read would run again each time, so it needs a new approval.
  return isFirst || host.findTool(name)?.annotations?.readOnlyHint === false ? id : undefined;
}
