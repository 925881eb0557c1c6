import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeEach, expect, it, vi } from "vitest";
import { emitTool } from "../../generator/emit/tool.js";
import { generate } from "../../generator/index.js";
import { readContract } from "../../generator/ir/read-contract.js";
import { Sources } from "../../generator/load/sources.js";
import { cli, run, toolc } from "../support/command.js";
import { contract, readFiles, tempDirectory, tempProject, writeFiles } from "../support/project.js";

vi.mock("../../generator/emit/tool.js", { spy: true });
vi.mock("../../generator/ir/read-contract.js", { spy: true });
beforeEach(() => vi.clearAllMocks());

const RESULTS = "node_modules/.cache/toolc/results";
const object = (properties) => ({ type: "object", properties });
const FILES = {
  "contracts/a.yaml": contract("a", { output: object({ id: { type: "string" } }) }),
  "contracts/b.yaml": contract("b", { input: object({ id: { type: "string", "x-from": "a.id" } }) }),
  "contracts/c.yaml": contract("c", { input: object({ n: { $ref: "_shared.yaml#/N" } }) }),
  "contracts/_shared.yaml": { N: { type: "integer" } },
};
const EVERYTHING = { parsed: ["a", "b", "c"], emitted: ["a", "b", "c"] };
const NOTHING = { parsed: [], emitted: [] };

async function workOf(root) {
  vi.clearAllMocks();
  expect((await generate({ root })).ok).toBe(true);
  return {
    parsed: readContract.mock.results.map(({ value }) => value.name).sort(),
    emitted: emitTool.mock.results.map(({ value }) => value.summary.name),
  };
}

it("works only on the tools that an edit reaches", async () => {
  const root = tempProject(FILES);
  expect(await workOf(root)).toEqual(EVERYTHING);
  expect(await workOf(root)).toEqual(NOTHING);
  writeFiles(root, { "contracts/_shared.yaml": { N: { type: "number" } } });
  expect(await workOf(root)).toEqual({ parsed: ["c"], emitted: ["c"] });
  writeFiles(root, { "contracts/a.yaml": { ...FILES["contracts/a.yaml"], timeout: "5s" } });
  expect(await workOf(root)).toEqual({ parsed: ["a"], emitted: ["a"] });
  // For MCP, the description of b names a with its version.
  writeFiles(root, { "contracts/a2.yaml": { ...FILES["contracts/a.yaml"], version: 2 } });
  expect((await workOf(root)).emitted).toEqual(["a", "b"]);
  rmSync(join(root, "generated/tools/c.ts"));
  expect(await workOf(root)).toEqual({ parsed: ["c"], emitted: ["c"] });
});

it("tells a file that is not UTF-8 from one that decodes to the same text", async () => {
  const root = tempProject({ ...FILES, "contracts/_shared.yaml": 'N: { description: "\ufffd" }' });
  expect((await generate({ root })).ok).toBe(true);
  writeFiles(root, { "contracts/_shared.yaml": Buffer.from('N: { description: "\xff" }', "latin1") });
  expect((await generate({ root })).diagnostics).toMatchObject([{ code: "not-utf-8" }]);
});

it("places a finding about a whole file although the file was never parsed", () => {
  const text = `# Kept.\n\n${JSON.stringify(contract("a"))}`;
  const sources = new Sources(tempProject({ "contracts/a.yaml": text }));
  expect(sources.positionOf({ at: { file: "contracts/a.yaml", pointer: "" } }).line).toBe(3);
});

it.each([
  ["cut short", (text) => text.slice(0, -9)],
  ["changed but still JSON", (text) => text.replaceAll('"versions":[1]', '"versions":[2]')],
  ["empty", () => ""],
])("starts afresh from a cache that is %s", async (_, damage) => {
  const root = tempProject(FILES);
  await generate({ root });
  writeFiles(root, { [RESULTS]: damage(readFileSync(join(root, RESULTS), "utf8")) });
  expect(await workOf(root)).toEqual(EVERYTHING);
  expect(await workOf(root)).toEqual(NOTHING);
});

it("trusts no cache from another build of toolc, or from another project", async () => {
  const root = tempProject(FILES);
  expect(toolc(root, ["generate"]).status).toBe(0);
  expect(await workOf(root)).toEqual(EVERYTHING);
  const other = tempProject(FILES);
  for (const path of [RESULTS, "generated"]) cpSync(join(root, path), join(other, path), { recursive: true });
  expect(await workOf(other)).toEqual(EVERYTHING);
});

it.each([
  ["its folder", "node_modules/.cache"],
  ["its file", `${RESULTS}/in-the-way`],
])("builds where the disk refuses %s", async (_, obstacle) => {
  const root = tempProject({ ...FILES, [obstacle]: "x" });
  expect(await workOf(root)).toEqual(EVERYTHING);
  expect(await workOf(root)).toEqual(EVERYTHING);
  expect(readFileSync(join(root, obstacle), "utf8")).toBe("x");
});

it("never writes through a link in place of its file", async () => {
  const root = tempProject({ ...FILES, "notes.txt": "mine", "node_modules/.cache/toolc/.gitignore": "*" });
  symlinkSync(join(root, "notes.txt"), join(root, RESULTS));
  await generate({ root });
  expect(readFileSync(join(root, "notes.txt"), "utf8")).toBe("mine");
});

it("is left sound by runs that race", async () => {
  const root = tempProject(FILES);
  toolc(root, ["generate"]);
  writeFiles(root, { "contracts/_shared.yaml": { N: { type: "number" } } });
  await Promise.all(
    [1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, [cli, "generate"], { cwd: root })),
  );
  expect(toolc(root, ["generate", "--check"]).status).toBe(0);
  rmSync(join(root, RESULTS), { force: true });
  expect(toolc(root, ["generate", "--check"]).status).toBe(0);
  expect(existsSync(join(root, RESULTS))).toBe(false);
});

it("stays out of git, and makes no node_modules", async () => {
  const root = tempDirectory();
  writeFiles(root, FILES);
  await generate({ root });
  expect(Object.keys(readFiles(root))).toContain(".toolc-cache/results");
  expect(existsSync(join(root, "node_modules"))).toBe(false);
  run(root, "git", ["init"]);
  expect(run(root, "git", ["status", "--short"]).stdout).toBe(
    "?? contracts/\n?? executors/\n?? generated/\n?? sandboxes/\n",
  );
});
