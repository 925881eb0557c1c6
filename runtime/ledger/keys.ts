import { hash } from "node:crypto";
import type { Json } from "../core/json.js";
import type { RecordKind } from "./ledger.js";

/** 128 bits of SHA-256 in hex, which is safe in a key, a URL and a command line. */
export function digest(...parts: readonly (Json | readonly string[] | undefined)[]): string {
  return hash("sha256", JSON.stringify(parts), "hex").slice(0, 32);
}

export const ownerOf = (principal: string): string => digest("principal", principal);

/** The keys of one conversation start alike, so that a commit touches one page of a large index, not four. */
const CLUSTER_LENGTH = 8;

export const clusterOf = (key: string): string => key.slice(0, CLUSTER_LENGTH);

/** A key that sorts beside `neighbour`, which is another key, a call's id or an owner. */
export const keyBeside = (neighbour: string, kind: RecordKind, id: string): string =>
  `${clusterOf(neighbour)}:${kind}:${id}`;

/** The owner of a conversation's records, and the key of its own. */
export interface ConversationKeys {
  readonly owner: string;
  readonly conversation: string;
}

export interface TaskKeys extends ConversationKeys {
  readonly task: string;
}

export function taskKeys(principal: string, conversationId: string, taskId: string): TaskKeys {
  const id = digest(principal, conversationId);
  const conversation = keyBeside(id, "conversation", id);
  const task = keyBeside(conversation, "task", digest(conversation, taskId));
  return { owner: ownerOf(principal), conversation, task };
}

/** A call is found by its id alone, so the id carries the start of its conversation's key. */
export const callIdIn = (conversationKey: string, digested: string): string =>
  clusterOf(conversationKey) + digested.slice(CLUSTER_LENGTH);

export const callKey = (id: string): string => keyBeside(id, "call", id);

/** `within` is the ids that bound the action's scope, and empty for a principal's. Ledgers hold these keys. */
export function actionKey(
  keys: ConversationKeys,
  principal: string,
  within: readonly string[],
  tool: string,
  identity: string,
): string {
  const neighbour = within.length === 0 ? keys.owner : keys.conversation;
  return keyBeside(neighbour, "action", digest(principal, within, tool, identity));
}
