import { hasErrors } from "../../generator/diagnostics/finding.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { normalise } from "../../generator/schema/normalise.js";

/** Normalises a schema that stands alone in a file, beside any other `files`. */
export function readSchema(schema, role = "input", files = {}) {
  const all = { "tool.yaml": schema, ...files };
  const read = (file) =>
    Object.hasOwn(all, file) ? { value: all[file] } : { refused: "There is no such file." };
  return normalise({ origin: { file: "tool.yaml", pointer: "" }, role, read });
}

export function documentOf(schema, role = "input", files = {}) {
  const { document, findings } = readSchema(schema, role, files);
  if (hasErrors(findings))
    throw new Error(findings.map(({ at, message }) => `${at.pointer}: ${message}`).join("\n"));
  return document;
}

export const validatorOf = (schema, role = "input") => validatorFor(documentOf(schema, role));

export const object = (properties, required = [], more = {}) => ({
  type: "object",
  properties,
  required,
  ...more,
});

/** A contract in the IR, around an input. */
export const contractOf = (input, fields = {}) => ({
  file: "tool.yaml",
  name: "tool",
  version: 1,
  purpose: "Does one thing.",
  useWhen: [],
  notFor: [],
  policy: { idempotency: { class: "read_only", scope: "task" }, dependsOn: [], errors: [] },
  input: input.root ? input : documentOf(input),
  examples: [],
  changes: [],
  ...fields,
});
