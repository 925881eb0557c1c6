import { type PinnedVersion, readStats, type ToolStats } from "../../../runtime/ledger/stats.js";
import { disabledTools } from "../../../runtime/ledger/switches.js";
import { newestOf } from "../../ir/contract.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "./connect.js";
import { disabledLines, sections, table, timeOf } from "./text.js";

const COLUMNS: Record<string, (row: ToolStats) => string | number> = {
  TOOL: (row) => `${row.tool} v${row.version}`,
  CALLS: (row) => row.calls,
  // Rounded down, so that 100% means that none was invalid.
  VALID: ({ calls, invalid }) =>
    calls > 0 ? `${Math.floor((1000 * (calls - invalid)) / calls) / 10}%` : "-",
  REFUSED: (row) => row.refused,
  DUPLICATES: (row) => row.duplicates,
  SUCCEEDED: (row) => row.succeeded,
  FAILED: (row) => row.failed,
  UNKNOWN: (row) => row.unknown,
  RETRIES: (row) => row.retries,
  "TASKS DONE": (row) => row.completedTasks,
};

export const stats = defineCommand({
  options: ledgerOptions,
  run: (args) =>
    withLedger(args, async (ledger) => {
      const [{ tools, pinned }, disabled] = await Promise.all([readStats(ledger), disabledTools(ledger)]);
      // A ledger learns of a version only when a conversation is first shown it, so the contracts count too.
      const { openProject } = await import("../../compile/project.js");
      const written = (await openProject({})).tools.map((tool) => ({
        tool: tool.name,
        version: newestOf(tool).version,
      }));
      // Each list is in order of version, so the last entry for a tool is its newest.
      const newest = [tools, pinned, written].map(
        (rows) => new Map(rows.map((row) => [row.tool, row.version])),
      );
      const versions = pinned.map((row) => ({
        ...row,
        old: newest.some((known) => row.version < (known.get(row.tool) ?? 0)),
      }));
      const counts = tools.map((row) => Object.values(COLUMNS).map((cell) => cell(row)));
      const lines = sections(
        tools.length > 0 ? table([Object.keys(COLUMNS), ...counts]) : ["No calls have been counted."],
        oldVersions(versions.filter(({ old }) => old)),
        disabledLines(disabled),
      );
      return { json: { tools, pinned: versions, disabled }, lines };
    }),
});

function oldVersions(rows: readonly PinnedVersion[]): string[] {
  if (rows.length === 0)
    return [
      "No conversation is pinned to a version older than the newest in this ledger or this folder's contracts.",
    ];
  return [
    "Old versions still in use:",
    ...table([
      ["TOOL", "CONVERSATIONS", "LAST USED"],
      ...rows.map((row) => [`${row.tool} v${row.version}`, row.conversations, timeOf(row.lastUsedAt)]),
    ]),
  ];
}
