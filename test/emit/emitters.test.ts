import { rmSync } from "node:fs";
import { join } from "node:path";
import { readIr } from "toolc";
import { expect, test } from "vitest";
import { codeOf } from "../providers/doc-code.js";
import { toolc, tsc } from "../support/command.js";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";

const QUIET = { executors: false, tests: false };
const TOOLS = { "contracts/a.yaml": contract("a"), "contracts/b.yaml": contract("b") };
const EACH_TOOL = `export default async ({ tools }) => [
  ...tools.map(({ name, versions }) => ({ path: "json/" + name + ".json", text: JSON.stringify(versions[0].wire.openai.name) })),
  { path: "notes.txt", text: "Yours.", once: true },
];`;

const withEmitter = (code, files) =>
  tempProject({
    ...TOOLS,
    "toolc.yaml": { ...QUIET, emitters: [{ module: "emit.mjs", out: "out" }] },
    "emit.mjs": code,
    ...files,
  });
const outputOf = (root, folder = "out") => {
  const { ".toolc-files": _, ...files } = readFiles(join(root, folder));
  return files;
};

test("the manual's emitter works as it is written", () => {
  const root = tempProject({ ...TOOLS, ...codeOf("reference/generated-code.md", "Emitters") });
  expect(toolc(root, ["generate"]).status).toBe(0);
  expect(outputOf(root, "site")).toEqual({
    "tools.md": "# Our tools\n\n- a: Do one thing.\n- b: Do one thing.\n",
  });
  expect(tsc(root)).toBe("");
});

test("the IR is plain data, and absent after an error", async () => {
  const { ir } = await readIr({ root: tempProject(TOOLS) });
  expect(ir.tools[1]).toMatchObject({
    name: "b",
    versions: [{ contract: { input: { root: { kind: "object" } } }, wire: { mcp: { name: "b" } } }],
  });
  expect(await readIr({ root: tempProject({ "contracts/a.yaml": { name: "a" } }) })).not.toHaveProperty("ir");
});

test("an emitter's files are checked, replaced and removed, and the user's are left alone", () => {
  const root = withEmitter(EACH_TOOL, { "out/mine.txt": "Mine." });
  expect(toolc(root, ["generate", "--check"]).stdout).toContain(
    "out/json/a.json:1:1: error [output-missing]",
  );
  expect(toolc(root, ["generate"]).status).toBe(0);
  expect(toolc(root, ["generate", "--check"]).status).toBe(0);

  const list = readFiles(join(root, "out"))[".toolc-files"];
  writeFiles(root, {
    "out/notes.txt": "Edited.",
    "out/json/a.json": "0",
    "out/.toolc-files": `${list}../emit.mjs\n`.replaceAll("\n", "\r\n"),
  });
  rmSync(join(root, "contracts/b.yaml"));
  expect(toolc(root, ["generate"]).status).toBe(0);
  expect(outputOf(root)).toEqual({ "json/a.json": '"a"', "mine.txt": "Mine.", "notes.txt": "Edited." });
  expect(readFiles(root)).toHaveProperty(["emit.mjs"]);
});

test.each([
  ["is in the way", EACH_TOOL, "out/json/a.json:1:1: error [output-in-the-way]"],
  ["throws", 'export default () => { throw new Error("No."); }', "emit.mjs threw Error: No."],
  ["is no function", "export const emit = 1;", "has no function as its default export"],
  ["returns nothing", "export default () => {};", "returned no list"],
  [
    "makes a file a folder",
    'export default () => ["x/y/z", "x"].map((path) => ({ path, text: "" }));',
    "x both as a file and as a folder",
  ],
  ["leaves its folder", 'export default () => [{ path: "../x", text: "" }];', 'with the path "../x"'],
  [
    "names a file twice",
    'export default () => ["x", "X"].map((path) => ({ path, text: "" }));',
    'with the path "X"',
  ],
])("nothing is written where an emitter %s", (_, code, words) => {
  const root = withEmitter(code, { "out/json/a.json": "Mine." });
  const before = readFiles(root);
  const { status, stdout } = toolc(root, ["generate"]);
  expect([status, stdout, readFiles(root)]).toEqual([1, expect.stringContaining(words), before]);
});

test.each([
  [{ python: { client: "my-client" } }, "a name that Python can import"],
  [{ python: { client: "../client" } }, "`python.client` must be a folder inside the project"],
  [
    { python: { client: "py" }, backends: { py: { python: "./PY/" } } },
    "`backends.py.python` (PY) lies in `python.client` (py)",
  ],
  [{ emitters: [{ module: "a.ts", out: "generated/go" }] }, "lies in `generated`"],
  [{ emitters: [{ module: "a.ts", out: "go" }] }, "a.ts is not there"],
  [{ backends: { py: { python: "py", args: [] } } }, "`args` has no effect on a backend with `python`"],
])("%j is refused", (settings, words) => {
  expect(toolc(tempProject({ ...TOOLS, "toolc.yaml": settings }), ["generate"]).stdout).toContain(words);
});

test("Python's stubs are written once, and two tools cannot be one module", () => {
  const inPython = (name, tool) => contract(name, { backend: { name: "py", tool } });
  const root = tempProject({
    "toolc.yaml": { ...QUIET, backends: { py: { python: "py" } } },
    "contracts/a.yaml": inPython("getOrder"),
  });
  expect(toolc(root, ["generate"]).stdout).toContain("created py/executors/get_order.py");
  writeFiles(root, { "py/executors/get_order.py": "mine" });
  expect(toolc(root, ["rename", "getOrder", "read_order"]).status).toBe(0);
  expect(toolc(root, ["generate"]).stdout).not.toContain("created");
  expect(outputOf(root, "py/executors")["get_order.py"]).toBe("mine");
  writeFiles(root, { "contracts/b.yaml": inPython("b", "get-order") });
  expect(toolc(root, ["generate"]).stdout).toContain("would both become the Python module get_order");
});
