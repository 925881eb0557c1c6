import { contextFields } from "../../runtime/core/context-fields.js";
import type { Idempotency } from "../../runtime/core/contract.js";
import { isRetried } from "../../runtime/core/contract.js";
import type { Source } from "../../runtime/core/schema.js";
import { listOf } from "../../runtime/values/describe.js";
import { passageOf, pathAfter, pathBefore, planShim } from "../../runtime/values/shim-plan.js";
import { counterpartsIn, fieldsOf } from "../compare/fields.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import { type Contract, neighboursOf, newestOf, type ToolContracts } from "../ir/contract.js";

const REMEDY = "Restore it, unless this is meant.";

/** The classes have no order of strength: an idempotent and a repeatable write each lack a guard of the other. */
const SAFEGUARDS: { holds(idempotency: Idempotency): boolean; loss: string }[] = [
  { holds: ({ class: kind }) => kind === "non_idempotent_write", loss: "every repeat of a call now runs" },
  { holds: (idempotency) => !isRetried(idempotency), loss: "a call may now be retried" },
  {
    holds: ({ class: kind }) => kind === "idempotent_write" || kind === "non_idempotent_write",
    loss: "an unknown outcome no longer blocks other calls",
  },
];

/** The rules of the newest version hold for every call, so the released newest is compared with today's. */
export function checkSafety(released: Contract, tool: ToolContracts): Finding[] {
  const newest = newestOf(tool);
  return [
    ...checkPolicy(released, newest),
    ...checkContext(released, newest),
    ...checkErrors(released, newest),
    ...checkFields(released, tool, "input"),
    ...checkFields(released, tool, "output"),
  ];
}

function weakened({ name }: Contract, at: Finding["at"], change: string, effect: string): Finding {
  return warning(
    "safety-weakened",
    at,
    `${change}. In every conversation, on any version of ${name}, ${effect}.`,
    REMEDY,
  );
}

function checkPolicy({ policy: before }: Contract, newest: Contract): Finding[] {
  const { policy: after, file } = newest;
  const findings: Finding[] = [];
  const [was, is] = [before.idempotency, after.idempotency];
  const losses = SAFEGUARDS.filter(({ holds }) => holds(was) && !holds(is)).map(({ loss }) => loss);
  if (losses.length > 0) {
    const [at, change] =
      was.class === is.class
        ? [
            placeIn(file, "idempotency", "resend"),
            "`resend` is new, and is safe only if the backend honours `ctx.idempotencyKey`",
          ]
        : [placeIn(file, "idempotency"), `The class was ${was.class} and is now ${is.class}`];
    findings.push(weakened(newest, at, change, listOf(losses, "and")));
  }
  if (before.approval === "required" && after.approval !== "required") {
    const effect = "calls now run without a person's decision";
    findings.push(weakened(newest, placeIn(file, "approval"), "Approval is no longer required", effect));
  }
  for (const { tools } of before.dependsOn.filter(({ required }) => required)) {
    if (after.dependsOn.some((kept) => kept.required && kept.tools.every((one) => tools.includes(one))))
      continue;
    const change = `A success of ${listOf(tools, "or")} is no longer required first`;
    findings.push(weakened(newest, placeIn(file, "dependsOn"), change, "calls may now run without it"));
  }
  return findings;
}

/** The fields that a backend is sent from `context` are hidden from the model, and are part of an action. */
function checkContext(released: Contract, newest: Contract): Finding[] {
  const [before, after] = [released, newest].map(({ policy }) =>
    contextFields(policy.backend)
      .map(([field]) => field)
      .sort(),
  ) as [string[], string[]];
  if (before.join() === after.join()) return [];
  const at = placeIn(newest.file, "backend", "fields");
  const findings = before
    .filter((field) => !after.includes(field))
    .map((field) =>
      weakened(
        newest,
        at,
        `\`${field}\` no longer comes from \`context\``,
        "the application does not set it",
      ),
    );
  if (released.policy.idempotency.class !== "non_idempotent_write") return findings;
  const message = `Other fields of ${newest.name} now come from \`context\`. A write that is repeated across the deploy would get a new key, and be done twice.`;
  return [...findings, error("action-key-changed", at, message, "Undo the edit, or make this a new tool.")];
}

function checkErrors(released: Contract, { name, file, policy }: Contract): Finding[] {
  return released.policy.errors
    .filter(({ code }) => !policy.errors.some((kept) => kept.code === code))
    .map(({ code }) => {
      const message = `${name} no longer declares ${code}. Application code and prompts that expect it will not see it.`;
      return warning("error-code-removed", placeIn(file, "errors"), message, REMEDY);
    });
}

function checkFields(released: Contract, tool: ToolContracts, side: "input" | "output"): Finding[] {
  const newest = newestOf(tool);
  const [before, after] = [released[side], newest[side]];
  const guarded = before
    ? fieldsOf(before).filter(
        ({ sensitiveBy, from, hasChoices }) => sensitiveBy || hasChoices || from.length > 0,
      )
    : [];
  if (guarded.length === 0 || !after) return [];
  const plans = neighboursOf(tool)
    .filter(([older]) => older.version >= released.version)
    .map(([older, newer]) => planShim(newer.changes, passageOf(older, newer, side)));
  const counterparts = counterpartsIn(after);
  const named = ({ tool, path }: Source): string => `${tool}.${path}`;
  const exposed = new Set<string>();

  return guarded.flatMap((old) => {
    const path = plans.reduce(side === "input" ? pathAfter : pathBefore, old.path);
    const sources = old.from.map(named);
    return counterparts(old, path).flatMap((field) => {
      const at = field.schema.origin ?? placeIn(newest.file, side);
      const findings: Finding[] = [];
      if (old.sensitiveBy && !field.sensitiveBy && field.isLeaf && !exposed.has(old.sensitiveBy)) {
        exposed.add(old.sensitiveBy);
        const change = `\`${field.name}\` of the ${side} is no longer \`x-sensitive\``;
        findings.push(weakened(newest, at, change, "its value is no longer treated as a secret"));
      }
      if (old.hasChoices && !field.hasChoices)
        findings.push(
          weakened(newest, at, `\`${field.name}\` has lost its \`x-choices\``, "it now takes any value"),
        );
      if (side === "output" || sources.length === 0) return findings;
      const added = field.from.map(named).filter((source) => !sources.includes(source));
      if (field.from.length === 0) {
        findings.push(
          weakened(
            newest,
            at,
            `\`${field.name}\` has lost its \`x-from\``,
            "the model may now make its value up",
          ),
        );
      } else if (added.length > 0) {
        const effect = `its value may now come from ${listOf(added, "or")}`;
        findings.push(weakened(newest, at, `The \`x-from\` of \`${field.name}\` has a new source`, effect));
      }
      return findings;
    });
  });
}
