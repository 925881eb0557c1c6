import { join } from "node:path";
import { childOf } from "../../runtime/core/json.js";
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
  return {
    ...result,
    steps: [
      ...setUpSteps(sources),
      `Describe your tools in ${config.contracts}/, or convert a list of them: npx toolc import <file>`,
      "Compile them: npx toolc generate",
      `Fill in the stubs that this writes to ${config.executors}/.`,
    ],
  };
}

/** package.json and tsconfig.json are the user's, so what they lack is only said. */
function setUpSteps(sources: Sources): string[] {
  const manifest = sources.open("package.json").parsed.value;
  const lacks = (name: string): boolean =>
    ["dependencies", "devDependencies"].every((key) => childOf(childOf(manifest, key), name) === undefined);
  const tools = ["typescript", "@types/node"].filter(lacks);
  const steps = [
    !sources.exists("package.json") && "Make this folder a package: npm init -y",
    childOf(manifest, "type") !== "module" && "The generated code is ESM: npm pkg set type=module",
    lacks("toolc") && "The generated code imports toolc/runtime: add toolc to your dependencies.",
    tools.length > 0 && `The generated code is TypeScript: npm install --save-dev ${tools.join(" ")}`,
    !sources.exists("tsconfig.json") &&
      "Set up TypeScript: npx tsc --init --module nodenext --types node --outDir dist",
  ];
  return steps.filter((step) => step !== false);
}
