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

/** Asks for an example where the tests of an older version would have no valid input to upgrade. */
export function checkTestable({ file, examples, input }: Contract): Finding[] {
  if (examples.length > 0 || canMakeUp(input)) return [];
  const message = "No valid input could be made up, so the generated tests of this version are skipped.";
  return [onKey(warning("example-needed", placeIn(file, "input"), message, "Add an entry to `examples`."))];
}
