import { type Binding, isFromKey } from "../../runtime/core/backend.js";
import { getOwn, type Json } from "../../runtime/core/json.js";
import { jsonEqual } from "../../runtime/values/canonical.js";
import { listOf } from "../../runtime/values/describe.js";
import { passageOf } from "../../runtime/values/shim-plan.js";
import { explainProblem, inDoubt } from "../breaking/refusals.js";
import { compare } from "../compare/compare.js";
import { counterpartsIn, fieldsOf } from "../compare/fields.js";
import { isSameSchema } from "../compare/same.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import { showValue } from "../diagnostics/print.js";
import { type Contract, checkedOutputOf } from "../ir/contract.js";
import { type Imprint, imprintOf } from "./record.js";

const MAX_NAMED = 5;
const MAX_QUOTED = 300;
const REVIEW =
  "To see it whole, import the tool with --out into another folder. Edit the contract, or keep it with --accept.";
const FOLLOW = "Make the contract agree; if it is released, in a new version, with `toolc bump`.";

/** What the source has changed of one tool. */
export function checkSourceChanges(ours: Contract, theirs: Contract, imprint: Imprint): Finding[] {
  const now = imprintOf(theirs);
  const hasChanged = (part: keyof Imprint): boolean => imprint[part] !== now[part];
  return [
    ...(hasChanged("text") && ours.purpose !== theirs.purpose ? [describedAnew(ours, theirs)] : []),
    ...(hasChanged("effect") ? [...checkEffect(ours, theirs), ...checkBinding(ours, theirs)] : []),
    ...(hasChanged("input") && !isSameSchema(ours.input, theirs.input) ? checkInput(ours, theirs) : []),
    ...(hasChanged("output") && !isSameSchema(ours.output, theirs.output) ? checkOutput(ours, theirs) : []),
  ];
}

function describedAnew({ name, file }: Contract, { purpose }: Contract): Finding {
  const message = `The source describes ${name} in other words: ${JSON.stringify(purpose.length > MAX_QUOTED ? `${purpose.slice(0, MAX_QUOTED)}...` : purpose)}.`;
  return warning("source-changed", placeIn(file, "purpose"), message, REVIEW);
}

/** The classes, from the one that lets the gateway do most to the one that guards most. */
const BY_CAUTION = ["read_only", "idempotent_write", "repeatable_write", "non_idempotent_write"];

function checkEffect({ name, file, policy: ours }: Contract, { policy: theirs }: Contract): Finding[] {
  const [was, is] = [ours.idempotency, theirs.idempotency];
  const changes = [
    !is.assumed &&
      BY_CAUTION.indexOf(is.class) > BY_CAUTION.indexOf(was.class) && [
        "idempotency",
        `${name} is ${is.class} there, and ${was.class} here`,
      ],
    was.resend &&
      !Object.values(theirs.backend?.fields ?? {}).some(isFromKey) &&
      theirs.backend?.request !== undefined && [
        "idempotency",
        `${name} takes no idempotency key, and the contract has \`resend\``,
      ],
    theirs.approval === "required" && ours.approval !== "required" && ["approval", `${name} needs approval`],
  ].filter((change) => Array.isArray(change));
  return changes.map(([key = "", change]) =>
    error("source-changed", placeIn(file, key), `The source has changed: ${change}.`, FOLLOW),
  );
}

function checkBinding(
  { name, file, policy: { backend: ours }, input }: Contract,
  { policy: { backend: theirs } }: Contract,
): Finding[] {
  if (!ours || !theirs) return [];
  const differs = (key: "request" | "contentType"): boolean => ours[key] !== theirs[key];
  const how = (binding: Binding, field: string): Json => ({ ...getOwn(binding.fields ?? {}, field) });
  const sent = input.root.kind === "object" ? input.root.properties.map((property) => property.name) : [];
  const fixed = Object.entries(theirs.fields ?? {}).filter(
    ([, { from, value }]) => from ?? value !== undefined,
  );
  const moved = [...new Set([...sent, ...fixed.map(([field]) => field)])].filter(
    (field) => !jsonEqual(how(ours, field), how(theirs, field)),
  );
  const report = (keys: string[], change: string): Finding =>
    error(
      "source-changed",
      placeIn(file, "backend", ...keys),
      `The source takes ${name} in another way: ${change}.`,
      FOLLOW,
    );
  return [
    ...(["request", "contentType"] as const)
      .filter(differs)
      .map((key) => report([key], `as ${theirs[key] ?? "JSON"}`)),
    ...moved.map((field) => report(["fields", field], `\`${field}\` as ${showValue(how(theirs, field))}`)),
  ];
}

function checkInput(ours: Contract, theirs: Contract): Finding[] {
  const at = placeIn(ours.file, "input");
  const passage = passageOf(ours, theirs, "input");
  const comparison = compare(passage);
  if (comparison.verdict === "undecided") {
    const message = `toolc cannot decide whether the source still takes every call of ${ours.name}${inDoubt(comparison.fields)}`;
    return [warning("comparison-undecided", at, message, REVIEW)];
  }
  if (comparison.verdict === "no") {
    return comparison.refusals.flatMap((refusal) => {
      if (!("problem" in refusal)) return [];
      const message = `The source refuses a call that ${ours.name} accepts, since now ${explainProblem(passage, refusal.problem).demand}.`;
      return { ...error("input-refused", at, message, FOLLOW), witness: refusal.witness };
    });
  }
  const inOurs = counterpartsIn(ours.input);
  const added = fieldsOf(theirs.input).filter((field) => inOurs(field).length === 0);
  const names = added.slice(0, MAX_NAMED).map(({ name }) => `\`${name}\``);
  const news =
    names.length > 0
      ? ` The contract lacks ${listOf(added.length > MAX_NAMED ? [...names, "more"] : names, "and")}.`
      : "";
  return [
    warning(
      "source-changed",
      at,
      `The source's input for ${ours.name} has changed, and still takes every call.${news}`,
      REVIEW,
    ),
  ];
}

/** A result that breaks a checked schema is withheld from the model. */
function checkOutput(ours: Contract, theirs: Contract): Finding[] {
  const isWithheld = checkedOutputOf(ours) && compare(passageOf(ours, theirs, "output")).verdict === "no";
  const effect = isWithheld ? " Some results may no longer fit the contract." : "";
  const message = `The source's output for ${ours.name} has changed.${effect}`;
  return [
    warning("output-schema-changed", placeIn(ours.file, "output"), message, isWithheld ? FOLLOW : REVIEW),
  ];
}
