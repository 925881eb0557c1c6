import { join } from "node:path";
import { generate } from "toolc";
import { describe, expect, it } from "vitest";
import { runModule } from "../../../generator/import/module/run-module.js";
import { Sources } from "../../../generator/load/sources.js";
import { run, toolc, tsc } from "../../support/command.js";
import { readText } from "../../support/generated.js";
import { contract, readFiles, repository, tempProject, writeFiles } from "../../support/project.js";
import { imported, PACKAGES } from "./support.js";

/** A tool of the AI SDK is a plain object, so these modules need no package, and load quickly. */
const plain = (result) =>
  `{ description: "Do it.", execute: () => ${JSON.stringify(result)}, inputSchema: { "~standard": { vendor: "v",
     validate: (value) => ({ value }), jsonSchema: { input: () => ({ type: "object" }) } } } }`;

const ODD = 'a"b`$c*/\\d';

describe("a module of all three frameworks", () => {
  const PATHS = { paths: { "@/*": ["./src/*"] } };
  const MODULE = `\ufeff
import { tool as langchainTool } from "@langchain/core/tools";
import { tool as agentsTool } from "@openai/agents";
import { type ToolSet, tool } from "ai";
import { z } from "zod";
import { answer } from "@/answer.js";

console.log("Connecting...");
setInterval(() => {}, 1000);
void Promise.reject(new Error("No database."));

const none = z.object({});
const make = (result: string) => tool({ description: "Do it.", inputSchema: none, execute: () => result });
const chained = (name: string) => langchainTool(() => name, { name, description: "Do it.", schema: none });

export const weatherTool = tool({
  description: "Get the weather.",
  inputSchema: z.object({ city: z.string() }),
  outputSchema: z.object({ degrees: z.number() }),
  execute: () => ({ degrees: answer }),
});
export const set: ToolSet = { get_weather: weatherTool, ${JSON.stringify(ODD)}: make("odd"), tools: make("tools") };
export const groups: Record<string, ToolSet> = { billing: { fromAiTool: make("nested") } };
export const original = make("original");
const quoted = make("quoted");
export { quoted as "with space" };
export const list = [chained("first"), chained("toolNamed"), make("nameless")];
export const reply = agentsTool({ name: "agents", description: "Do it.", parameters: none, execute: () => "agents" });
export default make("default");

export const ask = tool({ description: "Ask the user.", inputSchema: none, outputSchema: z.string() });
export const search = { type: "provider", id: "openai.web_search", args: {}, inputSchema: none };
export const forUser = (user: string) => tool({ description: user, inputSchema: none, execute: () => user });
export const total = (a: number) => a + 1;
export const db = { execute: (sql: string) => sql };
`.replaceAll("\n", "\r\n");

  const files = {
    "tsconfig.json": { compilerOptions: { module: "nodenext", ...PATHS } },
    "src/desk.ts": MODULE,
    "src/answer.ts": "export const answer: number = 21;",
  };
  const project = imported(files, { module: "src/desk.ts" });

  it("names what it leaves out, at its line, though the module prints and keeps a timer", () => {
    const left = project.diagnostics.filter(({ code }) => code.startsWith("not-"));
    const lineOf = (text) => MODULE.split("\n").findIndex((line) => line.includes(text)) + 1;
    expect(
      left.map(({ severity, line, message }) => [severity, line, message.split(". ", 2).join(". ")]),
    ).toEqual([
      ["error", lineOf("const list"), "list was not imported. It is in a list, where it has no name"],
      ["error", lineOf("const ask"), "ask was not imported. It has no `execute`"],
      ["warning", lineOf("const search"), "search was not imported. Its provider defines it"],
      [
        "warning",
        lineOf("const forUser"),
        "forUser was not imported. It is a function or a class, which toolc does not call",
      ],
    ]);
    expect(project.status).toBe(1);
  });

  it("writes a short executor, and lists it", () => {
    expect(readText(project.root, "executors/get_weather.ts")).toBe(`import { fromAiTool } from "toolc/wrap";
import type { GetWeatherExecutor } from "../generated/index.js";
import { set as tools } from "../src/desk.js";

export const getWeather: GetWeatherExecutor = fromAiTool(tools["get_weather"]);
`);
    expect(readText(project.root, "executors/index.ts")).toContain("get_weather: getWeather,");
  });

  it("changes nothing the second time, not even an executor that was edited", () => {
    const path = "executors/first.ts";
    writeFiles(project.root, { [path]: `// Mine.\n${readText(project.root, path)}` });
    const before = readFiles(project.root);
    project.again();
    expect(readFiles(project.root)).toEqual(before);
  });

  it("gives executors that type-check, and that each call their own tool", async () => {
    writeFiles(project.root, { "toolc.yaml": { tests: false } });
    const { changes } = await generate({ root: project.root });
    expect(changes.filter(({ role }) => role === "executor")).toEqual([]);
    expect(tsc(project.root, PATHS)).toBe("");
    expect(runAll(project.root)).toEqual({
      [ODD]: "odd",
      agents: "agents",
      desk: "default",
      first: "first",
      fromAiTool: "nested",
      get_weather: { degrees: 21 },
      original: "original",
      toolNamed: "toolNamed",
      tools: "tools",
      "with space": "quoted",
    });
  });
});

/** Runs every executor under tsx, as an application would, and answers what each returned. */
function runAll(root) {
  const script = `
    import { executors } from "./executors/index.js";
    process.on("unhandledRejection", () => {});
    const ctx = { callId: "1", context: {}, signal: new AbortController().signal };
    Promise.all(Object.entries(executors).map(async ([name, { run }]) => [name, await run({ city: "Oslo" }, ctx)]))
      .then((all) => { console.log(JSON.stringify(Object.fromEntries(all))); process.exit(); });`;
  writeFiles(root, { "all.ts": script });
  const tsx = join(repository, "node_modules/tsx/dist/cli.mjs");
  const { stdout, stderr } = run(root, process.execPath, [tsx, "all.ts"]);
  if (!stdout.includes("{")) throw new Error(stderr);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

it.each([
  ["commonjs", "tools.ts", `export const a = ${plain("a")};\nexport default { b: ${plain("b")} };`],
  ["commonjs", "tools.js", `module.exports = { a: ${plain("a")}, more: { b: ${plain("b")} } };`],
  ["module", "tools.cjs", `exports.a = ${plain("a")};\nexports.b = ${plain("b")};`],
  ["module", "tools.cts", `export const a = ${plain("a")};\nexport default { b: ${plain("b")} };`],
  ["module", "tools.mjs", `export const a = await ${plain("a")};\nexport default { b: ${plain("b")} };`],
])("imports from a package of type %s the file %s", (type, module, text) => {
  const { root, status } = imported({ "package.json": { type }, [module]: text }, { module });
  expect(status).toBe(0);
  expect(runAll(root)).toEqual({ a: "a", b: "b" });
});

it("reads an Agents tool of a CommonJS module with the SDK's CommonJS build", () => {
  const text = `const { tool } = require("@openai/agents");
    const parameters = require("zod").z.object({});
    exports.a = tool({ name: "a", description: "Do it.", parameters, execute() {} });`;
  const { said, contract } = imported({ "package.json": {}, "tools.js": text }, { module: "tools.js" });
  expect(said("a")).not.toContain("lost-on-import");
  expect(contract("a").approval).toBeUndefined();
});

it("adds to a project that has executors, in its own way of importing, and replaces none", async () => {
  const files = {
    "toolc.yaml": { importExtension: "none", executors: "src/run", tests: false },
    "contracts/old.yaml": contract("old"),
    "contracts/b.yaml": contract("b"),
    "src/run/a.ts": `export const a = ${plain("a")};\nexport const b = ${plain("b")};`,
  };
  const root = tempProject(files, PACKAGES);
  await generate({ root });
  const before = readFiles(join(root, "src/run"));
  expect(toolc(root, ["import", "src/run/a.ts"]).stdout).toContain(
    "b already has an executor, in src/run/b.ts",
  );
  const { "a_.ts": added, ...kept } = readFiles(join(root, "src/run"));
  expect(kept).toEqual(before);
  expect(added).toContain('from "./a";');
  await generate({ root });
  expect(readText(root, "src/run/index.ts")).toContain('import { a } from "./a_";');
});

it("writes no executor for contracts that go elsewhere", () => {
  const { root } = imported({ "tools.ts": `export const a = ${plain("a")};` }, { args: ["--out", "other"] });
  expect(Object.keys(readFiles(root)).filter((path) => /^executors|v1/.test(path))).toEqual([
    "other/a/v1.yaml",
  ]);
});

it.each([
  ["throws", 'console.log("Hello");\nthrow new Error("KEY is not set.");', 2, "It threw: KEY is not set."],
  ["does not parse", "\n\nexport const = 1;", 3, "Expected identifier"],
  ["lacks a package", 'import "no-such-package";', 1, "no-such-package"],
  ["exits", 'console.error("Usage: serve");\nprocess.exit(0);', 1, "It last printed: Usage: serve"],
  ["has no tools", "export const a = 1;", 1, "found no tool"],
])("gives one error for a module that %s, and writes nothing", (_, text, line, message) => {
  const { root, status, diagnostics, stderr } = imported({ "tools.ts": text });
  expect(diagnostics).toMatchObject([{ file: "tools.ts", line, message: expect.stringContaining(message) }]);
  expect([status, stderr]).toEqual([1, "Running tools.ts to find its tools.\n"]);
  expect(Object.keys(readFiles(root))).toEqual(["package.json", "tools.ts"]);
});

it("refuses --context, which would hide nothing", () => {
  const { stderr } = toolc(tempProject({ "tools.ts": "" }), ["import", "tools.ts", "--context", "account"]);
  expect(stderr).toContain("--context is for tools with a backend");
});

it("stops a module that never finishes loading", async () => {
  const root = tempProject({ "tools.ts": "for (;;);" });
  const { failure } = await runModule(new Sources(root), "tools.ts", true, 500);
  expect(failure.message).toContain("had not finished loading after 0.5 seconds");
});
