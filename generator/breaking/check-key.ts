import { formatPath, keySteps, type PathStep, stepsOf } from "../../runtime/values/path.js";
import { type Operation, pathAfter, pathBefore } from "../../runtime/values/shim-plan.js";
import { counterpartsIn, type Field, fieldsOf, isOptional, mayStayAbsent } from "../compare/fields.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { fieldOf, stepOrigin } from "./check-steps.js";

function keyPaths({ policy }: Contract): PathStep[][] {
  return (policy.idempotency.key ?? []).map((path) => stepsOf(path));
}

/** Whether its actions must be known to later versions. A conversation can reach those, and over MCP it never ends. */
export function hasLastingKey({ policy }: Contract): boolean {
  const { key, scope } = policy.idempotency;
  return key !== undefined && (scope === "conversation" || scope === "principal");
}

export function describeKey({ policy }: Contract): string {
  const { key, scope } = policy.idempotency;
  return `${key ? `[${key.join(", ")}]` : "all arguments"} within the ${scope}`;
}

/** Whether one path may lead to or below what the other does. */
function isBelow(path: readonly PathStep[], outer: readonly PathStep[]): boolean {
  return outer.every((step, index) => {
    const own = path[index];
    if (typeof step === "object" && typeof own === "object") return step.key === own.key;
    return own !== undefined && (step === "items") === (own === "items");
  });
}

/** Whether the same action gets the same key in both, given the steps between them. */
export function haveSameKey(
  older: Contract,
  newer: Contract,
  operations: readonly Operation[] = [],
): boolean {
  const texts = (paths: PathStep[][]): string => JSON.stringify(paths.map(formatPath));
  const carried = keyPaths(older).map((path) => pathAfter(path, operations));
  const isReshaped = operations.some(
    (operation, index) =>
      operation.do === "move" &&
      keyPaths(older).some((key) => {
        const path = pathAfter(key, operations.slice(0, index));
        const [from, to] = [operation.from, operation.to].map((keys) => [
          ...operation.path,
          ...keySteps(keys),
        ]);
        const isInside = (end: PathStep[] = []): boolean => end.length > path.length && isBelow(end, path);
        return isInside(from) || (isInside(to) && !isBelow(path, from ?? []));
      }),
  );
  return (
    !isReshaped &&
    texts(carried) === texts(keyPaths(newer)) &&
    older.policy.idempotency.scope === newer.policy.idempotency.scope
  );
}

/** The calls of a read or a repeatable write are never compared, so there is no key to keep. */
export function involvesNoKey(...contracts: Contract[]): boolean {
  return contracts.some(({ policy }) => ["read_only", "repeatable_write"].includes(policy.idempotency.class));
}

/** The key fields and their parts that get a default in `newer`, where an old call's key has nothing. */
export function newDefaultsInKey(
  older: Contract,
  newer: Contract,
  operations: readonly Operation[] = [],
): Field[] {
  const keys = keyPaths(older).map((path) => pathAfter(path, operations));
  if (keys.length === 0) return [];
  const inOlder = counterpartsIn(older.input);
  return fieldsOf(newer.input).filter((field) => {
    const { path, schema } = field;
    const isInKey = keys.some((key) => isBelow(path, key) || isBelow(key, path));
    if (!isInKey || !isOptional(field) || schema.default === undefined) return false;
    const oldPath = pathBefore(path, operations);
    const old = inOlder(field, oldPath);
    // Where both versions may withhold it, it is taken to be for the same calls.
    const lacksIt = (one: Field): boolean => mayStayAbsent(one) && !(one.withholdable && field.withholdable);
    if (old.length > 0) return old.some((one) => isOptional(one) && lacksIt(one));
    return (
      keys.some((key) => path.length > key.length && isBelow(path, key)) &&
      inOlder(field, oldPath.slice(0, -1)).length > 0
    );
  });
}

/** The `key` field that an operation would change, if any. */
export function touchedKey(
  older: Contract,
  newer: Contract,
  operations: Operation[],
  index: number,
): PathStep[] | undefined {
  const operation = operations[index] as Operation;
  if (operation.do === "move" || operation.implied) return undefined;
  const field = fieldOf(operation);
  return [
    ...keyPaths(older).map((path) => pathAfter(path, operations.slice(0, index))),
    ...keyPaths(newer).map((path) => pathBefore(path, operations.slice(index))),
  ].find((key) => isBelow(field, key) || (operation.do !== "narrow" && isBelow(key, field)));
}

export function checkKey(older: Contract, newer: Contract, operations: Operation[]): Finding[] {
  const touching = operations.flatMap((operation, index) => {
    const key = touchedKey(older, newer, operations, index);
    if (!key) return [];
    const message = `\`${formatPath(key)}\` is part of the action's \`key\`, and no step but \`rename\` may touch it: one action could get two keys, and be done twice.`;
    const remedy =
      "Keep this field's values as they are and convert them in the executor, or make this a new tool.";
    return error("step-touches-key", stepOrigin(newer, operation), message, remedy);
  });
  if (touching.length > 0 || involvesNoKey(older, newer)) return touching;
  const [filled] = newDefaultsInKey(older, newer, operations);
  if (!filled && haveSameKey(older, newer, operations)) return [];

  const at = placeIn(newer.file, "idempotency", "key");
  const [was, is] = [describeKey(older), describeKey(newer)];
  let difference = was === is ? "these fields with their parts moved or renamed" : `other values: ${is}`;
  if (filled) difference = `a key in which \`${filled.name}\` has a default`;
  const change = `Version ${older.version} of ${newer.name} tells actions apart by ${was}, and version ${newer.version} by ${difference}.`;
  if (hasLastingKey(older)) {
    const message = `${change} What was done through the old version could be done again through the new.`;
    return [
      error(
        "action-key-changed",
        at,
        message,
        "Keep the key's fields, their order, their parts, their defaults and the scope, or make this a new tool.",
      ),
    ];
  }
  const message = `${change} Conversations on version ${older.version} keep the old key, and the new one does not know their actions.`;
  return [
    warning(
      "action-key-changed",
      at,
      message,
      `Delete version ${older.version} only when no conversation uses it.`,
    ),
  ];
}
