import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { aiTools } from "toolc/ai";
import { encodeCall, scriptedResponse } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { compileShared } from "../gateway/contracts.js";
import { testGateway } from "../support/gateway.js";
import { replaying } from "./ai-providers.js";
import { approvalResponse, codesIn, converse, resultsIn, scriptedModel } from "./ai-support.js";

const tools = await compileShared();
const MAIL = ["send", { to: "ann" }];

describe.each([false, true])("streamed: %s", (streamed) => {
  /** One turn of `calls`. `changes` has, for a tool, what the application puts over it. */
  async function setUp(calls, changes = {}, executors = {}, gatewayOptions = {}) {
    const parts = testGateway(tools, executors, gatewayOptions);
    const open = () => parts.open("t", { provider: "openai" });
    const task = await open();
    const turn = { calls: calls.map(([name, input = {}]) => encodeCall(task, name, input)) };
    const { model, requests } = await scriptedModel("openai", [turn, { text: "Done." }, { text: "Done." }]);
    const messages = [{ role: "user", content: "Go." }];
    const run = async (more) => {
      const options = aiTools(await open());
      for (const [name, change] of Object.entries(changes))
        options.tools[name] = { ...options.tools[name], ...change(options.tools[name].execute) };
      return converse(streamed, { model, messages, ...options, ...more });
    };
    return { ...parts, requests, messages, run };
  }

  test.each([
    [true, ["send"]],
    [false, []],
  ])("the application's needsApproval holds a write until the answer %s", async (approved, expected) => {
    const { run, ran, messages } = await setUp([MAIL], { send: () => ({ needsApproval: true }) });
    await run();
    expect(ran()).toEqual([]);
    messages.push(approvalResponse(messages, approved));
    expect([(await run()).text, ran()]).toEqual(["Done.", expected]);
  });

  test("its yes is not the gateway's", async () => {
    const { run, ran, messages } = await setUp([["refund", { cents: 1 }]], {
      refund: () => ({ needsApproval: true }),
    });
    await run();
    messages.push(approvalResponse(messages));
    await run();
    expect(ran()).toEqual([]);
  });

  test("a write whose wrapper throws does not run, and the rest of its turn does", async () => {
    const limited = () => ({ execute: () => Promise.reject(new Error("Slow down.")) });
    const { run, ran, requests, events } = await setUp([MAIL, ["ping"]], { send: limited });
    await run();
    expect([ran(), resultsIn(requests[1])[0]]).toEqual([["ping"], expect.stringContaining("Slow down.")]);
    expect(events.filter(({ type }) => type === "turn").map(({ next }) => next)).toEqual([
      "continue",
      "done",
    ]);
  });

  test("each executor runs inside its own wrapper, and in that wrapper's context", async () => {
    const storage = new AsyncLocalStorage();
    const log = [];
    const wrap = (name) => (execute) => ({
      execute: (...given) =>
        storage.run(name, async () => {
          log.push(`${name} in`);
          const output = await execute(...given);
          log.push(`${name} out`);
          return output;
        }),
    });
    const run = async () => {
      log.push(`run as ${storage.getStore()}`);
      return sleep(5, {});
    };
    const parts = await setUp(
      [["ship"], ["weigh"]],
      { ship: wrap("ship"), weigh: wrap("weigh") },
      { ship: run, weigh: run },
    );
    await parts.run();
    expect(log.filter((line) => line !== "weigh out")).toEqual([
      "ship in",
      "weigh in",
      "run as weigh",
      "run as ship",
      "ship out",
    ]);
  });

  test("one call at a time, as a limiter has it, does not wait for ever", async () => {
    const { run, ran } = await setUp([MAIL, ["ping"], ["look"]]);
    await run({ toolCallConcurrency: 1 });
    expect(ran()).toEqual(["send", "ping", "look"]);
  });

  test("the input that a wrapper passes on is the one that is checked and run", async () => {
    const passing = (changes) => (execute) => ({
      execute: (input, call) => execute({ ...input, ...changes }, call),
    });
    const calls = [["pay", { invoice: "a", cents: 900 }], MAIL];
    const { run, runs, requests } = await setUp(calls, {
      pay: passing({ cents: 100 }),
      send: passing({ to: [] }),
    });
    await run();
    expect([runs.map(({ input }) => input.cents), codesIn(requests[1])]).toEqual([
      [100],
      ["ok", "INVALID_ARGUMENTS"],
    ]);
  });

  test("the model gets the output that a wrapper leaves", async () => {
    const redacted = (execute) => ({
      execute: async (...given) => Object.assign(await execute(...given), { id: "hidden" }),
    });
    const { run, requests } = await setUp([["note"]], { note: redacted }, { note: () => ({ id: "secret" }) });
    await run();
    expect(resultsIn(requests[1])).toEqual(['{"id":"hidden"}']);
  });

  test("a wrapper that tries again repeats a read, and not a write", async () => {
    const twice = (execute) => ({ execute: (...given) => execute(...given).then(() => execute(...given)) });
    const { run, ran } = await setUp([["look"], MAIL], { look: twice, send: twice });
    await run();
    expect(ran().sort()).toEqual(["look", "look", "send"]);
  });

  test("the SDK's limit on a tool's time aborts that read", async () => {
    const look = (_, { signal }) => sleep(60_000, {}, { signal });
    const { run, requests } = await setUp([["look"]], {}, { look });
    await run({ timeout: { toolMs: 20 } });
    expect(codesIn(requests[1])).toEqual(["ABORTED"]);
  });

  test("authorize judges a write by what the one before it has done", async () => {
    let isSpent = false;
    const send = () => {
      isSpent = true;
      return {};
    };
    const authorize = () => (isSpent ? { deny: "One is enough." } : "allow");
    const { run, ran } = await setUp([MAIL, ["ping"]], {}, { send }, { authorize });
    await run();
    expect(ran()).toEqual(["send"]);
  });

  test("authorize is asked once about a call that starts at once", async () => {
    const asked = [];
    const authorize = ({ tool }) => asked.push(tool) && "allow";
    await (await setUp([MAIL], {}, {}, { authorize })).run();
    expect(asked).toEqual(["send"]);
  });
});

test("a step with fewer tools has the quota for strict mode to itself", async () => {
  const options = aiTools(await testGateway(tools).open("t", { provider: "anthropic" }));
  const [name] = Object.entries(options.tools).find(([, { strict }]) => strict === false);
  const { model, requests } = replaying(
    "anthropic",
    [scriptedResponse("anthropic", { text: "Done." })],
    "claude-sonnet-4-5",
  );
  await converse(false, { model, prompt: "Go.", ...options, activeTools: [name] });
  expect(requests[0].tools).toMatchObject([{ name, strict: true }]);
});
