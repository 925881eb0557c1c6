import { isObject, type Json, type JsonObject, pointerKeys } from "../../../runtime/core/json.js";
import { KEYWORDS } from "../../schema/keywords.js";
import type { Located } from "../tool-list.js";
import { member, members } from "./description.js";
import type { Merged } from "./merge.js";
import { isPresenceRule } from "./unions.js";

/** Keywords that hold schemas which are not merged with those of other parts. */
const RULES = [
  "not",
  "if",
  "then",
  "else",
  "contains",
  "propertyNames",
  "dependentSchemas",
  "patternProperties",
  "prefixItems",
  "items",
  "additionalItems",
  "unevaluatedItems",
  "unevaluatedProperties",
];

/** Each part's conditions, tuples and rules of presence, as a group of keywords. */
export function rulesOf(merged: Merged, prepare: (schema: Located) => JsonObject): JsonObject[] {
  const test = (held: Located): Json => {
    if (!isObject(held.value)) return held.value;
    const schema = prepare(held);
    // A type that is only implied would change what the test says of other values.
    if (held.value.type === undefined && held.value.$ref === undefined) delete schema.type;
    // A secret is marked where its field is declared.
    for (const field of Object.values(schema.properties ?? {})) delete field["x-sensitive"];
    return schema;
  };
  const ruleOf = (name: string, held: Located): Json => {
    if (Array.isArray(held.value)) return members(held).map(([, item]) => prepare(item));
    if (name.startsWith("unevaluated") && isObject(held.value)) return prepare(held);
    if (KEYWORDS.get(name)?.holds !== "schema-map") return test(held);
    return Object.fromEntries(members(held).map(([key, part]) => [key, test(part)]));
  };
  const conditions = merged.parts.map((part) =>
    RULES.flatMap((name) => {
      const held = Object.hasOwn(part.value, name) && member(part, name);
      // The merged object is closed anyway.
      if (name === "unevaluatedProperties" && part.value[name] === false) return [];
      return held && (name !== "items" || Array.isArray(held.value)) ? [[name, ruleOf(name, held)]] : [];
    }),
  );
  const presence = merged.unions
    .filter(({ list }) => isPresenceRule(list))
    .map(({ list }) => [[pointerKeys(list.at.pointer).at(-1), list.value]]);
  return [...conditions, ...presence].map((entries) => Object.fromEntries(entries));
}
