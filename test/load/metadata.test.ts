import { expect, test } from "vitest";
import { toolc } from "../support/command.js";
import { loadFiles, loadFolder } from "../support/contracts.js";
import { compileTools, send, testGateway } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";

const load = (fields) => loadFiles({ "contracts/a.yaml": contract("a", fields) });
const keys = {
  title: "Add a note",
  tags: ["crm", "notes"],
  owner: "@example/crm",
  deprecated: "Use b.",
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false, audience: ["staff"] },
};
const extensions = { "x-cost": { cents: 2 }, "x-reviewed": null };
const written = { idempotency: "non_idempotent_write", ...keys, ...extensions };

test("a contract's metadata is read as written", async () => {
  const { tools, diagnostics } = await load(written);
  expect([tools[0].versions[0].metadata, diagnostics]).toStrictEqual([{ ...keys, extensions }, []]);
});

test("keys that say nothing give no metadata", async () => {
  const { tools } = await load({ deprecated: false, tags: [], annotations: {} });
  expect(tools[0].versions[0]).not.toHaveProperty("metadata");
});

test.each([
  ["non_idempotent_write", "readOnlyHint", true],
  ["idempotent_write", "readOnlyHint", true],
  ["non_idempotent_write", "idempotentHint", true],
  ["repeatable_write", "idempotentHint", true],
  ["idempotent_write", "idempotentHint", false],
  ["read_only", "readOnlyHint", false],
  ["read_only", "destructiveHint", true],
])("a tool that is %s may not have %s: %s", async (idempotency, hint, value) => {
  expect((await load({ idempotency, annotations: { [hint]: value } })).diagnostics).toMatchObject([
    { code: "contradictory-annotation", severity: "error", sourceLine: expect.stringContaining(hint) },
  ]);
  expect((await load({ idempotency, annotations: { [hint]: !value } })).diagnostics).toEqual([]);
});

test.each([
  [{ annotations: { destructive: false } }, "unknown-key", "`destructiveHint`"],
  [{ annotations: { readonlyHint: true } }, "unknown-key", "`readOnlyHint`"],
  [{ annotations: { openWorldHint: "no" } }, "invalid-value", "closed system"],
  [{ tags: "crm" }, "invalid-value", "as a list"],
  [{ tags: ["a", "a"] }, "invalid-value", "Remove one"],
  [{ "x-sensitive": true }, "misplaced-keyword", "under the field"],
  [{ deprecated: "no" }, "ambiguous-value", "Write false"],
  [{ deprecated: "false" }, "ambiguous-value", "without quotes"],
  [{ result: { maxBytes: "4096" } }, "invalid-value", "Remove the quotes"],
  [{ defer: "true" }, "invalid-value", "Remove the quotes"],
  [{ team: "crm" }, "unknown-key", "x-"],
])("%j is refused, with a remedy", async (fields, code, remedy) => {
  expect((await load(fields)).diagnostics).toMatchObject([{ code, remedy: expect.stringContaining(remedy) }]);
});

test("a version number in an x- key does not lose its last digit", async () => {
  const text = JSON.stringify(contract("a", { "x-since": 0 })).replace(":0", ":1.10");
  expect((await loadFiles({ "contracts/a.yaml": text })).diagnostics).toMatchObject([
    { code: "ambiguous-value", message: "YAML reads 1.10 as 1.1." },
  ]);
});

test("toolc bump carries the metadata into the next version", async () => {
  const root = tempProject({ "contracts/a/v1.yaml": contract("a", written) });
  expect(toolc(root, ["bump", "a"]).status).toBe(0);
  const { tools } = await loadFolder(root);
  expect(tools[0].versions.map(({ metadata }) => metadata)).toEqual(Array(2).fill({ ...keys, extensions }));
});

test("a task has the tools whose newest version has one of its tags", async () => {
  const tools = await compileTools([
    contract("a", { tags: ["crm", "notes"] }),
    contract("b", { tags: ["crm"] }),
    contract("b", { version: 2, tags: ["billing"] }),
    contract("c"),
  ]);
  const { open, ran } = testGateway(tools);
  const task = await open("t1", { provider: "openai", tools: { tags: ["crm"] } });
  expect(task.request.tools.map(({ name }) => name)).toEqual(["a"]);
  await send(task, "a");
  expect((await send(task, "b")).error.code).toBe("UNKNOWN_TOOL");
  expect(ran()).toEqual(["a"]);

  const wider = await open("t2", { provider: "openai", tools: { tags: ["notes", "billing"] } });
  expect(wider.request.tools.map(({ name }) => name)).toEqual(["a", "b"]);
  await expect(open("t3", { tools: { tags: ["biling"] } })).rejects.toThrow("biling");
});
