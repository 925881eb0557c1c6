import type { Json } from "../core/json.js";
import type { Schema, UnionSchema } from "../core/schema.js";
import { likelyBranches } from "./likely-branches.js";
import { isDecidedByType, resolve } from "./schema-tree.js";
import type { Validator } from "./validator.js";
import { mapParts } from "./walk.js";

/** Removes the keys that closed objects do not declare, copying only what changes. The value may be invalid. */
export function dropUndeclared(validator: Validator, value: Json): Json {
  // Branches share their parts, and a recursive union would prune each part once for every path to it.
  let pruned: Map<UnionSchema, Map<Json, Json>> | undefined;

  const prune = (schema: Schema | undefined, part: Json): Json => {
    if (!schema || typeof part !== "object" || part === null) return part;
    const target = resolve(validator.document, schema);
    if (target.kind !== "union") {
      return mapParts(target, part, (childSchema, child) => childSchema && prune(childSchema, child));
    }
    if (isDecidedByType(target)) return prune(validator.branchOf(target, part), part);
    pruned ??= new Map();
    const known = pruned.get(target) ?? new Map<Json, Json>();
    const result = known.get(part) ?? pruneUnion(target, part);
    pruned.set(target, known.set(part, result));
    return result;
  };

  const pruneUnion = (union: UnionSchema, part: Json): Json => {
    const branches = likelyBranches(validator.document, union, part);
    for (const branch of branches) {
      const candidate = prune(branch, part);
      if (!validator.accepts(candidate, branch.check)) continue;
      return candidate === part || !validator.branchOf(union, part) ? candidate : part;
    }
    return prune(branches[0], part);
  };

  return prune(validator.document.root, value);
}
