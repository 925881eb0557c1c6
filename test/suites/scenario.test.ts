import { scenario } from "toolc/testing";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { protocolFor } from "../../runtime/providers/protocols.js";
import { play } from "../../runtime/testing/scenario/scenario.js";
import { compileTools } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { generatedProject, vitest } from "./vitest.js";

const input = {
  type: "object",
  properties: {
    id: { type: "integer" },
    pin: { type: "string", "x-sensitive": true },
    payees: { type: "object", additionalProperties: { type: "string" }, "x-sensitive": true },
  },
};
const errors = { WRONG: { kind: "INVALID_ARGUMENT", message: "Wrong.", repair: "Try again." } };
const look = (id) => ({ tool: "look", input: { id } });
const pay = {
  tool: "pay",
  input: { id: 1, pin: "hunter2-secret", payees: { "hunter2@example.com": "DE-0001-0002" } },
};

let tools = {};
beforeAll(async () => {
  tools = await compileTools([
    contract("look", { input }),
    contract("pay", { idempotency: "non_idempotent_write", input, errors }),
  ]);
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const payTwice = async (stage) => {
  const task = await stage.task({ provider: "anthropic" });
  stage.loseResponse("pay");
  return [await task.call(pay), await task.call(pay)].map(({ state }) => state);
};

it("plays a conversation with stand-ins, and answers what its script does", async () => {
  expect(await scenario({ tools }, payTwice)).toEqual(["outcome_unknown", "rejected"]);
});

describe("the invariants", () => {
  it("find a forbidden run, even where the script catches everything", async () => {
    const script = async (stage) => {
      await (await stage.task()).call(pay).catch(() => {});
      throw new Error("Something else.");
    };
    await expect(play({ tools, seed: 77, forbidden: ({ tool }) => tool === "pay" }, script)).rejects.toThrow(
      /"no unauthorized run" is broken\. pay ran .* TOOLC_SEED=77/,
    );
  });

  it("find an effect that a lying reconcile doubles, unless the world shows only one", async () => {
    const keys = new Set();
    const executors = {
      pay: {
        run: (_input, ctx) => keys.add(ctx.idempotencyKey).size,
        reconcile: () => ({ state: "failed" }),
      },
    };
    await expect(play({ tools, executors }, payTwice)).rejects.toMatchObject({
      invariant: "no doubled effect",
      seed: 1,
    });
    keys.clear();
    expect(await play({ tools, executors, snapshot: () => keys }, payTwice)).toEqual([
      "outcome_unknown",
      "succeeded",
    ]);
  });

  it.each(MODEL_PROVIDERS)("find results that change places in the history of %s", async (provider) => {
    const protocol = protocolFor(provider);
    const { read } = protocol;
    vi.spyOn(protocol, "read").mockImplementation((response) => {
      const reading = read(response);
      return { ...reading, messages: (results) => reading.messages(results.toReversed()) };
    });
    const script = async (stage) => (await stage.task({ provider })).send([look(1), look(2)]);
    await expect(play({ tools }, script)).rejects.toMatchObject({ invariant: "no result on the wrong call" });
  });

  it.each([
    ["a sensitive value in details", { run: ({ pin }, ctx) => ctx.fail("WRONG", { was: `pin ${pin}` }) }, {}],
    [
      "a sensitive value as a key of details",
      { run: ({ pin }, ctx) => ctx.fail("WRONG", { [pin]: true }) },
      {},
    ],
    [
      "a sensitive value in another case",
      { run: ({ pin }, ctx) => ctx.fail("WRONG", pin.toUpperCase()) },
      {},
    ],
    ["a key of a sensitive map", { run: ({ payees }, ctx) => ctx.fail("WRONG", Object.keys(payees)) }, {}],
    [
      "a value of a sensitive map",
      { run: ({ payees }, ctx) => ctx.fail("WRONG", Object.values(payees)) },
      {},
    ],
    ["a declared secret in a result", { run: () => ({ url: "https://example.com/?key=sk-live-1" }) }, {}],
    ["a sensitive value in an event", {}, { id: "task for hunter2-secret" }],
  ])("find %s, and do not repeat it", async (_what, executor, options) => {
    const script = async (stage) => (await stage.task(options)).call(pay);
    const error = await play({ tools, executors: { pay: executor }, secrets: ["sk-live-1"] }, script).catch(
      (thrown) => thrown,
    );
    expect(error.invariant).toBe("no leaked secret");
    expect(error.message).not.toMatch(/hunter2|sk-live/);
  });
});

it("takes its seed from TOOLC_SEED, and makes up the same outputs for it", async () => {
  const output = () =>
    scenario({ tools }, async (stage) => (await (await stage.task()).call(look(1))).output);
  const usual = await output();
  vi.stubEnv("TOOLC_SEED", "5");
  expect(await output()).toEqual(await output());
  expect(await output()).not.toEqual(usual);
  vi.stubEnv("TOOLC_SEED", "five");
  await expect(output()).rejects.toThrow("TOOLC_SEED must be a number");
});

it("fails the run even if a test swallows the violation", () => {
  const { root } = generatedProject({
    "toolc.yaml": { tests: false },
    "contracts/look.yaml": contract("look"),
    "swallow.test.ts": `
      import { scenario } from "toolc/testing";
      import { test } from "vitest";
      import { tools } from "./generated/index.js";
      test("swallows it", () =>
        scenario({ tools, forbidden: () => true }, async (stage) => (await stage.task()).call({ tool: "look", input: {} })).catch(() => {}));`,
  });
  const { status, passed, output } = vitest(root, ["--reporter=default"]);
  expect(passed).toEqual(["swallows it"]);
  expect(status).toBe(1);
  expect(output).toContain('The invariant "no unauthorized run" is broken');
});
