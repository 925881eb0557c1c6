import type { Origin } from "../../runtime/core/schema.js";
import type { Project } from "../compile/project.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, hasErrors, placeIn, warning } from "../diagnostics/finding.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { type Contract, newestOf } from "../ir/contract.js";
import { checkSpellings } from "../ir/spellings.js";
import { checkShape } from "../load/check-shape.js";
import { discoverContracts } from "../load/discover.js";
import type { SourceFile } from "../load/source-file.js";
import { CASES_FORMAT, type Case, NONE, type WrittenCase } from "./case-format.js";

const FOLDER = "evals";

/** The cases of these files and folders. With none, those of `evals/` and the contracts' examples that have an `ask`. */
export function readCases(
  { sources, tools }: Project,
  paths: readonly string[],
): { cases: Case[]; findings: Finding[] } {
  const findings: Finding[] = [];
  const files = (paths.length > 0 ? paths : [FOLDER]).flatMap((path) => {
    const name = sources.nameOf(path) || ".";
    if (name.startsWith("../"))
      throw new UsageError(`${path} is outside the project. Move the cases into it.`);
    const found = discoverContracts(sources, name);
    findings.push(...found.findings, ...found.unread.map(reportUnread));
    if (paths.length > 0 && found.files.length + found.findings.length === 0)
      throw new UsageError(`There is no .yaml file of cases at ${path}.`);
    return found.files;
  });
  const cases = [
    ...[...new Set(files)].flatMap((file) => readFile(sources.open(file), findings)),
    ...(paths.length > 0 ? [] : tools.map(newestOf).flatMap(examplesOf)),
  ];
  if (cases.length === 0 && !hasErrors(findings)) {
    const remedy = `List some in ${FOLDER}/cases.yaml, each with \`ask\` and \`expect\`, or give a contract's example an \`ask\`.`;
    findings.push(error("no-cases", placeIn(files[0] ?? FOLDER), "There are no cases.", remedy));
  }
  return { cases, findings };
}

function reportUnread(file: string): Finding {
  const remedy =
    "If it holds some, end its name in .yaml: JSON is valid YAML. Otherwise start its name with _.";
  return warning("file-not-read", placeIn(file), "This is not read for cases.", remedy);
}

function readFile(source: SourceFile, findings: Finding[]): Case[] {
  const { file, parsed } = source;
  const found = [...parsed.findings.filter(({ code }) => code !== "empty-file"), ...checkSpellings(source)];
  const written =
    parsed.value === undefined ? [] : checkShape(CASES_FORMAT, parsed.value, placeIn(file), found);
  for (const finding of found) findings.push(finding);
  if (hasErrors(found)) return [];
  return (written as WrittenCase[]).map((one, index) => toCase(one, placeIn(file, index)));
}

function toCase({ expect, earlier = [], results = {}, ...rest }: WrittenCase, at: Origin): Case {
  return {
    ...rest,
    at,
    results,
    expect: [expect].flat().map((call, index) => ({
      ...(typeof call === "string" ? call !== NONE && { tool: call } : call),
      at: Array.isArray(expect) ? below(at, "expect", index) : below(at, "expect"),
    })),
    earlier: earlier.map(({ calls = [], ...exchange }, turn) => ({
      ...exchange,
      calls: calls.map((call, index) => ({ ...call, at: below(at, "earlier", turn, "calls", index) })),
    })),
  };
}

function examplesOf({ file, name, examples }: Contract): Case[] {
  return examples.flatMap(({ ask, input }, index) => {
    const at = placeIn(file, "examples", index);
    return ask === undefined
      ? []
      : { at, ask, expect: [{ tool: name, input, at }], earlier: [], results: {} };
  });
}
