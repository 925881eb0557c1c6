import { type DeclaredError, type Idempotency, isRetried, SCOPES } from "../../runtime/core/contract.js";
import { listOf } from "../../runtime/values/describe.js";
import { formatPath, startsWithPath, stepsOf } from "../../runtime/values/path.js";
import { placeIn } from "../diagnostics/finding.js";
import { type Contract, checkedOutputOf } from "../ir/contract.js";
import { fieldTracker, type Interval } from "./interval.js";
import type { Weakening } from "./topics.js";
import { weakenedBinding } from "./weakened-binding.js";
import { weakenedFields } from "./weakened-fields.js";

/** The classes have no order of strength: an idempotent and a repeatable write each lack a guard of the other. */
const CLASS_GUARDS: { holds(idempotency: Idempotency): boolean; loss: string }[] = [
  { holds: ({ class: kind }) => kind === "non_idempotent_write", loss: "every repeat of a call now runs" },
  { holds: (idempotency) => !isRetried(idempotency), loss: "a call may now be retried" },
  {
    holds: ({ class: kind }) => kind === "idempotent_write" || kind === "non_idempotent_write",
    loss: "an unknown outcome no longer blocks other calls",
  },
];

export function weakenings(before: Contract, after: Contract, interval: Interval): Weakening[] {
  const found: Weakening[] = [];
  const note: Note = (topic, keys, change, effect) =>
    found.push({ topic, at: placeIn(after.file, ...keys), change, effect });
  for (const check of [checkClass, checkAction, checkGates, checkErrors, checkKeptKeys])
    check(before, after, note, interval);
  return [
    ...found,
    ...weakenedBinding(before, after, interval),
    ...weakenedFields(before, after, "input", interval),
    ...weakenedFields(before, after, "output", interval),
  ];
}

type Note = (topic: string, keys: string[], change: string, effect: string) => void;

function checkClass({ policy: before }: Contract, { policy: after }: Contract, note: Note): void {
  const [was, is] = [before.idempotency, after.idempotency];
  const losses = CLASS_GUARDS.filter(({ holds }) => holds(was) && !holds(is)).map(({ loss }) => loss);
  if (losses.length > 0 && was.class === is.class) {
    const change = "`resend` is new, and is safe only if the backend honours `ctx.idempotencyKey`";
    note("resend", ["idempotency", "resend"], change, listOf(losses, "and"));
  } else if (losses.length > 0) {
    note(
      "class",
      ["idempotency"],
      `The class was ${was.class} and is now ${is.class}`,
      listOf(losses, "and"),
    );
  }
  // A tool that becomes a read is parallel by default, and has been reported for its class.
  if (!before.parallel && after.parallel && (is.class !== "read_only" || was.class === "read_only"))
    note("parallel", ["parallel"], "`parallel` is now true", "calls may now run beside others");
}

/** Two calls are one action if they agree in the key within the scope. More fields make more of them distinct. */
function checkAction(before: Contract, after: Contract, note: Note, interval: Interval): void {
  const [was, is] = [before.policy.idempotency, after.policy.idempotency];
  if (was.class !== "non_idempotent_write" || is.class !== was.class) return;
  if (SCOPES.indexOf(is.scope) < SCOPES.indexOf(was.scope)) {
    const effect = `a repeat outside the ${is.scope} now runs`;
    note("scope", ["idempotency", "scope"], `The scope was ${was.scope} and is now ${is.scope}`, effect);
  }
  if (!was.key) return;
  const track = fieldTracker(before, after, "input", interval);
  const old = was.key.map((path) => track(stepsOf(path)));
  const added = is.key
    ?.map((path) => stepsOf(path))
    .filter((path) => !old.some((outer) => startsWithPath(path, outer)))
    .map((path) => `\`${formatPath(path)}\``);
  if (added?.length === 0) return;
  note(
    "key",
    ["idempotency", "key"],
    `The key was [${was.key.join(", ")}] and is now ${is.key ? `[${is.key.join(", ")}]` : "all arguments"}`,
    `a repeat that differs in ${added ? listOf(added, "or") : "any argument"} now runs`,
  );
}

function checkGates(before: Contract, after: Contract, note: Note, { currentName }: Interval): void {
  if (before.policy.approval === "required" && after.policy.approval !== "required") {
    const effect = "calls now run without a person's decision";
    note("approval", ["approval"], "Approval is no longer required", effect);
  }
  const required = after.policy.dependsOn.filter(({ required }) => required);
  for (const dependency of before.policy.dependsOn.filter(({ required }) => required)) {
    const tools = dependency.tools.map((tool) => currentName?.(tool) ?? tool);
    if (required.some((kept) => kept.tools.every((one) => tools.includes(one)))) continue;
    const wider = required.find((kept) => kept.tools.some((one) => tools.includes(one)));
    note(
      `dependsOn ${tools.toSorted()}`,
      ["dependsOn"],
      `A success of ${listOf(tools, "or")} is no longer required first`,
      wider ? `one of ${listOf(wider.tools, "or")} is now enough` : "calls may now run without it",
    );
  }
  if (checkedOutputOf(before) && !checkedOutputOf(after)) {
    const effect = "results now reach the model unchecked";
    if (after.output) note("result.check", ["result", "check"], "`result.check` is now false", effect);
    else note("output", ["output"], "The output schema has been removed", effect);
  }
}

export function endsTask({ stop, kind }: DeclaredError): boolean {
  return stop === true || kind === "NOT_AUTHORIZED";
}

function checkErrors({ policy: before }: Contract, { policy: after }: Contract, note: Note): void {
  for (const { code, status } of before.errors.filter(endsTask)) {
    const kept = after.errors.find((one) => one.code === code);
    const effect = "the model may now go on after such a failure";
    if (!kept)
      note(`error ${code}`, ["errors"], `${code}, which ended the task, is no longer declared`, effect);
    else if (!endsTask(kept))
      note(`error ${code} stop`, ["errors", code], `${code} no longer ends the task`, effect);
    else if (status && after.backend && !after.errors.some((one) => one.status === status && endsTask(one)))
      note(`error ${code} status`, ["errors", code], `The status ${status} no longer ends the task`, effect);
  }
}

/** This kind is where a write that did commit gets misreported, so the next attempt has the same key. */
function checkKeptKeys({ policy: before }: Contract, { policy: after }: Contract, note: Note): void {
  if ([before, after].some(({ idempotency }) => idempotency.class !== "non_idempotent_write")) return;
  for (const { code } of before.errors.filter(({ kind }) => kind === "TEMPORARY_UNAVAILABLE")) {
    const kind = after.errors.find((one) => one.code === code)?.kind;
    if (!kind || kind === "TEMPORARY_UNAVAILABLE") continue;
    const change = `${code} was TEMPORARY_UNAVAILABLE and is now ${kind}`;
    note(`error ${code} kind`, ["errors", code], change, "the attempt after it gets a new idempotency key");
  }
}
