import { join } from "node:path";
import { expect, test } from "vitest";
import { toolc } from "../support/command.js";
import { contract, readFiles, tempDirectory, writeFiles } from "../support/project.js";

const LIST = `tools:
  - { name: a, description: Do it., inputSchema: { type: object }, annotations: { readOnlyHint: true } }
  - { name: b, description: Do it., inputSchema: { type: object }, annotations: { readOnlyHint: true } }
`;

function folder(files = {}) {
  const root = tempDirectory();
  writeFiles(root, { "tools.yaml": LIST, ...files });
  return root;
}

test("imports into the project's folder, and a second run changes nothing", () => {
  const root = folder({ "toolc.yaml": "contracts: api" });
  const first = toolc(root, ["import", "tools.yaml"]);
  expect([first.status, first.stdout + first.stderr]).toEqual([
    0,
    expect.stringContaining("Imported 2 tools into api/"),
  ]);
  const files = readFiles(join(root, "api"));
  expect(Object.keys(files)).toEqual(["_imports.json", "a/v1.yaml", "b/v1.yaml"]);
  expect(toolc(root, ["import", "tools.yaml"]).status).toBe(0);
  expect(readFiles(join(root, "api"))).toEqual(files);
});

test("never replaces a file or defines a tool twice", () => {
  const root = folder({ "contracts/mine.yaml": contract("a"), "contracts/B/v1.yaml": contract("other") });
  const before = readFiles(join(root, "contracts"));
  const { status, stdout } = toolc(root, ["import", "tools.yaml", "--format", "json"]);
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([
    {
      code: "not-imported",
      file: "tools.yaml",
      line: 2,
      message: expect.stringContaining("contracts/mine.yaml"),
    },
  ]);
  expect(readFiles(join(root, "contracts"))).toEqual({
    ...before,
    "_imports.json": expect.any(String),
    "b-2/v1.yaml": expect.stringContaining("name: b"),
  });
});

test("the list and --out may lie anywhere", () => {
  const [root, out] = [tempDirectory(), tempDirectory()];
  const args = ["import", join(folder(), "tools.yaml"), "--out", out];
  expect([toolc(root, args).status, toolc(root, args).status]).toEqual([0, 0]);
  expect([Object.keys(readFiles(out)), readFiles(root)]).toEqual([
    ["_imports.json", "a/v1.yaml", "b/v1.yaml"],
    {},
  ]);
});

test("a missing file is wrong usage", () => {
  expect(toolc(tempDirectory(), ["import", "none.json"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("none.json"),
  });
});
