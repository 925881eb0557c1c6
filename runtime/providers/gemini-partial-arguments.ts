import { getOwn, isObject, setOwn } from "../core/json.js";
import { asObject, MAX_DEPTH } from "./arguments.js";
import { type Fields, textOf } from "./fields.js";

type Step = string | number;

const STEP = /\.([^.[\]]+)|\[(\d+)\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]/y;
const MAX_PATH_LENGTH = 16_384;

/** Builds the arguments that Vertex streams as values at JSON paths. The model writes those paths. */
export class PartialArguments {
  readonly value: Fields;
  readonly #unfinishedStrings = new Set<string>();
  #broken = false;

  constructor(given: unknown) {
    this.value = structuredClone(asObject(given));
  }

  /** False if a path was unreadable, skipped items, was written twice, or has more text to come. */
  get isSound(): boolean {
    return !this.#broken && this.#unfinishedStrings.size === 0;
  }

  add(entry: Fields): void {
    this.#broken ||= !this.#write(entry);
  }

  #write(entry: Fields): boolean {
    const path = textOf(entry.jsonPath);
    const scalar = "nullValue" in entry ? null : (entry.stringValue ?? entry.numberValue ?? entry.boolValue);
    const closer = scalar === undefined ? /\.?(\[\]|\{\})$/.exec(path) : null;
    const steps = parseJsonPath(closer ? path.slice(0, closer.index) : path);
    if (!steps) return false;
    if (scalar === undefined && !closer) {
      if (!entry.willContinue) this.#unfinishedStrings.delete(path);
      return true;
    }
    const key = steps.at(-1);
    if (key === undefined) return closer?.[1] === "{}";
    const parent = this.#parentOf(steps);
    if (!parent) return false;
    const earlier = getOwn(parent, String(key));
    if (closer) {
      const isList = closer[1] === "[]";
      if (earlier === undefined) setOwn<unknown>(parent, String(key), isList ? [] : {});
      return earlier === undefined || (isList ? Array.isArray(earlier) : isObject(earlier));
    }
    const continues = this.#unfinishedStrings.delete(path) && typeof scalar === "string";
    if (earlier !== undefined && !continues) return false;
    setOwn<unknown>(parent, String(key), continues ? textOf(earlier) + scalar : scalar);
    if (entry.willContinue && typeof scalar === "string") this.#unfinishedStrings.add(path);
    return true;
  }

  #parentOf(steps: Step[]): Fields | undefined {
    let node: unknown = this.value;
    for (const [depth, step] of steps.entries()) {
      if (typeof step === "number" ? !Array.isArray(node) || step > node.length : !isObject(node)) break;
      const parent = node as Fields;
      const next = steps[depth + 1];
      if (next === undefined) return parent;
      if (!Object.hasOwn(parent, step))
        setOwn<unknown>(parent, String(step), typeof next === "number" ? [] : {});
      node = parent[step];
    }
    return undefined;
  }
}

function parseJsonPath(path: string): Step[] | undefined {
  if (!path.startsWith("$") || path.length > MAX_PATH_LENGTH) return undefined;
  const steps: Step[] = [];
  STEP.lastIndex = 1;
  while (STEP.lastIndex < path.length) {
    const match = STEP.exec(path);
    if (!match || steps.length === MAX_DEPTH) return undefined;
    const [, plain, index, single, double] = match;
    const key = plain ?? unquote(single ?? double ?? "");
    if (key === undefined) return undefined;
    steps.push(index === undefined ? key : Number(index));
  }
  return steps;
}

/** Escapes are JSON's, and `\'`. */
function unquote(text: string): string | undefined {
  const json = text.replace(/\\.|"/g, (found) => (found === "\\'" ? "'" : found === '"' ? '\\"' : found));
  return Object.keys(asObject(`{"${json}":0}`))[0];
}
