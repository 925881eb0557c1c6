import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { toolc, tsc } from "../support/command.js";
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
  expect(said).toContain("npm pkg set type=module");
  expect(said).toContain("--save-dev @types/node");
  expect(said).not.toContain("npm init");
});

test("an import says the same, since it may be the first command", () => {
  const root = tempDirectory();
  writeFiles(root, {
    "package.json": {},
    "tools.json": [{ name: "ping", description: "Ping.", inputSchema: { type: "object" } }],
  });
  const { stdout, stderr } = toolc(root, ["import", "tools.json"]);
  expect(stdout + stderr).toMatch(
    /type=module.*@types\/node vitest.*tsc --init.*toolc lint.*toolc generate.*vitest run/s,
  );
});

test("leaves a project as it is", () => {
  const root = tempDirectory();
  writeFiles(root, { "toolc.yml": "contracts: api", "api/a.yaml": contract("a") });
  const before = readFiles(root);
  expect(init(root)).toContain("Nothing was written");
  expect(readFiles(root)).toEqual(before);
});
