import type { Ledger } from "../../../runtime/ledger/ledger.js";
import { type CallRecord, type CountsRecord, OPEN_LABELS } from "../../../runtime/ledger/records.js";
import { nearest } from "../../../runtime/values/nearest.js";
import { newestOf } from "../../ir/contract.js";

const LATEST_CALLS = 1000;

/** A tool as the contracts in the current folder have it. */
export interface WrittenTool {
  /** Its first name. */
  tool: string;
  /** Oldest first. */
  names: string[];
  newest: number;
}

/** None where the folder holds no project. */
export async function readWrittenTools(): Promise<WrittenTool[]> {
  const { openProject } = await import("../../compile/project.js");
  return openProject({}).tools.map((contracts) => {
    const { name, formerly = [], version } = newestOf(contracts);
    return { tool: formerly[0] ?? name, names: [...formerly, name], newest: version };
  });
}

/** The names that tools have had. The ledger knows each tool by its first. */
export class ToolNames {
  readonly #firstOf = new Map<string, string>();
  readonly #latestOf = new Map<string, string>();

  /** From the counts. A `wanted` name that those lack is looked for in recent calls and this folder's contracts. */
  static async read(ledger: Ledger, wanted?: string): Promise<ToolNames> {
    const names = new ToolNames();
    const counts = (await ledger.scan({ kind: "counts", labels: [""] })).records.map(
      ({ body }) => body as CountsRecord,
    );
    const seen = counts.flatMap(({ tool, names = [[tool, 0] as const] }) =>
      names.map(([name, at]) => ({ tool, name, at })),
    );
    for (const { tool, name } of seen.sort((a, b) => a.at - b.at)) names.#add(tool, name);
    if (wanted === undefined || names.has(wanted)) return names;
    // A process that was killed has lost its last counts.
    const { records } = await ledger.scan({
      kind: "call",
      labels: [...OPEN_LABELS, "succeeded"],
      limit: LATEST_CALLS,
    });
    for (const { tool, name = tool } of records.map(({ body }) => body as CallRecord).reverse())
      if (!names.has(name)) names.#add(tool, name);
    if (!names.has(wanted)) names.addWritten(await readWrittenTools());
    return names;
  }

  addWritten(tools: readonly WrittenTool[]): void {
    for (const { tool, names } of tools)
      for (const name of names) if (name !== tool && !this.has(name)) this.#add(tool, name);
  }

  #add(tool: string, name: string): void {
    this.#firstOf.set(tool, tool).set(name, tool);
    this.#latestOf.set(tool, name);
  }

  has(name: string): boolean {
    return this.#firstOf.has(name);
  }

  /** For a name that is not known: the known name, or one of `others`, for which it looks like a slip. */
  meantBy(name: string, others: readonly string[] = []): string | undefined {
    return this.has(name) || others.includes(name)
      ? undefined
      : nearest(name, [...this.#firstOf.keys(), ...others]);
  }

  /** All the names of the tool that has this one, the first one first. */
  all(name: string): [string, ...string[]] {
    const first = this.#firstOf.get(name) ?? name;
    const later = [...this.#firstOf].filter(([other, tool]) => tool === first && other !== first);
    return [first, ...later.map(([other]) => other)];
  }

  /** The name under which the tool was last called. */
  latest({ tool, name = tool }: { tool: string; name?: string }): string {
    return (this.has(name) && this.#latestOf.get(tool)) || name;
  }

  label(row: { tool: string; name?: string; version: number }): string {
    return `${this.latest(row)} v${row.version}`;
  }
}
