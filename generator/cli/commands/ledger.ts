import { unknownName } from "../../diagnostics/usage-error.js";
import { type Command, defineCommand } from "../command.js";
import { list, show } from "../ledger/calls.js";
import { ledgerOptions } from "../ledger/connect.js";
import { approve, deny, settle } from "../ledger/decisions.js";
import { forget, prune } from "../ledger/retention.js";
import { stats } from "../ledger/stats.js";
import { upgrade } from "../ledger/upgrade.js";

const ACTIONS: [usage: string, summary: string, action: Command][] = [
  ["list", "List calls, those that need a person first", list],
  ["show <id>", "Show one call, with its input or output", show],
  ["approve <id>", "Let a waiting call run", approve],
  ["deny <id>", "Refuse a waiting call", deny],
  ["settle <id> <outcome>", "Record what became of a write whose outcome was unknown", settle],
  ["stats", "Count calls by tool and version", stats],
  ["prune", "Erase finished tasks, keeping what prevents duplicates", prune],
  ["forget <principal>", "Erase everything about one principal", forget],
  ["upgrade", "Bring the ledger to this release's format now, and not at the first write", upgrade],
];

export const command = defineCommand({
  options(parser) {
    for (const [usage, summary, { options, run }] of ACTIONS) {
      parser.command(
        usage,
        summary,
        (inner) => options(inner.strict()),
        async (args) => void (await run(args)),
      );
    }
    return ledgerOptions(parser)
      .strict(false)
      .strictOptions()
      .demandCommand(1, "Name an action, such as list.");
  },

  // Reached only where no action matched.
  async run({ _: words }) {
    const names = ACTIONS.map(([usage]) => usage.split(" ")[0] as string);
    throw unknownName("action", String(words[1]), names);
  },
});
