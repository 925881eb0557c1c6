import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import renderConfig from "../../templates/starter-config.hbs";
import renderContract from "../../templates/starter-contract.hbs";
import { generate } from "../compile/generate.js";
import { configFile, loadConfig } from "../config/config.js";
import { DENO_FILES } from "../config/conventions.js";
import { findUp } from "../config/find-up.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { discoverContracts } from "../load/discover.js";
import { Sources } from "../load/sources.js";
import { createFile } from "./create-file.js";
import { editorComment } from "./editor.js";
import { ownSource, packageFiles } from "./new-package.js";
import { sourceFolder } from "./source-folder.js";
import { fillStarter, firstCallFile } from "./starter.js";
import { nextSteps, starterSteps } from "./steps.js";

export interface InitResult {
  /** By path from the root. */
  written: string[];
  /** What the project still needs before its generated code runs, in order. */
  steps: string[];
  diagnostics: Diagnostic[];
  /** Whether the package is new, and `npm install` and `npm start` are all that it needs. */
  isReady: boolean;
}

/**
 * Adds toolc.yaml unless there is one. Where there are no contracts, adds one, with its executor, its generated
 * code and a program that calls it. No file that was there is changed.
 */
export async function init(root: string): Promise<InitResult> {
  const sources = new Sources(root);
  const written: string[] = [];
  const create = (file: string, text: string): void => {
    if (sources.exists(file)) return;
    createFile(join(sources.root, file), text);
    written.push(file);
  };
  const comment = (file: string, schema: "contract" | "toolc"): string =>
    editorComment(sources.root, join(sources.root, file), schema);

  const found = loadConfig(sources);
  const diagnostics = toDiagnostics(found.findings, sources);
  if (hasErrors(diagnostics)) return { written, steps: [], diagnostics, isReady: false };
  const isFirst = discoverContracts(sources, found.config.contracts).files.length === 0;
  const base = isFirst ? sourceFolder(sources) : "";
  create(
    configFile(sources),
    renderConfig({
      editorComment: comment(configFile(sources), "toolc"),
      executors: `${base}executors`,
      generated: `${base}generated`,
      sandboxes: `${base}sandboxes`,
      providers: found.config.providers.join(", "),
    }),
  );

  const { config } = loadConfig(sources);
  const { contracts, executors, generated } = config;
  const contract = `${contracts}/get_order/v1.yaml`;
  if (isFirst) create(contract, renderContract({ editorComment: comment(contract, "contract") }));
  const describe = `Describe your tools in ${contracts}/, or convert a list of them: npx toolc import <file>`;
  const isVacant = (folder: string): boolean =>
    !existsSync(join(sources.root, folder)) || readdirSync(join(sources.root, folder)).length === 0;
  if (
    !isFirst ||
    !executors ||
    ![executors, generated].every(isVacant) ||
    sources.exists(firstCallFile(executors))
  )
    return { written, steps: nextSteps(root, describe), diagnostics, isReady: false };

  const main = firstCallFile(executors);
  const [enclosing] = findUp(sources, ".", ["package.json", ...DENO_FILES]);
  const source = enclosing ? undefined : ownSource();
  if (!enclosing) for (const [file, text] of packageFiles(main, source)) create(file, text);

  const compiled = await generate({ root });
  if (!compiled.ok)
    return { written, steps: nextSteps(root, describe), diagnostics: compiled.diagnostics, isReady: false };
  written.push(`${generated}/`, `${executors}/`);
  written.push(...compiled.changes.filter(({ role }) => role === "sandbox").map(({ file }) => file));
  create(main, fillStarter(sources, config, executors));
  const isReady = source !== undefined;
  return {
    written,
    steps: starterSteps(root, main, isReady, describe),
    diagnostics: compiled.diagnostics,
    isReady,
  };
}
