import { disabledTools, setDisabled } from "../../../runtime/ledger/switches.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "../ledger/connect.js";
import { disabledLines } from "../ledger/text.js";

export const command = defineCommand({
  options: (parser) =>
    ledgerOptions(parser).positional("tool", {
      type: "string",
      demandOption: true,
      describe: "A disabled tool",
    }),

  run: (args) =>
    withLedger(args, async (ledger) => {
      const wasDisabled = (await disabledTools(ledger)).includes(args.tool);
      if (wasDisabled) await setDisabled(ledger, args.tool, false);
      const disabled = await disabledTools(ledger);
      const line = `${args.tool} ${wasDisabled ? "is enabled again" : "was not disabled"}.`;
      return { json: { disabled }, lines: [line, ...disabledLines(disabled)] };
    }),
});
