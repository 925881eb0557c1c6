// What the page is given. Plain data: the compiler writes it as JSON, and the page's script reads it.
import type { Example, ToolPolicy } from "../../runtime/core/contract.js";
import type { Json } from "../../runtime/core/json.js";
import type { Source } from "../../runtime/core/schema.js";
import type { Provider } from "../../runtime/core/wire.js";
import type { Difference, ToolChange } from "../breaking/difference.js";
import type { Metadata } from "../ir/contract.js";

export interface Catalogue {
  title: string;
  providers: Provider[];
  /** In order of name. */
  tools: ToolEntry[];
  /** All tools, then each set of toolc.yaml. */
  requests: RequestEntry[];
  findings: FindingEntry[];
  /** For each code among the findings, what it means. */
  codes: { code: string; meaning: string }[];
  comparison?: Comparison;
  evaluation?: Evaluation;
}

/** What a model made of the cases of `toolc eval`. */
export interface Evaluation {
  provider: string;
  model: string;
  cases: number;
  repeat: number;
  unanswered: number;
  rates: Record<"label" | "counts" | "rate" | "interval", string>[];
  /** Most frequent first. Either name may be `none`. */
  matrix: { expected: string; got: string; count: number }[];
}

/** What the project changes in the one that `--against` names. */
export interface Comparison {
  against: string;
  /** Those with a weakened safeguard first. */
  changes: ToolChange[];
  /** What could not be compared, as sentences. */
  gaps: string[];
}

export interface ToolEntry extends VersionEntry {
  name: string;
  /** Its earlier names, oldest first. */
  formerly?: string[];
  backend?: BackendEntry;
  useWhen: string[];
  notFor: { case: string; use?: string }[];
  doesNotReturn?: string;
  metadata?: Metadata;
  examples: Example[];
  /** Oldest first. */
  earlier: VersionEntry[];
  links: Link[];
  /** In the order of `Catalogue.providers`. */
  shown: Shown[];
  /** The parts of all that providers are shown, each once. */
  parts: Json[];
}

export interface BackendEntry {
  name: string;
  /** "HTTP API". */
  kind?: string;
  /** The method and path. Fixed values in its query are left out. */
  request?: string;
  /** What an MCP server calls the tool. */
  tool?: string;
}

export interface VersionEntry {
  version: number;
  file: string;
  purpose: string;
  policy: Omit<ToolPolicy, "backend">;
  defer?: true;
  input: Field;
  /** Absent: any JSON. */
  output?: Field;
  /** From the version before. Absent for the oldest. */
  differences?: Difference[];
}

/** A value of an input or output: a property, or else the root, an item or a branch. */
export interface Field {
  name?: string;
  /** What stands for the name of a value that is not a property: "each item". */
  role?: string;
  /** "an integer, at least 1". Absent for a root whose fields say it all. */
  accepts?: string;
  required?: true;
  sensitive?: true;
  deprecated?: true;
  description?: string;
  /** Its default, examples and further conditions, as sentences. */
  notes?: string[];
  from?: Source[];
  fields?: Field[];
}

export const LINK_KINDS = ["dependsOn", "x-from", "notFor"] as const;
export type LinkKind = (typeof LINK_KINDS)[number];

/** A contract's mention of a tool. */
export interface Link {
  kind: LinkKind;
  to: string;
  /** Of a `dependsOn` that does more than order the calls of one turn. */
  required?: true;
  /** Where any one of several tools will do: all of them, `to` included. */
  either?: string[];
  /** A sentence that names both tools. */
  detail: string;
}

export interface Shown {
  /** For each key of the `WireTool`, the index of its value in `ToolEntry.parts`. */
  wire: Record<string, number>;
  tokens: number;
  /** In a request with all tools. Absent: the provider is sent no such flag. */
  strict?: boolean;
  /** Why it is not strict, and the sets in which it is. */
  notes?: string[];
}

export interface RequestEntry {
  /** Absent: all tools. */
  name?: string;
  tools: number;
  /** In the order of `Catalogue.providers`. `strict` counts tools, and is absent where none has the flag. */
  providers: { tokens: number; strict?: number }[];
}

export interface FindingEntry {
  code: string;
  severity: "error" | "warning";
  message: string;
  remedy: string;
  file: string;
  line: number;
  /** Empty where it is about the whole project. */
  tools: string[];
}
