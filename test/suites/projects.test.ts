import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { codeOf } from "../providers/doc-code.js";
import { toolc, tsc } from "../support/command.js";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";
import { ODD_CONTRACTS, ODD_EXECUTOR, UNGUESSABLE } from "./odd-contracts.js";
import { contractFiles, generatedProject, vitest } from "./vitest.js";

const PROTOCOL = "the protocol > ";
const inProtocol = (names) =>
  names.filter((name) => name.startsWith(PROTOCOL)).map((name) => name.slice(PROTOCOL.length));

describe("a project with a bit of everything", () => {
  let project = { root: "", generated: "" };
  beforeAll(() => {
    project = generatedProject(contractFiles(ODD_CONTRACTS));
  });

  it("asks for an example where no value can be made up", () => {
    expect(project.generated.match(/example-needed/g)).toHaveLength(2);
    expect(project.generated).toContain("No valid input could be made up");
    expect(project.generated).toContain("No valid output could be made up");
  });

  it("fails for converters that are still stubs, and for nothing else", () => {
    expect(vitest(project.root).failed.map(({ name }) => name)).toEqual([
      "weigh > version 1 > takes its calls to the newest version",
      "weigh > version 1 > gets newer results in its own form",
    ]);
  });

  it.each(["1", "2"])("passes with seed %s, runs no executor, and says what it left out", (TOOLC_SEED) => {
    writeFiles(project.root, { "executors/weigh.ts": ODD_EXECUTOR });
    const { status, failed, skipped, output } = vitest(project.root, [], { TOOLC_SEED });
    expect(failed).toEqual([]);
    expect(status).toBe(0);
    expect(skipped).toEqual([
      "unguessable > version 1 > accepts its examples, and values at its bounds",
      expect.stringMatching(/^unguessable > version 1 > refuses each/),
      "unguessable > version 1 > gets the same input through every provider, in any Unicode",
      "unguessable > gives the model GONE in its proper form",
    ]);
    expect(existsSync(join(project.root, "ran"))).toBe(false);
    expect(output).toContain(`Contract tests, seed ${TOOLC_SEED}`);
    expect(output).toMatch(/no sandbox.*: .*login, /);
    expect(output).toMatch(/no real executor reached: .*pay \(BUSY, NO, BANNED\)/);
    expect(output).toContain("after_unguessable after unguessable, for which no valid call can be made up");
  });
});

it("says which tests of the protocol have no fitting tool, and loads no executor without cause", () => {
  const { root } = generatedProject({
    "toolc.yaml": { providers: ["mcp"], generated: "src/gen", executors: "src/my tools" },
    "contracts/ping.yaml": contract("ping"),
  });
  writeFiles(root, { "src/my tools/index.ts": 'throw new Error("Loaded.");' });
  const { status, skipped, output } = vitest(root);
  expect(status, output).toBe(0);
  expect(inProtocol(skipped)).toHaveLength(14);
  expect(output).toContain("is delivered twice: the project has no tool that writes");
  expect(output).toContain(
    "a stream that was cut: the project is compiled for no provider that has responses",
  );
});

it("holds for a project of one write and one provider, and fails its unfilled stub once it has a sandbox", () => {
  const { root } = generatedProject({
    "toolc.yaml": { providers: ["bedrock"], sandboxes: "test/worlds" },
    "contracts/bump.yaml": contract("bump", {
      idempotency: "non_idempotent_write",
      examples: [{ input: {} }],
    }),
    "test/worlds/index.ts":
      "export const sandboxes = { bump: { setUp: () => ({}), snapshot: (world) => world } };",
  });
  const { failed } = vitest(root);
  expect(failed.filter(({ name }) => !name.includes("in its sandbox"))).toEqual([]);
  expect(failed[0].message).toMatch(
    /should be "succeeded", but is "outcome_unknown OUTCOME_UNKNOWN"\. .*bump/,
  );
});

it("refuses a snapshot in which no change could show", () => {
  const reads = ["forgot", "hidden", "plain"];
  const { root } = generatedProject({
    "toolc.yaml": { providers: ["mcp"] },
    ...contractFiles(reads.map((name) => contract(name, { examples: [{ input: {} }] }))),
    "sandboxes/index.ts": `
      class Store { #rows = []; }
      const showing = (snapshot) => ({ setUp: () => ({}), snapshot });
      export const executors = { forgot: { run: () => 1 }, hidden: { run: () => 1 }, plain: { run: () => 1 } };
      export const sandboxes = {
        forgot: showing(() => {}),
        hidden: showing(() => new Map([["main", [new Store()]]])),
        plain: showing(() => [{}, [], new Set(), new Date(0), Object.create(null), Buffer.alloc(0), null]),
      };`,
  });
  expect(vitest(root, ["-t", "as it is read-only"]).failed.map(({ message }) => message)).toEqual([
    expect.stringContaining("The snapshot of forgot is undefined"),
    expect.stringContaining("The snapshot of hidden holds a Store"),
  ]);
});

it("fails where a generated validator does not keep to its contract", () => {
  const input = {
    type: "object",
    required: ["size"],
    properties: { size: { type: "integer", minimum: 3, maximum: 9 }, name: { type: "string", maxLength: 5 } },
  };
  const { root } = generatedProject({ "contracts/fit.yaml": contract("fit", { input }) });
  const path = "generated/validators/fit.ts";
  writeFiles(root, { [path]: readFiles(root)[path].replace(/> 9\b/, "> 8").replace(/> 5\b/, "> 6") });
  expect(vitest(root).failed.map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      expect.stringContaining("but is size at its most"),
      expect.stringContaining("This oversized string should be refused"),
    ]),
  );
});

it("types sandboxes and scenarios, and compiles without vitest", () => {
  const errors = { GONE: { kind: "CONFLICT", message: "Gone." } };
  const input = { type: "object", required: ["id"], properties: { id: { type: "string" } } };
  const root = tempProject({
    "contracts/find.yaml": contract("find", { input, errors }),
    "sandboxes/index.ts": `
      import { type Sandboxes, scenario } from "toolc/testing";
      import { executors } from "../executors/index.js";
      import { type Tools, tools } from "../generated/index.js";
      const world = { setUp: () => ({ ids: ["a"] }), snapshot: () => null };
      export const sandboxes: Sandboxes<Tools, { ids: string[] }> = {
        find: { ...world, succeeds: [{ input: ({ ids }) => ({ id: ids.join() }) }], fails: { GONE: { input: { id: "b" } } } },
      };
      // @ts-expect-error
      export const code: Sandboxes<Tools> = { find: { ...world, fails: { LOST: { input: { id: "b" } } } } };
      // @ts-expect-error
      export const field: Sandboxes<Tools> = { find: { ...world, succeeds: [{ input: { id: 1 } }] } };
      // @ts-expect-error
      export const tool: Sandboxes<Tools> = { lose: world };
      await scenario({ tools, executors, authorize: ({ input }) => (input.id ? "allow" : "deny") }, async (stage) => {
        const task = await stage.task({ provider: "openai" });
        await task.call({ tool: "find", input: { id: "a" } });
        // @ts-expect-error
        await task.call({ tool: "find", input: { id: 1 } });
      });`,
  });
  toolc(root, ["generate"]);
  expect(tsc(root)).toBe("");
});

it("writes no tests, and asks for no example, with `tests: false`", () => {
  const { root, generated } = generatedProject({
    "toolc.yaml": { tests: false },
    ...contractFiles([UNGUESSABLE]),
  });
  expect(generated).not.toContain("example-needed");
  expect(existsSync(join(root, "generated/contracts.test.ts"))).toBe(false);
});

it("runs the documented sandbox and scenario", () => {
  const { root } = generatedProject({ ...codeOf("testing.md"), ...codeOf("contract-tests.md") });
  expect(tsc(root)).toBe("");
  const { failed, passed } = vitest(root, ["contracts", "scenario"]);
  expect(failed).toEqual([]);
  expect(passed).toContain("reserve > in its sandbox > fails with SOLD_OUT, and leaves no change");
  expect(passed).toContain("a lost response reserves nothing twice");
});
