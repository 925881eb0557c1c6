import {
  type AuditEntry,
  auditCall,
  auditCalls,
  auditSwitches,
  type Ending,
} from "../../../runtime/ledger/audit.js";
import { sections } from "../../diagnostics/table.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { decisionFields, maskedText } from "./call-text.js";
import { ID } from "./calls.js";
import { ledgerOptions, withLedger } from "./connect.js";
import { filterOptions, isFiltered, LIMIT_OPTION, moreThan, readFilter } from "./filter.js";
import { fields, signed, timeOf } from "./text.js";
import type { ToolNames } from "./tool-names.js";

const NOT_ENDED: Partial<Record<Ending["state"], string>> = {
  pending_approval: "it is waiting for approval",
  approved: "it is approved, and has not run",
  executing: "it is running",
};

export const audit = defineCommand({
  options: (parser) =>
    filterOptions(ledgerOptions(parser))
      .positional("id", { ...ID, demandOption: false })
      .option("by", { type: "string", requiresArg: true, describe: "Only what this person decided" })
      .option("limit", LIMIT_OPTION),

  async run(args) {
    const { id, by, limit } = args;
    if (id !== undefined && (isFiltered(args) || by !== undefined))
      throw new UsageError("Give either the id of a call or a filter, not both.");
    const filterIn = readFilter(args);
    return withLedger(args, async (ledger) => {
      const { filter, names } = await filterIn(ledger);
      const wanted = { ...filter, by, limit: limit + 1 };
      const found = id === undefined ? await auditCalls(ledger, wanted) : [await auditCall(ledger, id)];
      const changes = id === undefined ? await auditSwitches(ledger, wanted) : [];
      const [calls, switches] = [found.slice(0, limit), changes.slice(0, limit)];
      const more = Math.max(found.length, changes.length) > limit;
      const switched = switches.map(
        (one) => `  ${names.latest(one)} ${one.change} ${signed(one, one.reason)}`,
      );
      const lines = sections(
        calls.flatMap((entry) => ["", ...describe(entry, names)]).slice(1),
        switched.length > 0 ? ["The kill switch:", ...switched] : [],
        calls.length + switches.length === 0
          ? ["No decisions found. Pruning erases them with their calls."]
          : [],
        more ? [moreThan(limit)] : [],
      );
      return { json: { calls, switches, more }, lines };
    });
  },
});

function describe(entry: AuditEntry, names: ToolNames): string[] {
  const { principal, createdAt, name, ranAs } = entry;
  const rows = fields([
    ["asked", `by ${principal} at ${timeOf(createdAt)}`],
    ["input", maskedText(entry)],
    ...decisionFields(entry.decisions),
    ["ran in", ranAs?.id && `conversation ${ranAs.conversation}, task ${ranAs.task}`],
    ["ended", ending(entry.ended)],
  ]);
  const calledAs = name === names.latest(entry) ? "" : `, called as ${name}`;
  return [`${entry.id}  ${names.label(entry)}${calledAs}`, ...rows.map((row) => `  ${row}`)];
}

function ending({ state, at, errorCode, call, replayed }: Ending): string {
  const through =
    call && (replayed ? `, with the result of call ${call} and without running` : `, as call ${call}`);
  const reason = NOT_ENDED[state];
  const outcome = reason
    ? `not yet: ${reason}`
    : `${state}${errorCode ? ` (${errorCode})` : ""} at ${timeOf(at)}`;
  return outcome + (through ?? "");
}
