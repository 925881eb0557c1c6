import type { PinnedVersion, ToolStats } from "../../../runtime/ledger/stats.js";
import { table } from "../../diagnostics/table.js";
import { timeOf } from "./text.js";
import type { ToolNames, WrittenTool } from "./tool-names.js";

/** Versions that are refused within this time of each other are taken to have been rolled back together. */
const TOGETHER_MS = 24 * 60 * 60_000;

/** A version whose calls were refused by a process that lacks it. */
export interface Rollback {
  tool: string;
  name: string;
  version: number;
  refused: number;
  lastRefusedAt: number;
  /** How many are still pinned to it. */
  conversations: number;
  /** What frees those, if there are any. */
  command: string | undefined;
}

export function findRollbacks(
  counted: readonly ToolStats[],
  pinned: readonly PinnedVersion[],
  written: readonly WrittenTool[],
  names: ToolNames,
): Rollback[] {
  return counted.flatMap(({ tool, version, undeployed, lastUndeployedAt }) => {
    if (lastUndeployedAt === undefined) return [];
    const own = <Row extends { tool: string }>(rows: readonly Row[]): Row[] =>
      rows.filter((row) => row.tool === tool);
    const conversations = own(pinned).find((row) => row.version === version)?.conversations ?? 0;
    const gone = own(counted)
      .filter((row) => (row.lastUndeployedAt ?? 0) > lastUndeployedAt - TOGETHER_MS)
      .map((row) => row.version);
    const isLeft = (other: number): boolean => other < Math.min(...gone);
    // The ledger does not know what is deployed. This folder's contracts may; otherwise it is the version before.
    const to =
      own(written)
        .map(({ newest }) => newest)
        .find(isLeft) ?? Math.min(...gone) - 1;
    const name = names.latest({ tool });
    const command = `toolc ledger repin ${name} --to ${to}`;
    const refusals = { refused: undeployed, lastRefusedAt: lastUndeployedAt };
    return [
      { tool, name, version, ...refusals, conversations, command: conversations > 0 ? command : undefined },
    ];
  });
}

export function rollbackLines(rollbacks: readonly Rollback[]): string[] {
  if (rollbacks.length === 0) return [];
  const commands = new Set(rollbacks.flatMap(({ command }) => (command ? `  ${command}` : [])));
  return [
    "Refused because a process lacks the version:",
    ...table([
      ["TOOL", "CALLS", "LAST", "CONVERSATIONS STILL PINNED"],
      ...rollbacks.map((row) => [
        `${row.name} v${row.version}`,
        row.refused,
        timeOf(row.lastRefusedAt),
        row.conversations,
      ]),
    ]),
    ...(commands.size > 0
      ? ["If that was a rollback, and not a deploy under way, free them with:", ...commands]
      : []),
  ];
}
