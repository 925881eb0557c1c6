import type { Ledger } from "../../../runtime/ledger/ledger.js";
import { SWITCHES_KEY } from "../../../runtime/ledger/switches.js";
import { makeIgnoredFolder, OWN_FOLDER } from "../../cache/own-folder.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { connect, DEFAULT_LEDGER } from "../ledger/connect.js";

/** Opens the ledger now, so that one which cannot be used stops the start, and not each call. */
export async function openLedger(named: string | undefined): Promise<Ledger> {
  try {
    if (!named) makeIgnoredFolder(OWN_FOLDER);
    const ledger = await connect(named || DEFAULT_LEDGER, { create: true });
    await ledger.read([SWITCHES_KEY]);
    return ledger;
  } catch (error) {
    const remedy = named ? "" : " Name another place for the ledger with --ledger.";
    throw new UsageError(`${(error as Error).message}${remedy}`);
  }
}
