import { getOwn, isObject } from "../core/json.js";
import { type Fields, fieldsOf, textOf, wordOf } from "./fields.js";
import type { ReadingRules } from "./reading.js";
import { VARIATIONS } from "./variations.js";

export const CHAT_ENDINGS: ReadingRules["endings"] = Object.assign(
  {},
  ...VARIATIONS.finishReasons.map(({ endings }) => endings),
  {
    tool_calls: "calls",
    stop: "normal",
    length: "cut-off",
    content_filter: "refused",
    function_call: "malformed",
  } satisfies ReadingRules["endings"],
);

function letsCallsRun(reason: unknown): boolean {
  const ending = typeof reason === "string" && getOwn(CHAT_ENDINGS, reason);
  return ending === "calls" || ending === "normal";
}

/** A router may put a good `finish_reason` in place of the model's own, which says that it was cut off. */
export function finishReasonOf(choice: Fields): unknown {
  const isCut = VARIATIONS.nativeReasons.some(({ field, cutOff }) => cutOff.includes(textOf(choice[field])));
  return isCut && letsCallsRun(choice.finish_reason) ? "length" : choice.finish_reason;
}

/** Follows a stream to see whether it has ended, and why. Chat has no terminal event that an SDK passes on. */
export class StreamEnding {
  /** How the chunks so far have said that they give no reason: with null, with "" or by leaving the field out. */
  readonly #placeholders = new Set<unknown>();
  #reason: string | undefined;
  #endedWithoutReason = false;

  addChoice({ finish_reason: given, delta }: Fields, hasCalls: boolean): void {
    // A bad ending is final. A good one is undone by more calls, which need an ending of their own.
    if (this.#reason && !letsCallsRun(this.#reason)) return;
    const reason = wordOf(given);
    this.#reason = reason ?? (hasCalls ? undefined : this.#reason);
    if (reason) return;
    // A blank reason marks the end only on a last, empty chunk, from a server that does not put it on every one.
    const isEmpty = !hasCalls && Object.entries(fieldsOf(delta)).every(isPadding);
    this.#endedWithoutReason = given === "" && isEmpty && this.#hasBegunWithout("");
    this.#placeholders.add(given === null || given === undefined ? given : "");
  }

  /** The usage comes last, in a chunk without choices. A server that has sent nulls still owes a reason. */
  addTrailer({ usage }: Fields): void {
    this.#endedWithoutReason ||= isObject(usage) && this.#hasBegunWithout(null);
  }

  fail(): void {
    this.#reason = "error";
  }

  /** Null if the stream has not ended. Without a reason, only its closed arguments show that a call is whole. */
  reason(areCallsClosed: boolean): string | null {
    return this.#reason ?? (this.#endedWithoutReason && areCallsClosed ? "" : null);
  }

  #hasBegunWithout(placeholder: unknown): boolean {
    return this.#placeholders.size > 0 && !this.#placeholders.has(placeholder);
  }
}

function isPadding([key, value]: [string, unknown]): boolean {
  return key === "role" || !value || (Array.isArray(value) && value.length === 0);
}
