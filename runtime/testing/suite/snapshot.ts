import { isDeepStrictEqual } from "node:util";
import { formatPlace } from "../../values/path.js";
import { changesBetween, isRestamp } from "../scenario/state.js";
import { ensure, show } from "./subject.js";

/** A snapshot whose copy shows nothing equals every other, so each "changes nothing" would pass. */
export function ensureVisible(snapshot: unknown, tool: string): void {
  ensure(
    snapshot !== undefined,
    `The snapshot of ${tool} is undefined. Return the state of its world, or null if it has none.`,
  );
  const parts = new Set([snapshot as unknown]);
  for (const part of parts) {
    if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) continue;
    const inner = part instanceof Map || part instanceof Set ? [...part.values()] : Object.values(part);
    const prototype = Object.getPrototypeOf(part);
    const isInstance = prototype !== null && Object.getPrototypeOf(prototype) !== null;
    ensure(
      !isInstance || inner.length > 0 || !isDeepStrictEqual(structuredClone(part), {}),
      () =>
        `The snapshot of ${tool} holds a ${part.constructor.name}, whose state is private. Return that state as plain data.`,
    );
    for (const value of inner) parts.add(value);
  }
}

/** The first change between two snapshots, to end a sentence that says that the world has changed. */
export function changeInWords(before: unknown, after: unknown): string {
  const changes = changesBetween(before, after);
  const change = changes.find((one) => !isRestamp(one)) ?? changes[0];
  if (!change) return "";
  const where = formatPlace(["snapshot", ...change.place]);
  return `: ${where} was ${show(change.before)}, and is ${show(change.after)}. If that is a log, a counter or a cache, leave it out of the snapshot`;
}

export function isIdField(key: string | number | undefined): boolean {
  return /(^|_)id$|Id$/.test(String(key));
}
