import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tools as generated } from "../../generated/index.js";
import { readSnapshot } from "../../generator/compile/snapshot.js";
import { takeSnapshot } from "../../generator/compile/take-snapshot.js";
import { contract, readFiles, repository, tempDirectory, writeFiles } from "../support/project.js";

const plain = (value) => JSON.parse(JSON.stringify(value));

async function compiled() {
  const root = tempDirectory();
  writeFiles(root, {
    "contracts/a.yaml": contract("a", { purpose: "Grüße 🙂.", input: { $ref: "../schemas/input.json" } }),
    "contracts/b.yaml": contract("b"),
    "schemas/input.json": { type: "object", description: "é" },
  });
  return { root, ...(await takeSnapshot(root)) };
}

it("reads back what was compiled", async () => {
  const { root, snapshot } = await compiled();
  expect(snapshot.tools).toHaveLength(2);
  expect(plain(readSnapshot(root))).toEqual(plain(snapshot));
});

it("holds what generated code holds", async () => {
  const root = tempDirectory();
  writeFiles(join(root, "contracts"), readFiles(join(repository, "contracts")));
  await takeSnapshot(root);
  const { tools } = readSnapshot(root);
  expect(tools.map(({ entry }) => entry.name)).toEqual(Object.keys(generated));
  for (const { entry, policy, versions } of tools) {
    const { load, ...expected } = generated[entry.name];
    const { definition } = await load();
    const empty = { formerly: [], sources: [], tags: [], choices: [], converters: [] };
    expect({ ...empty, ...entry }).toEqual({ ...empty, ...expected });
    expect(policy).toEqual(definition.policy);
    expect(plain(versions)).toEqual(
      definition.versions.map((one) => ({ ...one, wire: { mcp: one.wire.mcp } })),
    );
  }
});

it.each([
  ["an edited contract", { "contracts/b.yaml": contract("b", { purpose: "Do two thing." }) }],
  ["a new contract", { "contracts/deep/c.yml": contract("c") }],
  ["an edited file that $ref names", { "schemas/input.json": { type: "object", description: "è" } }],
  ["a new toolc.yaml", { "toolc.yaml": {} }],
  ["a new toolc.yml", { "toolc.yml": {} }],
])("is not used after %s", async (_, files) => {
  const { root } = await compiled();
  writeFiles(root, files);
  expect(readSnapshot(root)).toBeUndefined();
});

it.each(["contracts/b.yaml", "schemas/input.json"])("is not used without %s", async (file) => {
  const { root } = await compiled();
  rmSync(join(root, file));
  expect(readSnapshot(root)).toBeUndefined();
});

it("is not used when half written", async () => {
  const { root } = await compiled();
  const file = join(root, ".toolc/snapshot");
  writeFileSync(file, readFileSync(file).subarray(0, -1));
  expect(readSnapshot(root)).toBeUndefined();
});

it.each([
  [
    "a file that $ref names",
    { "schemas/input.json": { type: "object", properties: { n: { type: "integer" } } } },
  ],
  ["another tool's version", { "contracts/b2.yaml": contract("b", { version: 2 }) }],
  [
    "another tool's x-from",
    {
      "contracts/d.yaml": contract("d", {
        input: { type: "object", properties: { id: { type: "string", "x-from": "c.id" } } },
      }),
    },
  ],
])("compiles after an edit to %s as it would afresh", async (_, files) => {
  const { root } = await compiled();
  const output = { type: "object", properties: { id: { type: "string" } } };
  writeFiles(root, { "contracts/c.yaml": contract("c", { output, notFor: [{ case: "Others", use: "b" }] }) });
  const before = plain((await takeSnapshot(root)).snapshot.tools);
  writeFiles(root, files);
  const after = plain((await takeSnapshot(root)).snapshot.tools);
  rmSync(join(root, ".toolc"), { recursive: true });
  expect(after).toEqual(plain((await takeSnapshot(root)).snapshot.tools));
  expect(after).not.toEqual(before);
});
