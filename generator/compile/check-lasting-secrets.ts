import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { type PathStep, stepsOf } from "../../runtime/values/path.js";
import { schemasAt } from "../../runtime/values/schema-path.js";
import { resolve, someSchema } from "../../runtime/values/schema-tree.js";
import { fieldsOf } from "../compare/fields.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { placeIn, warning } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";

const EFFECT = "Pruning keeps a digest of it for good, and a short secret can be guessed from its digest.";

/** Warns where a sensitive value identifies an action beyond its task. */
export function checkLastingSecrets({ file, input, policy }: Contract): Finding[] {
  const { key, scope } = policy.idempotency;
  if (scope !== "conversation" && scope !== "principal") return [];
  if (key) {
    return key.flatMap((path, index) => {
      if (!touchesSensitive(input, stepsOf(path))) return [];
      const message = `The key field \`${path}\` has an \`x-sensitive\` value, and identifies the action beyond its task. ${EFFECT}`;
      const remedy =
        "Identify the action by fields that are not sensitive, such as an id, or use `scope: task`.";
      return warning("sensitive-key", placeIn(file, "idempotency", "key", index), message, remedy);
    });
  }
  const secret = fieldsOf(input).find(({ sensitiveBy }) => sensitiveBy !== undefined);
  if (!secret) return [];
  const message = `With no \`key\`, all arguments identify the action beyond its task, and \`${secret.name}\` is \`x-sensitive\`. ${EFFECT}`;
  const remedy = "Add a `key` of fields that are not sensitive, or use `scope: task`.";
  return [warning("sensitive-key", placeIn(file, "idempotency", "scope"), message, remedy)];
}

/** Whether the value at the path is sensitive, lies inside one that is, or holds one. */
function touchesSensitive(document: SchemaDocument, path: readonly PathStep[]): boolean {
  const liesInside = (schema: Schema, steps: readonly PathStep[]): boolean => {
    if (schema.sensitive) return schemasAt(document, steps, schema).length > 0;
    if (schema.kind === "ref") return liesInside(resolve(document, schema), steps);
    if (schema.kind === "union") return schema.branches.some((branch) => liesInside(branch, steps));
    const parts = steps.length > 0 ? schemasAt(document, steps.slice(0, 1), schema) : [];
    return parts.some((part) => liesInside(part, steps.slice(1)));
  };
  return (
    liesInside(document.root, path) ||
    schemasAt(document, path).some((field) =>
      someSchema(document, field, ({ sensitive }) => sensitive === true),
    )
  );
}
