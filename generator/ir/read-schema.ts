import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import { below, error, onKey } from "../diagnostics/finding.js";
import type { ReferencedFiles } from "../load/references.js";
import { normalise } from "../schema/normalise.js";
import { isWrittenInOutput, readChoices } from "./read-choices.js";
import type { Reading } from "./reading.js";
import { checkSpellings } from "./spellings.js";

type Role = "input" | "output";

/** Stands in for the reason why a file is refused when that file has errors of its own to show. */
const BROKEN = "\0broken";

/** Mistakes in a schema after which its fields are still known. */
const LEAVES_SHAPE_WHOLE = new Set([
  "invalid-default",
  "invalid-example",
  "invalid-pattern",
  "unknown-format",
]);

/** Undefined where the schema is absent or damaged, so that nothing is checked against a part of it. */
export function readSchema(
  role: Role,
  reading: Reading,
  referenced: ReferencedFiles,
): SchemaDocument | undefined {
  if (!reading.has([role])) return undefined;
  const { document, findings } = normalise({
    origin: reading.at([role]),
    role,
    read: (file) => {
      const source = file === reading.source.file ? reading.source : referenced.get(file);
      const isNew = source !== reading.source && !reading.references.has(file);
      if (isNew) reading.references.add(file);
      if ("refused" in source) return source;
      if (isNew) reading.findings.push(...source.parsed.findings, ...checkSpellings(source));
      const { value } = source.parsed;
      return value === undefined ? { refused: BROKEN } : { value };
    },
  });
  reading.findings.push(...findings.filter(({ message }) => !message.includes(BROKEN)));
  forEachSchema(document, (schema) => readSafeguards(schema, role, reading));
  return findings.every(({ code }) => LEAVES_SHAPE_WHOLE.has(code))
    ? readChoices(document, role, reading)
    : undefined;
}

/** Notes the tools that `x-from` names, and finds the places where it or `x-sensitive` would guard nothing. */
function readSafeguards(schema: Schema, role: Role, reading: Reading): void {
  const { from = [], origin = reading.at([role]) } = schema;
  if (
    schema.kind === "object" &&
    schema.properties.some(({ name, schema }) => name === "x-sensitive" && schema.kind === "any")
  ) {
    const at = below(origin, "properties", "x-sensitive");
    const message = "Directly under `properties`, `x-sensitive` is a field's name and hides nothing.";
    reading.findings.push(
      onKey(error("misplaced-keyword", at, message, "Indent it under the field that it is meant for.")),
    );
  }
  if (from.length === 0) return;
  const at = below(origin, "x-from");
  if (role === "input") {
    for (const [index, { tool, path }] of from.entries()) {
      reading.mentions.push({ role: "x-from", tool, path, at: from.length > 1 ? below(at, index) : at });
    }
  } else if (isWrittenInOutput(at, reading)) {
    const remedy = "Put it on the input field of the tool that takes this value.";
    reading.findings.push(
      onKey(
        error("misplaced-keyword", at, "`x-from` checks arguments, and has no effect in an output.", remedy),
      ),
    );
  }
}
