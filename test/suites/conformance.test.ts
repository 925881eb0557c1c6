import { join } from "node:path";
import { generate } from "toolc";
import { expect, it } from "vitest";
import { tools as assistant } from "../../example/assistant/generated/index.js";
import { tools as shop } from "../../generated/index.js";
import { compileTools } from "../support/gateway.js";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";
import { conformance } from "./conformance/conformance.js";
import { ODD_CONTRACTS } from "./odd-contracts.js";
import { WRITE_CONTRACTS } from "./write-classes.js";

async function toolsOf(files, edit = (_root) => {}) {
  const root = tempProject(files);
  await generate({ root });
  edit(root);
  return (await import(join(root, "generated/index.ts"))).tools;
}

it("holds for the shop", async () => {
  expect(await conformance(shop)).toMatchObject({
    failed: [],
    skipped: [expect.stringMatching(/^runs a repeatable write/)],
  });
});

it("holds for the assistant", async () => {
  const { failed, passed } = await conformance(assistant);
  expect(failed).toEqual([]);
  expect(passed).toContainEqual(expect.stringMatching(/^runs a repeatable write/));
});

it.each([1, 2])("holds for a bit of everything, with seed %s", async (seed) => {
  const { failed, skipped, notes } = await conformance(await compileTools(ODD_CONTRACTS), seed);
  expect(failed).toEqual([]);
  expect(skipped).toEqual([
    "unguessable > version 1 > accepts",
    "unguessable > version 1 > refuses",
    "unguessable > version 1 > roundTrips",
    "unguessable > tells the model of GONE",
  ]);
  expect(notes.join()).toContain(
    "after_unguessable after unguessable, for which no valid call can be made up",
  );
});

it.each([1, 2, 3])("holds for every class of write, with seed %s", async (seed) => {
  expect(await conformance(await compileTools(WRITE_CONTRACTS), seed)).toMatchObject({
    failed: [],
    skipped: ["runs dependent calls in the declared order", "refuses invented and stale ids"],
  });
});

it.each([
  ["mcp", "read_only"],
  ["bedrock", "non_idempotent_write"],
])("holds for %s alone, with one tool that is %s", async (provider, idempotency) => {
  const tools = await toolsOf({
    "toolc.yaml": { providers: [provider] },
    "contracts/one.yaml": contract("one", { idempotency }),
  });
  const { failed, passed } = await conformance(tools);
  expect(failed).toEqual([]);
  expect(passed).toContain("stops a tool at the kill switch");
});

it("fails where a generated validator does not keep to its contract", async () => {
  const input = {
    type: "object",
    required: ["size"],
    properties: { size: { type: "integer", minimum: 3, maximum: 9 }, name: { type: "string", maxLength: 5 } },
  };
  const path = "generated/tools/fit.ts";
  const tools = await toolsOf({ "contracts/fit.yaml": contract("fit", { input }) }, (root) =>
    writeFiles(root, { [path]: readFiles(root)[path].replace(/> 9\b/, "> 8").replace(/> 5\b/, "> 6") }),
  );
  expect((await conformance(tools)).failed).toEqual(
    expect.arrayContaining([
      expect.stringContaining("but is size at its most"),
      expect.stringContaining("This oversized string should be refused"),
    ]),
  );
});
