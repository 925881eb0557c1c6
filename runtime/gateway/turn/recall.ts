import { type CallRecord, JOINED, OPEN_LABELS, SETTLED_LABELS } from "../../ledger/records.js";
import { NOT_CARRIED_OUT } from "../api/failures.js";
import type { ToolCall } from "../api/index.js";
import { lapsedApproval } from "../call/approval.js";
import { commitDecision } from "../call/commit.js";
import { answerRedelivery } from "../call/redelivery.js";
import { type Answer, refusal } from "../state/answer.js";
import type { CheckedCall } from "../state/call.js";
import { firstNameOf, type Session } from "../state/session.js";
import { newTurn } from "../state/turn.js";
import { storedSuccess } from "../write/results.js";
import type { Dispatcher } from "./dispatcher.js";

/** A history lacks the response's id, from which a record's key is made, so the principal's latest records are searched. */
const SEARCHES = [64, 1024, 16_384];

/** A call's stored answer, or else how it stands. */
export type Recalled = Answer | "unrun" | "waiting" | "unknown";

export interface LostCall extends ToolCall {
  /** The history has another call that no record could be told from. */
  readonly hasTwin: boolean;
}

/** What became of calls whose results are lost. It may wait for a write or ask `reconcile`, but runs nothing. */
export async function recallCalls(dispatcher: Dispatcher, lost: readonly LostCall[]): Promise<Recalled[]> {
  const { session } = dispatcher;
  const turn = newTurn({ id: () => "recall", isResponse: false, signal: session.signal });
  const calls = await dispatcher.check(
    turn,
    lost.map((sent) => [sent]),
  );
  const { records, isComplete } = await findRecords(
    session,
    calls.filter(({ tool }) => tool?.writes !== false),
  );
  const recalled: Recalled[] = [];
  for (const [index, call] of calls.entries()) {
    const record = records.find((candidate) => mayBeRecordOf(call, candidate));
    if (call.tool?.writes === false) recalled.push("unrun");
    // The application may have tools of its own, of which the ledger knows nothing.
    else if (!record) recalled.push(isComplete && !call.failure && call.sent.id !== "" ? "unrun" : "unknown");
    else if (lost[index]?.hasTwin || !isSurelyRecordOf(call, record, records, lost.length))
      recalled.push("unknown");
    else recalled.push(await answerFrom(call, record));
  }
  return recalled;
}

/** The conversation's records, newest first, as far back as it takes to find one for each call. */
async function findRecords(
  { services, keys, conversationId }: Session,
  calls: readonly CheckedCall[],
): Promise<{ records: CallRecord[]; isComplete: boolean }> {
  let records: CallRecord[] = [];
  for (const limit of SEARCHES) {
    if (calls.every((call) => records.some((record) => mayBeRecordOf(call, record)))) break;
    const labels = [...OPEN_LABELS, ...SETTLED_LABELS, JOINED];
    const found = await services.ledger.scan({ kind: "call", labels, owner: keys.owner, limit });
    records = found.records
      .map(({ body }) => body as CallRecord)
      .filter((it) => it.conversation === conversationId);
    if (found.records.length < limit) return { records, isComplete: true };
  }
  return { records, isComplete: false };
}

function mayBeRecordOf(call: CheckedCall, record: CallRecord): boolean {
  const { sent, offer } = call;
  if (
    (offer && firstNameOf(call.session, offer.tool) !== record.tool) ||
    (sent.id !== "" && sent.id !== record.callId)
  )
    return false;
  return hasSameArguments(call, record) ?? sent.id !== "";
}

/** Undefined where they cannot be compared. */
function hasSameArguments(call: CheckedCall, { attempt }: CallRecord): boolean | undefined {
  const digests = call.failure ? undefined : call.write?.ownDigests;
  return digests && attempt?.digests.some((digest) => digests.includes(digest));
}

/** Some servers repeat ids and Gemini may give none. Then the record may be that of an earlier call just like it. */
function isSurelyRecordOf(
  call: CheckedCall,
  record: CallRecord,
  records: readonly CallRecord[],
  lost: number,
): boolean {
  if (record.attempt && !hasSameArguments(call, record)) return false;
  if (call.sent.id !== "")
    return records.every((other) => other === record || other.callId !== record.callId);
  const sinceThen = records.filter(({ createdAt }) => createdAt >= record.createdAt);
  return record.task === call.session.taskId && sinceThen.length <= lost;
}

async function answerFrom(call: CheckedCall, record: CallRecord): Promise<Recalled> {
  if (call.sent.id === "" && record.state === "succeeded") return storedSuccess(call, record, "duplicate");
  const again = { ...call, sent: { ...call.sent, id: record.callId }, deliveryId: () => record.id };
  let undecided: Recalled | undefined;
  // Whatever is found is an answer and not a refusal, which would be recorded.
  const { decision } = await commitDecision(again, async (_, delivery, { hooks, recovery }) => {
    const stored = await answerRedelivery(again, delivery, hooks, recovery);
    undecided = undefined;
    if (stored) return stored.do === "refuse" ? { do: "answer", answer: stored.answer } : stored;
    if (recovery.unsettled) return { do: "answer", answer: recovery.giveUp(recovery.unsettled) };
    const lapsed = lapsedApproval(delivery);
    if (!lapsed) undecided = delivery.record?.approval ? "waiting" : "unrun";
    return { do: "answer", answer: refusal(lapsed ?? NOT_CARRIED_OUT) };
  });
  return decision.do === "answer" ? (undecided ?? decision.answer) : "unknown";
}
