import type { IdempotencyClass } from "../../runtime/core/contract.js";
import type { JsonObject } from "../../runtime/core/json.js";
import { error, onKey } from "../diagnostics/finding.js";
import { ANNOTATIONS, type WrittenContract } from "../load/contract-format.js";
import { KEYWORDS } from "../schema/keywords.js";
import type { Metadata } from "./contract.js";
import type { Reading } from "./reading.js";

const DENIAL = /^\s*(false|no?|off|none|never)\.?\s*$/i;

/** Undefined where the contract has none of the keys. */
export function readMetadata(
  written: WrittenContract,
  idempotency: IdempotencyClass | undefined,
  reading: Reading,
): Metadata | undefined {
  const { title, tags = [], owner, deprecated, annotations = {} } = written;
  checkAnnotations(annotations, idempotency, reading);
  if (typeof deprecated === "string" && DENIAL.test(deprecated)) {
    const message = `"${deprecated}" is text, so it would mark the tool as deprecated and give that as the reason.`;
    reading.error(
      "ambiguous-value",
      ["deprecated"],
      message,
      "Write false without quotes, or remove the key.",
    );
  }
  const extensions = readExtensions(written, reading);
  const metadata: Metadata = {
    ...(title && { title }),
    ...(tags.length > 0 && { tags: tags as string[] }),
    ...(owner && { owner }),
    ...(deprecated && { deprecated }),
    ...(Object.keys(annotations).length > 0 && { annotations }),
    ...(Object.keys(extensions).length > 0 && { extensions }),
  };
  return Object.keys(metadata).length > 0 ? metadata : undefined;
}

/** The hints whose value follows from a class. Whether a write destroys anything does not. */
export function impliedHints(idempotency: IdempotencyClass): Record<string, boolean> {
  if (idempotency === "read_only")
    return { readOnlyHint: true, idempotentHint: true, destructiveHint: false };
  return { readOnlyHint: false, idempotentHint: idempotency === "idempotent_write" };
}

/** A client skips its confirmation, or retries, on the word of a hint, so a hint may not belie the class. */
function checkAnnotations(
  annotations: JsonObject,
  idempotency: IdempotencyClass | undefined,
  reading: Reading,
): void {
  for (const [hint, implied] of Object.entries(idempotency ? impliedHints(idempotency) : {})) {
    if (annotations[hint] !== !implied) continue;
    const message = `\`${hint}: ${!implied}\` contradicts the class, which is ${idempotency}.`;
    const remedy = "Remove the hint, which follows from the class, or correct `idempotency`.";
    reading.error("contradictory-annotation", ["annotations", hint], message, remedy);
  }
  for (const key of Object.keys(annotations)) {
    const meant = misspeltAnnotation(key);
    if (!meant) continue;
    const message = `No client reads \`${key}\` in \`annotations\`.`;
    const at = reading.at(["annotations", key]);
    reading.findings.push(onKey(error("unknown-key", at, message, `Did you mean \`${meant}\`?`)));
  }
}

/** Annotations may have any keys, but `readonlyHint` or `read_only` is a slip that would go unchecked. */
export function misspeltAnnotation(key: string): string | undefined {
  const fold = (name: string): string => name.toLowerCase().replace(/[-_ ]|hint$/g, "");
  return Object.keys(ANNOTATIONS.properties ?? {}).find((name) => name !== key && fold(name) === fold(key));
}

function readExtensions(written: WrittenContract, reading: Reading): JsonObject {
  const entries = Object.entries(written).filter(([key]) => key.startsWith("x-"));
  // One that has slipped out of its field would be kept as the author's own, and guard nothing.
  for (const [key] of entries.filter(([key]) => KEYWORDS.has(key))) {
    const message = `\`${key}\` is a schema keyword, and has no effect on a whole contract.`;
    const remedy = "Indent it under the field that it is meant for.";
    reading.findings.push(onKey(error("misplaced-keyword", reading.at([key]), message, remedy)));
  }
  return Object.fromEntries(entries);
}
