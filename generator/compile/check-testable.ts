import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { seededRandom } from "../../runtime/values/random.js";
import { knownValue, samplePart } from "../../runtime/values/sample.js";
import { rulesOf, someSchema } from "../../runtime/values/schema-tree.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { onKey, placeIn, warning } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { validatorFor } from "../schema/compile-validator.js";

/** Whether a sample that was drawn for this node may still be refused. */
function needsValidator(schema: Schema): boolean {
  if (schema.kind === "union") return schema.exclusive === true;
  return rulesOf(schema).length > 0 || (schema.kind === "object" && schema.minProperties !== undefined);
}

function canMakeUp(document: SchemaDocument): boolean {
  const validator = validatorFor(document);
  const isPlain = !someSchema(document, document.root, needsValidator);
  if (isPlain && samplePart(validator, document.root, seededRandom(1), "minimal") !== undefined) return true;
  return knownValue(validator) !== undefined;
}

/** Asks for an example wherever the generated tests would have no valid value to start from. */
export function checkTestable(contract: Contract, isNewest: boolean): Finding[] {
  const { file, examples } = contract;
  // A stand-in answers in the newest version only.
  const sides = isNewest ? (["input", "output"] as const) : (["input"] as const);
  return sides.flatMap((side) => {
    const document = contract[side];
    if (!document || examples.some((example) => example[side] !== undefined) || canMakeUp(document))
      return [];
    const message = `No valid ${side} could be made up, so the generated tests that need one are skipped.`;
    const remedy = `Add an entry with an \`${side}\` to \`examples\`.`;
    return onKey(warning("example-needed", placeIn(file, side), message, remedy));
  });
}
