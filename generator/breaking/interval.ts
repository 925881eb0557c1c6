import type { PathStep } from "../../runtime/values/path.js";
import { passageOf, pathAfter, pathBefore, planShim } from "../../runtime/values/shim-plan.js";
import type { Contract } from "../ir/contract.js";

/** What lies between two contracts of one tool. */
export interface Interval {
  /** The versions after the first and before the second, oldest first. Default: none. */
  between?: readonly Contract[];
  /** What a tool that the first contract names is called now. Default: the same. */
  currentName?: (tool: string) => string;
}

/** Gives the path in `after` of a field of `before`, through the `rename` steps on the way. */
export function fieldTracker(
  before: Contract,
  after: Contract,
  side: "input" | "output",
  { between = [] }: Interval,
): (path: PathStep[]) => PathStep[] {
  const chain = after.version > before.version ? [before, ...between, after] : [];
  const plans = chain
    .slice(1)
    .map((newer, index) => planShim(newer.changes, passageOf(chain[index] as Contract, newer, side)));
  return (path) => plans.reduce(side === "input" ? pathAfter : pathBefore, path);
}
