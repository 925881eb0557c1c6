import { forgetPrincipal, pruneLedger } from "../../../runtime/ledger/prune.js";
import { count } from "../../diagnostics/print.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "./connect.js";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const prune = defineCommand({
  options: (parser) =>
    ledgerOptions(parser).option("older-than", {
      type: "string",
      requiresArg: true,
      describe: "An age such as 90d, 12h, 30m or 0s",
      defaultDescription: "30d",
    }),

  async run(args) {
    const age = args.olderThan === undefined ? undefined : readAge(args.olderThan);
    return withLedger(args, async (ledger) => {
      const pruned = await pruneLedger(ledger, age);
      const line = `Erased ${count(pruned, "call")} of finished tasks. What identifies an action beyond its task is kept.`;
      return { json: { pruned }, lines: [line] };
    });
  },
});

export const forget = defineCommand({
  options: (parser) =>
    ledgerOptions(parser).positional("principal", {
      type: "string",
      demandOption: true,
      describe: "The principal's id",
    }),

  run: (args) =>
    withLedger(args, async (ledger) => {
      const erased = await forgetPrincipal(ledger, args.principal);
      const name = JSON.stringify(args.principal);
      const line =
        erased === 0
          ? `The ledger holds nothing about ${name}.`
          : `Erased ${count(erased, "record")} of ${name}. Their past writes no longer count as duplicates.`;
      return { json: { erased }, lines: [line] };
    }),
});

function readAge(text: string): number {
  const [, amount, unit] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  if (!unit)
    throw new UsageError("--older-than takes a whole number and a unit (s, m, h or d), such as 30d.");
  return Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
}
