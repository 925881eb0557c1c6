import type { Change } from "../../runtime/core/contract.js";
import { type Operation, type Passage, passageOf, planShim } from "../../runtime/values/shim-plan.js";
import { compare, type Refusal } from "../compare/compare.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, hasErrors, placeIn, warning } from "../diagnostics/finding.js";
import { showValue } from "../diagnostics/print.js";
import { type Contract, neighboursOf, type ToolContracts } from "../ir/contract.js";
import { checkKey } from "./check-key.js";
import { checkSteps, stepOrigin } from "./check-steps.js";
import { explainProblem, inDoubt } from "./refusals.js";

/** Whether each version's steps carry the calls of the version before it, and carry the results back. */
export function checkChanges(tool: ToolContracts): Finding[] {
  return neighboursOf(tool).flatMap(([older, newer]) => [
    ...checkSide(older, newer, "input"),
    ...checkSide(older, newer, "output"),
  ]);
}

function checkSide(older: Contract, newer: Contract, side: Change["in"]): Finding[] {
  const passage = passageOf(older, newer, side);
  const operations = planShim(newer.changes, passage);
  const faults = checkSteps(older, newer, passage, operations);
  // What a faulty step then fails to carry is no news.
  if (hasErrors(faults)) return faults;
  const keys = side === "input" ? checkKey(older, newer, operations) : [];
  return [...faults, ...keys, ...checkArrival(older, newer, passage, operations)];
}

function checkArrival(
  older: Contract,
  newer: Contract,
  passage: Passage,
  operations: Operation[],
): Finding[] {
  const { side } = passage;
  const comparison = compare(passage, operations);
  if (comparison.verdict === "yes") return [];
  if (comparison.verdict === "no")
    return comparison.refusals.map((refusal) => report(older, newer, passage, refusal));
  const claim =
    side === "input"
      ? `every call to version ${older.version} of ${newer.name} is valid in version ${newer.version}`
      : `every result of version ${newer.version} of ${newer.name} fits version ${older.version}`;
  const message = `toolc cannot decide whether ${claim}${inDoubt(comparison.fields)}`;
  const remedy =
    side === "input"
      ? "Each call is still validated before it runs. If some may be refused, say so with a `narrow` step."
      : "If some may not, say so with a `narrow` step and `in: output`.";
  return [warning("comparison-undecided", placeIn(newer.file, side), message, remedy)];
}

function report(older: Contract, newer: Contract, passage: Passage, refusal: Refusal): Finding {
  const { witness } = refusal;
  // A diagnostic's witness is always an input.
  const example = `For example: ${showValue(witness)}.`;
  if ("blocked" in refusal) {
    const { message, operation } = refusal.blocked;
    const at = stepOrigin(newer, operation);
    const remedy = "First `rename` or `drop` what is in the way, or `convert` the object that holds both.";
    return passage.side === "input"
      ? { ...error("step-overwrites", at, message, remedy), witness }
      : warning("output-not-carried", at, `${message} Such a result is withheld. ${example}`, remedy);
  }

  const { field, demand, at } = explainProblem(passage, refusal.problem);
  if (passage.side === "output") {
    const message =
      `Conversations on version ${older.version} of ${newer.name} may get a result that does not fit it: ` +
      `there, ${demand}. ${example}`;
    const remedy = `Add a step with \`in: output\` that gives \`${field}\` its old form, or \`narrow\` it to accept this.`;
    return warning("output-not-carried", placeIn(newer.file, "output"), message, remedy);
  }
  const message = `A valid call to version ${older.version} of ${newer.name} would be refused: in version ${newer.version}, ${demand}.`;
  const remedy = `Under \`changes\`, add ${stepsFor(refusal.problem.keyword, field)}, or \`narrow: ${field}\` to refuse such calls on purpose.`;
  return { ...error("input-not-carried", at ?? placeIn(newer.file, "input"), message, remedy), witness };
}

function stepsFor(keyword: string, field: string): string {
  if (keyword === "required") return `a \`rename\` to \`${field}\`, a \`set\` that gives it a value`;
  if (keyword === "additionalProperties" && !field.endsWith("*"))
    return `a \`rename\` from \`${field}\`, \`drop: ${field}\``;
  return keyword === "enum" ? `a \`map\` for \`${field}\`` : `\`convert: ${field}\``;
}
