import type { Json } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { showValue } from "../diagnostics/print.js";
import type { Difference } from "./difference.js";

/** A difference with what it is about. A weakening of the same topic is told in its place. */
export interface TopicalDifference extends Difference {
  topic: string;
}

/** One safeguard that guards less than it did. */
export interface Weakening {
  /** The same as the topic of the plain difference that this stands for. */
  topic: string;
  at: Origin;
  /** A sentence without its full stop. It names the new state, so that a waiver fits no other. */
  change: string;
  /** A clause. */
  effect: string;
}

export function changed(topic: string, text: string): TopicalDifference {
  return { topic, weight: "change", text };
}

export function reworded(text: string): TopicalDifference {
  return { topic: "", weight: "wording", text };
}

/** For data that may be absent. The order of keys does not count. */
export function isSame(a: unknown, b: unknown): boolean {
  const text = (value: unknown): string =>
    value === undefined ? "" : canonicalJson(JSON.parse(JSON.stringify(value)));
  return a === b || text(a) === text(b);
}

export function quoted(value: unknown): string {
  return `\`${typeof value === "string" && value !== "" ? value : showValue(value as Json)}\``;
}

/** Says how a setting differs, if it does. `subject` starts the sentence. */
export function settingChange(
  topic: string,
  subject: string,
  was: unknown,
  is: unknown,
): TopicalDifference[] {
  if (isSame(was, is)) return [];
  if (was === undefined) return [changed(topic, `${subject} is now ${quoted(is)}.`)];
  if (is === undefined) return [changed(topic, `${subject} was ${quoted(was)}, and is no longer set.`)];
  if (typeof was === "number" && typeof is === "number")
    return [changed(topic, `${subject} is ${is > was ? "raised" : "lowered"} from ${was} to ${is}.`)];
  return [changed(topic, `${subject} was ${quoted(was)} and is now ${quoted(is)}.`)];
}

/** Says that a text is new, gone or reworded, if it is. */
export function wordingChange(subject: string, was: unknown, is: unknown): TopicalDifference[] {
  if (isSame(was, is)) return [];
  const isEmpty = (value: unknown): boolean => value === undefined || isSame(value, []);
  if (isEmpty(is)) return [reworded(`${subject} has been removed.`)];
  const now = typeof is === "string" ? `: ${showValue(is)}` : "";
  return [reworded(`${subject} ${isEmpty(was) ? "is new" : "has been reworded"}${now}.`)];
}

/** The keys of either, once each. */
export function keysOfBoth<T extends object>(a: T | undefined, b: T | undefined): (keyof T & string)[] {
  return [...new Set([...Object.keys(a ?? {}), ...Object.keys(b ?? {})])] as (keyof T & string)[];
}
