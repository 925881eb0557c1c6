import type { Ledger, StoredRecord } from "./ledger.js";
import { changeEach } from "./pages.js";
import { readPinGroups, repinnedLabel } from "./pin-groups.js";
import type { ConversationRecord, PinsRecord } from "./records.js";
import { pinsRecord, sharedKey } from "./shared.js";
import { Transaction, yieldAfter } from "./transaction.js";

/** A store may search the whole ledger for each label, so beyond this it is quicker to read every conversation. */
const MAX_LABELS = 8;

/**
 * Pins to version `to` each conversation that has a later version of the tool, and returns how many there were.
 * `names` are the tool's. Tasks keep their pins, since a response to one may be on its way.
 */
export async function repinConversations(
  ledger: Ledger,
  names: readonly string[],
  to: number,
): Promise<number> {
  const isAhead = ([tool, version]: readonly [string, number]): boolean =>
    names.includes(tool) && version > to;
  const groups = (await readPinGroups(ledger)).filter(({ versions }) => versions.some(isAhead));
  const labels = groups.flatMap((group) => group.labels);
  if (labels.length === 0) return 0;

  /** Stores the pins that replace these, and returns their key. Undefined if these may stay. */
  function storeLowered(key: string): Promise<string | undefined> {
    const transaction = new Transaction(ledger);
    return transaction.run([key], async () => {
      const versions = (transaction.get("shared", key) as PinsRecord | undefined)?.versions;
      if (!versions?.some(isAhead)) return undefined;
      const lowered = pinsRecord(versions.map((pin) => (isAhead(pin) ? [pin[0], to] : pin)));
      const loweredKey = sharedKey(lowered);
      await transaction.load([loweredKey]);
      if (!transaction.get("shared", loweredKey)) transaction.put("shared", loweredKey, "", lowered);
      return loweredKey;
    });
  }

  const replacements = new Map<string, Promise<string | undefined>>();
  async function move(record: StoredRecord | undefined, conflicts = 0): Promise<boolean> {
    const conversation = record?.body as ConversationRecord | undefined;
    if (!record || !conversation?.pins) return false;
    if (!replacements.has(conversation.pins))
      replacements.set(conversation.pins, storeLowered(conversation.pins));
    const pins = await replacements.get(conversation.pins);
    if (!pins) return false;
    const { key, kind, owner, revision: expected } = record;
    const [body, label] = [{ ...conversation, pins }, repinnedLabel(pins, record)];
    if (await ledger.commit([{ key, kind, owner, label, body, expected }])) return true;
    await yieldAfter(conflicts + 1);
    return move((await ledger.read([key])).records[0], conflicts + 1);
  }

  return changeEach(
    ledger,
    { kind: "conversation", labels: labels.length > MAX_LABELS ? undefined : labels },
    move,
  );
}
