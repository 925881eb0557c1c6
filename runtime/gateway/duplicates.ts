import { randomUUID } from "node:crypto";
import type { Scope } from "../core/contract.js";
import type { Json } from "../core/json.js";
import { callKey, digest, keyBeside } from "../ledger/keys.js";
import type { CallRecord } from "../ledger/records.js";
import { attemptOf, decide, type Proposal, type Situation, type Verdict } from "../ledger/table.js";
import { canonicalJson } from "../values/canonical.js";
import { valuesAt } from "../values/path.js";
import { type Answer, refusal, written } from "./answers.js";
import type { LoadedVersion } from "./catalogue.js";
import type { Checked, Delivery } from "./delivery.js";
import { alreadyDone, conflict } from "./failures.js";
import type { Inquiry } from "./inquiry.js";
import {
  type Alias,
  aliasesOf,
  isUnpinned,
  textOf,
  unmatchedWrite,
  withoutUnpinned,
  withUnpinned,
} from "./other-versions.js";
import { changeConversation, conversationIn } from "./session.js";

/** What a write means, fixed before any of the application's code can touch its input. */
export interface Write extends Proposal {
  /** Writes in one lane of a conversation wait for each other. Absent where the action alone sees to that. */
  lane: string | undefined;
  /** The newest input, as JSON. */
  inputText: string;
  /** Where the same write is recorded if it was made as another version. */
  aliases: Alias[];
  /** A retry of it may come under the name of another version. */
  unpinned: boolean;
}

export function describeWrite(delivery: Delivery, checked: Checked): Write {
  const { tool, offer, read, input } = checked;
  const { class: kind } = tool.policy.idempotency;
  const called = calledVersion(delivery) as LoadedVersion;
  const { key } = called;
  const scope = scopeOf(delivery);
  const calledText = textOf(called, read.input);
  const digests = [digest(offer.version, calledText)];
  if (offer.version !== tool.newest.contract.version)
    digests.push(digest(tool.newest.contract.version, textOf(tool.newest, input)));
  const identity = digest(key ? canonicalJson(key.map((steps) => valuesAt(read.input, steps))) : calledText);
  let lane: string | undefined = tool.name;
  if (key) lane = scope === "conversation" || scope === "principal" ? undefined : `${tool.name} ${identity}`;
  const action = actionKey(delivery, tool.name, identity);
  return {
    idempotent: kind === "idempotent_write",
    action,
    identity,
    digests,
    windowMs: windowOf(delivery, scope, key !== undefined),
    lane,
    inputText: JSON.stringify(input),
    aliases: aliasesOf(delivery, checked, called, (identity) => actionKey(delivery, tool.name, identity)),
    unpinned: isUnpinned(delivery, tool, called),
  };
}

/** All that an action is made of comes from this version, so that a deploy changes none of it. */
function calledVersion({ tool, offer }: Delivery): LoadedVersion | undefined {
  return tool?.versions.find(({ contract }) => contract.version === offer?.version);
}

function scopeOf(delivery: Delivery): Scope | undefined {
  const scope = calledVersion(delivery)?.contract.scope ?? delivery.tool?.policy.idempotency.scope;
  // A standalone call is retried under a new id, so it cannot be told from a second call.
  return scope === "call" && delivery.session.standalone ? "task" : scope;
}

/** Where a key says what happens once in a conversation, no length of time makes a repeat safe. */
function windowOf({ session }: Delivery, scope: Scope | undefined, keyed: boolean): number | undefined {
  const { standalone } = session;
  if (!scope || !standalone?.unbounded.includes(scope)) return undefined;
  return keyed && scope === "conversation" ? undefined : standalone.windowMs;
}

function actionKey(delivery: Delivery, tool: string, identity: string): string {
  const { principal, conversationId, taskId, home } = delivery.session;
  const scope = scopeOf(delivery);
  const within: Json[] = scope === "principal" ? [] : [conversationId];
  if (scope === "task") within.push(taskId);
  if (scope === "call") within.push(taskId, delivery.id);
  const neighbour = scope === "principal" ? home.owner : home.conversation;
  return keyBeside(neighbour, "action", digest(principal.id, within, tool, identity));
}

/** Gathers the writes that bear on this one, and asks the table. */
export async function consultTable(delivery: Delivery, write: Write, inquiry: Inquiry): Promise<Verdict> {
  const { session, transaction } = delivery;
  const conversation = conversationIn(session, transaction);
  const priorId = transaction.get("action", write.action)?.call;
  // A write from a version without a key may be any action of the tool.
  const lanes = [write.lane, delivery.tool?.name];
  const openIds = conversation.open.filter(({ lane }) => lanes.includes(lane)).map(({ call }) => call);
  await transaction.load([...new Set(priorId ? [priorId, ...openIds] : openIds)].map(callKey));
  let prior = priorId ? transaction.getCall(priorId) : undefined;
  // If it leads back here, another process has claimed this delivery meanwhile, as the commit will find.
  while (prior?.state === "failed" && prior.rerunBy && prior.rerunBy !== delivery.id) {
    await transaction.load([callKey(prior.rerunBy)]);
    prior = transaction.getCall(prior.rerunBy);
  }
  const situation: Situation = {
    now: transaction.now,
    prior,
    open: openIds.flatMap((id) => transaction.getCall(id) ?? []),
    lastWrite: conversation.lastWrite,
    waited: inquiry.waited,
    asked: inquiry.asked,
  };
  const verdict = decide(write, situation);
  if (verdict.do !== "run" || !write.unpinned) return verdict;
  await transaction.load(write.aliases.map(({ action }) => action));
  for (const alias of write.aliases) {
    const id = transaction.get("action", alias.action)?.call;
    if (!id) continue;
    await transaction.load([callKey(id)]);
    const other = decide(
      { ...write, digests: [alias.digest] },
      { ...situation, prior: transaction.getCall(id), open: [] },
    );
    if (other.do === "replay") return other;
  }
  const unmatched = await unmatchedWrite(delivery, conversation, write.windowMs);
  return unmatched ? { do: "tell", call: unmatched } : verdict;
}

/** Answers a write with what an earlier one did, and notes that the model has now been told. */
export async function answerFromEarlier(
  delivery: Delivery,
  write: Write,
  verdict: Verdict & { call: CallRecord },
): Promise<Answer> {
  const { session, transaction } = delivery;
  const earlier = verdict.call;
  if (earlier.untold) {
    transaction.putCall({ ...earlier, untold: undefined, settledAt: transaction.now }, session.home.owner);
    changeConversation(session, transaction, (conversation) => ({
      ...conversation,
      open: conversation.open.filter(({ call }) => call !== earlier.id),
    }));
    // The earlier write may belong to another task. From now on it counts as this one's action too.
    const action = actionKey(delivery, earlier.tool, attemptOf(earlier).identity);
    await transaction.load([action]);
    if (action === write.action || !transaction.get("action", action)) {
      transaction.put("action", action, session.home.owner, { call: earlier.id });
    }
  }
  if (verdict.do === "replay") {
    const { output, id: replayOf } = earlier;
    const record = transaction.getCall(delivery.id) ?? delivery.newRecord();
    transaction.putCall(
      { ...record, state: "succeeded", input: undefined, output, replayOf },
      session.home.owner,
    );
    return { ...written(delivery, output, true), about: earlier.id };
  }
  const { output, newestOutput } = written(delivery, earlier.output, true);
  const isUnmatched = verdict.do === "tell" && !earlier.untold;
  if (isUnmatched) changeConversation(session, transaction, (record) => withoutUnpinned(record, earlier.id));
  const failure =
    verdict.do === "tell" ? alreadyDone(output, isUnmatched) : conflict(output, delivery.request);
  return { ...refusal(failure), newestOutput, about: earlier.id };
}

/** Stages the records that make this delivery the one that runs. They commit together or not at all. */
export function claim(
  delivery: Delivery,
  { tool }: Checked,
  write: Write,
  verdict: Verdict & { do: "run" },
): CallRecord {
  const { session, transaction, id } = delivery;
  const { identity, digests, lane } = write;
  const { idempotencyKey, repeats, predecessor } = verdict;
  const leaseUntil = transaction.now + tool.policy.timeoutMs + session.services.limits.leaseMs;
  const record: CallRecord = {
    ...(transaction.getCall(id) ?? delivery.newRecord()),
    state: "executing",
    input: { version: tool.newest.contract.version, text: write.inputText },
    attempt: {
      token: randomUUID(),
      idempotencyKey,
      identity,
      digests,
      lane,
      leaseUntil,
      repeats: repeats.length > 0 ? repeats : undefined,
    },
  };
  transaction.putCall(record, session.home.owner);
  const shared = write.aliases.filter(({ claimed }) => claimed);
  for (const { action } of [write, ...shared])
    transaction.put("action", action, session.home.owner, { call: id });
  if (lane !== undefined && predecessor?.state === "failed" && predecessor.resolved)
    transaction.putCall({ ...predecessor, rerunBy: id }, session.home.owner);
  changeConversation(session, transaction, (conversation) => {
    const lastWrite = write.idempotent ? id : undefined;
    if (lane === undefined)
      return conversation.lastWrite === lastWrite ? conversation : { ...conversation, lastWrite };
    const open = conversation.open.filter((entry) => entry.lane !== lane || repeats.includes(entry.call));
    const claimed = { ...conversation, lastWrite, open: [...open, { lane, call: id }] };
    return write.unpinned ? withUnpinned(claimed, tool, id) : claimed;
  });
  return record;
}
