import { getOwn } from "../../core/json.js";
import { type ConversationKeys, digest, keyBeside } from "../../ledger/keys.js";
import type { ChoicesRecord } from "../../ledger/records.js";
import { Transaction } from "../../ledger/transaction.js";
import type { Choices } from "../api/index.js";
import type { Services } from "./services.js";

/** The conversation's values for each field: those that it has, or else these, which it keeps from now on. */
export async function pinChoices(
  { ledger, catalogue }: Services,
  keys: ConversationKeys,
  needed: readonly string[],
  given: Choices,
): Promise<Choices> {
  const transaction = new Transaction(ledger);
  const find = async (key: string): Promise<Choices | undefined> => {
    await transaction.load([key]);
    return (transaction.get("shared", key) as ChoicesRecord | undefined)?.choices;
  };
  const storedName = (name: string): string => {
    const tool = catalogue.choices.get(name) as string;
    return catalogue.firstName(tool) + name.slice(tool.length);
  };
  const stored = await transaction.run([keys.conversation], async () => {
    const conversation = transaction.get("conversation", keys.conversation);
    const pinned = (conversation?.choices && (await find(conversation.choices))) || {};
    const added = Object.entries(given)
      .filter(([name]) => needed.includes(name) && !getOwn(pinned, storedName(name)))
      .map(([name, values]) => [storedName(name), values]);
    if (added.length === 0) return pinned;
    const choices: Choices = { ...pinned, ...Object.fromEntries(added) };
    // They may be a user's own data, so they have an owner, with whom they are forgotten.
    const key = keyBeside(keys.owner, "shared", digest(keys.owner, JSON.stringify(choices)));
    if (!(await find(key))) transaction.put("shared", key, keys.owner, { choices });
    if (conversation) transaction.putConversation(keys, { ...conversation, choices: key });
    return choices;
  });
  const entries = needed.map((name) => [name, getOwn(stored, storedName(name))]);
  return Object.fromEntries(entries.filter(([, values]) => values));
}
