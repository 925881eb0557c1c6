import { contextFields } from "../../runtime/core/context-fields.js";
import { SCOPES } from "../../runtime/core/contract.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { describeKey } from "./check-key.js";
import type { Interval } from "./interval.js";
import { endsTask, weakenings } from "./weakenings.js";

/**
 * The rules of the newest version hold for every call, so the released newest is compared with today's.
 * `isKeyReported`: an error says already that the key or its scope has changed.
 */
export function checkSafety(
  released: Contract,
  newest: Contract,
  interval: Interval,
  isKeyReported: boolean,
): Finding[] {
  return [
    ...weakenings(released, newest, interval)
      .filter(({ topic }) => !(isKeyReported && isOfAction(topic)))
      .map(({ topic, at, change, effect }) => {
        const where = isOfAction(topic) ? `on version ${newest.version}` : "on any version";
        const message = `${change}. In every conversation, ${where} of ${newest.name}, ${effect}.`;
        return error("safety-weakened", at, message, "Restore it.");
      }),
    ...checkContext(released, newest),
    ...checkErrors(released, newest),
  ];
}

/** The key and the scope come from the version that a conversation is pinned to. */
function isOfAction(topic: string): boolean {
  return topic === "key" || topic === "scope";
}

/** An older version's own marks still mask what was sent or stored in its shape. */
export function checkOlderSecrets(before: Contract, after: Contract): Finding[] {
  return weakenings(before, after, {})
    .filter(({ topic }) => topic.endsWith(" x-sensitive"))
    .map(({ at, change, effect }) => {
      const message = `In version ${after.version} of ${after.name}, ${change}: ${effect}.`;
      return error("safety-weakened", at, message, "Restore it.");
    });
}

/** A version that is new but not the newest can be called all the same, under its own key and scope. */
export function checkOlderAction(released: Contract, newest: Contract, added: Contract): Finding[] {
  if ([released, newest].some(({ policy }) => policy.idempotency.class !== "non_idempotent_write")) return [];
  const [was, is] = [released.policy.idempotency, added.policy.idempotency];
  if (SCOPES.indexOf(is.scope) >= SCOPES.indexOf(was.scope) && (is.key || !was.key)) return [];
  const message = `An action of ${newest.name} was known by ${describeKey(released)}, and the added version ${added.version} knows it by ${describeKey(added)}. A repeat through that version now runs.`;
  const remedy = "Give it the released class, key and scope.";
  return [error("safety-weakened", placeIn(added.file, "idempotency"), message, remedy)];
}

/** The fields that a backend is sent from `context` are part of an action. */
function checkContext(released: Contract, newest: Contract): Finding[] {
  const [before, after] = [released, newest].map(({ policy }) =>
    contextFields(policy.backend)
      .map(([field]) => field)
      .sort()
      .join(", "),
  );
  if (before === after || released.policy.idempotency.class !== "non_idempotent_write") return [];
  const message = `Other fields of ${newest.name} now come from \`context\`: ${after || "none"}. A write that is repeated across the deploy would get a new key, and be done twice.`;
  return [error("action-key-changed", placeIn(newest.file, "backend", "fields"), message, "Undo the edit.")];
}

/** The loss of an error that ends the task is a weakening, and is reported as one. */
function checkErrors(released: Contract, { name, file, policy }: Contract): Finding[] {
  return released.policy.errors
    .filter((old) => !endsTask(old) && !policy.errors.some((kept) => kept.code === old.code))
    .map(({ code }) => {
      const message = `${name} no longer declares ${code}. Application code and prompts that expect it will not see it.`;
      const remedy = "Restore it, unless this is meant.";
      return warning("error-code-removed", placeIn(file, "errors"), message, remedy);
    });
}
