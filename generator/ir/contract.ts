import type { Change, Example, ToolPolicy } from "../../runtime/core/contract.js";
import type { JsonObject } from "../../runtime/core/json.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import type { Provider } from "../../runtime/core/wire.js";

/** One version of one tool, checked, with its defaults filled in. Plain data. */
export interface Contract {
  /** Relative to the project's root, with `/` separators. */
  file: string;
  name: string;
  /** The tool's earlier names, oldest first. Those of the newest version count. */
  formerly?: string[];
  version: number;
  purpose: string;
  useWhen: string[];
  notFor: { case: string; use?: string }[];
  doesNotReturn?: string;
  metadata?: Metadata;
  defer?: true;
  /** The size that the definition shown to a model is to stay within. */
  maxDefinitionBytes?: number;
  providerOptions?: Partial<Record<Provider, JsonObject>>;
  policy: ToolPolicy;
  input: SchemaDocument;
  /** Absent: any JSON. */
  output?: SchemaDocument;
  examples: Example[];
  changes: Change[];
}

/** What people and MCP clients are told of a tool. None of it changes how a call is checked. */
export interface Metadata {
  title?: string;
  tags?: string[];
  owner?: string;
  /** Text says why, or what to use instead. */
  deprecated?: true | string;
  /** As written: MCP's hints, and any others. */
  annotations?: JsonObject;
  /** The contract's `x-` keys, under their whole names. */
  extensions?: JsonObject;
}

export interface ToolContracts {
  name: string;
  /** Oldest first; never empty. */
  versions: Contract[];
}

export function newestOf({ versions }: ToolContracts): Contract {
  return versions.at(-1) as Contract;
}

/** Every name that a tool has had, once each. The ledger knows it by the first. */
export function namesInOrder({ name, formerly = [] }: Pick<Contract, "name" | "formerly">): string[] {
  return [...new Set([...formerly, name])];
}

/** Each version but the oldest, after the one before it. */
export function neighboursOf({ versions }: ToolContracts): [older: Contract, newer: Contract][] {
  return versions.slice(1).map((newer, index) => [versions[index] as Contract, newer]);
}

/** The schema that a result must fit. */
export function checkedOutputOf({ output, policy }: Contract): SchemaDocument | undefined {
  return policy.result?.check === false ? undefined : output;
}
