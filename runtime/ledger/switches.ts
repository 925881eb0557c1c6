import type { Ledger } from "./ledger.js";
import { Transaction } from "./transaction.js";

/** Read with every call's other records, so a change holds from the next call on, in every process. */
export const SWITCHES_KEY = "switches";

export async function setDisabled(ledger: Ledger, tool: string, disabled: boolean): Promise<void> {
  const transaction = new Transaction(ledger);
  await transaction.run([SWITCHES_KEY], () => {
    const others = disabledIn(transaction).filter((name) => name !== tool);
    transaction.put("switches", SWITCHES_KEY, "", { disabled: disabled ? [...others, tool].sort() : others });
  });
}

export async function disabledTools(ledger: Ledger): Promise<readonly string[]> {
  const transaction = new Transaction(ledger);
  await transaction.load([SWITCHES_KEY]);
  return disabledIn(transaction);
}

export function disabledIn(transaction: Transaction): readonly string[] {
  return transaction.get("switches", SWITCHES_KEY)?.disabled ?? [];
}
