import type { Annotations, Rule, Schema, SchemaDocument } from "../../runtime/core/schema.js";

/** A copy of one node with each schema directly inside it changed, those of its rules too. */
export function mapChildren(schema: Schema, change: (child: Schema) => Schema): Schema {
  const copy = { ...schema };
  if (copy.kind === "union") copy.branches = copy.branches.map((branch) => change(branch));
  if (copy.kind === "array") {
    if (copy.prefixItems) copy.prefixItems = copy.prefixItems.map((item) => change(item));
    copy.items = change(copy.items);
  }
  if (copy.kind === "object") {
    copy.properties = copy.properties.map((property) => ({ ...property, schema: change(property.schema) }));
    if (copy.patterns)
      copy.patterns = copy.patterns.map((entry) => ({ ...entry, schema: change(entry.schema) }));
    if (copy.additional) copy.additional = change(copy.additional);
  }
  if ("rules" in copy && copy.rules) copy.rules = copy.rules.map((rule) => mapRule(rule, change));
  return copy;
}

function mapRule(rule: Rule, change: (child: Schema) => Schema): Rule {
  if ("schema" in rule) return { ...rule, schema: change(rule.schema) };
  if ("schemas" in rule) return { ...rule, schemas: rule.schemas.map((schema) => change(schema)) };
  if (rule.rule === "enum") return rule;
  const { condition, consequent, alternative } = rule;
  return {
    rule: "if",
    condition: change(condition),
    consequent: change(consequent),
    alternative: change(alternative),
  };
}

/** A copy of a schema in which no node has this annotation. */
export function withoutAnnotation(document: SchemaDocument, annotation: keyof Annotations): SchemaDocument {
  const strip = (node: Schema): Schema => {
    const { [annotation]: _, ...schema } = node;
    return mapChildren(schema as Schema, strip);
  };
  const root = strip(document.root);
  if (!document.definitions) return { ...document, root };
  const entries = Object.entries(document.definitions).map(([name, schema]) => [name, strip(schema)]);
  return { ...document, root, definitions: Object.fromEntries(entries) };
}
