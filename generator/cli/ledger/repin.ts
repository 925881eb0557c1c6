import type { Ledger } from "../../../runtime/ledger/ledger.js";
import { repinConversations } from "../../../runtime/ledger/repin.js";
import { readStats } from "../../../runtime/ledger/stats.js";
import { count } from "../../diagnostics/print.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "./connect.js";
import { ToolNames } from "./tool-names.js";

export const repin = defineCommand({
  options: (parser) =>
    ledgerOptions(parser)
      .positional("tool", { type: "string", demandOption: true, describe: "Any of the tool's names" })
      .option("to", {
        type: "string",
        requiresArg: true,
        demandOption: true,
        describe: "The newest version that is still deployed",
      })
      .option("force", {
        type: "boolean",
        describe: "Take a tool or a version that the ledger has never seen",
      }),

  async run(args) {
    const { tool } = args;
    if (!/^v?[1-9]\d{0,8}$/.test(args.to)) throw new UsageError("--to takes a version's number, such as 2.");
    const to = Number(args.to.replace("v", ""));
    return withLedger(args, async (ledger) => {
      const names = await ToolNames.read(ledger, tool);
      if (!args.force) await checkKnown(ledger, names, tool, to);
      const moved = await repinConversations(ledger, names.all(tool), to);
      const lines =
        moved === 0
          ? [`No conversation is pinned to a version of ${tool} after v${to}.`]
          : [
              `Moved ${count(moved, "conversation")} to ${tool} v${to}.`,
              "A task that is under way keeps its version. Each conversation's next task has the new one.",
            ];
      return { json: { moved }, lines };
    });
  },
});

async function checkKnown(ledger: Ledger, names: ToolNames, tool: string, to: number): Promise<void> {
  const { tools, pinned } = await readStats(ledger);
  const [rows, own] = [[...tools, ...pinned], names.all(tool)];
  const versions = [...new Set(rows.filter((row) => own.includes(row.tool)).map(({ version }) => version))];
  // A version that was deployed before the ledger was made is a fair place to go back to.
  if (versions.some((version) => version >= to)) return;
  const meant = names.meantBy(
    tool,
    rows.map((row) => row.tool),
  );
  const unseen =
    versions.length > 0
      ? `${tool} v${to}, only v${versions.sort((a, b) => a - b).join(", v")}.`
      : `"${tool}".${meant === undefined ? "" : ` Did you mean "${meant}"?`}`;
  throw new UsageError(
    `Nothing was moved: this ledger has never seen ${unseen} To go on as typed, add --force.`,
  );
}
