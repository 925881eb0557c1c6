import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { nearest } from "../../runtime/values/nearest.js";
import { formatPath, type PathStep } from "../../runtime/values/path.js";
import { schemasAt } from "../../runtime/values/schema-path.js";
import { alternatives } from "../../runtime/values/schema-tree.js";

/** A remedy if the schema has nothing at the path. Where an object lists fields, only those count. */
export function explainMissingPath(document: SchemaDocument, steps: readonly PathStep[]): string | undefined {
  let found: Schema[] = [document.root];
  for (const [index, step] of steps.entries()) {
    const parents = found.flatMap((schema) => alternatives(document, schema));
    const names = parents.flatMap((parent) =>
      parent.kind === "object" ? parent.properties.map(({ name }) => name) : [],
    );
    found = [...new Set(parents.flatMap((parent) => schemasAt(document, [step], parent)))];
    const unlisted = typeof step === "object" && names.length > 0 && !names.includes(step.key);
    if (found.length > 0 && !(unlisted && found.every(({ kind }) => kind === "any"))) continue;

    const key = typeof step === "object" ? nearest(step.key, names) : undefined;
    if (key !== undefined) return `Did you mean \`${formatPath(steps.with(index, { key }))}\`?`;
    const parent = index === 0 ? "The root" : `\`${formatPath(steps.slice(0, index))}\``;
    if (parents.some(({ kind }) => kind === "array"))
      return `${parent} is a list: write \`[]\` after it for its items.`;
    if (names.length > 0) return `${parent} has the fields ${[...new Set(names)].join(", ")}.`;
    return `${parent} has no ${typeof step === "object" ? "fields" : step}.`;
  }
  return undefined;
}
