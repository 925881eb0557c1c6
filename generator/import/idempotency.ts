import type { IdempotencyClass } from "../../runtime/core/contract.js";
import { annotationsOf } from "./metadata.js";
import { nameReads } from "./reading-name.js";
import type { ListedTool } from "./tool-list.js";

export interface ClassOptions {
  /** `repeatable` makes every write that is not idempotent a `repeatable_write`: for files, shells and browsers. */
  writes?: "repeatable";
}

/** The contract's `idempotency`: what the annotations say, or else a guess that is marked as one. */
export function idempotencyOf(
  tool: ListedTool,
  { writes }: ClassOptions,
): IdempotencyClass | { class: IdempotencyClass; assumed: true } {
  const { readOnlyHint: readOnly, idempotentHint: idempotent } = annotationsOf(tool);
  if (readOnly === true) return "read_only";
  if (idempotent === true) return "idempotent_write";
  const write = writes === "repeatable" ? "repeatable_write" : "non_idempotent_write";
  if (readOnly === false || idempotent === false) return write;
  // A name proves nothing, so a likely read gets the class that runs every call and claims nothing.
  return { class: nameReads(tool.name.value) ? "repeatable_write" : write, assumed: true };
}
