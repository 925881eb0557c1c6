import type { Json } from "../../runtime/core/json.js";
import type { ObjectSchema, Schema } from "../../runtime/core/schema.js";
import { applyDefaults, holdsDefaults } from "../../runtime/values/defaults.js";
import { resolve } from "../../runtime/values/schema-tree.js";
import { validatorFor } from "../schema/compile-validator.js";
import { holdsObject, holdsWithholdable } from "../schema/withholdable.js";
import { beforeFill } from "./pull-back.js";
import { type Rewrite, rewriteParts } from "./rewrite.js";
import { ALWAYS, all, later, NEVER, not, pattern, some, when } from "./terms.js";
import { type Translator, undeclaredNames } from "./translate.js";

/** For valid values of a schema: those that are in a term once the schema's defaults are filled in. */
export function beforeDefaults(source: Translator): Rewrite {
  const { document } = source;
  const { root } = document;
  const rewrite = beforeFilling(source, root, false);
  if (!holdsWithholdable(document, root)) return rewrite;
  // Which defaults are withheld is not worked out, but it is known that the outcome is valid.
  return (term, wide) => rewrite(some([term, not(source.term(root))]), wide);
}

/** `isInRechecked`: a rule further out may withhold defaults here. */
function beforeFilling(source: Translator, schema: Schema, isInRechecked: boolean): Rewrite {
  const { document } = source;
  const isRechecked = isInRechecked || schema.recheck !== undefined;
  const below = (child: Schema): Rewrite => beforeFilling(source, child, isRechecked);
  return (term, wide) => {
    if (term === ALWAYS || term === NEVER || !holdsDefaults(document, schema)) return term;
    switch (schema.kind) {
      case "ref":
        return later(`defaults ${source.label} ${schema.name} ${term.id} ${wide} ${isRechecked}`, () =>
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
        return beforeObject(source, schema, isRechecked)(term, wide);
      default:
        return term;
    }
  };
}

function beforeObject(source: Translator, schema: ObjectSchema, isRechecked: boolean): Rewrite {
  const { document } = source;
  const { properties, patterns = [], additional } = schema;
  const filled = (field: Schema, value: Json): Json =>
    holdsDefaults(document, field)
      ? applyDefaults({ ...validatorFor(document), document: { ...document, root: field } }, value)
      : value;
  const fills = properties.flatMap(({ name, required, withholdable, schema: field }): Rewrite | [] => {
    if (required || field.default === undefined) return [];
    // The default itself then has several forms.
    if (isRechecked && holdsObject(field.default) && holdsWithholdable(document, field))
      return (_, wide) => (wide ? ALWAYS : NEVER);
    const fill = beforeFill(name, filled(field, field.default));
    return withholdable && isRechecked ? (term, wide) => (wide ? some : all)([term, fill(term, wide)]) : fill;
  });
  const keys = new Map(
    properties
      .filter(({ schema: field }) => holdsDefaults(document, field))
      .map(({ name, schema: field }) => [name, beforeFilling(source, field, isRechecked)]),
  );
  // An undeclared key takes the defaults of the first pattern that it matches.
  const groups = [...patterns, ...(additional ? [{ pattern: "", schema: additional }] : [])];
  const otherKeys = groups.map((group, index) => ({
    names: all([
      undeclaredNames(schema),
      group.pattern ? pattern(group.pattern) : ALWAYS,
      ...groups.slice(0, index).map((earlier) => not(pattern(earlier.pattern))),
    ]),
    rewrite: beforeFilling(source, group.schema, isRechecked),
  }));
  return (term, wide) =>
    rewriteParts(
      fills.reduce((current, fill) => fill(current, wide), term),
      wide,
      { keys, otherKeys },
    );
}
