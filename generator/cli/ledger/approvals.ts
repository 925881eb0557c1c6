import type { Argv } from "yargs";
import { decideApproval } from "../../../runtime/ledger/decisions.js";
import { digest } from "../../../runtime/ledger/keys.js";
import type { Ledger } from "../../../runtime/ledger/ledger.js";
import { LedgerRefusal, type Signature } from "../../../runtime/ledger/refusal.js";
import { LedgerUnavailable } from "../../../runtime/ledger/transaction.js";
import { type CallView, listCalls, showCall } from "../../../runtime/ledger/views.js";
import { count } from "../../diagnostics/print.js";
import { sections } from "../../diagnostics/table.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { type Command, defineCommand } from "../command.js";
import { callTable, listed } from "./call-text.js";
import { type Answer, ledgerOptions, withLedger } from "./connect.js";
import { filterOptions, isFiltered, readFilter } from "./filter.js";
import { BY_OPTION, NOTE_OPTION, signatureOf } from "./signature.js";
import type { ToolNames } from "./tool-names.js";

type Decision = "approved" | "denied";

/** Decisions that overlap share a flush. */
const AT_ONCE = 64;

/** When the calls were shown, and a digest of what was shown. */
const TOKEN = /^([0-9a-z]{1,10})-[0-9a-f]{16}$/;

const WORDS = {
  approved: {
    verb: "approve",
    next: "An approved call runs when the application handles its response again, or when its MCP client sends it again.",
  },
  denied: { verb: "deny", next: "A denied call will not run. The model is told so, with any note." },
};

export const approve = deciding("approved");
export const deny = deciding("denied");

function deciding(decision: Decision): Command {
  return defineCommand({
    options: (parser: Argv) =>
      filterOptions(ledgerOptions(parser))
        .positional("ids", { type: "string", array: true, describe: "The calls' ids, as `list` shows them" })
        .option("by", BY_OPTION)
        .option("note", NOTE_OPTION)
        .option("confirm", {
          type: "string",
          requiresArg: true,
          describe: "With a filter: the token that was printed with the matching calls",
        }),

    async run(args) {
      const { ids = [], confirm } = args;
      const byFilter = isFiltered(args) || confirm !== undefined;
      if (byFilter ? ids.length > 0 || !isFiltered(args) : ids.length === 0)
        throw new UsageError(
          "Give either the ids of calls, or a filter: --tool, --principal, --since or --until.",
        );
      const shownAt = confirm === undefined ? undefined : Number.parseInt(TOKEN.exec(confirm)?.[1] ?? "", 36);
      if (Number.isNaN(shownAt))
        throw new UsageError(
          "--confirm takes the token that this command prints when it is run without --confirm.",
        );
      const filterIn = readFilter(args);
      return withLedger(args, async (ledger) => {
        const signature = signatureOf(args.by, args.note);
        if (ids.length === 1) return decideOne(ledger, ids[0] as string, decision, signature);
        if (!byFilter) return decideAll(ledger, ids, decision, signature);

        const { filter, names, now } = await filterIn(ledger, shownAt);
        // Calls that arrive after the showing are left waiting, so that a busy tool can be decided too.
        const until = Math.min(filter.until ?? now, now);
        const waiting = await listCalls(ledger, {
          ...filter,
          until,
          states: ["pending_approval"],
          limit: Infinity,
        });
        const calls = waiting.filter((call) => decision === "denied" || call.maskedInput !== undefined);
        const shown = calls.map(({ id, maskedInput, approval }) =>
          JSON.stringify([id, maskedInput, approval?.warning]),
        );
        const token = `${now.toString(36)}-${digest(decision, shown.sort()).slice(0, 16)}`;
        if (confirm === undefined)
          return preview(decision, calls, waiting.length - calls.length, token, names);
        if (confirm !== token) {
          throw new UsageError(
            "Nothing was decided: the calls that match are not those that were shown. Run it again without --confirm.",
          );
        }
        return decideAll(
          ledger,
          calls.map(({ id }) => id),
          decision,
          signature,
        );
      });
    },
  });
}

function preview(
  decision: Decision,
  calls: CallView[],
  unshown: number,
  token: string,
  names: ToolNames,
): Answer {
  const advice = `Nothing is decided yet. To ${WORDS[decision].verb} exactly the ${count(calls.length, "call")} above, add: --confirm ${token}`;
  return {
    json: { calls: calls.map(listed), confirm: calls.length > 0 ? token : undefined },
    lines: sections(
      calls.length > 0 ? callTable(calls, names, Number.POSITIVE_INFINITY) : [],
      unshown > 0
        ? [
            `Left out: ${count(unshown, "call")} with no masked input. Read each with \`show\`, and give its id.`,
          ]
        : [],
      [calls.length > 0 ? advice : "There is no waiting call to show."],
    ),
  };
}

async function decideOne(
  ledger: Ledger,
  id: string,
  decision: Decision,
  signature: Signature,
): Promise<Answer> {
  const { call, line } = await decide(ledger, id, decision, signature);
  return { json: call, lines: call.state === decision ? [line, WORDS[decision].next] : [line] };
}

/** In JSON, a call that could not be decided is `{ id, error }`. */
async function decideAll(
  ledger: Ledger,
  ids: string[],
  decision: Decision,
  signature: Signature,
): Promise<Answer> {
  const attempt = (id: string): Promise<{ call: CallView; line: string } | { id: string; error: string }> =>
    decide(ledger, id, decision, signature).catch((error: Error) => {
      if (error instanceof LedgerRefusal) return { id, error: error.message };
      const cause = error instanceof LedgerUnavailable ? error : new LedgerUnavailable(error);
      return { id, error: `Call ${id} may not have been ${decision}. ${cause.message}` };
    });
  const results: Awaited<ReturnType<typeof attempt>>[] = [];
  for (const left = [...new Set(ids)]; left.length > 0; )
    results.push(...(await Promise.all(left.splice(0, AT_ONCE).map(attempt))));
  const decided = results.filter((result) => "call" in result);
  const next = decided.some(({ call }) => call.state === decision) ? [WORDS[decision].next] : [];
  return {
    json: results.map((result) => ("call" in result ? result.call : result)),
    lines: [...decided.map(({ line }) => line), ...next],
    failures: results.flatMap((result) => ("error" in result ? result.error : [])),
  };
}

async function decide(
  ledger: Ledger,
  id: string,
  decision: Decision,
  signature: Signature,
): Promise<{ call: CallView; line: string }> {
  const isNew = (await decideApproval(ledger, id, decision, signature)) !== undefined;
  const call = listed(await showCall(ledger, id));
  const done = `${decision} by ${call.approval?.by}`;
  const outcome = isNew ? `is ${done}.` : `was already ${done}. Nothing was changed or recorded.`;
  return { call, line: `Call ${call.id} to ${call.name} ${outcome}` };
}
