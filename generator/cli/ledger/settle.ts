import type { Json } from "../../../runtime/core/json.js";
import { type Settled, type Settlement, settleCall } from "../../../runtime/ledger/decisions.js";
import { showCall } from "../../../runtime/ledger/views.js";
import { parseJson } from "../../../runtime/values/parse-json.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { listed } from "./call-text.js";
import { ID } from "./calls.js";
import { ledgerOptions, withLedger } from "./connect.js";
import { BY_OPTION, NOTE_OPTION, signatureOf } from "./signature.js";

const MAX_OUTPUT_DEPTH = 64;

const UNCHECKED =
  "This command does not check --output against the contract; the gateway withholds one that breaks it. To correct it, settle again.";

export const settle = defineCommand({
  options: (parser) =>
    ledgerOptions(parser)
      .positional("id", ID)
      .positional("outcome", {
        choices: ["succeeded", "failed"] as const,
        demandOption: true,
        describe: "`failed` means that the write did not happen and never can",
      })
      .option("output", { type: "string", requiresArg: true, describe: "What a success returned, as JSON" })
      .option("by", BY_OPTION)
      .option("note", NOTE_OPTION),

  async run(args) {
    const { id, outcome: state } = args;
    if (state === "failed" && args.output !== undefined)
      throw new UsageError("A failed call has no --output.");
    const output = args.output === undefined ? undefined : readOutput(args.output);
    return withLedger(args, async (ledger) => {
      const settlement = { state, output, ...signatureOf(args.by, args.note) };
      const settled = await settleCall(ledger, id, settlement);
      const { call, change } = settled;
      const resend = call.id === id ? [] : [`Call ${id} sent call ${call.id} again, and shares its outcome.`];
      return {
        json: { ...listed(await showCall(ledger, id)), ...(output !== undefined && { output }), change },
        lines: [...resend, ...describe(settled, settlement)],
      };
    });
  },
});

function describe({ call, change, twin }: Settled, settlement: Settlement): string[] {
  const subject = `${call.id} to ${call.name ?? call.tool}`;
  if (change === "none")
    return [`Call ${subject} had already ${call.state}. Nothing was changed or recorded.`];
  if (change === "reviewed") return [`Call ${subject} is reviewed, and no longer listed as doubled.`];
  if (change === "corrected") {
    return [
      `The output of call ${subject} is corrected.`,
      "Repeats that were answered before now copied the earlier output, and keep it.",
      UNCHECKED,
    ];
  }
  const settled = `Call ${subject} is settled as ${settlement.state}.`;
  if (settlement.state === "failed") return [settled, "The write may now be tried again."];
  return [
    settled,
    "A repeat will be told that it was done.",
    ...(settlement.output === undefined ? [] : [UNCHECKED]),
    ...(twin
      ? [
          `Call ${twin.id} succeeded under the same key, so it may have happened twice. See \`toolc ledger list\`.`,
        ]
      : []),
  ];
}

function readOutput(text: string): Json {
  const parsed = parseJson(text, MAX_OUTPUT_DEPTH);
  if ("value" in parsed) return parsed.value;
  throw new UsageError(
    `--output cannot be read as JSON (${parsed.fault.reason}). Quote it for the shell: --output '{"id":"r_1"}'`,
  );
}
