import type { Json } from "../../runtime/core/json.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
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
import { describeKey, haveSameKey } from "./check-key.js";
import { explainProblem, inDoubt } from "./refusals.js";

/** One version as it was released, and as it is now. `hasOlder`: calls are upgraded to it. */
export function checkEdit(before: Contract, after: Contract, hasOlder: boolean): Finding[] {
  return [
    ...(isSameSchema(before.input, after.input)
      ? []
      : [...checkInput(before, after), ...checkDefaults(before, after)]),
    ...(isSameSchema(before.output, after.output) ? [] : checkOutput(before, after)),
    ...checkKey(before, after),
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

function checkDefaults(before: Contract, after: Contract): Finding[] {
  const [inBefore, inAfter] = [counterpartsIn(before.input), counterpartsIn(after.input)];
  const fallsBack = ({ path, required }: Field): boolean => !required && typeof path.at(-1) === "object";
  const said = (value: Json | undefined): string => (value === undefined ? "none" : canonicalJson(value));
  const at = ({ schema }: Field): Finding["at"] =>
    below(schema.origin ?? placeIn(after.file, "input"), "default");

  const changed = fieldsOf(before.input)
    .filter(fallsBack)
    .flatMap((old) => {
      const fields = inAfter(old).filter(fallsBack);
      const [field] = fields;
      if (!field || fields.some(({ schema }) => said(schema.default) === said(old.schema.default))) return [];
      const message =
        `In ${subjectOf(after)}, the default of \`${old.name}\` was ${said(old.schema.default)} and is now ` +
        `${said(field.schema.default)}, so a call that leaves it out means something else.`;
      return error("default-changed", at(field), message, bumpRemedy(after));
    });

  const { class: kind, key } = before.policy.idempotency;
  if (kind !== "non_idempotent_write" || !key) return changed;
  const isInKey = ({ name }: Field): boolean =>
    key.some((path) => path === "." || name.startsWith(`${path}.`) || name.startsWith(`${path}[`));
  const added = fieldsOf(after.input)
    .filter((field) => fallsBack(field) && field.schema.default !== undefined && isInKey(field))
    .filter((field) => inBefore(field).length === 0 && inBefore(field, field.path.slice(0, -1)).length > 0)
    .map((field) => {
      const message =
        `An action of ${subjectOf(after)} is known by its key fields after defaults, and the new \`${field.name}\` ` +
        "has one. A write that is repeated across the deploy would get a new key, and be done twice.";
      return error(
        "action-key-changed",
        at(field),
        message,
        `Leave this default to the executor. ${bumpRemedy(after).replace("Undo the edit, or", "Or")}`,
      );
    });
  return [...changed, ...added];
}

function checkKey(before: Contract, after: Contract): Finding[] {
  if (before.policy.idempotency.class === "read_only" || haveSameKey(before, after)) return [];
  const message =
    `An action of ${subjectOf(after)} was known by ${describeKey(before)}, and is now known by ${describeKey(after)}. ` +
    "A write that is repeated across the deploy would get a new key, and be done twice.";
  return [error("action-key-changed", placeIn(after.file, "idempotency", "key"), message, bumpRemedy(after))];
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
