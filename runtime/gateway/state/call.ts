import { writeOutput } from "../../arguments/output.js";
import type { Json } from "../../core/json.js";
import type { Write } from "../../ledger/decide.js";
import { callIdIn, digest } from "../../ledger/keys.js";
import type { CallRecord } from "../../ledger/records.js";
import type { Transaction } from "../../ledger/transaction.js";
import { canonicalJson } from "../../values/canonical.js";
import { parseJson } from "../../values/parse-json.js";
import type { Failure } from "../api/failures.js";
import type { ErrorOrigin, Limits, ToolCall } from "../api/index.js";
import type { CheckedArguments } from "../tools/arguments.js";
import type { LoadedTool } from "../tools/catalogue.js";
import type { Offer } from "../tools/offers.js";
import { firstNameOf, type Session } from "./session.js";
import type { TurnState } from "./turn.js";

// A call goes through four stages, each a read-only value: received, checked, cleared and answered.

/** A call as it arrived, with the tool that it names. */
export interface ReceivedCall {
  readonly session: Session;
  readonly turn: TurnState;
  readonly sent: ToolCall;
  /** Undefined for a name that the task was not offered. */
  readonly offer: Offer | undefined;
  /** Undefined also for a tool that this process lacks. */
  readonly tool: LoadedTool | undefined;
  /** The same for a redelivery, in any process and after any deploy. */
  readonly deliveryId: () => string;
}

export type CallWithTool = ReceivedCall & { readonly tool: LoadedTool };

export function hasTool(call: ReceivedCall): call is CallWithTool {
  return call.tool !== undefined;
}

/** A call that has passed the checks which need nothing but the call itself. */
export interface ValidCall extends ReceivedCall {
  readonly offer: Offer;
  readonly tool: LoadedTool;
  readonly args: CheckedArguments;
  /** The same for every call that asks this tool for the same thing in this conversation. */
  readonly fingerprint: () => string;
  /** Stands for the fields that its backend is sent from `context`. Absent where there are none. */
  readonly contextDigest: string | undefined;
  /** Undefined for a read. */
  readonly write: DescribedWrite | undefined;
  readonly failure?: undefined;
}

/** What a write means, fixed before any of the application's code can touch its input, and where it is recorded. */
export interface DescribedWrite extends Write {
  /** The newest input, as JSON. */
  readonly inputText: string;
  /** Those of its digests that its record keeps: as upgraded and as called. */
  readonly ownDigests: readonly string[];
  /** The key of the record of its action within its scope. Only a non-idempotent write has one. */
  readonly action: string | undefined;
  /** The keys of the other action records that may point at a repeat of it. */
  readonly related: readonly string[];
  /** The keys of those that its claim points at it. */
  readonly actions: readonly string[];
  /** The writes of one lane in a conversation wait for each other. Absent where the action sees to that, or nothing need. */
  readonly lane: string | undefined;
}

/** A call that has not passed them. It may still be the redelivery of one that did. */
export interface InvalidCall extends ReceivedCall {
  readonly failure: Failure;
}

export type CheckedCall = ValidCall | InvalidCall;

/** A call's place in the ledger, as one transaction sees it. */
export interface Delivery {
  readonly transaction: Transaction;
  readonly id: () => string;
  /** What an earlier delivery of the same call left. */
  readonly record: CallRecord | undefined;
  /** Its own record, where it has joined another call's approval. `id` and `record` are then that call's. */
  readonly joined?: CallRecord | undefined;
  /** As `performance.now()`: when the reading of a write's records began. */
  readonly readAt: number;
}

/** The delivery's record without a state or an answer: the one that it has, or else a new one. */
export function recordFor(
  { session, turn, sent, offer }: ReceivedCall & { offer: Offer },
  { transaction, id, record }: Delivery,
): Omit<CallRecord, "state"> {
  if (record) return { ...record, refusal: undefined, joins: undefined };
  const tool = firstNameOf(session, offer.tool);
  return {
    id: id(),
    principal: session.principal.id,
    conversation: session.conversationId,
    task: session.taskId,
    callId: sent.id,
    responseTime: turn.responseTime,
    tool,
    name: tool === offer.tool ? undefined : offer.tool,
    version: offer.version,
    createdAt: transaction.now,
  };
}

type Source = Pick<ReceivedCall, "session" | "sent" | "offer">;

export function originOf(
  { session, sent, offer }: Source,
  stage: ErrorOrigin["stage"],
  unknownWrite?: string,
): ErrorOrigin {
  const { conversationId, taskId } = session;
  return {
    stage,
    tool: offer?.tool,
    conversationId,
    taskId,
    callId: sent.id,
    ...(unknownWrite && { unknownWrite }),
  };
}

export function reportError(call: Source, error: unknown, stage: ErrorOrigin["stage"]): void {
  call.session.services.listeners.report(error, originOf(call, stage));
}

/** Reports an exception that decides a call's answer, and returns what the application wants the model told of it. */
export function describeError(
  call: Source,
  error: unknown,
  stage: ErrorOrigin["stage"],
  unknownWrite?: string,
): string | undefined {
  const { listeners } = call.session.services;
  listeners.report(error, originOf(call, stage, unknownWrite));
  return listeners.describe(error, originOf(call, stage, unknownWrite));
}

/** A digest that only the holder of the ledger can work out. */
export function salted(session: Session, ...parts: readonly (Json | undefined)[]): string {
  return digest(session.conversation.salt, ...parts);
}

/** `place` stands in for the call's own id. Ledgers hold these ids, so the formula never changes. */
export function deliveryIdOf(
  session: Session,
  sent: ToolCall,
  place?: [response: string, position: number],
): string {
  const text = argumentText(sent.arguments, session.services.limits);
  return callIdIn(
    session.keys.conversation,
    salted(session, session.taskId, place ?? sent.id, sent.name, text),
  );
}

/** Unchecked arguments as text to hash. Spacing and key order do not count: storing a response may change them. */
export function argumentText(raw: unknown, { argumentBytes, argumentDepth }: Limits): string {
  if (raw === undefined || raw === "") return "{}";
  if (typeof raw === "string") {
    const parsed = raw.length > argumentBytes ? undefined : parseJson(raw, argumentDepth);
    return parsed && !parsed.fault ? canonicalJson(parsed.value) : raw;
  }
  const copy = writeOutput(undefined, raw, argumentBytes);
  return "failure" in copy ? "" : canonicalJson(copy.output);
}

/** Most reads need none of their digests, so each is worked out at its first use. */
export function lazily(compute: () => string): () => string {
  let value: string | undefined;
  return () => {
    value ??= compute();
    return value;
  };
}
