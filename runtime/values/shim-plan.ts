import type { Change } from "../core/contract.js";
import type { Json } from "../core/json.js";
import type { ObjectSchema, SchemaDocument } from "../core/schema.js";
import type { ToolVersion } from "../core/tool.js";
import { jsonEqual } from "./canonical.js";
import { keySteps, type PathStep, parsePath, sharedLength, startsWithPath, stepsOf } from "./path.js";
import { formsAtPath, objectsAt, schemasAt } from "./schema-path.js";
import { enumOf, propertyOf, schemaOfKey, tagsOf } from "./schema-tree.js";

/** Keys that an object must have and, where they are listed, with one of these values. */
export type Marks = { key: string; values?: Json[] }[];

type Action =
  | { do: "move"; from: string[]; to: string[] }
  /** With `branches`, only in objects that have the marks of one of them. */
  | { do: "fill"; key: string; value: Json; branches?: Marks[] }
  | { do: "remove"; key: string; onlyIfEmpty?: true }
  | { do: "map"; values: { from: Json; to: Json }[] }
  | { do: "convert"; field: string }
  /** These two change no value: they tell the compiler what may be refused, and what is gone. */
  | { do: "narrow" | "lack" };

/**
 * One thing done to each value at `path`, in the direction in which values travel. `change` is the index of
 * its step; an operation that only prepares or tidies for that step is `implied`.
 */
export type Operation = Action & { path: PathStep[]; change: number; implied?: true };

/** The way between two neighbouring versions: old to new for inputs, new to old for outputs. */
export interface Passage {
  side: Change["in"];
  source: SchemaDocument;
  target: SchemaDocument;
}

/** Stands for an output that has no schema. */
export const ANY_JSON: SchemaDocument = { root: { kind: "any", check: 0 } };

type Schemas = Pick<ToolVersion, "input" | "output">;

export function passageOf(older: Schemas, newer: Schemas, side: Change["in"]): Passage {
  if (side === "input") return { side, source: older.input, target: newer.input };
  return { side, source: newer.output ?? ANY_JSON, target: older.output ?? ANY_JSON };
}

/** The steps of one side as operations. The compiler has checked their paths. */
export function planShim(changes: readonly Change[], passage: Passage): Operation[] {
  const written = changes.flatMap((step, change): Operation[] =>
    step.in === passage.side ? [{ ...operationOf(step), change }] : [],
  );
  if (passage.side === "output") written.reverse();
  const prepared = written.flatMap((operation, index): Operation[] => {
    const [earlier, later] = [written.slice(0, index), written.slice(index + 1)];
    if (operation.do === "fill") return planFill(operation, passage, earlier, later);
    if (operation.do !== "map" || passage.side === "input") return [operation];
    return [{ ...operation, values: unmerged(operation, passage.target, later) }];
  });
  const tidying = written.flatMap((operation, index) =>
    operation.do === "move" ? emptiedParents(operation, passage.target, written.slice(index + 1)) : [],
  );
  return [...prepared, ...tidying.sort((a, b) => b.path.length - a.path.length)];
}

function operationOf(change: Change): Action & { path: PathStep[] } {
  const forwards = change.in === "input";
  if (change.step === "rename") {
    const [from, to] = [change.from, change.to].map(parsePath) as [PathStep[], PathStep[]];
    const shared = Math.min(sharedLength(from, to), from.length - 1, to.length - 1);
    const [a, b] = [keysOf(from.slice(shared)), keysOf(to.slice(shared))];
    return { do: "move", path: from.slice(0, shared), from: forwards ? a : b, to: forwards ? b : a };
  }
  const path = stepsOf(change.field);
  const owner = { path: path.slice(0, -1), key: keysOf(path.slice(-1))[0] as string };
  switch (change.step) {
    case "set":
      return forwards ? { do: "fill", ...owner, value: change.value } : { do: "remove", ...owner };
    case "drop":
      return forwards ? { do: "remove", ...owner } : { do: "lack", path };
    case "map": {
      const values = change.values.map(({ from, to }) => (forwards ? { from, to } : { from: to, to: from }));
      return { do: "map", path, values };
    }
    case "convert":
      return { do: "convert", path, field: change.field };
    case "narrow":
      return { do: "narrow", path };
  }
}

function keysOf(steps: PathStep[]): string[] {
  return steps.flatMap((step) => (typeof step === "object" ? step.key : []));
}

/** Where these operations leave what was at a path. */
export function pathAfter(path: readonly PathStep[], operations: readonly Operation[]): PathStep[] {
  let current = [...path];
  for (const operation of operations) {
    if (operation.do !== "move") continue;
    const from = [...operation.path, ...keySteps(operation.from)];
    if (startsWithPath(current, from))
      current = [...operation.path, ...keySteps(operation.to), ...current.slice(from.length)];
  }
  return current;
}

export function pathBefore(path: readonly PathStep[], operations: readonly Operation[]): PathStep[] {
  const undone = operations.map((one) => (one.do === "move" ? { ...one, from: one.to, to: one.from } : one));
  return pathAfter(path, undone.reverse());
}

/** A parent that the caller left out stays out, unless it is itself new or now required. */
function planFill(
  fill: Operation & { do: "fill" },
  { source, target }: Passage,
  earlier: Operation[],
  later: Operation[],
): Operation[] {
  const field = [...fill.path, { key: fill.key }];
  return field.flatMap((step, index): Operation[] => {
    if (typeof step !== "object") return [];
    const path = field.slice(0, index + 1);
    const final = pathAfter(path, later);
    const key = keysOf(final.slice(-1))[0] as string;
    const owners = objectsAt(target, final.slice(0, -1));
    const takers = owners.filter((owner) => schemaOfKey(owner, key));
    const old = objectsAt(source, pathBefore(path.slice(0, -1), earlier));
    const only = takers.length > 0 &&
      takers.length < owners.length && {
        branches: takers.map((taker) => marksOf(taker, key, old)),
      };
    if (index === fill.path.length) return [{ ...fill, ...only }];

    const isNew =
      schemasAt(source, pathBefore(path, earlier)).length === 0 &&
      !earlier.some((one) => one.do === "move" && startsWithPath([...one.path, ...keySteps(one.to)], path));
    const isRequired = takers.length > 0 && takers.every((taker) => propertyOf(taker, key)?.required);
    if (!(isNew || isRequired) || field.slice(index).some((rest) => typeof rest !== "object")) return [];
    return [{ ...fill, path: path.slice(0, -1), key: step.key, value: {}, ...only, implied: true }];
  });
}

/** What tells a branch's old values from those of its neighbours: its tags, or else its required keys. */
function marksOf(branch: ObjectSchema, added: string, old: ObjectSchema[]): Marks {
  const isOld = ({ key }: { key: string }): boolean =>
    key !== added && old.some((form) => propertyOf(form, key));
  const required = branch.properties.flatMap(({ name, required }) => (required ? { key: name } : []));
  const tags = tagsOf(branch).filter(isOld);
  return [...tags, ...required.filter((mark) => isOld(mark) && !tags.some(({ key }) => key === mark.key))];
}

/** Where two members became one that the old version had too, a result keeps that one. */
function unmerged(
  { path, values }: Operation & { do: "map" },
  target: SchemaDocument,
  later: Operation[],
): { from: Json; to: Json }[] {
  const kept = formsAtPath(target, pathAfter(path, later))
    .flatMap((form) => enumOf(form) ?? [])
    .filter((member) => !values.some(({ to }) => jsonEqual(to, member)));
  return values.filter(
    ({ from }, index) =>
      !kept.some((member) => jsonEqual(member, from)) &&
      values.findIndex((other) => jsonEqual(other.from, from)) === index,
  );
}

/** An object that its fields have all moved out of, and that the target does not have, goes too. */
function emptiedParents(
  move: Operation & { do: "move" },
  target: SchemaDocument,
  later: Operation[],
): Operation[] {
  return move.from.slice(1).flatMap((_, index): Operation[] => {
    const parent = pathAfter([...move.path, ...keySteps(move.from.slice(0, index + 1))], later);
    if (schemasAt(target, parent).length > 0) return [];
    const key = keysOf(parent.slice(-1))[0] as string;
    return [
      { do: "remove", path: parent.slice(0, -1), key, onlyIfEmpty: true, change: move.change, implied: true },
    ];
  });
}
