import { existsSync } from "node:fs";
import type { Argv } from "yargs";
import type { Ledger } from "../../../runtime/ledger/ledger.js";
import { OWN_FOLDER } from "../../cache/own-folder.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { printJson, visible } from "../../diagnostics/visible.js";
import { EXIT, type ExitCode } from "../command.js";
import { FORMAT_OPTION } from "../report.js";

/** Where `toolc serve` keeps its ledger, unless it is given another. */
export const DEFAULT_LEDGER = `${OWN_FOLDER}/ledger.db`;

export const LEDGER_OPTION = {
  type: "string",
  requiresArg: true,
  describe: "A SQLite file or a postgres:// URL",
  // Not `default`, which would show the URL's password in the help.
  defaultDescription: `$TOOLC_LEDGER, or ${DEFAULT_LEDGER}`,
} as const;

export interface LedgerOptions {
  ledger: string | undefined;
  format: "text" | "json";
}

/** What a command found or did, for a program and for a person. */
export interface Answer {
  json: object;
  lines: string[];
  /** Why parts of the work were not done. The command then fails, after it has printed the rest. */
  failures?: string[];
}

export function ledgerOptions(parser: Argv): Argv<LedgerOptions> {
  return parser.option("ledger", LEDGER_OPTION).option("format", {
    ...FORMAT_OPTION,
    choices: ["text", "json"] as const,
    describe: "How to print the answer",
  });
}

/** Runs `work` on a ledger that already exists, and prints its answer. */
export async function withLedger(
  { ledger: named = process.env.TOOLC_LEDGER, format }: LedgerOptions,
  work: (ledger: Ledger) => Promise<Answer>,
): Promise<ExitCode> {
  const place = named || (existsSync(DEFAULT_LEDGER) && DEFAULT_LEDGER);
  if (!place) throw new UsageError("Name the ledger with --ledger <path or URL>, or set TOOLC_LEDGER.");
  let ledger: Ledger | undefined;
  try {
    ledger = await connect(place, { create: false });
    const { json, lines, failures = [] } = await work(ledger);
    process.stdout.write(
      format === "json" ? printJson(json) : lines.map((line) => `${visible(line)}\n`).join(""),
    );
    if (failures.length > 0) throw new UsageError(failures.map(visible).join("\ntoolc: "));
    return EXIT.clean;
  } catch (error) {
    // An operation refuses, and a store fails, with a message that is meant for the operator.
    throw error instanceof UsageError ? error : new UsageError(visible((error as Error).message));
  } finally {
    await ledger?.close();
  }
}

export async function connect(place: string, options: { create: boolean }): Promise<Ledger> {
  const open = /^postgres(ql)?:/i.test(place)
    ? (await import("../../../runtime/postgres/index.js")).postgresLedger
    : (await import("../../../runtime/ledger/sqlite.js")).sqliteLedger;
  return open(place, options);
}
