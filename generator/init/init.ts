import { join } from "node:path";
import renderConfig from "../../templates/starter-config.hbs";
import renderContract from "../../templates/starter-contract.hbs";
import { configFile, loadConfig } from "../config/config.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { discoverContracts } from "../load/discover.js";
import { Sources } from "../load/sources.js";
import { createFile } from "./create-file.js";
import { editorComment } from "./editor.js";
import { nextSteps } from "./steps.js";

export interface InitResult {
  /** By path from the root. */
  written: string[];
  /** What the project still needs before its generated code runs, in order. */
  steps: string[];
  diagnostics: Diagnostic[];
}

/** Adds toolc.yaml unless there is one, and a first contract unless there are any. */
export function init(root: string): InitResult {
  const sources = new Sources(root);
  const { config, findings } = loadConfig(sources);
  const result: InitResult = { written: [], steps: [], diagnostics: toDiagnostics(findings, sources) };
  if (hasErrors(findings)) return result;

  const create = (file: string, schema: "contract" | "toolc", render: (values: object) => string): void => {
    if (sources.exists(file)) return;
    const path = join(sources.root, file);
    createFile(
      path,
      render({
        editorComment: editorComment(sources.root, path, schema),
        providers: config.providers.join(", "),
      }),
    );
    result.written.push(file);
  };
  create(configFile(sources), "toolc", renderConfig);
  if (discoverContracts(sources, config.contracts).files.length === 0) {
    create(`${config.contracts}/get_order/v1.yaml`, "contract", renderContract);
  }
  const describe = `Describe your tools in ${config.contracts}/, or convert a list of them: npx toolc import <file>`;
  return { ...result, steps: nextSteps(root, describe) };
}
