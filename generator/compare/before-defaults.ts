import type { Json } from "../../runtime/core/json.js";
import type { ObjectSchema, Schema } from "../../runtime/core/schema.js";
import { applyDefaults, holdsDefaults } from "../../runtime/values/defaults.js";
import { resolve } from "../../runtime/values/schema-tree.js";
import { validatorFor } from "../schema/compile-validator.js";
import { beforeFill } from "./pull-back.js";
import { type Rewrite, rewriteParts } from "./rewrite.js";
import { ALWAYS, all, later, NEVER, not, pattern, when } from "./terms.js";
import { type Translator, undeclaredNames } from "./translate.js";

/** For valid values of a schema: those that are in a term once the schema's defaults are filled in. */
export function beforeDefaults(source: Translator, schema: Schema): Rewrite {
  const { document } = source;
  const below = (child: Schema): Rewrite => beforeDefaults(source, child);
  return (term, wide) => {
    if (term === ALWAYS || term === NEVER || !holdsDefaults(document, schema)) return term;
    switch (schema.kind) {
      case "ref":
        return later(`defaults ${source.label} ${schema.name} ${term.id} ${wide}`, () =>
          below(resolve(document, schema))(term, wide),
        );
      case "union":
        return schema.branches.reduceRight(
          (others, branch) => when(source.term(branch), below(branch)(term, wide), others),
          term,
        );
      case "array":
        return rewriteParts(term, wide, {
          prefix: (schema.prefixItems ?? []).map(below),
          items: below(schema.items),
        });
      case "object":
        return beforeObject(source, schema)(term, wide);
      default:
        return term;
    }
  };
}

function beforeObject(source: Translator, schema: ObjectSchema): Rewrite {
  const { document } = source;
  const { properties, patterns = [], additional } = schema;
  const filled = (field: Schema, value: Json): Json =>
    holdsDefaults(document, field)
      ? applyDefaults({ ...validatorFor(document), document: { ...document, root: field } }, value)
      : value;
  const fills = properties.flatMap(({ name, required, schema: field }) =>
    required || field.default === undefined ? [] : beforeFill(name, filled(field, field.default)),
  );
  const keys = new Map(
    properties
      .filter(({ schema: field }) => holdsDefaults(document, field))
      .map(({ name, schema: field }) => [name, beforeDefaults(source, field)]),
  );
  // An undeclared key takes the defaults of the first pattern that it matches.
  const groups = [...patterns, ...(additional ? [{ pattern: "", schema: additional }] : [])];
  const otherKeys = groups.map((group, index) => ({
    names: all([
      undeclaredNames(schema),
      group.pattern ? pattern(group.pattern) : ALWAYS,
      ...groups.slice(0, index).map((earlier) => not(pattern(earlier.pattern))),
    ]),
    rewrite: beforeDefaults(source, group.schema),
  }));
  return (term, wide) =>
    rewriteParts(
      fills.reduce((current, fill) => fill(current, wide), term),
      wide,
      { keys, otherKeys },
    );
}
