import type { Backend } from "./backend.js";
import type { Change, Example, Scope, ToolPolicy } from "./contract.js";
import type { ConverterName } from "./executor.js";
import type { SchemaDocument } from "./schema.js";
import type { ValidatorFactory } from "./validator.js";
import type { Provider, WireTool } from "./wire.js";

/** An entry of the generated `tools`. It is small: the rest of the tool loads on first use. */
export interface Tool<
  Input = unknown,
  Output = unknown,
  ErrorCode extends string = string,
  Converters = unknown,
> {
  readonly name: string;
  /** Its earlier names, oldest first. The ledger knows it by the first. */
  readonly formerly?: readonly string[];
  /** The format of the generated code. Absent in that of the first release. */
  readonly format?: number;
  /** The versions kept, oldest first. */
  readonly versions: readonly number[];
  /** The paths into its newest output that the `x-from` of any tool's newest version names. */
  readonly sources?: readonly string[];
  /** Of its newest version. */
  readonly tags?: readonly string[];
  /** The paths of its newest input's fields with `x-choices`. */
  readonly choices?: readonly string[];
  /** The functions that its `convert` steps need on its executor. */
  readonly converters?: readonly ConverterName[];
  /** Carries the tool out, unless its executor has a `run`. */
  readonly backend?: Backend;
  load(): Promise<{ definition: ToolDefinition }>;
  /** Carries the types; never set. */
  readonly types?: { input: Input; output: Output; errorCode: ErrorCode; converters: Converters };
}

export type Tools = Readonly<Record<string, Tool>>;

export interface ToolDefinition {
  name: string;
  /** From the newest version. */
  policy: ToolPolicy;
  /** Oldest first. */
  versions: ToolVersion[];
  /** One entry for each of `versions`, in the same order. */
  loadValidators(): Promise<{ validators: VersionValidators[] }>;
}

export interface ToolVersion {
  version: number;
  /** Changes with anything that the contract says, its wording too. */
  hash: string;
  input: SchemaDocument;
  /** Absent: any JSON. */
  output?: SchemaDocument;
  /** The paths of this version's `idempotency.key`. */
  key?: string[];
  /** Only where it differs from the newest version's. */
  scope?: Scope;
  changes?: Change[];
  examples?: Example[];
  /** The providers that the project compiles for. */
  wire: Partial<Record<Provider, WireTool>>;
}

export interface VersionValidators {
  input: ValidatorFactory;
  output?: ValidatorFactory;
}
