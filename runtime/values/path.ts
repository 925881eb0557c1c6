import { isObject, type Json, type Place } from "../core/json.js";

/** One step of the path grammar: `a` (a key), `[]` (an array's items) or `*` (a map's values). */
export type PathStep = { key: string } | "items" | "values";

const STEP = /\[\]|(?:^|\.)(?:("(?:[^"\\]|\\["\\])*")|([^.[\]"]+))/y;
const PLAIN_KEY = /^[^.[\]"]+$/;

/** Reads `a.b`, `a[]`, `a.*` or `.`; a key with other signs goes in double quotes. Undefined if malformed. */
export function parsePath(text: string): PathStep[] | undefined {
  if (text === ".") return [];
  if (text === "" || text.startsWith(".")) return undefined;
  const steps: PathStep[] = [];
  STEP.lastIndex = 0;
  while (STEP.lastIndex < text.length) {
    const match = STEP.exec(text);
    if (!match) return undefined;
    const [, quoted, plain] = match;
    if (quoted !== undefined) steps.push({ key: quoted.slice(1, -1).replace(/\\(.)/g, "$1") });
    else if (plain === undefined) steps.push("items");
    else steps.push(plain === "*" ? "values" : { key: plain });
  }
  return steps;
}

/** For a path that the compiler has already checked. */
export function stepsOf(path: string): PathStep[] {
  return parsePath(path) as PathStep[];
}

export function formatPath(steps: readonly PathStep[]): string {
  let text = "";
  for (const step of steps) {
    if (step === "items") text += "[]";
    else text += (text && ".") + (step === "values" ? "*" : formatKey(step.key));
  }
  return text || ".";
}

/** Writes the place of one value, such as `stops[2].name`. */
export function formatPlace(place: Place): string {
  let text = "";
  for (const key of place) text += typeof key === "number" ? `[${key}]` : (text && ".") + formatKey(key);
  return text || ".";
}

/** Reads what `formatPlace` wrote. */
export function parsePlace(text: string): Place {
  return Array.from(text.matchAll(/\[(\d+)\]|"((?:[^"\\]|\\.)*)"|[^.[\]"]+/g), ([plain, index, quoted]) =>
    index === undefined ? (quoted?.replace(/\\(.)/g, "$1") ?? plain) : Number(index),
  );
}

function formatKey(key: string): string {
  return PLAIN_KEY.test(key) && key !== "*" ? key : `"${key.replace(/["\\]/g, "\\$&")}"`;
}

/** Every value that the path reaches, in document order. */
export function valuesAt(value: Json, steps: readonly PathStep[]): Json[] {
  let found = [value];
  for (const step of steps) {
    found = found.flatMap((parent): Json[] => {
      if (step === "items") return Array.isArray(parent) ? parent : [];
      if (!isObject(parent)) return [];
      if (step === "values") return Object.values(parent);
      return Object.hasOwn(parent, step.key) ? [parent[step.key] as Json] : [];
    });
  }
  return found;
}

export function keySteps(keys: readonly string[]): PathStep[] {
  return keys.map((key) => ({ key }));
}

/** How many steps two paths take together. */
export function sharedLength(a: readonly PathStep[], b: readonly PathStep[]): number {
  const parting = a.findIndex((step, index) => {
    const other = b[index];
    return typeof step === "object" && typeof other === "object" ? step.key !== other.key : step !== other;
  });
  return parting < 0 ? a.length : parting;
}

export function startsWithPath(path: readonly PathStep[], start: readonly PathStep[]): boolean {
  return sharedLength(start, path) === start.length;
}

/** Whether a place is at or below one that the path reaches. */
export function isWithin(place: Place, steps: readonly PathStep[]): boolean {
  return steps.every((step, index) => {
    if (typeof step === "object") return place[index] === step.key;
    return typeof place[index] === (step === "items" ? "number" : "string");
  });
}
