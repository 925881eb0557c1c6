import { type CallRecord, OPEN_LABELS, SETTLED_LABELS } from "../../ledger/records.js";
import type { ToolCall } from "../api/index.js";
import { commitDecision } from "../call/commit.js";
import { answerRedelivery } from "../call/redelivery.js";
import type { Answer } from "../state/answer.js";
import type { CheckedCall } from "../state/call.js";
import type { Session } from "../state/session.js";
import { newTurn } from "../state/turn.js";
import { storedSuccess } from "../write/results.js";
import type { Dispatcher } from "./dispatcher.js";

/** A history lacks the response's id, from which a record's key is made, so the principal's latest records are searched. */
const SEARCHES = [64, 1024, 16_384];
const UNDECIDED: Answer = { state: "rejected", result: "" };

/** A call's stored answer, or else whether it may have changed anything. */
export type Recalled = Answer | "unrun" | "unknown";

/** What became of calls whose results are lost. It may wait for a write or ask `reconcile`, but runs nothing. */
export async function recallCalls(dispatcher: Dispatcher, lost: readonly ToolCall[]): Promise<Recalled[]> {
  const { session } = dispatcher;
  const turn = newTurn({ id: () => "recall", isResponse: false, signal: session.signal });
  const calls = await dispatcher.check(
    turn,
    lost.map((sent) => [sent]),
  );
  const mayWrite = calls.filter(({ tool }) => tool?.writes !== false);
  const { records, isComplete } = await findRecords(session, mayWrite);
  const recalled: Recalled[] = [];
  for (const call of calls) {
    const record = records.get(call);
    // The application may have tools of its own, of which the ledger knows nothing.
    const isUnrun = call.tool?.writes === false || (isComplete && !call.failure && call.sent.id !== "");
    recalled.push(record ? await answerFrom(call, record) : isUnrun ? "unrun" : "unknown");
  }
  return recalled;
}

async function findRecords(
  { services, keys, conversationId }: Session,
  calls: readonly CheckedCall[],
): Promise<{ records: Map<CheckedCall, CallRecord>; isComplete: boolean }> {
  const records = new Map<CheckedCall, CallRecord>();
  for (const limit of SEARCHES) {
    if (records.size === calls.length) break;
    const labels = [...OPEN_LABELS, ...SETTLED_LABELS];
    const found = await services.ledger.scan({ kind: "call", labels, owner: keys.owner, limit });
    const own = found.records
      .map(({ body }) => body as CallRecord)
      .filter((it) => it.conversation === conversationId);
    for (const call of calls) {
      const record = own.find((candidate) => isRecordOf(call, candidate));
      if (record) records.set(call, record);
    }
    if (found.records.length < limit) return { records, isComplete: true };
  }
  return { records, isComplete: false };
}

/** Some servers repeat ids and Gemini may give none, so the arguments must agree too. */
function isRecordOf(call: CheckedCall, { callId, tool, attempt }: CallRecord): boolean {
  const { sent, offer } = call;
  const digests = call.failure ? undefined : call.write?.ownDigests;
  const isSame = digests && attempt?.digests.some((digest) => digests.includes(digest));
  if (offer && offer.tool !== tool) return false;
  return sent.id === "" ? isSame === true : sent.id === callId && isSame !== false;
}

async function answerFrom(call: CheckedCall, record: CallRecord): Promise<Recalled> {
  // Without an id, the record may be that of an earlier call just like it.
  if (call.sent.id === "" && record.state === "succeeded") return storedSuccess(call, record, "duplicate");
  const again = { ...call, sent: { ...call.sent, id: record.callId }, deliveryId: () => record.id };
  const { decision } = await commitDecision(again, async (_, delivery, { hooks, recovery }) => {
    const stored = await answerRedelivery(again, delivery, hooks, recovery);
    if (stored) return stored.do === "refuse" ? { do: "answer", answer: stored.answer } : stored;
    return { do: "answer", answer: recovery.unsettled ? recovery.giveUp(recovery.unsettled) : UNDECIDED };
  });
  if (decision.do !== "answer") return "unknown";
  return decision.answer === UNDECIDED ? "unrun" : decision.answer;
}
