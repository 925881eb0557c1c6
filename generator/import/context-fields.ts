import { FROM_CONTEXT } from "../../runtime/core/backend.js";
import { childOf, isObject, type Json, type JsonObject, setOwn } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { fieldsOf } from "../compare/fields.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error } from "../diagnostics/finding.js";
import { UsageError, unknownName } from "../diagnostics/usage-error.js";
import type { Contract } from "../ir/contract.js";
import { partsOf } from "./merged-objects.js";

/**
 * Takes these fields out of a draft's input, and has its backend get them from the context. Returns the reason
 * if one would still be the model's to choose.
 */
export function bindContext(contract: JsonObject, names: readonly string[], at: Origin): Finding | undefined {
  const { backend, input = {} } = contract;
  if (!isObject(backend) || names.length === 0) return undefined;
  const bindings = isObject(backend.fields) ? backend.fields : {};
  const bindingOf = (field: string): JsonObject => {
    const how = childOf(bindings, field) ?? {};
    return isObject(how) ? how : { in: how };
  };
  const shapes = shapesOf(input, input);
  for (const [field, schema] of shapes.flatMap(propertiesOf)) {
    const how = bindingOf(field);
    const inner = how.in === "whole-body" ? shapesOf(schema, input).flatMap(propertiesOf) : [];
    const nested = inner.find(([name]) => names.includes(name))?.[0];
    if (nested !== undefined) {
      const message = outOfReach(nested);
      return error(
        "not-imported",
        at,
        message,
        "Import it without --context, and check the field in `authorize`.",
      );
    }
    // A field that was renamed still carries the value that the API knows by this name.
    const name = names.find((name) => name === field || name === how.name);
    if (name === undefined) continue;
    setOwn(bindings, field, { ...how, from: FROM_CONTEXT + name });
    backend.fields = bindings;
    for (const shape of shapes) remove(shape, field);
    if (Array.isArray(contract.examples))
      for (const example of contract.examples)
        delete (childOf(example, "input") as JsonObject | undefined)?.[field];
  }
  return undefined;
}

/** A misspelt name would leave the field to the model. One over which a tool was refused is known. */
export function checkContextUsed(
  names: readonly string[],
  contracts: readonly Contract[],
  findings: readonly Finding[],
): void {
  if (names.length === 0 || contracts.length === 0) return;
  const bound = contracts.filter(({ policy }) => policy.backend);
  if (bound.length === 0)
    throw new UsageError("--context is for tools that have a backend, and these have none.");
  const used = new Set(
    bound.flatMap(({ policy }) => Object.values(policy.backend?.fields ?? {}).map(({ from }) => from)),
  );
  const unused = names.find(
    (name) =>
      !used.has(FROM_CONTEXT + name) && !findings.some(({ message }) => message.endsWith(outOfReach(name))),
  );
  if (unused === undefined) return;
  const fields = bound.flatMap(({ input }) => fieldsOf(input).map(({ name }) => name));
  throw unknownName("field", unused, [...new Set(fields.filter((name) => !/[.[]/.test(name)))]);
}

function outOfReach(name: string): string {
  return `\`${name}\` lies inside its whole body, where the context cannot give it.`;
}

/** The schemas that may describe one value, in any branch of its unions. */
function shapesOf(schema: Json, root: Json): JsonObject[] {
  const shapes = new Set(partsOf(schema, root));
  for (const { anyOf = [], oneOf = [] } of shapes)
    for (const part of [anyOf, oneOf].flat().flatMap((branch) => partsOf(branch, root))) shapes.add(part);
  return [...shapes];
}

function propertiesOf({ properties }: JsonObject): [string, Json][] {
  return Object.entries(isObject(properties) ? properties : {});
}

function remove(shape: JsonObject, field: string): void {
  if (isObject(shape.properties)) delete shape.properties[field];
  if (propertiesOf(shape).length === 0) delete shape.properties;
  if (isObject(shape.dependentRequired)) {
    const others = Object.entries(shape.dependentRequired)
      .filter(([name]) => name !== field)
      .map(([name, needed]) => [name, (needed as Json[]).filter((one) => one !== field)] as const)
      .filter(([, needed]) => needed.length > 0);
    if (others.length > 0) shape.dependentRequired = Object.fromEntries(others);
    else delete shape.dependentRequired;
  }
  if (Array.isArray(shape.required)) shape.required = shape.required.filter((name) => name !== field);
  if (Array.isArray(shape.required) && shape.required.length === 0) delete shape.required;
}
