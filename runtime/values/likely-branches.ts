import { getOwn, isObject, type Json, type JsonObject, jsonType } from "../core/json.js";
import type { Schema, SchemaDocument, UnionSchema } from "../core/schema.js";
import { allowsType, alternatives, enumOf, propertyOf, resolve } from "./schema-tree.js";

/** Outweighs any number of keys in common: a model that names a variant means it. */
const TAG_WEIGHT = 1000;

/** The branches that take a value of this type, the one that it most resembles first. */
export function likelyBranches(document: SchemaDocument, union: UnionSchema, value: Json): Schema[] {
  return union.branches
    .filter((branch) => allowsType(document, branch, jsonType(value)))
    .map((branch) => ({ branch, score: resemblance(document, branch, value) }))
    .sort((a, b) => b.score - a.score)
    .map(({ branch }) => branch);
}

const listedFields = new WeakMap<Schema, [name: string, spellings: Set<string>][]>();

/**
 * Whether an object names another variant than this branch, in any spelling. Asking that first spares a walk
 * of everything below the object for each branch that it plainly is not.
 */
export function namesAnother(document: SchemaDocument, branch: Schema, value: Json): boolean {
  if (!isObject(value)) return false;
  let fields = listedFields.get(branch);
  if (!fields) {
    const target = resolve(document, branch);
    fields = (target.kind === "object" ? target.properties : []).flatMap(({ name, schema }) => {
      const members = enumOf(schema);
      return members ? [[name, new Set(members.map((member) => String(member).toLowerCase()))]] : [];
    });
    listedFields.set(branch, fields);
  }
  return fields.some(([name, spellings]) => {
    const given = getOwn(value, name);
    if (given === undefined) return false;
    return (typeof given === "object" && given !== null) || !spellings.has(String(given).toLowerCase());
  });
}

function resemblance(document: SchemaDocument, branch: Schema, value: Json): number {
  const scores = alternatives(document, branch).map((schema) => {
    if (schema.kind === "array" && Array.isArray(value) && value[0] !== undefined) {
      const first = schema.prefixItems?.[0] ?? schema.items;
      return allowsType(document, first, jsonType(value[0]))
        ? resemblance(document, first, value[0])
        : -TAG_WEIGHT;
    }
    if (schema.kind !== "object" || !isObject(value)) return 0;
    let score = Object.keys(value).filter((key) => propertyOf(schema, key)).length * 2;
    for (const { name, required, schema: field } of schema.properties) {
      const members = enumOf(field);
      const given = getOwn(value as JsonObject, name);
      if (given === undefined) score -= required ? 1 : 0;
      else if (members)
        score += (members.some((member) => spellsAlike(member, given)) ? 1 : -1) * weightOf(members);
    }
    return score;
  });
  return Math.max(...scores);
}

function weightOf(members: Json[]): number {
  return members.length === 1 ? TAG_WEIGHT : 1;
}

/** Some providers return an enum member in another letter case. */
export function spellsAlike(member: Json, value: Json | undefined): boolean {
  if (typeof member !== "string" || typeof value !== "string") return member === value;
  return member.toLowerCase() === value.toLowerCase();
}
