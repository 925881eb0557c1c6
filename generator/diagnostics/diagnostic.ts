import type { Json } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";

export type Severity = "error" | "warning";

interface Statement {
  /** Stable, in kebab case. */
  code: string;
  severity: Severity;
  /** What is wrong, in whole sentences. */
  message: string;
  /** What to do about it. */
  remedy: string;
  /** A value that shows the fault. */
  witness?: Json;
}

/** A mistake in the user's files, as a stage reports it: by its place in the data. */
export interface Finding extends Statement {
  at: Origin;
  /** Points at the key of the place, not at its value. */
  onKey?: true;
  /** Into the file's text, for a mistake that has no place in the data, such as bad syntax. */
  offset?: number;
}

/** Lines and columns start at 1. */
export interface Position {
  line: number;
  column: number;
  sourceLine: string;
}

/** A finding with its place in the text. */
export interface Diagnostic extends Statement, Position {
  file: string;
  /** A line that the remedy ends by asking for, shown apart so that it can be copied. */
  paste?: string;
  /** The reason that toolc.yaml gives for accepting it. */
  accepted?: string;
  /** From lint: the tools, and the path of the field, that it is about. */
  tools?: string[];
  field?: string;
  /** From lint: what one finding about many tools or fields says of each. */
  parts?: { tool: string; field?: string; file: string; line: number; remedy: string }[];
}
