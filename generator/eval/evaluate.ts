import { join, resolve } from "node:path";
import { forEachConcurrently } from "../../runtime/core/concurrently.js";
import { isObject } from "../../runtime/core/json.js";
import type { Fields } from "../../runtime/providers/fields.js";
import { makeIgnoredFolder, OWN_FOLDER } from "../cache/own-folder.js";
import { withBaseline } from "../compile/baseline.js";
import { openProject, type Project } from "../compile/project.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { Answers } from "./answers.js";
import { formerNames, withFormerNames, withoutAnswers } from "./baseline.js";
import type { Case } from "./case-format.js";
import { checkCase } from "./check-case.js";
import { reportConfusions } from "./confusions.js";
import { Connection } from "./connection.js";
import { Conversation, UnfitCase } from "./conversation.js";
import { ENDPOINTS } from "./endpoints.js";
import { checkOptions, type EvalOptions } from "./options.js";
import { readCases } from "./read-cases.js";
import { type CaseResult, type Comparison, compare, type Summary, summarise } from "./report.js";
import { type Outcome, runCase } from "./run-case.js";
import { compileSubject, type Subject } from "./subject.js";

export interface EvalReport extends Summary {
  provider: string;
  model: string;
  repeat: number;
  min?: number;
  /** The share of runs that passed is below `min`. */
  belowMin: boolean;
  comparison?: Comparison;
  /** Those that were answered. */
  requests: { sent: number; cached: number };
  results: CaseResult[];
}

export interface EvalResult {
  /** Every run was answered, and the model is neither below `min` nor worse than with `against`. */
  ok: boolean;
  /** Mistakes in the files, or else a warning for each confused pair. */
  diagnostics: Diagnostic[];
  /** Absent where a diagnostic is an error. Nothing was sent then. */
  report?: EvalReport;
}

/** One case on one revision's contracts. */
interface Trial {
  subject: Subject;
  one: Case;
  /** Filled by `runAll`. */
  runs: Outcome[];
}

/** Puts the cases to a model, and its answers through the gateway's checks and feedback. Runs no executor. */
export async function evaluate(options: EvalOptions): Promise<EvalResult> {
  checkOptions(options);
  const { provider, model, system, against, min, repeat = 1 } = options;
  const project = openProject(options);
  const { sources } = project;
  const refuse = (findings: Finding[]): EvalResult => ({
    ok: false,
    diagnostics: toDiagnostics(findings, sources),
  });
  if (hasErrors(project.findings)) return refuse(project.findings);

  const subject = compileSubject(project, provider);
  const read = readCases(project, options.paths ?? []);
  const cases = read.cases.map((one) => ({ system, ...one }));
  const findings = [...subject.findings, ...read.findings];
  if (!hasErrors(subject.findings))
    for (const one of cases) for (const finding of await checkFit(subject, one)) findings.push(finding);
  if (hasErrors(findings)) return refuse(findings);

  const now = cases.map((one): Trial => ({ subject, one, runs: [] }));
  const before = against === undefined ? [] : await onBaseline(project, against, subject, cases);
  // One side after the other, since a provider keeps the start of the last prompt.
  const requests = await runAll(
    [...now, ...before.filter((trial) => trial !== undefined)],
    options,
    sources.root,
  );

  const results = now.map(({ one: { at, ask, expect }, runs }, index): CaseResult => {
    const { line } = sources.positionOf({ at });
    const expected = expect.map(({ tool, input }) => ({ tool, input }));
    return { ask, file: at.file, line, expect: expected, runs, before: before[index]?.runs };
  });
  const summary = summarise(results);
  const comparison = against === undefined ? undefined : compare(results, against);
  const belowMin = (summary.rates.passed.rate ?? 1) < (min ?? 0);
  findings.push(...reportConfusions(summary.confusions, results, subject.contracts));
  return {
    ok: summary.unanswered === 0 && !belowMin && !comparison?.worse,
    diagnostics: toDiagnostics(findings, sources),
    report: { provider, model, repeat, ...summary, min, belowMin, comparison, requests, results },
  };
}

/** Every mistake is found before the first request is paid for. */
async function checkFit(subject: Subject, one: Case): Promise<Finding[]> {
  const findings = checkCase(one, subject.contracts);
  try {
    if (!hasErrors(findings)) await Conversation.open(subject, one);
    return findings;
  } catch (error) {
    if (error instanceof UnfitCase) return [error.finding];
    throw error;
  }
}

/** For each case, its trial on the other revision, if it fits those contracts. */
function onBaseline(
  project: Project,
  against: string,
  current: Subject,
  cases: Case[],
): Promise<(Trial | undefined)[]> {
  return withBaseline(project, against, async (baseline) => {
    const former = formerNames(current.contracts, baseline);
    const subject = compileSubject(withoutAnswers(baseline, current.contracts, former), current.provider);
    const fault = [...baseline.findings, ...subject.findings].find(({ severity }) => severity === "error");
    if (fault)
      throw new UsageError(`The contracts of ${against} do not compile. ${fault.at.file}: ${fault.message}`);
    const trials: (Trial | undefined)[] = [];
    for (const today of cases) {
      const one = withFormerNames(today, former);
      // A tool that is new, and only offered, is part of the change.
      one.tools &&= one.tools.filter((name) => subject.contracts.has(name));
      trials.push(hasErrors(await checkFit(subject, one)) ? undefined : { subject, one, runs: [] });
    }
    if (!trials.some(Boolean))
      throw new UsageError(`No case fits the contracts of ${against}, so nothing can be compared.`);
    return trials;
  });
}

async function runAll(trials: Trial[], options: EvalOptions, root: string): Promise<EvalReport["requests"]> {
  const { provider, model, params = {}, repeat = 1, concurrency = 4, cache, env = process.env } = options;
  const connection = new Connection(provider, model, options.baseUrl, env);
  if (cache === undefined) makeIgnoredFolder(join(root, OWN_FOLDER));
  const folder = cache === false ? undefined : resolve(root, cache ?? join(OWN_FOLDER, "answers"));
  const stop = new AbortController();
  const answers = new Answers(connection, folder, stop.signal);

  const jobs = trials.flatMap((trial) =>
    Array.from({ length: repeat }, (_, repetition) => ({ ...trial, repetition })),
  );
  let done = 0;
  await forEachConcurrently(jobs.values(), concurrency, async ({ subject, one, runs, repetition }) => {
    stop.signal.throwIfAborted();
    runs[repetition] = await runCase(subject, one, (prompt) =>
      answers.get(merge(ENDPOINTS[provider].body({ ...prompt, model }), params), repetition),
    );
    options.onProgress?.(++done, jobs.length);
  }).finally(() => stop.abort());
  return answers.requests;
}

/** Some providers keep the tool choice in one object with other settings. */
function merge(body: Fields, params: Fields): Fields {
  const merged = Object.entries(params).map(([key, value]) => {
    const own = body[key];
    return [key, isObject(own) && isObject(value) ? { ...own, ...value } : value];
  });
  return { ...body, ...Object.fromEntries(merged) };
}
