import { childOf } from "../../runtime/core/json.js";
import { loadConfig } from "../config/config.js";
import { Sources } from "../load/sources.js";

/** The way from here to tested executors. `contractsStep` says what is left to do about the contracts. */
export function nextSteps(root: string, contractsStep: string): string[] {
  const sources = new Sources(root);
  const { config } = loadConfig(sources);
  return [
    ...setUpSteps(sources, config.tests),
    contractsStep,
    "Compile them: npx toolc generate",
    `Fill in the stubs that this writes to ${config.executors}/.`,
    ...(config.tests ? ["Run the generated tests: npx vitest run"] : []),
  ];
}

/** package.json and tsconfig.json are the user's, so what they lack is only said. */
function setUpSteps(sources: Sources, tests: boolean): string[] {
  const manifest = sources.open("package.json").parsed.value;
  const lacks = (name: string): boolean =>
    ["dependencies", "devDependencies"].every((key) => childOf(childOf(manifest, key), name) === undefined);
  const tools = ["typescript", "@types/node", ...(tests ? ["vitest"] : [])].filter(lacks);
  const steps = [
    !sources.exists("package.json") && "Make this folder a package: npm init -y",
    childOf(manifest, "type") !== "module" && "The generated code is ESM: npm pkg set type=module",
    lacks("toolc") && "The generated code imports toolc/runtime: add toolc to your dependencies.",
    tools.length > 0 && `Install what checks the generated code: npm install --save-dev ${tools.join(" ")}`,
    !sources.exists("tsconfig.json") &&
      "Set up TypeScript: npx tsc --init --module nodenext --types node --outDir dist",
  ];
  return steps.filter((step) => step !== false);
}
