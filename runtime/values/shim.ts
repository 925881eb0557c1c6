import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../core/json.js";
import { jsonEqual } from "./canonical.js";
import { formatPath, keySteps, type PathStep } from "./path.js";
import type { Marks, Operation } from "./shim-plan.js";

/** Answers what the user's function for a `convert` step makes of one value. */
type Convert = (field: string, value: Json) => Json;

/** A `rename` that cannot be done without losing a value. The message names no value. */
export class PlaceTaken extends Error {
  readonly operation: Operation;

  constructor(operation: Operation & { do: "move" }) {
    const place = (keys: string[]): string => formatPath([...operation.path, ...keySteps(keys)]);
    super(`Moving \`${place(operation.from)}\` to \`${place(operation.to)}\` would overwrite another value.`);
    this.operation = operation;
  }
}

/** Runs the operations in order. `value` is not changed: the result shares the parts that stay as they are. */
export function applyShim(operations: readonly Operation[], value: Json, convert: Convert): Json {
  let current = value;
  for (const operation of operations) {
    if (operation.do !== "narrow" && operation.do !== "lack")
      current = updateAt(current, operation.path, (part) => apply(operation, part, convert));
  }
  return current;
}

/** Where the path leads to nothing, as in another branch of a union, nothing happens. */
function updateAt(value: Json, [step, ...rest]: readonly PathStep[], update: (part: Json) => Json): Json {
  if (step === undefined) return update(value);
  if (step === "items")
    return Array.isArray(value) ? value.map((item) => updateAt(item, rest, update)) : value;
  if (!isObject(value)) return value;
  const copy = { ...value };
  for (const key of step === "values" ? Object.keys(value) : [step.key]) {
    const part = getOwn(value, key);
    if (part !== undefined) setOwn(copy, key, updateAt(part, rest, update));
  }
  return copy;
}

function apply(operation: Operation, value: Json, convert: Convert): Json {
  if (operation.do === "convert") return convert(operation.field, value);
  if (operation.do === "map") {
    const pair = operation.values.find(({ from }) => jsonEqual(from, value));
    return pair ? structuredClone(pair.to) : value;
  }
  if (!isObject(value)) return value;
  if (operation.do === "move") return move(operation, value);
  if (operation.do === "fill") {
    const { key, branches } = operation;
    const applies = !Object.hasOwn(value, key) && (branches?.some((marks) => hasMarks(value, marks)) ?? true);
    return applies ? { ...value, [key]: structuredClone(operation.value) } : value;
  }
  if (operation.do !== "remove") return value;
  const stays = operation.onlyIfEmpty && !jsonEqual(getOwn(value, operation.key) ?? null, {});
  return stays ? value : without(value, [operation.key]);
}

function hasMarks(value: JsonObject, marks: Marks): boolean {
  return marks.every(({ key, values }) => {
    const part = getOwn(value, key);
    return part !== undefined && (values?.some((member) => jsonEqual(member, part)) ?? true);
  });
}

/** Whether a move puts a field in the place of an object around it. */
export function unwraps({ from, to }: { from: string[]; to: string[] }): boolean {
  return to.length < from.length && to.every((key, index) => key === from[index]);
}

function move(operation: Operation & { do: "move" }, value: JsonObject): Json {
  const { from, to } = operation;
  let moved: Json | undefined = value;
  let hasNeighbours = false;
  for (const [depth, key] of from.entries()) {
    if (!isObject(moved)) return value;
    hasNeighbours ||= depth >= to.length && Object.keys(moved).length > 1;
    moved = getOwn<Json>(moved, key);
  }
  if (moved === undefined) return value;
  if (unwraps(operation) && hasNeighbours) throw new PlaceTaken(operation);

  const put = (owner: Json | undefined, [key, ...rest]: string[]): Json => {
    if (key === undefined && owner === undefined) return moved;
    if (key === undefined || (owner !== undefined && !isObject(owner))) throw new PlaceTaken(operation);
    return { ...owner, [key]: put(owner && getOwn(owner, key), rest) };
  };
  return put(without(value, unwraps(operation) ? to : from), to);
}

function without(value: JsonObject, keys: string[]): Json {
  return updateAt(value, keySteps(keys.slice(0, -1)), (owner) => {
    const { [keys.at(-1) as string]: _, ...rest } = owner as JsonObject;
    return rest;
  });
}
