/** One wrong field, worded for the model. It may quote a value, so it never goes into an event. */
export interface Issue {
  /** As the model wrote it: wire names, wrappers and pairs included. */
  path: string;
  problem: string;
  /** What is acceptable there. */
  expected?: string;
  /** The start of the value, unless it is or may be sensitive. */
  received?: string | number | boolean | null;
  /** The nearest enum member or key. */
  suggestion?: string;
}
