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

export interface ArgumentFailure {
  class: "syntax" | "schema";
  code: "INVALID_JSON" | "ARGUMENTS_CUT_OFF" | "ARGUMENTS_TOO_LARGE" | "INVALID_ARGUMENTS";
  message: string;
  issues: Issue[];
  /** How many more issues there were. */
  omitted: number;
  /** What went wrong, from the contract's own words only, such as `items[].sku required`. Sorted. */
  faults: string[];
}

export function syntaxFailure(
  code: ArgumentFailure["code"],
  message: string,
  fault: string,
): ArgumentFailure {
  return { class: "syntax", code, message, issues: [], omitted: 0, faults: [fault] };
}

export function cutOff(): ArgumentFailure {
  return syntaxFailure(
    "ARGUMENTS_CUT_OFF",
    "The call was cut off before its arguments ended, so nothing was run. The same call would be cut off " +
      "again: make it smaller, with shorter values or with the work split over several calls.",
    "cut-off",
  );
}

/** Equal for failures that differ only in values, spacing, key order or which item was wrong. */
export function failureSignature(
  tool: string,
  failure: { code: string; faults?: readonly string[] },
): string {
  return JSON.stringify([tool, failure.code, ...(failure.faults ?? [])]);
}
