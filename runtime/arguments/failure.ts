import type { Issue } from "../core/issue.js";
import { splitRepeats } from "./feedback.js";

/** More than fit in what the model is told. */
const MAX_ISSUES = 128;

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

/** Something wrong. It is worded only if it is among those reported, since there may be very many. */
export interface Fault {
  /** Holds only words of the contract. */
  kind: string;
  issue(): Issue;
}

/** Reports one fault of each kind before any repeats. */
export function failureOf(
  faults: readonly Fault[],
  layer: ArgumentFailure["class"] = "schema",
): ArgumentFailure {
  const { firsts, repeats } = splitRepeats(faults, ({ kind }) => kind);
  const reported = faults.length > MAX_ISSUES ? [...firsts, ...repeats].slice(0, MAX_ISSUES) : faults;
  return {
    class: layer,
    code: "INVALID_ARGUMENTS",
    message: "Nothing was run. Fix every issue and call again.",
    issues: reported.map((fault) => fault.issue()),
    omitted: faults.length - reported.length,
    faults: firsts
      .map(({ kind }) => kind)
      .sort()
      .slice(0, MAX_ISSUES),
  };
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
