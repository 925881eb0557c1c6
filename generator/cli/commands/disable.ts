import { readPinned } from "../../../runtime/ledger/stats.js";
import { disabledTools, setDisabled } from "../../../runtime/ledger/switches.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "../ledger/connect.js";
import { BY_OPTION, NOTE_OPTION, signatureOf } from "../ledger/signature.js";
import { ToolNames } from "../ledger/tool-names.js";

export const command = defineCommand({
  options: (parser) =>
    ledgerOptions(parser)
      .positional("tool", { type: "string", demandOption: true, describe: "Any of the tool's names" })
      .option("by", BY_OPTION)
      .option("reason", NOTE_OPTION)
      .option("force", { type: "boolean", describe: "Take the name even if it looks like a slip" }),

  run: (args) =>
    withLedger(args, async (ledger) => {
      const { tool } = args;
      const names = await ToolNames.read(ledger, tool);
      // The pins are searched only for a tool that has never been called, since that reads the whole ledger.
      const pinned =
        args.force || names.has(tool) ? [tool] : (await readPinned(ledger)).map((row) => row.tool);
      // In an emergency, a slip of the finger must not pass for a tool that has been stopped.
      const meant = names.meantBy(tool, pinned);
      if (meant !== undefined) {
        throw new UsageError(
          `Nothing was disabled: this ledger has never seen "${tool}". Did you mean "${meant}"? If not, add --force.`,
        );
      }
      await setDisabled(ledger, names.all(tool), true, signatureOf(args.by, args.reason));
      const isKnown = pinned.includes(tool);
      if (!isKnown)
        console.error(`toolc: this ledger has never seen "${tool}". Check the name and the ledger.`);
      return {
        json: { disabled: await disabledTools(ledger) },
        lines: [
          isKnown
            ? `${tool} is disabled in every process. Calls that are already running will finish.`
            : `The name ${tool} is disabled. That stops nothing unless a tool has, or once had, exactly this name.`,
        ],
      };
    }),
});
