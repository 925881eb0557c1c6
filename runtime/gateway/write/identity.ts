import type { Scope } from "../../core/contract.js";
import type { Json } from "../../core/json.js";
import { actionKey, digest } from "../../ledger/keys.js";
import { canonicalJson } from "../../values/canonical.js";
import { withoutDefaults } from "../../values/defaults.js";
import { valuesAt } from "../../values/path.js";
import type { DescribedWrite, ReceivedCall } from "../state/call.js";
import type { CheckedArguments } from "../tools/arguments.js";
import { idempotencyKeyOf, type LoadedTool, type LoadedVersion } from "../tools/catalogue.js";
import { olderInputs } from "../tools/shims.js";

/** After these steps, an input no longer shows what the older call said. */
const LOSSY_STEPS = ["convert", "drop", "map"];

/**
 * What a write means, and where its repeats are recorded. Its identity comes from the version that was called,
 * so that a deploy changes none of it. Undefined for a read.
 */
export function describeWrite(
  call: ReceivedCall,
  tool: LoadedTool,
  args: CheckedArguments,
  contextDigest = "",
): DescribedWrite | undefined {
  const { class: kind, resend = false } = tool.policy.idempotency;
  if (kind === "read_only") return undefined;
  const { policy, principal, conversationId, taskId, keys } = call.session;
  const { called, read, input } = args;
  const keyValues = called.key?.map((steps) => valuesAt(read.input, steps));
  const keyed = keyValues?.flat().some((value) => value !== null) ?? false;
  const scope = scopeOf(call, tool, called, keyed);
  const windowed =
    scope === "task" ? !policy.knowsTask : scope === "conversation" && !keyed && !policy.knowsConversation;

  const digestOf = (version: LoadedVersion, spelling: Json): string =>
    digest(version.contract.version, textOf(version, spelling) + contextDigest);
  const calledText = textOf(called, read.input) + contextDigest;
  const ownDigests = [digest(called.contract.version, calledText)];
  if (called !== tool.newest) ownDigests.unshift(digestOf(tool.newest, input));
  const older = olderInputs(tool, input).map((spelling) => digestOf(spelling.version, spelling.input));
  const digests = [...new Set([...ownDigests, ...older])];
  const keyIdentity = keyValues && digest(canonicalJson(keyValues) + contextDigest);
  const identity = keyed && keyIdentity ? keyIdentity : digest(calledText);

  const actionIn = (within: Scope, name: string): string => {
    const ids = { principal: [], conversation: [conversationId], task: [conversationId, taskId] };
    return actionKey(
      keys,
      principal.id,
      within === "call"
        ? [...ids.task, call.deliveryId(), call.sent.id, call.turn.responseTime ?? ""]
        : ids[within],
      tool.firstName,
      name,
    );
  };
  const action = kind === "non_idempotent_write" ? actionIn(scope, identity) : undefined;
  // These records find the latest attempt in any of the conversation's tasks, under any version's name.
  const latestOf = (names: readonly string[]): string[] =>
    names.map((name) => actionIn("conversation", `latest ${name}`));
  const isFoundByAction =
    kind === "repeatable_write" || (keyed && (scope === "conversation" || scope === "principal"));
  const related = isFoundByAction ? [] : latestOf(keyed ? [identity] : digests);
  const claimed = related.slice(0, ownDigests.length);
  // Format 1 recorded a call that left its key out as an action of the empty key.
  if (keyIdentity && !keyed)
    related.push(actionIn(called.contract.scope ?? tool.policy.idempotency.scope, keyIdentity));
  return {
    class: kind,
    resend,
    keyed,
    identity,
    scope,
    windowed,
    windowMs: policy.windowMs,
    task: policy.knowsTask ? taskId : undefined,
    confirmer: policy.confirmer,
    version: called.contract.version,
    digests,
    comparableVersions: comparableVersions(tool),
    // Without a task to mark as pruned, a first key could be used again once its records are gone.
    firstKey:
      action && (policy.keepsTask || (scope !== "task" && !windowed))
        ? idempotencyKeyOf(tool, action)
        : undefined,
    ownDigests,
    action,
    related,
    actions: action ? [action, ...claimed] : claimed,
    lane: keyed || kind === "repeatable_write" ? undefined : tool.firstName,
    inputText: JSON.stringify(input),
  };
}

function scopeOf({ session }: ReceivedCall, tool: LoadedTool, called: LoadedVersion, keyed: boolean): Scope {
  const declared = called.contract.scope ?? tool.policy.idempotency.scope;
  // A call without a task is retried under a new id, so it cannot be told from a second call.
  if (declared === "call") return session.policy.keepsTask ? "call" : "task";
  // The scope is that of the key, so a call that leaves the key out has the default.
  return called.key && !keyed ? "task" : declared;
}

/** Leaving defaults out keeps an action the same across a deploy that adds a field with one. */
function textOf(version: LoadedVersion, input: Json): string {
  return canonicalJson(withoutDefaults(version.input, input));
}

/** The newest version, and those to which its steps can be undone. */
function comparableVersions({ versions }: LoadedTool): number[] {
  const first = versions.findLastIndex(({ contract }) =>
    contract.changes?.some((change) => change.in === "input" && LOSSY_STEPS.includes(change.step)),
  );
  return versions.slice(Math.max(first, 0)).map(({ contract }) => contract.version);
}
