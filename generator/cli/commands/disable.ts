import type { Ledger } from "../../../runtime/ledger/ledger.js";
import { readCounts, readPinned } from "../../../runtime/ledger/stats.js";
import { disabledTools, setDisabled } from "../../../runtime/ledger/switches.js";
import { nearest } from "../../../runtime/values/nearest.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "../ledger/connect.js";

export const command = defineCommand({
  options: (parser) =>
    ledgerOptions(parser)
      .positional("tool", { type: "string", demandOption: true, describe: "The name in the tool's contract" })
      .option("force", { type: "boolean", describe: "Take the name even if it looks like a slip" }),

  run: (args) =>
    withLedger(args, async (ledger) => {
      const { tool } = args;
      const known = args.force ? [tool] : await knownTools(ledger, tool);
      const isKnown = known.includes(tool);
      // In an emergency, a slip of the finger must not pass for a tool that has been stopped.
      const meant = isKnown ? undefined : nearest(tool, known);
      if (meant !== undefined) {
        throw new UsageError(
          `Nothing was disabled: this ledger has never seen "${tool}". Did you mean "${meant}"? If not, add --force.`,
        );
      }
      await setDisabled(ledger, tool, true);
      if (!isKnown)
        console.error(`toolc: this ledger has never seen "${tool}". Check the name and the ledger.`);
      return {
        json: { disabled: await disabledTools(ledger) },
        lines: [`${tool} is disabled in every process. Calls that are already running will finish.`],
      };
    }),
});

/** The pins are searched only for a tool that has never been called, since that reads the whole ledger. */
async function knownTools(ledger: Ledger, wanted: string): Promise<string[]> {
  const called = (await readCounts(ledger)).map(({ tool }) => tool);
  return called.includes(wanted)
    ? called
    : [...called, ...(await readPinned(ledger)).map(({ tool }) => tool)];
}
