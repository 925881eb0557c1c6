import { readDisabled } from "../../../runtime/ledger/switch-changes.js";
import { disabledTools, setDisabled } from "../../../runtime/ledger/switches.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "../ledger/connect.js";
import { BY_OPTION, NOTE_OPTION, signatureOf } from "../ledger/signature.js";
import { disabledLines } from "../ledger/switches.js";
import { readWrittenTools, ToolNames } from "../ledger/tool-names.js";

export const command = defineCommand({
  options: (parser) =>
    ledgerOptions(parser)
      .positional("tool", { type: "string", demandOption: true, describe: "Any name of a disabled tool" })
      .option("by", BY_OPTION)
      .option("reason", NOTE_OPTION),

  run: (args) =>
    withLedger(args, async (ledger) => {
      const { tool } = args;
      const names = await ToolNames.read(ledger, tool);
      // It may have been disabled under a name that only the contracts connect with this one.
      names.addWritten(await readWrittenTools());
      const own = names.all(tool);
      const wasDisabled = (await disabledTools(ledger)).some((name) => own.includes(name));
      await setDisabled(ledger, own, false, signatureOf(args.by, args.reason));
      const disabled = await readDisabled(ledger);
      return {
        json: { disabled: disabled.map((entry) => entry.tool) },
        lines: [
          `${tool} ${wasDisabled ? "is enabled again" : "was not disabled"}.`,
          ...disabledLines(disabled, names),
        ],
      };
    }),
});
