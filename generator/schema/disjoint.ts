import type { ObjectSchema, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { type Alternative, alternatives, enumOf, schemaOfKey } from "../../runtime/values/schema-tree.js";

/** Beyond this many branches, comparing each pair costs more than the answer saves. */
export const MAX_BRANCHES = 200;

/** Whether it is plain that no value fits two of these. False also where that is merely hard to see. */
export function areDisjoint(document: SchemaDocument, branches: readonly Schema[]): boolean {
  if (branches.length > MAX_BRANCHES) return false;
  return branches.every((a, index) => branches.slice(index + 1).every((b) => apart(document, a, b, true)));
}

function apart(document: SchemaDocument, a: Schema, b: Schema, lookInside: boolean): boolean {
  const others = alternatives(document, b);
  return alternatives(document, a).every((one) =>
    others.every((other) => formsApart(document, one, other, lookInside)),
  );
}

function formsApart(document: SchemaDocument, a: Alternative, b: Alternative, lookInside: boolean): boolean {
  if (a.kind === "any" || b.kind === "any") return false;
  if (a.kind !== b.kind) return true;
  if (a.kind === "object" && b.kind === "object") {
    return (
      lookInside && (requiresWhatOtherRefuses(document, a, b) || requiresWhatOtherRefuses(document, b, a))
    );
  }
  const [first, second] = [enumOf(a), new Set(enumOf(b))];
  return first !== undefined && second.size > 0 && !first.some((member) => second.has(member));
}

function requiresWhatOtherRefuses(document: SchemaDocument, one: ObjectSchema, other: ObjectSchema): boolean {
  return one.properties.some(({ name, required, schema }) => {
    if (!required) return false;
    const counterpart = schemaOfKey(other, name);
    return !counterpart || apart(document, schema, counterpart, false);
  });
}
