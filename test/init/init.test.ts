import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { run, toolc, tsc } from "../support/command.js";
import { contract, readFiles, tempDirectory, tempProject, writeFiles } from "../support/project.js";

function init(root) {
  const { status, stdout, stderr } = toolc(root, ["init"]);
  expect(status).toBe(0);
  return stdout + stderr;
}

test("the starter compiles, and editors find its schemas in the installed package", () => {
  const root = tempProject();
  expect(init(root)).not.toContain("type=module");
  for (const file of ["toolc.yaml", "contracts/get_order/v1.yaml"].map((name) => join(root, name))) {
    const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(readFileSync(file, "utf8"));
    expect(existsSync(join(dirname(file), schema))).toBe(true);
  }
  expect(toolc(root, ["generate", "--format", "json"])).toMatchObject({ status: 0, stdout: "[]\n" });
  expect(tsc(root)).toBe("");
});

test("says what a fresh package lacks", () => {
  const root = tempDirectory();
  writeFiles(root, { "package.json": { type: "commonjs", devDependencies: { typescript: "6" } } });
  const said = init(root);
  expect(said).not.toContain("type=module");
  expect(said).toContain("--save-dev @types/node");
  expect(said).not.toContain("npm init");
});

const jest = (settings, rest = {}) => ({
  "package.json": { devDependencies: { jest: "30" }, jest: settings, ...rest },
});
const nodeTest = { "package.json": { type: "module", scripts: { test: "node --test" } } };
const tsconfig = (options) => ({ "tsconfig.json": { compilerOptions: { module: "nodenext", ...options } } });

test.each([
  ['"preset": "ts-jest"', jest(undefined)],
  ["moduleNameMapper", { ...jest({ preset: "ts-jest" }, { type: "module" }), ...tsconfig({}) }],
  ["--experimental-vm-modules", jest({ preset: "ts-jest/presets/default-esm" })],
  ["only .spec files", jest({ testRegex: ".*\\.spec\\.ts$", testEnvironment: "node" })],
  ["node --import tsx --test generated/contracts.test.ts", nodeTest],
  ["tests: npm test", { ...nodeTest, ...tsconfig({ allowImportingTsExtensions: true }) }],
  ['"verbatimModuleSyntax": false', tsconfig({ verbatimModuleSyntax: true })],
  ["npx tsx lib/first-call.ts", tsconfig({ rootDir: "./lib" })],
  ["outside its rootDir", { ...tsconfig({ rootDir: "lib" }), "toolc.yaml": {} }],
  ["pnpm add --save-dev -w", { "pnpm-workspace.yaml": "" }],
  ["edit or delete first-call.ts", {}],
])("says %s where that is needed", (words, files) => {
  const root = tempDirectory();
  writeFiles(root, { "package.json": {}, ...files });
  expect(init(root)).toContain(words);
});

test("an import says the same, since it may be the first command", () => {
  const root = tempDirectory();
  writeFiles(root, {
    "package.json": {},
    "tools.json": [{ name: "ping", description: "Ping.", inputSchema: { type: "object" } }],
  });
  const { stdout, stderr } = toolc(root, ["import", "tools.json"]);
  expect(stdout + stderr).toMatch(/@types\/node vitest.*tsc --init.*toolc lint.*toolc generate.*vitest run/s);
});

test("leaves a project as it is", () => {
  const root = tempDirectory();
  writeFiles(root, { "toolc.yml": "contracts: api", "api/a.yaml": contract("a") });
  const before = readFiles(root);
  expect(init(root)).toContain("Nothing was written");
  expect(readFiles(root)).toEqual(before);
});

test.each([
  ["module", { module: "nodenext" }],
  ["commonjs", { module: "commonjs" }],
])("makes a first call in a package of type %s, and changes none of its files", (type, options) => {
  const compilerOptions = {
    ...options,
    rootDir: "src",
    outDir: "out",
    noEmit: false,
    verbatimModuleSyntax: false,
  };
  const root = tempProject({
    "package.json": { type },
    "tsconfig.json": { compilerOptions },
    "src/app.ts": "",
  });
  const before = readFiles(root);
  expect(init(root)).toContain("npx tsx src/first-call.ts");
  expect(readFiles(root)).toMatchObject(before);
  expect(tsc(root, compilerOptions)).toBe("");
  const { stdout } = run(root, process.execPath, ["out/first-call.js"]);
  expect(stdout).toMatch(/"status":"shipped".*\n.*INVALID_ARGUMENTS/);
});

test.each(["executors/index.ts", "generated/client.ts", "first-call.ts"])(
  "writes no code beside %s",
  (file) => {
    const root = tempDirectory();
    writeFiles(root, { [file]: "export const executors = {};" });
    const before = readFiles(root);
    expect(init(root)).toContain("npx toolc generate");
    const { "toolc.yaml": _config, "contracts/get_order/v1.yaml": _contract, ...rest } = readFiles(root);
    expect(rest).toEqual(before);
  },
);

test("makes a folder a package, unless it lies in one, and names no toolc that it was not installed from", () => {
  const root = tempDirectory();
  writeFiles(root, { ".gitignore": "mine\n", "inner/notes.txt": "" });
  expect(init(root)).toContain("add toolc to your dependencies");
  const files = readFiles(root);
  expect(files[".gitignore"]).toBe("mine\n");
  expect(JSON.parse(files["package.json"]).dependencies).toEqual({});

  rmSync(join(root, "toolc.yaml"));
  init(join(root, "inner"));
  expect(existsSync(join(root, "inner/package.json"))).toBe(false);
});
