import { type Binding, isFromKey } from "../../runtime/core/backend.js";
import { contextFields } from "../../runtime/core/context-fields.js";
import { type DeclaredError, type Idempotency, isRetried, SCOPES } from "../../runtime/core/contract.js";
import { getOwn } from "../../runtime/core/json.js";
import { listOf } from "../../runtime/values/describe.js";
import { formatPath, startsWithPath, stepsOf } from "../../runtime/values/path.js";
import { placeIn } from "../diagnostics/finding.js";
import { type Contract, checkedOutputOf } from "../ir/contract.js";
import { fieldTracker, type Interval } from "./interval.js";
import type { Weakening } from "./topics.js";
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
  for (const check of [checkClass, checkAction, checkGates, checkErrors, checkTarget, checkSupplied])
    check(before, after, note, interval);
  return [
    ...found,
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
  for (const { code } of before.errors.filter(endsTask)) {
    const kept = after.errors.find((one) => one.code === code);
    const effect = "the model may now go on after such a failure";
    if (!kept)
      note(`error ${code}`, ["errors"], `${code}, which ended the task, is no longer declared`, effect);
    else if (!endsTask(kept))
      note(`error ${code} stop`, ["errors", code], `${code} no longer ends the task`, effect);
  }
}

/** Where a tool's calls are carried out. */
export function describeTarget(backend: Binding | undefined): string {
  return backend ? `\`${backend.request ?? backend.tool}\` of ${backend.name}` : "its executor";
}

function checkTarget({ policy: before }: Contract, { policy: after }: Contract, note: Note): void {
  const [was, is] = [describeTarget(before.backend), describeTarget(after.backend)];
  if (was === is) return;
  const change = `Calls went to ${was}, and now go to ${is}`;
  const mayWrite = /^(?!GET |HEAD )/i.test(after.backend?.request ?? "GET ");
  if (before.idempotency.class !== "read_only")
    note("backend", ["backend"], change, "a write that was approved or sent before may now act elsewhere");
  else if (mayWrite && after.idempotency.class === "read_only")
    note("backend", ["backend"], change, "a request that may write is treated as a read");
}

/** The fields that a backend is sent without the model's say. */
function checkSupplied({ policy: before }: Contract, { policy: after }: Contract, note: Note): void {
  const fields = after.backend?.fields ?? {};
  const lose = (field: string, change: string, effect: string): void =>
    note(`backend field ${field}`, ["backend", "fields"], `\`${field}\` ${change}`, effect);
  const fromContext = new Map(contextFields(after.backend));
  for (const [field, path] of contextFields(before.backend)) {
    const now = fromContext.get(field);
    if (now === undefined) lose(field, "no longer comes from `context`", "the application does not set it");
    else if (now !== path)
      lose(
        field,
        `came from \`context.${path}\`, and now from \`context.${now}\``,
        "calls may act for another",
      );
  }
  // Without a backend, the executor decides what is sent.
  if (!after.backend) return;
  for (const [field, binding] of Object.entries(before.backend?.fields ?? {})) {
    const now = getOwn(fields, field);
    if (isFromKey(binding) && !Object.values(fields).some(isFromKey))
      lose(field, "no longer carries the idempotency key", "the backend cannot tell a repeat");
    if (binding.value !== undefined && now?.value === undefined && now?.from === undefined)
      lose(field, "no longer has a fixed value", "the model or the backend now chooses it");
  }
}
