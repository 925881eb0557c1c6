import type { Argv } from "yargs";
import type { Ledger } from "../../../runtime/ledger/ledger.js";
import type { CallFilter } from "../../../runtime/ledger/views.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { readTime } from "./times.js";
import { ToolNames } from "./tool-names.js";

export type FilterOptions = Record<"tool" | "principal" | "since" | "until", string | undefined>;

export const LIMIT_OPTION = {
  type: "number",
  requiresArg: true,
  default: 50,
  describe: "The most calls to show",
} as const;

export const moreThan = (limit: number): string =>
  `There are more than these ${limit}. Raise --limit to see them.`;

export function filterOptions<Options>(parser: Argv<Options>): Argv<Options & FilterOptions> {
  const text = { type: "string", requiresArg: true } as const;
  return parser
    .option("tool", { ...text, describe: "Only this tool's calls, under any of its names" })
    .option("principal", { ...text, describe: "Only this principal's calls" })
    .option("since", { ...text, describe: "Only from then on: an age such as 2h, or an ISO time" })
    .option("until", { ...text, describe: "Only before then" });
}

export function isFiltered({ tool, principal, since, until }: FilterOptions): boolean {
  return (tool ?? principal ?? since ?? until) !== undefined;
}

/** Checks the options at once. The result completes them from the ledger, with ages counted back from `at` or now. */
export function readFilter(
  args: FilterOptions & { limit?: number },
): (ledger: Ledger, at?: number) => Promise<{ filter: CallFilter; names: ToolNames; now: number }> {
  const { tool, principal, limit = 1 } = args;
  if (!Number.isSafeInteger(limit) || limit < 1)
    throw new UsageError("--limit takes a whole number above 0.");
  const [sinceAt, untilAt] = [readTime("since", args.since), readTime("until", args.until)];
  return async (ledger, at) => {
    const now = at ?? (await ledger.read([])).now;
    const [since, until] = [sinceAt(now), untilAt(now)];
    if (since !== undefined && until !== undefined && since >= until)
      throw new UsageError("--since must be earlier than --until, as in --since 2h --until 1h.");
    const names = await ToolNames.read(ledger, tool);
    const meant = tool === undefined ? undefined : names.meantBy(tool);
    // An empty answer to a slip must not pass for an all-clear.
    if (meant !== undefined)
      console.error(`toolc: no call to ${JSON.stringify(tool)} is counted. Did you mean "${meant}"?`);
    return {
      filter: { principal, tools: tool === undefined ? undefined : names.all(tool), since, until },
      names,
      now,
    };
  };
}
