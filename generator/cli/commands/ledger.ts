import { unknownName } from "../../diagnostics/usage-error.js";
import { type Command, defineCommand } from "../command.js";
import { approve, deny } from "../ledger/approvals.js";
import { audit } from "../ledger/audit.js";
import { list, show } from "../ledger/calls.js";
import { ledgerOptions } from "../ledger/connect.js";
import { repin } from "../ledger/repin.js";
import { forget, prune } from "../ledger/retention.js";
import { settle } from "../ledger/settle.js";
import { stats } from "../ledger/stats.js";
import { upgrade } from "../ledger/upgrade.js";

const ACTIONS: [usage: string, summary: string, action: Command][] = [
  ["list", "List calls, those that need a person first", list],
  ["show <id>", "Show one call, with its input or output", show],
  ["approve [ids..]", "Let waiting calls run", approve],
  ["deny [ids..]", "Refuse waiting calls", deny],
  ["settle <id> <outcome>", "Record what became of a write whose outcome was unknown", settle],
  ["audit [id]", "Show who asked for what, who decided, and how it ended", audit],
  ["stats", "Count calls by tool, version and contract", stats],
  ["repin <tool>", "After a rollback, free the conversations that are pinned to a later version", repin],
  ["prune", "Erase finished tasks, keeping what prevents duplicates", prune],
  ["forget <principal>", "Erase everything about one principal, or one of their conversations", forget],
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
