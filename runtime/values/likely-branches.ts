import { getOwn, isObject, type Json, type JsonObject, jsonType } from "../core/json.js";
import type { Schema, SchemaDocument, UnionSchema } from "../core/schema.js";
import { allowsType, alternatives, enumOf, propertyOf } from "./schema-tree.js";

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
