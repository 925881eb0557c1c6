import type { Json } from "../core/json.js";
import { callKey, digest } from "../ledger/keys.js";
import type { CallRecord, ConversationRecord } from "../ledger/records.js";
import { canonicalJson } from "../values/canonical.js";
import { withoutDefaults } from "../values/defaults.js";
import type { LoadedTool, LoadedVersion } from "./catalogue.js";
import type { Checked, Delivery } from "./delivery.js";
import { olderInputs } from "./shims.js";

// Where nothing is pinned, a client may list the tools again between a call and its retry, and so change versions.
// A key is the same in every version, but all the arguments are not.

export interface Alias {
  action: string;
  digest: string;
  /** Whether this write leaves its id there. Every version can be upgraded, so any two meet at the newest. */
  claimed: boolean;
}

/** After these steps, an input no longer shows what the older call said. */
const LOSSY_STEPS = ["convert", "drop", "map"];

/** Leaving defaults out keeps an action the same across a deploy that adds a field with one. */
export function textOf(version: LoadedVersion, input: Json): string {
  return canonicalJson(withoutDefaults(version.input, input));
}

export function isUnpinned({ session }: Delivery, tool: LoadedTool, called: LoadedVersion): boolean {
  return (
    Boolean(session.standalone) && !called.key && tool.policy.idempotency.class === "non_idempotent_write"
  );
}

/** Where the same write is recorded if it was made as another version. */
export function aliasesOf(
  delivery: Delivery,
  { tool, input }: Checked,
  called: LoadedVersion,
  actionOf: (identity: string) => string,
): Alias[] {
  if (!isUnpinned(delivery, tool, called) || tool.versions.length === 1) return [];
  return [{ version: tool.newest, input }, ...olderInputs(tool, input)].flatMap(
    ({ version, input: said }) => {
      const text = textOf(version, said);
      const meaning = digest(version.contract.version, text);
      const alias = (identity: string, claimed: boolean): Alias => ({
        action: actionOf(identity),
        digest: meaning,
        claimed,
      });
      // The upgraded call has a record apart, since its text may mean something else in the version called.
      const upgraded = alias(meaning, version === tool.newest && version !== called);
      return version === called ? [upgraded] : [upgraded, alias(digest(text), false)];
    },
  );
}

export function withUnpinned(
  conversation: ConversationRecord,
  tool: LoadedTool,
  call: string,
): ConversationRecord {
  const newest = tool.newest.contract.version;
  const others = (conversation.unpinned ?? []).filter(
    (entry) => entry.tool !== tool.name || entry.newest !== newest,
  );
  return { ...conversation, unpinned: [...others, { tool: tool.name, newest, call }] };
}

export function withoutUnpinned(conversation: ConversationRecord, call: string): ConversationRecord {
  return { ...conversation, unpinned: conversation.unpinned?.filter((entry) => entry.call !== call) };
}

/** A recent success from before a deploy that this call may repeat, though no alias can show it. */
export async function unmatchedWrite(
  { tool, offer, session, transaction }: Delivery,
  conversation: ConversationRecord,
  windowMs: number | undefined,
): Promise<CallRecord | undefined> {
  if (!tool) return undefined;
  const inScope = (call: CallRecord): boolean =>
    windowMs === undefined
      ? call.task === session.taskId || tool.policy.idempotency.scope !== "task"
      : transaction.now - (call.settledAt ?? 0) < windowMs;
  const ids = (conversation.unpinned ?? [])
    .filter((entry) => entry.tool === tool.name && !canUndoTo(tool, entry.newest))
    .map(({ call }) => call);
  await transaction.load(ids.map(callKey));
  return ids
    .map((id) => transaction.getCall(id))
    .find((call) => call?.state === "succeeded" && call.version !== offer?.version && inScope(call));
}

function canUndoTo({ versions }: LoadedTool, version: number): boolean {
  const start = versions.findIndex(({ contract }) => contract.version === version);
  const steps = versions.slice(start + 1).flatMap(({ contract }) => contract.changes ?? []);
  return start >= 0 && !steps.some((change) => change.in === "input" && LOSSY_STEPS.includes(change.step));
}
