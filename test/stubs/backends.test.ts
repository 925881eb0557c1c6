import { rmSync } from "node:fs";
import { join } from "node:path";
import { generate } from "toolc";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { ParsedFiles } from "../../generator/stubs/syntax.js";
import { tsc } from "../support/command.js";
import { readText } from "../support/generated.js";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";

const parsed = vi.spyOn(ParsedFiles.prototype, "get");
beforeEach(() => vi.clearAllMocks());

const CONFIG = { tests: false, backends: { files: { command: "files" } } };
const served = (name, fields) => contract(name, { backend: { name: "files", tool: name }, ...fields });
const executors = (root) => readFiles(join(root, "executors"));

/** Writes the files and generates, which must leave nothing for the next run to do. Answers the codes reported. */
async function change(root, files = {}) {
  writeFiles(root, files);
  const { diagnostics } = await generate({ root });
  expect((await generate({ root })).changes).toEqual([]);
  return diagnostics.map(({ code }) => code);
}

async function project(tool) {
  const root = tempProject({ "toolc.yaml": CONFIG });
  expect(await change(root, { [`contracts/${tool.name}.yaml`]: tool })).toEqual([]);
  return root;
}

it("writes no stub or entry for tools with a backend, and parses nothing as they come and go", async () => {
  const root = await project(served("read"));
  const frame = executors(root);
  expect(Object.keys(frame)).toEqual(["context.ts", "index.ts"]);
  await change(root, { "contracts/db.yaml": served("db"), "executors/db.ts": "export const pool = {};" });
  rmSync(join(root, "contracts/read.yaml"));
  await change(root);
  expect(executors(root)).toEqual({ ...frame, "db.ts": "export const pool = {};" });
  expect(parsed).not.toHaveBeenCalled();
});

describe("a file that the user adds for such a tool", () => {
  const TYPED = 'import type { EntryExecutor } from "../generated/index.js";\n';

  // "entry" is also a word of the index's comment.
  it.each([
    ["entry.ts", "export const entry = { check() {} };"],
    ["entry.ts", 'export const entry = { reconcile: () => ({ state: "failed" }) };'],
    ["entry.ts", "export const entry = { run: () => 1 };"],
    ["guards.ts", `${TYPED}export const entry: EntryExecutor = { check() {} };`],
  ])("is listed: %s with %j", async (file, text) => {
    const root = await project(served("entry"));
    expect(await change(root, { [`executors/${file}`]: text })).toEqual([]);
    expect(executors(root)["index.ts"]).toContain(`import { entry } from "./${file.replace("ts", "js")}";`);
    expect(executors(root)["index.ts"]).toContain("  entry,\n");
    parsed.mockClear();
    await generate({ root });
    expect(parsed).not.toHaveBeenCalled();
  });

  it.each([
    ["it exports no executor by name", { "executors/entry.ts": "export default { check() {} };" }],
    [
      "the index cannot be read",
      {
        "executors/entry.ts": "export const entry = { check() {} };",
        "executors/index.ts": "export const executors = { ...build() };",
      },
    ],
  ])("is reported where %s, since its check would not run", async (_, files) => {
    expect(await change(await project(served("entry")), files)).toEqual(["executor-not-listed"]);
  });
});

it("gives a tool with convert steps a stub that has them, and no run", async () => {
  const input = (type) => ({ type: "object", required: ["id"], properties: { id: { type } } });
  const root = await project(served("read", { input: input("integer") }));
  const next = served("read", { version: 2, input: input("string"), changes: [{ convert: "id" }] });
  await change(root, { "contracts/read2.yaml": next });
  expect(executors(root)["read.ts"]).toContain("convert: {");
  expect(executors(root)["read.ts"]).not.toContain("run");
  expect(executors(root)["index.ts"]).toContain("  read,\n");
  expect(tsc(root)).toBe("");
});

describe("a tool that gains a backend", () => {
  const GAIN = { "contracts/read.yaml": served("read") };

  it("loses the run of its unfilled stub, keeps what was added, and gets the run back without the backend", async () => {
    const root = await project(contract("read"));
    const stub = readText(root, "executors/read.ts").replace("  },\n", "  },\n  check() {},\n");
    expect(await change(root, { ...GAIN, "executors/read.ts": stub.replaceAll("\n", "\r\n") })).toEqual([]);
    expect(
      executors(root)["read.ts"].replaceAll("\r\n", "\n"),
    ).toBe(`import type { ReadExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const read: ReadExecutor<Context> = {
  check() {},
};
`);
    await change(root, { "contracts/read.yaml": contract("read") });
    expect(executors(root)["read.ts"]).toMatch(/check\(\) \{\},\s+async run.*has not been written yet/s);
    expect(tsc(root)).toBe("");
  });

  it("keeps a run that was filled in", async () => {
    const root = await project(contract("read"));
    const filled = readText(root, "executors/read.ts").replace(/throw .*/, "return 1;");
    expect(await change(root, { ...GAIN, "executors/read.ts": filled })).toEqual([]);
    expect(executors(root)["read.ts"]).toBe(filled);
  });

  it("is reported where its run was begun, but still throws", async () => {
    const root = await project(contract("read"));
    const begun = readText(root, "executors/read.ts").replace("throw", "// To do: cache it.\n    throw");
    expect(await change(root, { ...GAIN, "executors/read.ts": begun })).toEqual(["stub-hides-backend"]);
    expect(executors(root)["read.ts"]).toBe(begun);
  });

  it("gets no run back when its stub is deleted but still imported", async () => {
    const root = await project(contract("read"));
    rmSync(join(root, "executors/read.ts"));
    await change(root, GAIN);
    expect(executors(root)["read.ts"]).not.toContain("run");
  });
});

it("gives a tool that loses its backend a stub and an entry", async () => {
  const root = await project(served("read"));
  await change(root, { "contracts/read.yaml": contract("read") });
  expect(executors(root)["read.ts"]).toContain("has not been written yet");
  expect(executors(root)["index.ts"]).toContain("  read,\n");
});
