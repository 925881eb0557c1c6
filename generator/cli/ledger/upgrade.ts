import { LEDGER_FORMAT } from "../../../runtime/ledger/ledger.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "./connect.js";

export const upgrade = defineCommand({
  options: ledgerOptions,
  run: (args) =>
    withLedger(args, async (ledger) => {
      // Any commit upgrades a ledger. This one deletes a record that never exists.
      await ledger.commit([
        { key: "upgrade", kind: "switches", owner: "", label: "", body: null, expected: 0 },
      ]);
      return { json: { format: LEDGER_FORMAT }, lines: [`The ledger has format ${LEDGER_FORMAT}.`] };
    }),
});
