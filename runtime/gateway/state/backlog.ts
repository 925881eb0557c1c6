import type { Ledger } from "../../ledger/ledger.js";
import { OPEN_LABELS } from "../../ledger/records.js";
import { type CallView, viewOf } from "../../ledger/views.js";
import type { Catalogue } from "../tools/catalogue.js";

/** A call that needs a person, as `toolc ledger list` shows it. */
export interface BacklogEntry {
  readonly id: string;
  readonly needs: NonNullable<CallView["needs"]>;
  /** Its name today, where the catalogue has it. */
  readonly tool: string;
  readonly ageMs: number;
}

export async function readBacklog(ledger: Ledger, catalogue: Catalogue): Promise<BacklogEntry[]> {
  const { now, records } = await ledger.scan({ kind: "call", labels: OPEN_LABELS });
  return records.flatMap((record) => {
    const { id, needs, tool, createdAt } = viewOf(record, now);
    return needs ? { id, needs, tool: catalogue.currentName(tool), ageMs: now - createdAt } : [];
  });
}
