import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { codeOf } from "../providers/doc-code.js";
import { toolc, tsc } from "../support/command.js";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";
import { ODD_CONTRACTS, ODD_EXECUTOR, UNGUESSABLE } from "./odd-contracts.js";
import { contractFiles, generatedProject, vitest } from "./vitest.js";

describe("a project with a bit of everything", () => {
  let project = { root: "" };
  beforeAll(() => {
    project = generatedProject(contractFiles(ODD_CONTRACTS));
  });

  it("fails for converters that are still stubs, and for nothing else", () => {
    expect(vitest(project.root).failed.map(({ name }) => name)).toEqual([
      "weigh > takes version 1 calls to the newest version",
      "weigh > gives newer results in the form of version 1",
    ]);
  });

  it.each(["1", "2"])("passes with seed %s, runs no executor, and says what it left out", (TOOLC_SEED) => {
    writeFiles(project.root, { "executors/weigh.ts": ODD_EXECUTOR });
    const { status, failed, skipped, output } = vitest(project.root, [], { TOOLC_SEED });
    expect(failed).toEqual([]);
    expect(status).toBe(0);
    expect(skipped).toContain("login > runs in a sandbox");
    expect(existsSync(join(project.root, "ran"))).toBe(false);
    expect(output).toContain(`Contract tests, seed ${TOOLC_SEED}`);
    expect(output).toMatch(/no sandbox.*: .*login, .* and 3 more/);
  });
});

const OLD_RIDDLE = [UNGUESSABLE, { ...UNGUESSABLE, version: 2 }];

it("asks for an example where an older version has no input to upgrade", () => {
  const { root, generated } = generatedProject(contractFiles(OLD_RIDDLE));
  expect(generated.match(/example-needed/g)).toHaveLength(1);
  expect(vitest(root).skipped).toContain("unguessable > takes version 1 calls to the newest version");
});

it("loads no executor for a stub, whatever else it has", () => {
  const { root } = generatedProject(contractFiles([contract("ping"), contract("pong")]));
  const stubs = readFiles(root)["sandboxes/index.ts"];
  const halfDone = "ping: { todo: true, setUp: () => 1, snapshot: () => 1, succeeds: [{ input: {} }] }";
  writeFiles(root, { "sandboxes/index.ts": stubs.replace("ping: { todo: true }", halfDone) });
  expect(tsc(root)).toBe("");
  writeFiles(root, { "executors/index.ts": 'throw new Error("Loaded.");' });
  const { status, skipped, output } = vitest(root);
  expect(status, output).toBe(0);
  expect(skipped).toEqual(["ping > runs in a sandbox", "pong > runs in a sandbox"]);
  expect(output).toContain("whose executors were not run: ping, pong");
  expect(output).toContain("No executor was run.");
  expect(output).not.toContain("Declared errors");
});

it("never calls a backend, even for a tool that has a sandbox", () => {
  const backend = { name: "api", request: "GET /ping" };
  const { root } = generatedProject({
    "toolc.yaml": { backends: { api: { url: "https://api.invalid" } } },
    ...contractFiles(["ping", "pong"].map((name) => contract(name, { backend, examples: [{ input: {} }] }))),
    "sandboxes/index.ts": "export const sandboxes = { ping: { setUp: () => 1, snapshot: () => 1 } };",
  });
  const { status, skipped, passed, output } = vitest(root);
  expect(status, output).toBe(0);
  expect(passed).toEqual([]);
  expect(skipped).toEqual(["ping > in its sandbox > has an executor to run", "pong > runs in a sandbox"]);
  expect(output).toContain("Tools with a backend, which is never called: pong");
});

it("fails an unfilled executor once it has a sandbox", () => {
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
    ...contractFiles(OLD_RIDDLE),
  });
  expect(generated).not.toContain("example-needed");
  expect(existsSync(join(root, "generated/contracts.test.ts"))).toBe(false);
  expect(existsSync(join(root, "sandboxes"))).toBe(false);
});

it("runs the documented sandbox and scenario", () => {
  const { root } = generatedProject(codeOf("reference/testing.md"));
  expect(tsc(root)).toBe("");
  const { failed, passed } = vitest(root, ["contracts", "scenario"]);
  expect(failed).toEqual([]);
  expect(passed).toContain("reserve > in its sandbox > fails with SOLD_OUT, and leaves no change");
  expect(passed).toContain("a lost response reserves nothing twice");
});
