import { scenario, testContext } from "toolc/testing";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import * as sensitivity from "../../runtime/arguments/sensitivity.js";
import * as rules from "../../runtime/ledger/decide.js";
import { protocolFor } from "../../runtime/providers/protocols.js";
import { play } from "../../runtime/testing/scenario/scenario.js";
import { brief, compileTools } from "../support/gateway.js";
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
    contract("set", { idempotency: "idempotent_write", input }),
    contract("shell", { idempotency: "repeatable_write", input }),
    contract("book", { idempotency: { class: "non_idempotent_write", key: ["id"] }, input }),
    contract("wire", {
      idempotency: { class: "non_idempotent_write", resend: true },
      approval: "required",
      retry: { attempts: 1 },
      input,
    }),
    contract("issue", {
      idempotency: "non_idempotent_write",
      output: { type: "object", required: ["token"], properties: { token: input.properties.pin } },
    }),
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

it("plays a conversation with stand-ins, and returns what its script does", async () => {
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

  const set = { tool: "set", input: {} };
  const otherPay = { tool: "pay", input: { id: 2 } };
  const book = (input) => ({ tool: "book", input });
  const inTurns = (calls) => async (stage) => {
    const task = await stage.task({ provider: "openai" });
    const outcomes = [];
    for (const call of calls) outcomes.push(brief(await task.call(call)));
    return outcomes;
  };
  /** A gateway that runs the writes which `isForced` picks by their number, whatever the rules say. */
  const forceRuns = (isForced) => {
    const { decide } = rules;
    let count = 0;
    vi.spyOn(rules, "decide").mockImplementation((write, history) =>
      isForced(count++)
        ? { do: "run", idempotencyKey: history.newKey, keptKey: false, despite: [], askUser: false }
        : decide(write, history),
    );
  };

  it.each([
    ["a repeatable write", Array(2).fill({ tool: "shell", input: {} })],
    ["a repeat that the model confirms", [pay, set, pay, pay]],
    ["two calls that leave out an optional key", [book({ pin: "first" }), book({ pin: "second" })]],
    ["a confirmed repeat that leaves out an optional key", [book({}), set, book({}), book({})]],
  ])("allow %s", async (_what, calls) => {
    expect((await play({ tools }, inTurns(calls))).at(-1)).toBe("succeeded");
  });

  it.each([
    ["a repeat that was never in doubt", [pay, set, pay]],
    ["a repeat after a doubt about other arguments", [pay, otherPay, set, otherPay, pay]],
    ["a repeat after the one confirmation", [pay, set, pay, pay, set, pay, pay]],
    ["a repeat under one `key`", [book({ id: 1 }), book({ id: 1, pin: "other" })]],
  ])("find %s", async (_what, calls) => {
    forceRuns((count) => count === calls.length - 1);
    await expect(play({ tools }, inTurns(calls))).rejects.toThrow(`for call response${calls.length + 1}_0`);
  });

  it("allow a resend in a later task without a second approval, unless the world shows two effects", async () => {
    const script = async (stage) => {
      const wire = { tool: "wire", input: {} };
      stage.loseResponse("wire");
      await (await stage.task()).call(wire, { approve: true });
      return [brief(await (await stage.task()).call(wire)), stage.runs.length];
    };
    expect(await play({ tools }, script)).toEqual(["succeeded", 2]);
    let sent = 0;
    const executors = { wire: { run: () => ++sent } };
    await expect(play({ tools, executors, snapshot: () => sent }, script)).rejects.toThrow(
      "wire took effect a second time under one key",
    );
  });

  it("find a secret in an earlier result, unless it is masked", async () => {
    const issue = { tool: "issue", input: {} };
    const options = { tools, executors: { issue: { run: () => ({ token: "token-1234" }) } } };
    for (const calls of [
      [issue, issue],
      [issue, set, issue],
    ]) {
      await play(options, inTurns(calls));
      vi.spyOn(sensitivity, "maskSensitive").mockImplementation((_document, value) => value);
      await expect(play(options, inTurns(calls))).rejects.toThrow("The sensitive token of issue's output");
      vi.restoreAllMocks();
    }
  });

  it("leave a raw output to the application, whatever it holds", async () => {
    const executors = { issue: { run: () => ({ key: "sk-live-1" }) } };
    const script = async (stage) => (await stage.task()).call({ tool: "issue", input: {} });
    const { rawOutput } = await play({ tools, executors, secrets: ["sk-live-1"] }, script);
    expect(rawOutput).toEqual({ key: "sk-live-1" });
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

it("takes a denial with a reason, a task's budget and a restart", async () => {
  const authorize = ({ input }) => (input.id === 1 ? { deny: "Not that one." } : "allow");
  await scenario({ tools, authorize }, async (stage) => {
    expect((await (await stage.task()).send([look(1)])).next).toBe("continue");
    const task = await stage.task({ id: "poor", budget: { repairs: 0 } });
    expect((await task.send([look(1)])).stop?.code).toBe("BUDGET_EXHAUSTED");
    expect(brief(await (await stage.task({ id: "poor", restart: "again" })).call(look(2)))).toBe("succeeded");
  });
});

it("keeps the pause that an executor asks for in a test context", () => {
  expect(() => testContext().fail("BUSY", undefined, { retryAfterMs: 2000 })).toThrow(
    expect.objectContaining({ code: "BUSY", retryAfterMs: 2000 }),
  );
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
