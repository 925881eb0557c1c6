import type { Json } from "../../runtime/core/json.js";
import { compareText } from "../diagnostics/locate.js";
import { NONE } from "./case-format.js";
import type { Tokens } from "./endpoints.js";
import type { Outcome, Run } from "./run-case.js";
import { chanceOfLosing, type Rate, rateOf } from "./statistics.js";

export interface CaseResult {
  ask: string;
  file: string;
  line: number;
  /** An entry without `tool` stands for an answer in words. */
  expect: { tool?: string; input?: Json }[];
  /** One for each repetition. */
  runs: Outcome[];
  /** The same on the other revision's contracts. Absent if the case does not fit them. */
  before?: Outcome[];
}

/** How often one tool was chosen where another, or the same, was expected. Either may be `none`. */
export interface Choice {
  expected: string;
  got: string;
  count: number;
}

export interface Summary {
  cases: number;
  /** The cases that passed in every repetition. */
  passed: number;
  /** Most frequent first. */
  confusions: Choice[];
  /** The right choices too. */
  matrix: Choice[];
  /** The runs that the provider did not finish. No rate counts them. */
  unanswered: number;
  rates: Record<"passed" | "rightTool" | "rightArguments" | "validFirstTry" | "repaired" | "passK", Rate>;
  tokens: Tokens;
}

export interface Comparison {
  against: string;
  /** The runs that both sides finished, and how many of them passed on each. */
  pairs: number;
  before: number;
  now: number;
  /** The cases that pass more often now, and less often. The runs of one case are alike, so it counts once. */
  won: number;
  lost: number;
  /** The chance of losing as many if nothing had changed. */
  p: number;
  worse: boolean;
  /** The cases that do not fit the other contracts, such as those of a new tool. */
  skipped: number;
}

const SIGNIFICANCE = 0.05;

export const isRun = (outcome: Outcome | undefined): outcome is Run => !!outcome && "passed" in outcome;

export const hasPassed = (outcome: Outcome): boolean => isRun(outcome) && outcome.passed;

/** A run that stopped short has chosen nothing, so no contract's words are to blame. */
export const hasChosen = (outcome: Outcome): outcome is Run => isRun(outcome) && !outcome.stopped;

export function summarise(results: readonly CaseResult[]): Summary {
  const answered = results.map(({ runs }) => runs.filter(isRun));
  const rate = (holds: (run: Run) => boolean, among = (_: Run): boolean => true): Rate =>
    rateOf(answered.map((runs) => runs.filter(among).map(holds)));
  const passK = rateOf(results.map(({ runs }) => (runs.every(isRun) ? [runs.every(hasPassed)] : [])));
  const total = (side: keyof Tokens): number =>
    answered.flat().reduce((sum, run) => sum + run.tokens[side], 0);
  const matrix = matrixOf(results);
  return {
    cases: results.length,
    passed: passK.count,
    confusions: matrix.filter(({ expected, got }) => expected !== got),
    matrix,
    unanswered: results.flatMap(({ runs, before = [] }) => [...runs, ...before]).filter((run) => !isRun(run))
      .length,
    rates: {
      passed: rate(({ passed }) => passed),
      rightTool: rate(({ rightTool }) => rightTool),
      rightArguments: rate(
        ({ passed }) => passed,
        ({ rightTool, got }) => rightTool && got !== undefined,
      ),
      validFirstTry: rate(
        ({ refusals }) => refusals.length === 0,
        ({ called }) => called,
      ),
      repaired: rate(
        ({ repaired }) => repaired,
        ({ refusals }) => refusals.length > 0,
      ),
      passK,
    },
    tokens: { input: total("input"), output: total("output") },
  };
}

/** Of several acceptable tools, a wrong choice counts against the first. */
export function choiceOf({ expect }: CaseResult, { got = NONE, rightTool }: Run): Omit<Choice, "count"> {
  return { expected: rightTool ? got : (expect[0]?.tool ?? NONE), got };
}

function matrixOf(results: readonly CaseResult[]): Choice[] {
  const cells = new Map<string, Choice>();
  for (const result of results)
    for (const run of result.runs.filter(hasChosen)) {
      const choice = choiceOf(result, run);
      const key = JSON.stringify(choice);
      cells.set(key, { ...choice, count: (cells.get(key)?.count ?? 0) + 1 });
    }
  return [...cells.values()].sort(
    (a, b) => b.count - a.count || compareText(a.expected, b.expected) || compareText(a.got, b.got),
  );
}

export function compare(results: readonly CaseResult[], against: string): Comparison {
  const byCase = results.map(({ runs, before = [] }) =>
    runs.flatMap((now, index) => {
      const then = before[index];
      return isRun(now) && isRun(then) ? { now: now.passed, before: then.passed } : [];
    }),
  );
  const pairs = byCase.flat();
  const passes = (among: typeof pairs, side: "now" | "before"): number =>
    among.filter((pair) => pair[side]).length;
  const gains = byCase.map((own) => passes(own, "now") - passes(own, "before"));
  const won = gains.filter((gain) => gain > 0).length;
  const lost = gains.filter((gain) => gain < 0).length;
  const p = chanceOfLosing(won, lost);
  return {
    against,
    pairs: pairs.length,
    before: passes(pairs, "before"),
    now: passes(pairs, "now"),
    won,
    lost,
    p,
    worse: p < SIGNIFICANCE,
    skipped: results.filter(({ before }) => !before).length,
  };
}
