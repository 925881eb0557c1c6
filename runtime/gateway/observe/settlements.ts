import type { CallRecord } from "../../ledger/records.js";
import type { SettledEvent } from "../api/index.js";
import type { Services } from "../state/services.js";
import type { Session } from "../state/session.js";

type About = Pick<SettledEvent, "conversationId" | "taskId" | "callId" | "tool" | "version">;

function about({ conversation: conversationId, task: taskId, callId, tool, version }: CallRecord): About {
  return { conversationId, taskId, callId, tool, version };
}

export function announceSettled(
  { services, eventBase }: Session,
  write: CallRecord,
  state: SettledEvent["state"],
  through: SettledEvent["through"],
): void {
  services.listeners.emit({ ...eventBase, type: "settled", ...about(write), state, through });
}

export function announceDoubled({ listeners }: Services, write: CallRecord, twin: CallRecord): void {
  listeners.emit({ type: "doubled", ...about(write), writes: [write.id, twin.id] });
}
