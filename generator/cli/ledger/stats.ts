import type { Counts } from "../../../runtime/ledger/records.js";
import { type PinnedVersion, readStats } from "../../../runtime/ledger/stats.js";
import { readDisabled } from "../../../runtime/ledger/switch-changes.js";
import { type CallView, listCalls } from "../../../runtime/ledger/views.js";
import { sections, table } from "../../diagnostics/table.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "./connect.js";
import { findRollbacks, rollbackLines } from "./rollbacks.js";
import { disabledLines } from "./switches.js";
import { timeOf } from "./text.js";
import { readTime } from "./times.js";
import { readWrittenTools, ToolNames } from "./tool-names.js";

const COLUMNS: Record<string, (row: Counts) => string | number> = {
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

/** The calls that have one need. */
interface Backlog {
  count: number;
  oldestAt: number | undefined;
}

export const stats = defineCommand({
  options: (parser) =>
    ledgerOptions(parser).option("since", {
      type: "string",
      requiresArg: true,
      describe: "Count only from then on: an age such as 2h, or an ISO time",
    }),

  async run(args) {
    const sinceAt = readTime("since", args.since);
    return withLedger(args, async (ledger) => {
      const since = sinceAt((await ledger.read([])).now);
      const [{ tools, pinned, countedFrom }, disabled, open, names, written] = await Promise.all([
        readStats(ledger, since),
        readDisabled(ledger),
        listCalls(ledger, { states: ["pending_approval", "outcome_unknown"], limit: Infinity }),
        ToolNames.read(ledger),
        readWrittenTools(),
      ]);
      names.addWritten(written);
      // A ledger learns of a version only when a conversation is first shown it, so the contracts count too.
      // Each list is in order of version, so the last entry for a tool is its newest.
      const newest = [tools, pinned, written.map(({ tool, newest }) => ({ tool, version: newest }))].map(
        (rows) => new Map(rows.map((row) => [row.tool, row.version])),
      );
      const versions = pinned.map((row) => ({
        ...row,
        name: names.latest(row),
        old: newest.some((known) => row.version < (known.get(row.tool) ?? 0)),
      }));
      const counts = tools.flatMap((row) =>
        row.hashes.map((part) => [
          names.label(row),
          part.hash ?? "-",
          ...Object.values(COLUMNS).map((cell) => cell(part)),
        ]),
      );
      const [approvals, unknownOutcomes] = [backlog(open, "approval"), backlog(open, "settling")];
      const rollbacks = findRollbacks(tools, pinned, written, names);
      const lines = sections(
        countedFrom === undefined ? [] : [`Counted from ${timeOf(countedFrom)}.`],
        counts.length > 0
          ? table([["TOOL", "CONTRACT", ...Object.keys(COLUMNS)], ...counts])
          : ["No calls have been counted."],
        [
          backlogLine("Waiting for approval", approvals),
          backlogLine("Unknown outcomes to settle", unknownOutcomes),
        ],
        rollbackLines(rollbacks),
        oldVersions(
          versions.filter(({ old }) => old),
          names,
        ),
        disabledLines(disabled, names),
      );
      const json = {
        tools: tools.map((row) => ({ ...row, name: names.latest(row) })),
        pinned: versions,
        disabled: disabled.map(({ tool }) => tool),
        ...{ switches: disabled, approvals, unknownOutcomes, rollbacks, countedFrom },
      };
      return { json, lines };
    });
  },
});

/** `calls` has those that have waited longest first. */
function backlog(calls: readonly CallView[], need: CallView["needs"]): Backlog {
  const waiting = calls.filter(({ needs }) => needs === need);
  return { count: waiting.length, oldestAt: waiting[0]?.createdAt };
}

function backlogLine(title: string, { count, oldestAt }: Backlog): string {
  return `${title}: ${oldestAt === undefined ? "none" : `${count}, the oldest since ${timeOf(oldestAt)}`}.`;
}

function oldVersions(rows: readonly PinnedVersion[], names: ToolNames): string[] {
  if (rows.length === 0)
    return [
      "No conversation is pinned to a version older than the newest in this ledger or this folder's contracts.",
    ];
  return [
    "Old versions still in use:",
    ...table([
      ["TOOL", "CONVERSATIONS", "LAST USED"],
      ...rows.map((row) => [names.label(row), row.conversations, timeOf(row.lastUsedAt)]),
    ]),
  ];
}
