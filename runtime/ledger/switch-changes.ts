import type { Ledger } from "./ledger.js";
import type { SwitchChange } from "./records.js";
import { changeKey, readSwitches } from "./switches.js";

/** A disabled tool, with who disabled it and why where that was recorded. */
export type DisabledTool = Pick<SwitchChange, "tool"> & Partial<Pick<SwitchChange, "by" | "at" | "reason">>;

/** Newest first. People make them, so they are few. */
export async function readSwitchChanges(ledger: Ledger): Promise<SwitchChange[]> {
  const { changes = 0 } = await readSwitches(ledger);
  const { records } = await ledger.read(
    Array.from({ length: changes }, (_, index) => changeKey(changes - index)),
  );
  return records.flatMap((record) => (record ? [record.body as SwitchChange] : []));
}

export async function readDisabled(ledger: Ledger): Promise<DisabledTool[]> {
  const { disabled } = await readSwitches(ledger);
  const changes = disabled.length > 0 ? await readSwitchChanges(ledger) : [];
  return disabled.map((tool) => {
    const latest = changes.find((change) => change.tool === tool);
    return latest?.change === "disabled"
      ? { tool, by: latest.by, at: latest.at, reason: latest.reason }
      : { tool };
  });
}
