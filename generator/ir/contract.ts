import type { Change, Example, ToolPolicy } from "../../runtime/core/contract.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";

/** One version of one tool, checked, with its defaults filled in. Plain data. */
export interface Contract {
  /** Relative to the project's root, with `/` separators. */
  file: string;
  name: string;
  version: number;
  purpose: string;
  useWhen: string[];
  notFor: { case: string; use?: string }[];
  doesNotReturn?: string;
  policy: ToolPolicy;
  input: SchemaDocument;
  /** Absent: any JSON. */
  output?: SchemaDocument;
  examples: Example[];
  changes: Change[];
}

export interface ToolContracts {
  name: string;
  /** Oldest first; never empty. */
  versions: Contract[];
}

export function newestOf({ versions }: ToolContracts): Contract {
  return versions.at(-1) as Contract;
}

/** Each version but the oldest, after the one before it. */
export function neighboursOf({ versions }: ToolContracts): [older: Contract, newer: Contract][] {
  return versions.slice(1).map((newer, index) => [versions[index] as Contract, newer]);
}
