import { createHash } from "node:crypto";
import { getOwn, isObject } from "../core/json.js";
import { asText, isEmpty } from "./arguments.js";
import { type Fields, isBlank, textOf, wordOf } from "./fields.js";
import type { ProviderMessage } from "./message-types.js";
import type { CallFault, Ending, Reading, WireCall, WireResult } from "./protocol.js";
import type { ModelProvider, ProviderResponse } from "./types.js";

/** A call as the response has it. */
export interface FoundCall {
  /** The block of the turn that holds it. */
  block: Fields;
  id: unknown;
  name: unknown;
  arguments: unknown;
  fault?: CallFault | undefined;
}

/** A call and its result, under an id and a name that a history may hold. */
export interface Answer extends WireResult {
  block: Fields;
  id: string;
  name: string;
  arguments: unknown;
}

/** What a protocol finds in a whole response. */
export interface Found {
  response: object;
  id: unknown;
  time?: unknown;
  model: unknown;
  reason: unknown;
  /** How a normal end without calls is to be taken, where the content shows that the model has not answered. */
  unanswered?: "refused" | "paused" | undefined;
  awaitsClient?: boolean;
  /** Differs between turns even where the response has no id. */
  stamp: unknown;
  calls: FoundCall[];
  text(): string;
  /** The answers are in call order, keyed by the block that holds the call. */
  messages(answers: ReadonlyMap<Fields, Answer>, ending: Ending): object[];
}

export interface ReadingRules {
  /**
   * "calls" promises calls, "finished" promises none, and "normal" is a good end with or without them.
   * Any reason that is not listed has failed.
   */
  endings: Readonly<Record<string, Ending | "normal">>;
  legalName: RegExp;
}

export function toReading<P extends ModelProvider>(rules: ReadingRules, found: Found): Reading<P> {
  const calls = identify(found);
  const ending = endingOf(rules, found);
  return {
    response: found.response as ProviderResponse<P>,
    id: wordOf(found.id),
    time: typeof found.time === "number" ? String(found.time) : wordOf(found.time),
    model: wordOf(found.model),
    ending,
    reason: wordOf(found.reason),
    calls,
    awaitsClient: found.awaitsClient === true && !isBrokenOff(ending),
    text: found.text,
    messages(results, renamed = calls) {
      if (results.length !== calls.length) {
        throw new RangeError(`${calls.length} calls need as many results, not ${results.length}.`);
      }
      const answers = new Map<Fields, Answer>();
      found.calls.forEach(({ block }, index) => {
        const { id, arguments: sent } = calls[index] as WireCall;
        const { name } = renamed[index] as WireCall;
        const { text, isError, attachments, model } = results[index] as WireResult;
        const legal = rules.legalName.test(name) ? name : standInName(name);
        answers.set(block, { block, id, name: legal, arguments: sent, text, isError, attachments, model });
      });
      return found.messages(answers, ending) as ProviderMessage<P>[];
    },
  };
}

function endingOf({ endings }: ReadingRules, { reason, calls, unanswered, awaitsClient }: Found): Ending {
  const listed = typeof reason === "string" ? getOwn(endings, reason) : undefined;
  if (!listed) return isBlank(reason) ? "incomplete" : "failed";
  if (calls.length > 0) return listed === "normal" ? "calls" : listed === "finished" ? "malformed" : listed;
  if (listed === "normal" || listed === "finished")
    return awaitsClient ? "paused" : (unanswered ?? "finished");
  return listed === "calls" ? "malformed" : listed;
}

function identify(found: Found): WireCall[] {
  const seen = new Set<unknown>();
  let seed: string | undefined;
  const calls = found.calls.map((call, position): WireCall => {
    let id = call.id as string;
    if (isBlank(id) || seen.has(id)) {
      seed ??= seedOf(found);
      id = digest(`${seed} ${position}`);
    }
    seen.add(id);
    const name = textOf(call.name);
    const fault = call.fault ?? (isBlank(name) ? "orphan" : undefined);
    return { id, name, arguments: call.arguments ?? undefined, fault };
  });
  // Stray arguments may be those of a call that has none, which must not run as if none were meant.
  if (calls.some((call) => call.fault === "orphan" && !isEmpty(call.arguments))) {
    for (const call of calls) if (isEmpty(call.arguments)) call.fault ??= "orphan";
  }
  return calls;
}

function seedOf({ id, stamp, calls }: Found): string {
  const content = calls.map((call) => [wordOf(call.id), textOf(call.name), asText(call.arguments)]);
  return digest(JSON.stringify([wordOf(id) ?? stamp, content]));
}

/** Nine letters and digits: the one form of id that every provider, Mistral included, takes. */
function digest(text: string): string {
  const hash = createHash("sha256").update(text).digest("base64");
  return hash.replace(/[+/]/g, "").slice(0, 9);
}

/** One illegal name in a history makes the provider refuse every later request. */
function standInName(name: string): string {
  return `invalid_${name.slice(0, 56).replace(/[^\w-]/g, "_") || "call"}`;
}

/** Reasoning is refused without the block that it led to. */
export function dropTrailing(blocks: Fields[], isReasoning: (block: Fields) => boolean): Fields[] {
  return blocks.slice(0, blocks.findLastIndex((block) => !isReasoning(block)) + 1);
}

/** Whether the provider broke the turn off, so that a tool which it runs itself may be left half done. */
export function isBrokenOff(ending: Ending): boolean {
  return ending !== "calls" && ending !== "finished" && ending !== "paused";
}

export function wrongResponse(provider: ModelProvider, needs: string, value: unknown): TypeError {
  const hint =
    isObject(value) && typeof value.then === "function"
      ? "This is a promise: await it first."
      : "Pass what the SDK returned, and check that the task's provider matches the API that was called.";
  return new TypeError(`Not a whole response of the provider "${provider}", which has ${needs}. ${hint}`);
}
