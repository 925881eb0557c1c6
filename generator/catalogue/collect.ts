import { differencesBetween } from "../breaking/differences.js";
import type { Project } from "../compile/project.js";
import type { Config } from "../config/config.js";
import { CODES } from "../diagnostics/codes.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { compareText, toDiagnostics } from "../diagnostics/locate.js";
import { type Contract, newestOf, type ToolContracts } from "../ir/contract.js";
import { type Run, runRules } from "../lint/run.js";
import { projectTarget } from "../lint/targets.js";
import { backendOf } from "./backend.js";
import { fieldTree } from "./fields.js";
import { linksOf } from "./links.js";
import type { Catalogue, FindingEntry, ToolEntry, VersionEntry } from "./model.js";
import { showSet } from "./shown.js";

/** All that the page shows of a project that loads. `checks` are the findings that lint does not give. */
export async function collect(project: Project, checks: Finding[], title: string): Promise<Catalogue> {
  const target = projectTarget(project);
  const run = await runRules(target);
  const { tools, requests } = showSet(target.set);
  const findings = findingsOf(project, run, checks);
  const meanings = new Map<string, string>(Object.values(CODES).flatMap(Object.entries));
  return {
    title,
    providers: target.set.config.providers,
    tools: project.tools.map((tool, index) => ({
      ...entryOf(tool, project.config),
      ...(tools[index] as (typeof tools)[0]),
    })),
    requests,
    findings,
    codes: [...new Set(findings.map(({ code }) => code))]
      .sort(compareText)
      .map((code) => ({ code, meaning: run.rules.get(code)?.reason ?? meanings.get(code) ?? "" })),
  };
}

function entryOf(tool: ToolContracts, { backends }: Config): Omit<ToolEntry, "shown" | "parts"> {
  const contract = newestOf(tool);
  const { name, formerly, policy, useWhen, notFor, doesNotReturn, metadata, examples } = contract;
  const earlier = tool.versions.map((one, index, all) => versionOf(one, all[index - 1]));
  const newest = earlier.pop() as VersionEntry;
  const links = linksOf(contract, newest.input);
  const backend = policy.backend && backendOf(policy.backend, backends[policy.backend.name]);
  return {
    name,
    formerly,
    backend,
    ...newest,
    useWhen,
    notFor,
    doesNotReturn,
    metadata,
    examples,
    earlier,
    links,
  };
}

function versionOf(contract: Contract, before: Contract | undefined): VersionEntry {
  const { version, file, purpose, defer, input, output } = contract;
  const { backend: _backend, ...policy } = contract.policy;
  return {
    version,
    file,
    purpose,
    policy,
    defer,
    input: fieldTree(input),
    output: output && fieldTree(output),
    differences: before && differencesBetween(before, contract),
  };
}

function findingsOf(project: Project, { diagnostics, rules }: Run, checks: Finding[]): FindingEntry[] {
  const owners = new Map(
    project.tools.flatMap(({ name, versions }) => versions.map(({ file }) => [file, name] as const)),
  );
  return toDiagnostics([...diagnostics, ...checks], project.sources).map((diagnostic) => {
    const { code, severity, message, remedy, file, line } = diagnostic;
    const about = new Set([owners.get(file) ?? [], diagnostic.tools ?? []].flat());
    return { code, severity, message, remedy, file, line, tools: rules.get(code)?.ofSet ? [] : [...about] };
  });
}
