import type { Scope } from "../../core/contract.js";
import type { Json } from "../../core/json.js";
import type { Write } from "../../ledger/decide.js";
import { digest, keyBeside } from "../../ledger/keys.js";
import { canonicalJson } from "../../values/canonical.js";
import { withoutDefaults } from "../../values/defaults.js";
import { valuesAt } from "../../values/path.js";
import type { ReceivedCall } from "../state/call.js";
import type { CheckedArguments } from "../tools/arguments.js";
import type { LoadedTool, LoadedVersion } from "../tools/catalogue.js";
import { olderInputs } from "../tools/shims.js";

/** After these steps, an input no longer shows what the older call said. */
const LOSSY_STEPS = ["convert", "drop", "map"];

/** What a write means. All of it comes from the version that was called, so that a deploy changes none of it. */
export function describeWrite(
  call: ReceivedCall,
  tool: LoadedTool,
  { called, read, input }: CheckedArguments,
): Write {
  const { policy, principal, conversationId, taskId, keys } = call.session;
  const { class: kind } = tool.policy.idempotency;
  const { key } = called;
  const declared = called.contract.scope ?? tool.policy.idempotency.scope;
  // A call without a task is retried under a new id, so it cannot be told from a second call.
  const scope: Scope = declared === "call" && !policy.keepsTask ? "task" : declared;
  const actionFor = (identity: string): string => {
    const within: Json[] = scope === "principal" ? [] : [conversationId];
    if (scope === "task") within.push(taskId);
    if (scope === "call") within.push(taskId, call.deliveryId());
    const neighbour = scope === "principal" ? keys.owner : keys.conversation;
    return keyBeside(neighbour, "action", digest(principal.id, within, tool.name, identity));
  };
  const calledText = textOf(called, read.input);
  const digests = [digest(called.contract.version, calledText)];
  if (called !== tool.newest) digests.push(digest(tool.newest.contract.version, textOf(tool.newest, input)));
  const identity = digest(key ? canonicalJson(key.map((steps) => valuesAt(read.input, steps))) : calledText);
  let lane: string | undefined = tool.name;
  if (key) lane = scope === "conversation" || scope === "principal" ? undefined : `${tool.name} ${identity}`;
  const isUnbounded =
    scope === "task" ? !policy.knowsTask : scope === "conversation" && !key && !policy.knowsConversation;
  const unpinned = !policy.keepsTask && !key && kind === "non_idempotent_write";
  const spellings =
    unpinned && tool.versions.length > 1
      ? [{ version: tool.newest, input }, ...olderInputs(tool, input)]
      : [];
  return {
    idempotent: kind === "idempotent_write",
    version: called.contract.version,
    task: tool.policy.idempotency.scope === "task" ? taskId : undefined,
    action: actionFor(identity),
    actionFor,
    identity,
    digests,
    windowMs: isUnbounded ? policy.windowMs : undefined,
    lane,
    inputText: JSON.stringify(input),
    unpinned,
    aliases: spellings.flatMap(({ version, input: said }) => {
      const text = textOf(version, said);
      const meaning = digest(version.contract.version, text);
      // The upgraded call has a record apart, since its text may mean something else in the version called.
      const upgraded = {
        action: actionFor(meaning),
        digest: meaning,
        claimed: version === tool.newest && version !== called,
      };
      return version === called
        ? [upgraded]
        : [upgraded, { action: actionFor(digest(text)), digest: meaning, claimed: false }];
    }),
  };
}

/** Leaving defaults out keeps an action the same across a deploy that adds a field with one. */
function textOf(version: LoadedVersion, input: Json): string {
  return canonicalJson(withoutDefaults(version.input, input));
}

export function canUndoTo({ versions }: LoadedTool, version: number): boolean {
  const start = versions.findIndex(({ contract }) => contract.version === version);
  const steps = versions.slice(start + 1).flatMap(({ contract }) => contract.changes ?? []);
  return start >= 0 && !steps.some((change) => change.in === "input" && LOSSY_STEPS.includes(change.step));
}
