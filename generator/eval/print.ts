import junitTemplate from "../../templates/junit.xml.hbs";
import { count, showValue } from "../diagnostics/print.js";
import { sections, table } from "../diagnostics/table.js";
import { visible } from "../diagnostics/visible.js";
import type { EvalReport } from "./evaluate.js";
import { type CaseResult, type Comparison, hasPassed, isRun } from "./report.js";
import type { Run } from "./run-case.js";
import { describeRates, percent } from "./wording.js";

const LISTED = 20;
const ASK_LENGTH = 100;

/** The lines that the command prints after its diagnostics. */
export function describeReport(report: EvalReport): string[] {
  const { provider, model, repeat, cases, tokens, requests, comparison, results } = report;
  const failed = results.filter(({ runs }) => runs.some((run) => isRun(run) && !run.passed));
  const runs = report.rates.passed.of;
  const perRun = (total: number): string => Math.round(total / Math.max(runs, 1)).toLocaleString("en");
  return sections(
    // What a change broke comes first.
    [...failed.filter(isLost), ...failed.filter((result) => !isLost(result))]
      .slice(0, LISTED)
      .flatMap((result) => [
        visible(`${result.file}:${result.line}: ${shorten(result.ask)}`),
        ...describeFailure(result).map((line) => `  ${visible(line)}`),
      ]),
    failed.length > LISTED ? [`${failed.length - LISTED} more failed. --format json has them all.`] : [],
    [
      visible(`${model} on ${provider}: ${count(cases, "case")}${repeat > 1 ? `, ${repeat} runs each` : ""}`),
      ...table(
        describeRates(report).map(({ label, counts, rate, interval }) => [
          `  ${label}`,
          counts,
          rate,
          interval,
        ]),
      ),
      `Tokens for each run: ${perRun(tokens.input)} in, ${perRun(tokens.output)} out. Answers: ${requests.sent} new, ${requests.cached} from the cache.`,
    ],
    [comparison ? visible(describeComparison(comparison)) : [], describeMin(report) ?? []].flat(),
    describeOutage(report).map(visible),
  );
}

const isLost = ({ runs, before = [] }: CaseResult): boolean =>
  before.filter(hasPassed).length > runs.filter(hasPassed).length;

function shorten(ask: string): string {
  const line = [...ask.trim().replace(/\s+/g, " ")];
  return line.length > ASK_LENGTH ? `${line.slice(0, ASK_LENGTH).join("")}...` : line.join("");
}

function describeCall(tool: string | undefined, input: Run["input"]): string {
  return tool === undefined ? "no call" : input === undefined ? tool : `${tool} ${showValue(input)}`;
}

/** What was expected, and the first run that failed. */
function describeFailure(result: CaseResult): string[] {
  const { expect, runs } = result;
  const failures = runs.filter(isRun).filter(({ passed }) => !passed);
  const [first] = failures;
  if (!first) return [];
  const notes = [
    first.stopped && `no answer: ${first.stopped}`,
    first.refusals.length > 0 && `refused: ${[...new Set(first.refusals)].join(", ")}`,
    runs.length > 1 && `${failures.length} of ${runs.length} runs failed`,
    isLost(result) && "it passed before",
  ].filter(Boolean);
  return [
    `expected ${expect.map(({ tool, input }) => describeCall(tool, input)).join(" or ")}`,
    `got      ${describeCall(first.got, first.input)}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`,
  ];
}

function describeComparison({
  against,
  pairs,
  before,
  now,
  won,
  lost,
  p,
  worse,
  skipped,
}: Comparison): string {
  const chance = p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
  const doubt = `That may be chance (${chance}); more cases would tell.`;
  const verdict = worse
    ? `That is worse beyond chance (${chance}).`
    : lost > won
      ? doubt
      : "That is no worse.";
  const left = skipped > 0 ? ` Left out, as unfit for its contracts: ${count(skipped, "case")}.` : "";
  return `Against ${against}: ${before} of ${count(pairs, "run")} passed there and ${now} here, with ${count(won, "case")} won and ${lost} lost. ${verdict}${left}`;
}

function describeMin({ belowMin, min = 0, rates }: EvalReport): string | undefined {
  return belowMin ? `${percent(rates.passed.rate ?? 0)} passed, which is below --min ${min}.` : undefined;
}

function reasonsOf({ runs, before = [] }: CaseResult): string[] {
  return [...runs, ...before].flatMap((run) => (isRun(run) ? [] : run.unanswered));
}

export function describeOutage({ unanswered, results }: EvalReport): string[] {
  if (unanswered === 0) return [];
  return [
    `The provider left ${count(unanswered, "run")} unanswered, which no figure counts. Run again to ask for the rest.`,
    ...[...new Set(results.flatMap(reasonsOf))].slice(0, 3).map((reason) => `  ${reason}`),
  ];
}

/** A test for each case, and one for each of `min` and `against`. An unanswered case is an error, not a failure. */
export function formatJunit(report: EvalReport): string {
  const { model, provider, results, comparison, min } = report;
  const test = (group: string, name: string, failure?: string, error?: string, line?: number) => ({
    group: xml(group),
    name: xml(name),
    failure: failure && xml(failure),
    error: !failure && error && xml(error),
    line,
  });
  const tests = results.map((one) =>
    test(
      one.file,
      shorten(one.ask),
      describeFailure(one)
        .join(", ")
        .replace(/, got +/, ", got "),
      reasonsOf(one)[0],
      one.line,
    ),
  );
  if (min !== undefined) tests.push(test("toolc eval", "--min", describeMin(report)));
  if (comparison)
    tests.push(
      test("toolc eval", "--against", comparison.worse ? describeComparison(comparison) : undefined),
    );
  return junitTemplate({
    name: xml(`${model} on ${provider}`),
    tests,
    failures: tests.filter(({ failure }) => failure).length,
    errors: tests.filter(({ error }) => error).length,
  });
}

/** XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
function xml(text: string): string {
  return visible(text)
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
