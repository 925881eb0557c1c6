import { callKey } from "./keys.js";

export const MAX_NOTE_LENGTH = 2000;

/** An operation that the ledger's state does not allow. The message says why, for a person. */
export class LedgerRefusal extends Error {
  override readonly name = "LedgerRefusal";
}

/** Who decided, and why. */
export interface Signature {
  by: string;
  /** Kept in the audit trail. That of a denial also reaches the model. */
  note?: string | undefined;
}

export function checkedKey(id: string): string {
  return /^[0-9a-f]{32}$/.test(id) ? callKey(id) : refuseMissing(id);
}

export function refuseMissing(id: string): never {
  throw new LedgerRefusal(
    `The ledger has no call ${JSON.stringify(id)}. \`toolc ledger list\` shows the ids.`,
  );
}

export function checkSignature({ by, note = "" }: Signature): void {
  if (typeof by !== "string" || by === "") throw new LedgerRefusal("`by` must name who decided.");
  if (typeof note !== "string" || note.length > MAX_NOTE_LENGTH)
    throw new LedgerRefusal(`A note must be a text of at most ${MAX_NOTE_LENGTH} characters.`);
}
