import { type Config, loadConfig, type TestRunner } from "../config/config.js";
import { DENO_FILES } from "../config/conventions.js";
import { findUp } from "../config/find-up.js";
import { dependsOn, manifestsOf, testRunnerOf } from "../config/manifest.js";
import { Sources } from "../load/sources.js";

const RUNNERS: Record<TestRunner, { packages: string[]; command: string }> = {
  vitest: { packages: ["vitest"], command: "npx vitest run" },
  jest: { packages: ["jest"], command: "npx jest" },
  node: { packages: [], command: "npm test" },
};

/** The way from here to tested executors. `contractsStep` says what is left to do about the contracts. */
export function nextSteps(root: string, contractsStep: string): string[] {
  const sources = new Sources(root);
  const { config } = loadConfig(sources);
  return [...setUpSteps(sources, config, []), contractsStep, ...compileSteps(sources, config)];
}

/** The same for a project that has the starter. `main` is its program, unless `npm start` runs that. */
export function starterSteps(root: string, main: string | undefined, contractsStep: string): string[] {
  const sources = new Sources(root);
  const { config } = loadConfig(sources);
  const run = isDeno(sources) ? "deno run --allow-all" : "npx tsx";
  const firstCall = main
    ? [...setUpSteps(sources, config, ["tsx"]), `Make a first call: ${run} ${main}`]
    : [];
  return [...firstCall, contractsStep, ...compileSteps(sources, config)];
}

function isDeno(sources: Sources): boolean {
  return DENO_FILES.some((file) => sources.exists(file));
}

function compileSteps(sources: Sources, config: Config): string[] {
  const runner = testRunnerOf(sources, config);
  return [
    "Compile them: npx toolc generate",
    ...(config.executors ? [`Fill in the stubs that this writes to ${config.executors}/.`] : []),
    ...(runner ? [`Run the generated tests: ${RUNNERS[runner].command}`] : []),
  ];
}

/** package.json and tsconfig.json are the user's, so what they lack is only said. */
function setUpSteps(sources: Sources, config: Config, needed: string[]): string[] {
  const manifests = manifestsOf(sources, ".");
  const lacks = (name: string): boolean => !manifests.some((manifest) => dependsOn(manifest, name));
  const addToolc = lacks("toolc")
    ? ["The generated code imports toolc/runtime: add toolc to your dependencies."]
    : [];
  if (isDeno(sources)) return addToolc;
  const runner = testRunnerOf(sources, config);
  const tools = ["typescript", "@types/node", ...(runner ? RUNNERS[runner].packages : []), ...needed].filter(
    lacks,
  );
  const [tsconfig] = findUp(sources, ".", ["tsconfig.json"]);
  const steps = [
    manifests.length === 0 && "Make this folder a package: npm init -y && npm pkg set type=module",
    ...addToolc,
    tools.length > 0 && `Install what checks and runs the code: npm install --save-dev ${tools.join(" ")}`,
    // `tsc --init` turns on `verbatimModuleSyntax`, which forbids `import` in a CommonJS package.
    !tsconfig &&
      "Set up TypeScript: npx tsc --init --module nodenext --verbatimModuleSyntax false --types node --outDir dist",
  ];
  return steps.filter((step) => step !== false);
}
