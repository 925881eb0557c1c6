import { type Forgotten, forgetConversation, forgetPrincipal } from "../../../runtime/ledger/forget.js";
import { pruneLedger } from "../../../runtime/ledger/prune.js";
import { count } from "../../diagnostics/print.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "./connect.js";
import { readAge } from "./times.js";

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
    if (args.olderThan !== undefined && age === undefined)
      throw new UsageError("--older-than takes a whole number and a unit (s, m, h or d), such as 30d.");
    return withLedger(args, async (ledger) => {
      const pruned = await pruneLedger(ledger, age, { alwaysPurge: true });
      const line = `Erased ${count(pruned, "call")} of finished tasks. What identifies an action beyond its task is kept.`;
      return { json: { pruned }, lines: [line] };
    });
  },
});

export const forget = defineCommand({
  options: (parser) =>
    ledgerOptions(parser)
      .positional("principal", { type: "string", demandOption: true, describe: "The principal's id" })
      .option("conversation", {
        type: "string",
        requiresArg: true,
        describe: "Only this conversation of theirs",
      }),

  run: (args) =>
    withLedger(args, async (ledger) => {
      const { principal, conversation } = args;
      const name = JSON.stringify(principal);
      if (conversation !== undefined) {
        const forgotten = await forgetConversation(ledger, principal, conversation);
        return {
          json: forgotten,
          lines: describe(forgotten, `conversation ${JSON.stringify(conversation)} of ${name}`),
        };
      }
      const erased = await forgetPrincipal(ledger, principal);
      const line =
        erased === 0
          ? `The ledger holds nothing about ${name}.`
          : `Erased ${count(erased, "record")} of ${name}. Their past writes no longer count as duplicates.`;
      return { json: { erased }, lines: [line] };
    }),
});

function describe({ erased, kept, undecided }: Forgotten, subject: string): string[] {
  if (erased === 0) return [`The ledger holds nothing about ${subject}.`];
  return [
    `Erased ${count(erased, "record")} of ${subject}.`,
    kept > 0 &&
      `Kept as done, without arguments or result: ${count(kept, "write")} whose scope is the principal.`,
    undecided > 0 &&
      `Left ${count(undecided, "record")} of tasks and facts that may belong to another of their conversations. Forgetting the principal erases those.`,
  ].filter((line) => line !== false);
}
