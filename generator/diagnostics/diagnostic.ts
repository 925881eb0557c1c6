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
}

/** A finding with its place in the text. Lines and columns start at 1. */
export interface Diagnostic extends Statement {
  file: string;
  line: number;
  column: number;
  sourceLine: string;
}
