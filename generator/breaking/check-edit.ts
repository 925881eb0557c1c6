import type { Schema } from "../../runtime/core/schema.js";
import { formatPath } from "../../runtime/values/path.js";
import { schemasAt } from "../../runtime/values/schema-path.js";
import { passageOf } from "../../runtime/values/shim-plan.js";
import { compare } from "../compare/compare.js";
import { counterpartsIn, type Field, fieldsOf } from "../compare/fields.js";
import { isSameSchema } from "../compare/same.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, placeIn, warning } from "../diagnostics/finding.js";
import { showValue } from "../diagnostics/print.js";
import type { Contract } from "../ir/contract.js";
import { changedDefaults } from "./changed-defaults.js";
import { describeKey, hasLastingKey, haveSameKey, newDefaultsInKey } from "./check-key.js";
import { explainProblem, inDoubt } from "./refusals.js";

/**
 * One version as it was released, and as it is now. `hasOlder`: calls are upgraded to it. `hasKey`: the tool's
 * calls are compared, which depends on the class of its newest version and not of this one.
 */
export function checkEdit(before: Contract, after: Contract, hasOlder: boolean, hasKey: boolean): Finding[] {
  return [
    ...(isSameSchema(before.input, after.input)
      ? []
      : [...checkInput(before, after), ...checkDefaults(before, after), ...checkKeyDefaults(before, after)]),
    ...(isSameSchema(before.output, after.output) ? [] : checkOutput(before, after)),
    ...(hasKey ? checkKey(before, after) : []),
    ...(hasOlder ? checkSteps(before, after) : []),
  ];
}

function subjectOf({ name, version }: Contract): string {
  return `version ${version} of ${name}`;
}

export function bumpRemedy({ name }: Contract): string {
  return `Undo the edit, or move it into a new version with \`toolc bump ${name} --against <release>\`.`;
}

function checkInput(before: Contract, after: Contract): Finding[] {
  const passage = passageOf(before, after, "input");
  const comparison = compare(passage);
  const whole = placeIn(after.file, "input");
  if (comparison.verdict === "yes") return [];
  if (comparison.verdict === "undecided") {
    const message = `toolc cannot decide whether ${subjectOf(after)} still accepts all that it did${inDoubt(comparison.fields)}`;
    return [
      warning("comparison-undecided", whole, message, "If it may not, make the change in a new version."),
    ];
  }
  return comparison.refusals.flatMap((refusal) => {
    if (!("problem" in refusal)) return [];
    const { demand, at } = explainProblem(passage, refusal.problem);
    const message = `A call that ${subjectOf(after)} accepted is refused, since now ${demand}.`;
    return { ...error("input-refused", at ?? whole, message, bumpRemedy(after)), witness: refusal.witness };
  });
}

function checkKeyDefaults(before: Contract, after: Contract): Finding[] {
  const inBefore = counterpartsIn(before.input);
  // A field that was there before has been reported for its default.
  return newDefaultsInKey(before, after)
    .filter((field) => inBefore(field).length === 0)
    .map(({ name, schema }) => {
      const message =
        `An action of ${subjectOf(after)} is known by its key fields after defaults, and the new \`${name}\` ` +
        "has one. A write that is repeated across the deploy would get a new key, and be done twice.";
      const remedy = `Leave this default to the executor. ${keyRemedy(before, after).replace("Undo the edit, or", "Or")}`;
      return error("action-key-changed", placeOfDefault(after, schema), message, remedy);
    });
}

function checkDefaults(before: Contract, after: Contract): Finding[] {
  return changedDefaults(before.input, after.input).map(({ name, was, is, schema }) => {
    const message =
      `In ${subjectOf(after)}, the default of \`${name}\` was ${was} and is now ${is}, ` +
      "so a call that leaves it out means something else.";
    return error("default-changed", placeOfDefault(after, schema), message, bumpRemedy(after));
  });
}

function placeOfDefault({ file }: Contract, { origin }: Schema): Finding["at"] {
  return below(origin ?? placeIn(file, "input"), "default");
}

function checkKey(before: Contract, after: Contract): Finding[] {
  if (haveSameKey(before, after)) return [];
  const message =
    `An action of ${subjectOf(after)} was known by ${describeKey(before)}, and is now known by ${describeKey(after)}. ` +
    "A write that is repeated across the deploy would get a new key, and be done twice.";
  const remedy = keyRemedy(before, after);
  return [error("action-key-changed", placeIn(after.file, "idempotency", "key"), message, remedy)];
}

function keyRemedy(before: Contract, after: Contract): string {
  return hasLastingKey(before) ? "Undo the edit, or make this a new tool." : bumpRemedy(after);
}

function checkOutput(before: Contract, after: Contract): Finding[] {
  const passage = passageOf(before, after, "output");
  const comparison = compare(passage);
  const at = placeIn(after.file, "output");
  const report = (change: string, example = ""): Finding =>
    warning(
      "output-schema-changed",
      at,
      `The result of ${subjectOf(after)} has changed: ${change}. MCP clients and code that rely on the released output are affected.${example}`,
      bumpRemedy(after),
    );
  if (comparison.verdict === "undecided") {
    const message = `toolc cannot decide whether every result of ${subjectOf(after)} fits its released output${inDoubt(comparison.fields)}`;
    return [
      warning("comparison-undecided", at, message, "If some may not, make the change in a new version."),
    ];
  }
  const isGone = (path: Field["path"]): boolean => schemasAt(passage.source, path).length === 0;
  const gone = fieldsOf(passage.target).filter(
    ({ path }) => typeof path.at(-1) === "object" && isGone(path) && !isGone(path.slice(0, -1)),
  );
  const names = new Set(gone.map(({ path }) => formatPath(path)));
  const misfits = (comparison.verdict === "no" ? comparison.refusals : []).flatMap((refusal) => {
    const explained = "problem" in refusal && explainProblem(passage, refusal.problem);
    if (!explained || names.has(explained.field)) return [];
    return report(
      `it may break the released rule that ${explained.demand}`,
      ` For example: ${showValue(refusal.witness)}.`,
    );
  });
  return [...[...names].map((name) => report(`\`${name}\` is gone`)), ...misfits];
}

function checkSteps(before: Contract, after: Contract): Finding[] {
  const acting = ({ changes }: Contract): string =>
    JSON.stringify(changes.filter(({ step }) => step !== "narrow"));
  if (acting(before) === acting(after)) return [];
  const message = `The steps of ${subjectOf(after)} have changed, so conversations on older versions are carried over in another way.`;
  const remedy =
    "An approval that is pending lapses if its input comes out differently. Undo the edit unless it is a fix.";
  return [warning("steps-changed", placeIn(after.file, "changes"), message, remedy)];
}
