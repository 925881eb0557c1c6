import { isObject, type Json, type JsonObject } from "../../runtime/core/json.js";

/** What providers count in a lowered schema. */
export interface Measures {
  properties: number;
  optionalFields: number;
  unions: number;
  /** In property names, definition names and enum values. */
  characters: number;
  enums: { values: number; characters: number }[];
}

export function measure(root: JsonObject): Measures {
  const measures: Measures = { properties: 0, optionalFields: 0, unions: 0, characters: 0, enums: [] };
  const lengthOf = (texts: Json[]): number =>
    texts.reduce<number>((sum, text) => sum + String(text).length, 0);
  const visit = (schema: Json | undefined): void => {
    if (!isObject(schema)) return;
    const {
      properties = {},
      $defs = {},
      required = [],
      anyOf = [],
      prefixItems = [],
    } = schema as {
      [Key in "properties" | "$defs"]?: JsonObject;
    } & { [Key in "required" | "anyOf" | "prefixItems"]?: Json[] };
    const names = Object.keys(properties);
    measures.properties += names.length;
    measures.optionalFields += names.length - required.length;
    measures.characters += lengthOf(names) + lengthOf(Object.keys($defs));
    if (anyOf.length > 0 || Array.isArray(schema.type)) measures.unions++;
    if (Array.isArray(schema.enum)) {
      measures.enums.push({ values: schema.enum.length, characters: lengthOf(schema.enum) });
      measures.characters += lengthOf(schema.enum);
    }
    for (const parts of [Object.values(properties), Object.values($defs), anyOf, prefixItems])
      parts.forEach(visit);
    visit(schema.items);
    visit(schema.additionalProperties);
  };
  visit(root);
  return measures;
}
