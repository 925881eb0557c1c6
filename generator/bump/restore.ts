import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { haveSameSchemas } from "../compare/same.js";
import type { Project } from "../compile/project.js";
import { UsageError } from "../diagnostics/usage-error.js";
import type { Contract, ToolContracts } from "../ir/contract.js";
import { readContract } from "../ir/read-contract.js";
import { ReferencedFiles } from "../load/references.js";
import { Sources } from "../load/sources.js";
import { ContractText, withLineEndsOf } from "./yaml-text.js";

/** The project-relative file that a `$ref` in `file` names. */
export function targetOf(file: string, written: string): string {
  return posix.join(posix.dirname(file), percentDecode(written));
}

export function referenceFrom(file: string, target: string): string {
  return posix.relative(posix.dirname(`/${file}`), `/${target}`).replace(/[%#]/g, encodeURIComponent);
}

/** The contract that a file would give if these texts were written. Undefined if it would not compile. */
export function contractWith(
  { sources }: Project,
  texts: Map<string, string>,
  file: string,
): Contract | undefined {
  const trial = new Sources(sources.root, texts);
  return readContract(trial.open(file), new ReferencedFiles(trial)).contract;
}

/** The files that make `file` mean what the released contract did. */
export function restore(
  released: Contract,
  baseline: Project,
  project: Project,
  file: string,
): Map<string, string> {
  const textOf = (path: string): string => baseline.sources.open(path).text;
  const text = withLineEndsOf(project.sources.open(file).text, textOf(released.file));
  const redirected = (locate: (target: string) => string): string =>
    String(
      new ContractText(text).redirect((written) => {
        const target = targetOf(released.file, written);
        return referenceFrom(file, target === released.file ? file : locate(target));
      }),
    );

  // Where a shared schema was edited, the released version keeps a copy of what it used.
  const { dir, name } = posix.parse(file);
  const frozen = (path: string): string => posix.join(dir, `_${name}`, path);
  const references = baseline.files.find((one) => one.file === released.file)?.references ?? [];
  const attempts = [
    new Map([[file, text]]),
    new Map([[file, redirected((target) => target)]]),
    new Map([[file, redirected(frozen)], ...references.map((path) => [frozen(path), textOf(path)] as const)]),
  ];
  const faithful = attempts.find((texts) => {
    const contract = contractWith(project, texts, file);
    return contract && haveSameSchemas(contract, released);
  });
  if (faithful) return faithful;
  throw new UsageError(
    `${file} cannot be made to mean what it did when it was released, so nothing was written.`,
  );
}

/** The same for versions whose own files are untouched, but that share a schema which was edited. */
export function restoreShared(
  released: readonly Contract[],
  tool: ToolContracts,
  baseline: Project,
  project: Project,
): [string, string][] {
  return released.flatMap((before) => {
    const after = tool.versions.find(({ version }) => version === before.version);
    if (!after || haveSameSchemas(before, after)) return [];
    const { text } = project.sources.open(after.file);
    const isUntouched = text === withLineEndsOf(text, baseline.sources.open(before.file).text);
    return isUntouched ? [...restore(before, baseline, project, after.file)] : [];
  });
}
