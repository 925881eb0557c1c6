// Mends that need all the schemas that describe one object: itself, what it refers to, and its `allOf`.
import { isObject, type Json, type JsonObject, partAt, pointerKeys } from "../../runtime/core/json.js";

/** The schemas that apply to the same value as this one. `root` is converted, so each `$ref` is a pointer. */
export function partsOf(schema: Json | undefined, root: Json): JsonObject[] {
  const parts = new Set(isObject(schema) ? [schema] : []);
  // The loop goes on to the parts that it adds.
  for (const { $ref, allOf } of parts) {
    const keys = typeof $ref === "string" && pointerKeys($ref.slice(1).replaceAll("%25", "%"));
    for (const part of [keys && partAt(root, keys), ...(Array.isArray(allOf) ? allOf : [])])
      if (isObject(part)) parts.add(part);
  }
  return [...parts];
}

function fieldsOf({ properties }: JsonObject): [name: string, schema: Json][] {
  return Object.entries(isObject(properties) ? properties : {});
}

/**
 * NJsonSchema closes a class and its base each on its own, and older Zod both sides of an intersection, so
 * each refuses the other's fields. A contract closes them once they are merged.
 */
export function closeTogether(parts: readonly JsonObject[]): void {
  const all = new Set(parts.flatMap(fieldsOf).map(([name]) => name));
  for (const part of parts) {
    const own = fieldsOf(part).length;
    // One with no fields that is used alone elsewhere would become free-form.
    if (part.additionalProperties === false && own < all.size && (own > 0 || part === parts[0]))
      delete part.additionalProperties;
  }
}

/** Makes the fields that have this flag optional, and answers those that were not, with the part that said so. */
export function waive(
  flag: "readOnly" | "writeOnly",
  parts: readonly JsonObject[],
  root: Json,
): { name: string; part: JsonObject }[] {
  const flagged = new Set<Json>(
    parts
      .flatMap(fieldsOf)
      .flatMap(([name, field]) => (partsOf(field, root).some((part) => part[flag] === true) ? [name] : [])),
  );
  return parts.flatMap((part) => {
    const required = Array.isArray(part.required) ? (part.required as string[]) : [];
    const waived = required.filter((name) => flagged.has(name));
    if (waived.length === required.length) delete part.required;
    else part.required = required.filter((name) => !flagged.has(name));
    return waived.map((name) => ({ name, part }));
  });
}
