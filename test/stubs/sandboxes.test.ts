import { rmSync } from "node:fs";
import { join } from "node:path";
import { generate } from "toolc";
import { expect, it } from "vitest";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";

const INDEX = "sandboxes/index.ts";
const tool = (name, more) => ({ [`contracts/${name}.yaml`]: contract(name, more) });
const stubsIn = (text) => [...text.matchAll(/^ +(\S+): \{ todo: true \}/gm)].map(([, name]) => name);

async function generated(root, files = {}) {
  writeFiles(root, files);
  expect((await generate({ root })).ok).toBe(true);
  return readFiles(root);
}

it("writes a stub for each tool that has no backend", async () => {
  const files = await generated(tempProject(), {
    "toolc.yaml": { backends: { api: { url: "https://api.invalid" } } },
    ...tool("find"),
    ...tool("look-up"),
    ...tool("remote", { backend: { name: "api", request: "GET /ping" } }),
  });
  expect(stubsIn(files[INDEX])).toEqual(["find", '"look-up"']);
});

it("adds a stub only for a new tool, and removes only untouched ones", async () => {
  const root = tempProject({ ...tool("a"), ...tool("b"), ...tool("c"), ...tool("d") });
  const edited = (await generated(root))[INDEX]
    .replace("a: { todo: true }", "a: { todo: true, secrets: [] }")
    .replace("  b: { todo: true },\n", "")
    .replaceAll("\n", "\r\n");
  expect((await generated(root, { [INDEX]: edited }))[INDEX]).toBe(edited);

  for (const name of ["a", "c"]) rmSync(join(root, `contracts/${name}.yaml`));
  const after = (await generated(root, tool("e")))[INDEX];
  expect(stubsIn(after)).toEqual(["e", "d"]);
  expect(after).toContain("a: { todo: true, secrets: [] }");
  expect(after).not.toMatch(/[^\r]\n/);
});

it.each([
  [
    "with tabs and no spaces",
    " = {\n\tgone: {todo:true},\n\ta: {todo:true}\n};\n",
    "\n\tfresh: { todo: true },\n\ta:",
  ],
  [
    "over several lines",
    ":\n  Sandboxes =\n{\n    'gone': {\n        todo: true,\n    },\n};\n",
    "{\n    fresh: { todo: true },\n};",
  ],
  ["with a comment", " = { // ours\n  gone: { todo: true },\n};\n", "// ours\n  fresh: { todo: true },\n};"],
  ["as an empty object", " = {};\n", "{\n  fresh: { todo: true },\n};"],
])("keeps the stubs current in an index that is formatted %s", async (_how, object, expected) => {
  const root = tempProject({ ...tool("a"), ...tool("gone") });
  await generated(root);
  rmSync(join(root, "contracts/gone.yaml"));
  const files = await generated(root, { [INDEX]: `export const sandboxes${object}`, ...tool("fresh") });
  expect(files[INDEX]).toContain(expected);
  expect(files[INDEX]).not.toContain("gone");
});

it("leaves the user's data alone where it looks like a stub", async () => {
  const root = tempProject(tool("a"));
  await generated(root);
  const seed = "const seed = {\n  milk: { todo: true },\n};\n";
  const entry = "  a: {\n    setUp: () => ({\n      eggs: { todo: true },\n    }),\n  },\n};\n";
  const files = await generated(root, {
    [INDEX]: `${seed}export const sandboxes = {\n${entry}`,
    ...tool("b"),
  });
  expect(files[INDEX]).toBe(`${seed}export const sandboxes = {\n  b: { todo: true },\n${entry}`);
});

it("adds no stub for a new tool that has its sandbox in another file", async () => {
  const root = tempProject(tool("a"));
  const before = (await generated(root))[INDEX];
  const more = { "sandboxes/more.ts": "export const more = { fresh: {} };", ...tool("fresh") };
  expect((await generated(root, more))[INDEX]).toBe(before);
});

it.each([
  ["the index is one file", { "sandboxes.ts": "export const sandboxes = {};" }],
  ["the default folder is not beside the executors", { "toolc.yaml": { executors: "src/executors" } }],
])("writes no index where %s", async (_where, files) => {
  expect(await generated(tempProject(tool("a")), files)).not.toHaveProperty([INDEX]);
});

it("writes to the folder that is named, with imports that lead from there", async () => {
  const config = { executors: "src/executors", generated: "src/gen", sandboxes: "src/test/worlds" };
  const files = await generated(tempProject({ ...tool("a"), "toolc.yaml": config }));
  expect(files["src/test/worlds/index.ts"]).toContain('"../../executors/context.js"');
  expect(files["src/test/worlds/index.ts"]).toContain('"../../gen/index.js"');
});

it("does not fail a check for lack of stubs", async () => {
  const root = tempProject(tool("a"));
  await generated(root);
  rmSync(join(root, "sandboxes"), { recursive: true });
  expect(await generate({ root, check: true })).toMatchObject({ ok: true, changes: [] });
});
