import { userInfo } from "node:os";
import type { Argv } from "yargs";
import type { Json } from "../../../runtime/core/json.js";
import { decideApproval, settleCall, showCall } from "../../../runtime/ledger/operations.js";
import { parseJson } from "../../../runtime/values/parse-json.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { type Command, defineCommand } from "../command.js";
import { ID } from "./calls.js";
import { type LedgerOptions, ledgerOptions, withLedger } from "./connect.js";

const MAX_OUTPUT_DEPTH = 64;

type DecisionOptions = LedgerOptions & { id: string; by: string | undefined };

function decisionOptions(parser: Argv): Argv<DecisionOptions> {
  return ledgerOptions(parser).positional("id", ID).option("by", {
    type: "string",
    requiresArg: true,
    describe: "Who decided, for the record",
    defaultDescription: "your login name",
  });
}

function decide(decision: "approved" | "denied", next: string): Command<DecisionOptions> {
  return {
    options: decisionOptions,
    run: (args) =>
      withLedger(args, async (ledger) => {
        await decideApproval(ledger, args.id, decision, { by: args.by ?? loginName() });
        const call = await showCall(ledger, args.id);
        const done = `Call ${call.id} to ${call.tool} is ${decision} by ${call.approval?.by}.`;
        return { json: call, lines: call.state === decision ? [done, next] : [done] };
      }),
  };
}

export const approve = decide("approved", "It runs when the application handles its response again.");
export const deny = decide("denied", "It will not run.");

export const settle = defineCommand({
  options: (parser) =>
    decisionOptions(parser)
      .positional("outcome", {
        choices: ["succeeded", "failed"] as const,
        demandOption: true,
        describe: "`failed` means that the write did not happen and never can",
      })
      .option("output", { type: "string", requiresArg: true, describe: "What a success returned, as JSON" }),

  async run(args) {
    const { id, outcome: state } = args;
    if (state === "failed" && args.output !== undefined)
      throw new UsageError("A failed call has no --output.");
    const output = args.output === undefined ? undefined : readOutput(args.output);
    return withLedger(args, async (ledger) => {
      await settleCall(ledger, id, { state, output, by: args.by ?? loginName() });
      const call = await showCall(ledger, id);
      const next =
        state === "failed" ? "The write may now be tried again." : "A repeat will be told that it was done.";
      return { json: call, lines: [`Call ${id} to ${call.tool} is settled as ${state}.`, next] };
    });
  },
});

function readOutput(text: string): Json {
  const parsed = parseJson(text, MAX_OUTPUT_DEPTH);
  if ("value" in parsed) return parsed.value;
  throw new UsageError(
    `--output cannot be read as JSON (${parsed.fault.reason}). Quote it for the shell: --output '{"id":"r_1"}'`,
  );
}

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    throw new UsageError("This account has no login name. Say who decided with --by <name>.");
  }
}
