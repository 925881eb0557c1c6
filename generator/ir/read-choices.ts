import type { Origin, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { formatPath, type PathStep } from "../../runtime/values/path.js";
import { alternatives, forEachSchema, someSchema } from "../../runtime/values/schema-tree.js";
import { below, error, onKey } from "../diagnostics/finding.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import type { Reading } from "./reading.js";

const hasChoices = ({ choices }: Schema): boolean => choices !== undefined;

/** Gives each string with `x-choices` its path, and reports the places where the keyword cannot work. */
export function readChoices(
  document: SchemaDocument,
  role: "input" | "output",
  reading: Reading,
): SchemaDocument {
  if (!someSchema(document, document.root, hasChoices)) return document;
  const refuse = ({ origin = reading.at([role]) }: Schema, message: string, remedy: string): void => {
    reading.findings.push(onKey(error("misplaced-keyword", below(origin, "x-choices"), message, remedy)));
  };
  if (role === "output") {
    forEachSchema(document, (schema) => {
      if (hasChoices(schema) && isWrittenInOutput(schema.origin, reading))
        refuse(schema, "`x-choices` checks arguments, and has no effect in an output.", "Remove it.");
    });
    return withoutAnnotation(document, "choices");
  }

  const inRecursion = new Set<Schema>();
  for (const definition of Object.values(document.definitions ?? {}))
    forEachSchema(document, (schema) => hasChoices(schema) && inRecursion.add(schema), definition);
  for (const schema of inRecursion)
    refuse(
      schema,
      "A field of a recursive schema has no one path to give choices for.",
      "Check it in the executor's `check`.",
    );

  const name = ({ choices, ...node }: Schema, path: PathStep[], isInherited = false): Schema => {
    const schema = node as Schema;
    const isChosen = isInherited || choices !== undefined;
    const forms =
      choices === undefined ? [] : alternatives(document, schema).filter(({ kind }) => kind !== "null");
    if (forms.some(({ kind }) => kind !== "string"))
      refuse(
        schema,
        "`x-choices` is for a string.",
        "Write `type: string` beside it. For a list, put it under `items`.",
      );
    else if (forms.some((form) => "enum" in form))
      refuse(schema, "This string has both fixed values and `x-choices`.", "Remove `enum` or `x-choices`.");
    switch (schema.kind) {
      case "string":
        return isChosen ? { ...schema, choices: formatPath(path) } : schema;
      case "union":
        return { ...schema, branches: schema.branches.map((branch) => name(branch, path, isChosen)) };
      case "array":
        if (schema.prefixItems)
          schema.prefixItems = schema.prefixItems.map((item) => name(item, [...path, "items"]));
        return { ...schema, items: name(schema.items, [...path, "items"]) };
      case "object":
        if (schema.additional) schema.additional = name(schema.additional, [...path, "values"]);
        if (schema.patterns)
          schema.patterns = schema.patterns.map((entry) => ({
            ...entry,
            schema: name(entry.schema, [...path, "values"]),
          }));
        return {
          ...schema,
          properties: schema.properties.map((field) => ({
            ...field,
            schema: name(field.schema, [...path, { key: field.name }]),
          })),
        };
      default:
        return schema;
    }
  };
  return { ...document, root: name(document.root, []) };
}

/** A schema that inputs and outputs share may carry a keyword for the inputs' sake. */
export function isWrittenInOutput(origin: Origin | undefined, { source }: Reading): boolean {
  return origin?.file === source.file && /^\/output(?!\/\$defs\/)/.test(origin.pointer);
}
