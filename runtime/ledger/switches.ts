import type { Ledger } from "./ledger.js";
import type { SwitchChange, SwitchesRecord } from "./records.js";
import { checkSignature, type Signature } from "./refusal.js";
import { Transaction } from "./transaction.js";

/** Read with every call's other records, so a change holds from the next call on, in every process. */
export const SWITCHES_KEY = "switches";

/** The key of the `SwitchChange` with this number. The first is 1. */
export const changeKey = (number: number): string => `${SWITCHES_KEY}:${number}`;

/**
 * `tool` may be all of a tool's names, the first one first. That one is stored, since every release knows it.
 * A change that is signed is kept for the audit.
 */
export async function setDisabled(
  ledger: Ledger,
  tool: string | readonly [string, ...string[]],
  disable: boolean,
  signature?: Signature,
): Promise<void> {
  if (signature) checkSignature(signature);
  const names = typeof tool === "string" ? ([tool] as const) : tool;
  const transaction = new Transaction(ledger);
  await transaction.run([SWITCHES_KEY], () => {
    let { disabled, changes } = switchesIn(transaction);
    const others = disabled.filter((name) => !names.includes(name));
    if (!disable && others.length === disabled.length) return;
    if (signature) {
      changes = (changes ?? 0) + 1;
      const change: SwitchChange = {
        tool: names[0],
        change: disable ? "disabled" : "enabled",
        by: signature.by,
        at: transaction.now,
        reason: signature.note,
      };
      transaction.put("switches", changeKey(changes), "", change);
    }
    disabled = disable ? [...others, names[0]].sort() : others;
    transaction.put("switches", SWITCHES_KEY, "", { disabled, changes });
  });
}

export async function readSwitches(ledger: Ledger): Promise<SwitchesRecord> {
  const transaction = new Transaction(ledger);
  await transaction.load([SWITCHES_KEY]);
  return switchesIn(transaction);
}

export async function disabledTools(ledger: Ledger): Promise<readonly string[]> {
  return (await readSwitches(ledger)).disabled;
}

export function disabledIn(transaction: Transaction): readonly string[] {
  return switchesIn(transaction).disabled;
}

const NONE: SwitchesRecord = { disabled: [] };

function switchesIn(transaction: Transaction): SwitchesRecord {
  return (transaction.get("switches", SWITCHES_KEY) as SwitchesRecord | undefined) ?? NONE;
}
