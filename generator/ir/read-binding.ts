import { type Binding, type FieldBinding, isFromKey } from "../../runtime/core/backend.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import { objectsAt } from "../../runtime/values/schema-path.js";
import { suggest } from "../diagnostics/finding.js";
import type { WrittenContract } from "../load/contract-format.js";
import { type Report, readRequest } from "./read-request.js";
import type { Reading } from "./reading.js";

const HTTP_FIELD_KEYS = ["in", "style", "explode", "contentType", "file"] as const;

export function readBinding(
  { backend, name, idempotency }: WrittenContract,
  input: SchemaDocument | undefined,
  reading: Reading,
): Binding | undefined {
  if (!backend) return undefined;
  const report: Report = (place, message, remedy) =>
    reading.error("invalid-backend", ["backend", ...place], message, remedy);
  const { fields: written, ...rest } = backend;
  const entries = Object.entries(written ?? {}).map(([field, how]): [string, FieldBinding] => [
    field,
    typeof how === "string" ? { in: how } : how,
  ]);
  const binding: Binding = { ...rest, ...(entries.length > 0 && { fields: Object.fromEntries(entries) }) };

  if (input) checkSources(entries, input, report);
  if (typeof idempotency === "object" && idempotency.resend && !entries.some(([, how]) => isFromKey(how))) {
    reading.error(
      "invalid-backend",
      ["idempotency", "resend"],
      "`resend` is safe only if the backend gets the idempotency key, and no field carries it.",
      "Add a field such as `Idempotency-Key: { in: header, from: idempotencyKey }` under `backend.fields`, or remove `resend`.",
    );
  }
  if (binding.request !== undefined) return input ? readRequest(binding, input, report) : binding;
  // A `request` of the wrong type has been reported already.
  if (!reading.has(["backend", "request"])) checkMcpKeys(binding, entries, report);
  return { ...binding, tool: binding.tool ?? name };
}

/** Each field's value comes from one place: the input, `from` or `value`. */
function checkSources(entries: [string, FieldBinding][], input: SchemaDocument, report: Report): void {
  const known = new Set(objectsAt(input, []).flatMap(({ properties }) => properties.map(({ name }) => name)));
  for (const [field, { from, value }] of entries) {
    const place = ["fields", field];
    const isSupplied = from !== undefined || value !== undefined;
    if (from !== undefined && value !== undefined)
      report(place, `\`${field}\` has both \`from\` and \`value\`.`, "Keep one of them.");
    else if (isSupplied && known.has(field)) {
      const message = `\`${field}\` is in the input, but \`${from ? "from" : "value"}\` would replace what the model gives.`;
      report(place, message, "Remove it from `input`.");
    } else if (!isSupplied && !known.has(field)) {
      const remedy = suggest(field, known, "Add it to `input`, or give it a `from` or a `value`.");
      report(place, `The input has no field \`${field}\`.`, remedy);
    }
  }
}

function checkMcpKeys(binding: Binding, entries: [string, FieldBinding][], report: Report): void {
  const places = [
    ...(["contentType", "accept"] as const).filter((key) => key in binding).map((key) => [key]),
    ...entries.flatMap(([field, how]) =>
      HTTP_FIELD_KEYS.filter((key) => key in how).map((key) => ["fields", field, key]),
    ),
  ];
  for (const place of places) {
    const message = `\`${place.at(-1)}\` is for an HTTP request, and this backend has no \`request\`.`;
    report(place, message, "Remove it, or give `request` if the backend is an HTTP API.");
  }
}
