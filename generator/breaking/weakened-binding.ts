import { type FieldBinding, isFromKey } from "../../runtime/core/backend.js";
import { contextFields } from "../../runtime/core/context-fields.js";
import { getOwn } from "../../runtime/core/json.js";
import { placeIn } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import type { Interval } from "./interval.js";
import { describePlace, targetChange } from "./target.js";
import { isSame, type Weakening } from "./topics.js";

type Loss = [change: string, effect: string];

/** How a contract's `backend` guards less: where calls go, and what is sent without the model's say. */
export function weakenedBinding(before: Contract, after: Contract, interval: Interval): Weakening[] {
  const effect = effectOfRedirecting(before, after);
  const change = effect && targetChange(before, after, interval);
  const found: Weakening[] =
    effect && change ? [{ topic: "backend", at: placeIn(after.file, "backend"), change, effect }] : [];
  for (const [field, how] of Object.entries(before.policy.backend?.fields ?? {})) {
    const [change, effect] = lossOf(field, how, before, after) ?? [];
    const at = placeIn(after.file, "backend", "fields");
    if (change && effect)
      found.push({ topic: `backend field ${field}`, at, change: `\`${field}\` ${change}`, effect });
  }
  return found;
}

/** Undefined where it does no harm to send the tool's calls elsewhere. */
function effectOfRedirecting({ policy: before }: Contract, { policy: after }: Contract): string | undefined {
  if (before.idempotency.class !== "read_only")
    return "a write that was approved or sent before may now act elsewhere";
  const mayWrite = after.backend && !/^\s*(GET|HEAD) /.test(after.backend.request ?? "");
  return mayWrite && after.idempotency.class === "read_only"
    ? "a request that may write is treated as a read"
    : undefined;
}

function lossOf(field: string, was: FieldBinding, before: Contract, after: Contract): Loss | undefined {
  const [old, binding] = [before.policy.backend, after.policy.backend];
  if (!old || (was.from === undefined && was.value === undefined)) return undefined;
  const isFromContext = contextFields(old).some(([name]) => name === field);
  const unset: Loss = ["no longer comes from `context`", "the application does not set it"];
  // Without a backend, the executor decides what is sent.
  if (!binding) return isFromContext ? unset : undefined;

  // The backend knows a field by its place, whatever the contract calls it.
  const place = describePlace(old, field, was);
  const fields = Object.entries(binding.fields ?? {});
  const there = fields.filter(([name, how]) => describePlace(binding, name, how) === place);
  const suppliesIt = ([, how]: [string, FieldBinding]): boolean =>
    how.from === was.from && isSame(how.value, was.value);
  if (there.some(suppliesIt)) return undefined;
  const moved = fields.find((entry) => suppliesIt(entry) && (entry[0] === field || isFromKey(was)));
  if (moved) {
    const effect = isFromKey(was) ? "the backend may not tell a repeat" : "the backend may not read it";
    return [`was sent in ${place}, and is now sent in ${describePlace(binding, ...moved)}`, effect];
  }

  const now = getOwn(binding.fields ?? {}, field) ?? (there.length === 1 ? there[0]?.[1] : undefined) ?? {};
  if (isFromKey(was))
    return isFromKey(now)
      ? [`now carries the key as \`${now.from}\``, "the backend may take a resend for a new write"]
      : ["no longer carries the idempotency key", "the backend cannot tell a repeat"];
  if (isFromContext)
    return now.from === undefined || isFromKey(now)
      ? unset
      : [`came from \`${was.from}\`, and now from \`${now.from}\``, "calls may act for another"];
  if (now.value === undefined && now.from === undefined)
    return ["no longer has a fixed value", "the model or the backend now chooses it"];
  const effect = effectOfRedirecting(before, after);
  return effect
    ? [now.from ? `had a fixed value, and now comes from \`${now.from}\`` : "has another fixed value", effect]
    : undefined;
}
