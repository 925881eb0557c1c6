import type { DeclaredError, Dependency, ToolPolicy } from "../../runtime/core/contract.js";
import { getOwn } from "../../runtime/core/json.js";
import { listOf } from "../../runtime/values/describe.js";
import type { Contract } from "../ir/contract.js";
import type { Interval } from "./interval.js";
import { shownField, targetChange } from "./target.js";
import {
  changed,
  isSame,
  keysOfBoth,
  settingChange,
  type TopicalDifference,
  wordingChange,
} from "./topics.js";
import { endsTask } from "./weakenings.js";

/** What differs in how two contracts' calls may run. */
export function policyDifferences(older: Contract, newer: Contract, interval: Interval): TopicalDifference[] {
  const [before, after] = [older.policy, newer.policy];
  const { currentName = (tool) => tool } = interval;
  const setting = (
    topic: string,
    subject: string,
    read: (policy: ToolPolicy) => unknown,
  ): TopicalDifference[] => settingChange(topic, subject, read(before), read(after));
  const approval = `Approval is ${after.approval === "required" ? "now" : "no longer"} required.`;
  const target = targetChange(older, newer, interval);
  const [wasSent, isSent] = [before.backend?.fields ?? {}, after.backend?.fields ?? {}];
  return [
    ...setting("class", "The class", ({ idempotency }) => idempotency.class),
    ...setting("key", "The key", ({ idempotency: { key } }) => key && `[${key.join(", ")}]`),
    ...setting("scope", "The scope", ({ idempotency }) => idempotency.scope),
    ...setting("resend", "`resend`", ({ idempotency }) => idempotency.resend),
    ...setting("", "`assumed`", ({ idempotency }) => idempotency.assumed),
    ...setting(
      "",
      "The `statusTool`",
      ({ idempotency: { statusTool } }) => statusTool && currentName(statusTool),
    ),
    ...(before.approval === after.approval ? [] : [changed("approval", approval)]),
    ...dependencyDifferences(before.dependsOn, after.dependsOn, currentName),
    ...setting("parallel", "`parallel`", ({ parallel }) => parallel),
    ...setting("", "The timeout", ({ timeoutMs: ms }) => (ms % 1000 === 0 ? `${ms / 1000}s` : `${ms}ms`)),
    ...setting("", "The number of attempts", ({ attempts }) => attempts),
    ...setting("", "`attachments`", ({ attachments }) => attachments?.join(", ")),
    ...keysOfBoth(before.result, after.result).flatMap((key) =>
      setting(`result.${key}`, `\`result.${key}\``, ({ result }) => result?.[key]),
    ),
    ...(target ? [changed("backend", `${target}.`)] : []),
    ...setting("", "`backend.contentType`", ({ backend }) => backend?.contentType),
    ...setting("", "`backend.accept`", ({ backend }) => backend?.accept),
    ...keysOfBoth(wasSent, isSent).flatMap((field) => {
      const [topic, subject] = [`backend field ${field}`, `\`backend.fields.${field}\``];
      const [was, is] = [getOwn(wasSent, field), getOwn(isSent, field)];
      const shown = settingChange(topic, subject, shownField(was), shownField(is));
      return shown.length > 0 || isSame(was, is)
        ? shown
        : changed(topic, `${subject} has another fixed value.`);
    }),
    ...errorDifferences(before.errors, after.errors),
  ];
}

function dependencyDifferences(
  before: Dependency[],
  after: Dependency[],
  currentName: (tool: string) => string,
): TopicalDifference[] {
  const [was, is] = [before, after].map(
    (list) =>
      new Map(
        list.map(({ tools, required }) => {
          const now = tools.map(currentName);
          return [`dependsOn ${now.toSorted()}`, { names: listOf(now, "or"), required }];
        }),
      ),
  ) as [Map<string, Named>, Map<string, Named>];
  const gone = [...was].filter(([topic]) => !is.has(topic));
  const added = [...is].filter(([topic, { required }]) => was.get(topic)?.required !== required);
  return [
    ...gone.map(([topic, { names }]) => changed(topic, `It no longer depends on ${names}.`)),
    ...added.map(([topic, { names, required }]) =>
      changed(
        topic,
        required ? `A success of ${names} is now required first.` : `In a turn, it now runs after ${names}.`,
      ),
    ),
  ];
}

interface Named {
  names: string;
  required: boolean;
}

function errorDifferences(before: DeclaredError[], after: DeclaredError[]): TopicalDifference[] {
  const removed = before.filter(({ code }) => !after.some((kept) => kept.code === code));
  return [
    ...removed.map(({ code }) => changed(`error ${code}`, `The error \`${code}\` has been removed.`)),
    ...after.flatMap((is) => {
      const subject = `the error \`${is.code}\``;
      const was = before.find(({ code }) => code === is.code);
      if (!was)
        return changed("", `The error \`${is.code}\` is new${endsTask(is) ? ", and ends the task" : ""}.`);
      const repair = wordingChange(`The repair of ${subject}`, was.repair, is.repair);
      return [
        ...settingChange(`error ${is.code} kind`, `The kind of ${subject}`, was.kind, is.kind),
        ...settingChange(`error ${is.code} stop`, `\`stop\` of ${subject}`, was.stop, is.stop),
        ...settingChange(
          `error ${is.code} status`,
          `The status of ${subject}`,
          was.status?.toString(),
          is.status?.toString(),
        ),
        ...wordingChange(`The message of ${subject}`, was.message, is.message),
        // An error without a repair is terminal, so gaining or losing one is more than wording.
        ...(was.repair && is.repair ? repair : repair.map(({ text }) => changed("", text))),
      ];
    }),
  ];
}
