import { posix } from "node:path";
import { childOf } from "../../runtime/core/json.js";
import { type Config, loadConfig } from "../config/config.js";
import { type Conventions, DENO_FILES, followsNode, readConventions } from "../config/conventions.js";
import { findUp } from "../config/find-up.js";
import { dependsOn, manifestsOf } from "../config/manifest.js";
import { Sources } from "../load/sources.js";
import { compilerOptionsFor } from "./source-folder.js";

/** A step, or nothing where it is not needed. */
type Step = string | false | undefined;

/** The generated tests: what they need installed, and how to get them to run. */
interface Testing {
  packages: string[];
  steps: Step[];
}

/** By the file that shows which package manager is in use. */
const INSTALLERS: Record<string, string> = {
  "package-lock.json": "npm install --save-dev",
  "pnpm-workspace.yaml": "pnpm add --save-dev",
  "pnpm-lock.yaml": "pnpm add --save-dev",
  "yarn.lock": "yarn add --dev",
  "bun.lock": "bun add --dev",
};

const BABEL_FILES = ["babel.config.js", "babel.config.cjs", "babel.config.json", ".babelrc", ".babelrc.js"];

/** The way from here to tested executors. `contractsStep` says what is left to do about the contracts. */
export function nextSteps(root: string, contractsStep: string): string[] {
  const sources = new Sources(root);
  const { config } = loadConfig(sources);
  return said([...setUpSteps(sources, config, []), contractsStep, ...compileSteps(sources, config)]);
}

/** The same for a project that has the starter, whose program is `main`. If it `isReady`, `npm start` runs that. */
export function starterSteps(root: string, main: string, isReady: boolean, contractsStep: string): string[] {
  const sources = new Sources(root);
  const { config } = loadConfig(sources);
  const run = isDeno(sources) ? "deno run --allow-all" : "npx tsx";
  return said([
    ...(isReady ? [] : [...setUpSteps(sources, config, ["tsx"]), `Make a first call: ${run} ${main}`]),
    contractsStep,
    `When you delete the contract get_order, edit or delete ${main}, which calls it.`,
    ...compileSteps(sources, config),
  ]);
}

export function dependsOnToolc(root: string): boolean {
  return manifestsOf(new Sources(root), ".").some((manifest) => dependsOn(manifest, "toolc"));
}

function said(steps: Step[]): string[] {
  return steps.filter((step) => typeof step === "string");
}

function isDeno(sources: Sources): boolean {
  return DENO_FILES.some((file) => sources.exists(file));
}

function compileSteps(sources: Sources, config: Config): Step[] {
  return [
    "Compile them: npx toolc generate",
    config.executors ? `Fill in the stubs that this writes to ${config.executors}/.` : undefined,
    ...testingOf(sources, config).steps,
  ];
}

function testingOf(sources: Sources, config: Config): Testing {
  const conventions = readConventions(sources, config);
  const { runner, jest, imports } = conventions;
  const suite = `${config.generated}/contracts.test.ts`;
  const run = (command: string): string => `Run the generated tests: ${command}`;
  if (runner === "vitest") return { packages: ["vitest"], steps: [run("npx vitest run")] };
  if (runner === "node") return nodeTesting(sources, conventions, suite);
  if (!jest) return { packages: [], steps: [] };

  const [babel] = findUp(sources, ".", BABEL_FILES);
  const hasTransform =
    jest.hasTransform || (babel && /typescript|expo|next|react-native/.test(sources.open(babel).text));
  return {
    packages: hasTransform ? ["jest"] : ["jest", "ts-jest"],
    steps: [
      !hasTransform && `Let jest run TypeScript: add "preset": "ts-jest" to its settings.`,
      imports.extension === "js" &&
        !jest.mapsJs &&
        String.raw`Let jest take .js for .ts: add "moduleNameMapper": { "^(\\.{1,2}/.*)\\.js$": "$1" } to its settings.`,
      jest.takesOnlySpecs && `Let jest find ${suite}: its testRegex or testMatch takes only .spec files.`,
      run(jest.isEsm ? "NODE_OPTIONS=--experimental-vm-modules npx jest" : "npx jest"),
    ],
  };
}

/** Node itself runs TypeScript only as ES modules whose imports end in .ts. */
function nodeTesting(sources: Sources, { imports, isModule }: Conventions, suite: string): Testing {
  const script = String(childOf(childOf(manifestsOf(sources, ".")[0], "scripts"), "test"));
  const isInScript = /\s--test(\s|$)/.test(script);
  if (isInScript && (/\btsx\b/.test(script) || (imports.extension === "ts" && isModule)))
    return { packages: [], steps: ["Run the generated tests: npm test"] };
  return {
    packages: ["tsx"],
    steps: [
      isInScript &&
        `A plain node --test finds ${suite} and fails on it: add --import tsx to your test script.`,
      `Run the generated tests: node --import tsx --test ${suite}`,
    ],
  };
}

/** package.json and tsconfig.json are the user's, so what they lack is only said. */
function setUpSteps(sources: Sources, config: Config, needed: string[]): Step[] {
  const manifests = manifestsOf(sources, ".");
  const lacks = (name: string): boolean => !manifests.some((manifest) => dependsOn(manifest, name));
  const addToolc =
    lacks("toolc") && "The generated code imports toolc/runtime: add toolc to your dependencies.";
  if (isDeno(sources)) return [addToolc];
  const wanted = new Set(["typescript", "@types/node", ...testingOf(sources, config).packages, ...needed]);
  const tools = [...wanted].filter(lacks);
  const [tsconfig] = findUp(sources, ".", ["tsconfig.json"]);
  return [
    manifests.length === 0 && "Make this folder a package: npm init -y && npm pkg set type=module",
    addToolc,
    tools.length > 0 && `Install what checks and runs the code: ${installer(sources)} ${tools.join(" ")}`,
    // `tsc --init` turns on `verbatimModuleSyntax`, which forbids `import` in a CommonJS package.
    !tsconfig &&
      "Set up TypeScript: npx tsc --init --module nodenext --verbatimModuleSyntax false --types node --outDir dist",
    ...tsconfigSteps(sources, config),
  ];
}

function installer(sources: Sources): string {
  const [file = "package-lock.json"] = findUp(sources, ".", Object.keys(INSTALLERS));
  // pnpm asks for a flag to add to a workspace's root.
  return `${INSTALLERS[posix.basename(file)]}${file === "pnpm-workspace.yaml" ? " -w" : ""}`;
}

/** The settings under which tsc refuses the code. */
function tsconfigSteps(sources: Sources, config: Config): Step[] {
  const { imports, isModule } = readConventions(sources, config);
  const options = compilerOptionsFor(sources, config.generated);
  const followsType = followsNode(options);
  const isCommonJs = followsType ? !isModule : options.module?.toLowerCase() === "commonjs";
  const outside = [config.generated, config.executors].filter((folder) => {
    const rootDir = folder ? compilerOptionsFor(sources, folder).rootDir : undefined;
    return rootDir && !sources.isOutside(rootDir) && !`${folder}/`.startsWith(`${rootDir}/`);
  });
  return [
    isCommonJs &&
      options.verbatimModuleSyntax &&
      `Let tsc take imports in CommonJS: set "verbatimModuleSyntax": false in tsconfig.json${followsType ? ', or "type": "module" in package.json' : ""}.`,
    imports.loadsBy === "require" &&
      Array.isArray(options.types) &&
      !options.types.includes("node") &&
      'The generated code calls require: add "node" to "types" in tsconfig.json.',
    outside.length > 0 &&
      `tsc refuses code outside its rootDir: in toolc.yaml, move ${outside.join(" and ")} into it.`,
  ];
}
