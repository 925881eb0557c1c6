import { type TaskKeys, taskKeys } from "../../ledger/keys.js";
import type { ConversationRecord } from "../../ledger/records.js";
import { SWITCHES_KEY } from "../../ledger/switches.js";
import { Transaction } from "../../ledger/transaction.js";
import type { Caller } from "../api/host.js";
import { withCallerChoices } from "../tools/choices.js";
import type { Offers } from "../tools/offers.js";
import { loadFingerprint } from "./fingerprint.js";
import { newConversation } from "./pins.js";
import { tasklessPolicy } from "./policy.js";
import type { Services } from "./services.js";
import type { Session } from "./session.js";
import { readTraceContext } from "./trace-context.js";

/** Stands for the conversation or the task that a caller does not name. Ledgers hold it. */
const UNNAMED = "mcp";

/** Opens a session for one call. Only its conversation is kept, in a record that does not grow. */
export async function openTasklessSession(
  services: Services,
  offers: Offers,
  caller: Caller,
): Promise<Session> {
  const { principal, conversation: conversationId = UNNAMED, task: taskId = UNNAMED } = caller;
  const keys = tasklessKeys(principal.id, conversationId);
  const commonKeys = [keys.conversation, SWITCHES_KEY];
  const preloaded = new Transaction(services.ledger);
  const conversation = await preloaded.run(commonKeys, () => findOrCreate(preloaded, keys));
  const task = { pins: "", shown: [], startedAt: preloaded.now };
  const fingerprint = await loadFingerprint(services, principal.id);
  const remoteParent = readTraceContext(caller);
  return {
    services,
    policy: tasklessPolicy(services.limits, caller),
    conversationId,
    taskId,
    principal,
    context: caller.context,
    provider: "mcp",
    signal: caller.signal,
    toolPolicy: "auto",
    known: undefined,
    budget: services.budget,
    eventBase: {
      traceId: remoteParent?.traceId,
      conversationId,
      taskId,
      principal: fingerprint,
      provider: "mcp",
    },
    remoteParent,
    offers: withCallerChoices(services.catalogue, offers, caller.choices, false),
    keys,
    commonKeys,
    opening: { at: preloaded.now, task },
    preloaded,
    conversation,
    task,
    repeatedTurns: 0,
  };
}

function findOrCreate(transaction: Transaction, keys: TaskKeys): ConversationRecord {
  const found = transaction.get("conversation", keys.conversation);
  if (found) return found;
  const created = newConversation(transaction.now);
  transaction.putConversation(keys, created);
  return created;
}

let latest: { principal: string; conversation: string; keys: TaskKeys } | undefined;

/** Calls come in runs from one caller, so the latest hashes are kept. No record has the task's key. */
function tasklessKeys(principal: string, conversation: string): TaskKeys {
  if (latest?.principal !== principal || latest.conversation !== conversation)
    latest = { principal, conversation, keys: taskKeys(principal, conversation, "") };
  return latest.keys;
}
