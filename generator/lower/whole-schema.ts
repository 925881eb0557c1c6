import type { JsonObject } from "../../runtime/core/json.js";
import type { ObjectSchema, Property, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { describeEnum, describeRule } from "../../runtime/values/describe.js";
import {
  alternatives,
  rulesOf,
  schemaOfKey,
  tagsOf,
  undeclaredSchemas,
} from "../../runtime/values/schema-tree.js";
import { toJsonSchema } from "../../runtime/values/to-json-schema.js";
import { choiceMark } from "./choices.js";
import type { NameRule } from "./dialects.js";
import type { LoweredInput } from "./lower-schema.js";
import { sentence } from "./lowered.js";
import { renameFields } from "./rename-fields.js";

interface WholeInput extends Omit<LoweredInput, "schema"> {
  /** With the names that travel. */
  document: SchemaDocument;
}

/**
 * An input for a dialect that has all of JSON Schema. Only the root is made a plain object: MCP clients hand
 * it to providers that refuse every request with a union or `allOf` there.
 */
export function wholeInput(document: SchemaDocument, names: NameRule | undefined): WholeInput {
  const forms = alternatives(document, document.root).filter((form) => form.kind === "object");
  const [first] = forms as [ObjectSchema];
  const { rules: _, ...plain } = forms.length === 1 ? first : merge(forms);
  const { document: shown, codec, keyOf } = renameFields({ ...document, root: plain }, document, names);
  const notes =
    forms.length === 1
      ? rulesOf(first).map((rule) => sentence(describeRule(rule, keyOf)))
      : [
          `Give the fields of one of these forms: ${forms.map((form) => `(${describeForm(form, keyOf)})`).join(", ")}.`,
        ];
  return { document: shown, codec, notes };
}

export function wholeSchema(document: SchemaDocument): JsonObject {
  const extra = (node: Schema): JsonObject => ({
    ...choiceMark(node),
    ...(node.header && { "x-mcp-header": node.header }),
  });
  return toJsonSchema(document, { extra });
}

function merge(forms: ObjectSchema[]): ObjectSchema {
  const names = new Set(forms.flatMap(({ properties }) => properties.map(({ name }) => name)));
  const properties = [...names].map((name): Property => {
    const schema = either(forms.flatMap((form) => schemaOfKey(form, name) ?? []));
    const required = forms.every((form) => form.properties.some((own) => own.name === name && own.required));
    return required ? { name, required, schema } : { name, schema };
  });
  const isOpen = forms.some((form) => undeclaredSchemas(form).length > 0);
  return { kind: "object", properties, ...(isOpen && { additional: { kind: "any" } }) };
}

function either(schemas: Schema[]): Schema {
  const keyOf = (schema: Schema): string =>
    JSON.stringify(schema, (key, value) => (key === "check" || key === "origin" ? undefined : value));
  const distinct = [...new Map(schemas.map((schema) => [keyOf(schema), schema])).values()];
  // A branch with a check is written out by itself; no validator is made from this union.
  return distinct.length === 1
    ? (distinct[0] as Schema)
    : { kind: "union", branches: distinct.map((schema) => ({ ...schema, check: 0 })) };
}

function describeForm(form: ObjectSchema, keyOf: (name: string) => string): string {
  const tags = new Map(tagsOf(form).map(({ key, values }) => [key, values]));
  const fields = form.properties.map(({ name, required }) => {
    const values = tags.get(name);
    return values?.length === 1
      ? `${keyOf(name)} = ${describeEnum(values)}`
      : `${required ? "" : "optional "}${keyOf(name)}`;
  });
  return [fields.join(", ") || "no fields", ...rulesOf(form).map((rule) => describeRule(rule, keyOf))].join(
    "; ",
  );
}
