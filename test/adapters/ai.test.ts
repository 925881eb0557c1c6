import { setTimeout as sleep } from "node:timers/promises";
import { jsonSchema } from "ai";
import { aiTools } from "toolc/ai";
import { encodeCall, scriptedStream } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { listCalls } from "../../runtime/ledger/operations.js";
import { compileShared } from "../gateway/contracts.js";
import { testGateway } from "../support/gateway.js";
import { approvalResponse, codesIn, converse, resultsIn, scriptedModel } from "./ai-support.js";

const tools = await compileShared();
const DONE = { text: "Done." };
const MAIL = ["send", { to: "ann" }];
const REFUND = ["refund", { cents: 5 }];

describe.each([false, true])("streamed: %s", (streamed) => {
  /** In `script`, a list stands for a turn's calls: `[name, input or its very text, id?]`. */
  async function setUp(
    script,
    { executors, gateway: gatewayOptions, provider = "openai", ...taskOptions } = {},
  ) {
    const parts = testGateway(tools, executors, gatewayOptions);
    const open = (id = "t1") => parts.open(id, { provider, ...taskOptions });
    const task = await open();
    const encoded = ([name, input = {}, id]) =>
      typeof input === "string" ? { id, name, arguments: input } : { id, ...encodeCall(task, name, input) };
    const turns = script
      .map((turn) => (Array.isArray(turn) ? { calls: turn } : turn))
      .map((turn) => ({ ...turn, calls: turn.calls?.map(encoded) }));
    const { model, requests } = await scriptedModel(provider, turns);
    const messages = [{ role: "user", content: "Go." }];
    const run = (options = aiTools(task)) => converse(streamed, { model, messages, ...options });
    return { ...parts, open, task, turns, requests, messages, run };
  }

  test("writes run one at a time, in order, prerequisites first, under the model's ids", async () => {
    const log = [];
    const slow = async (_, { callId }) => {
      log.push(`${callId} starts`);
      await sleep(10);
      log.push(`${callId} ends`);
      return { id: callId };
    };
    const { run, events } = await setUp(
      [
        [
          ["note", {}, "a"],
          ["ship", {}, "b"],
          ["look", {}, "c"],
          ["weigh", {}, "d"],
        ],
        DONE,
      ],
      {
        executors: { note: slow, ship: slow, look: slow, weigh: slow },
      },
    );
    const { steps, text } = await run();
    expect(log).toEqual([..."adbc"].flatMap((id) => [`${id} starts`, `${id} ends`]));
    expect([steps[0].toolResults.map(({ output }) => output.id).sort(), text]).toEqual([
      [..."abcd"],
      "Done.",
    ]);
    expect(events.filter(({ type }) => type === "turn").map(({ next }) => next)).toEqual([
      "continue",
      "done",
    ]);
    expect(events.filter(({ delivered }) => delivered)).toHaveLength(4);
  });

  test("broken JSON, a repeated key and an unknown tool get the gateway's feedback, for one repair", async () => {
    const calls = [
      ["log_in", '{"api_token": CANARY}'],
      ["look", '{"q":"a","q":"b"}'],
      ["lok", "{}"],
      ["look", "[1]"],
    ];
    const { run, requests, runs, task, messages } = await setUp([calls, DONE], {
      gateway: { budget: { repairs: 1 } },
    });
    await run();
    expect(codesIn(requests[1])).toEqual([
      "INVALID_JSON",
      "INVALID_JSON",
      "UNKNOWN_TOOL",
      "INVALID_ARGUMENTS",
    ]);
    expect(JSON.stringify([requests[1], messages])).not.toContain("CANARY");
    expect([runs, task.stop]).toEqual([[], undefined]);
  });

  test.each([
    [{ end: "cut-off" }, "ARGUMENTS_CUT_OFF"],
    [{ end: "cut-off", reason: "a_new_reason" }, "RESPONSE_INCOMPLETE"],
  ])("nothing runs from a response that ends as %j, and the model is told", async (ending, code) => {
    const { run, requests, runs, turns } = await setUp([{ calls: [MAIL], end: "cut-off" }, DONE], {
      provider: ending.reason ? "openai-chat" : "openai",
    });
    Object.assign(turns[0], ending);
    expect([(await run()).text, runs, codesIn(requests[1])]).toEqual(["Done.", [], [code]]);
  });

  test("a response that a filter ended runs nothing, and ends the loop", async () => {
    const { run, runs, requests } = await setUp([{ calls: [MAIL], end: "refused" }, DONE]);
    await run();
    expect([runs, requests.length]).toEqual([[], 1]);
  });

  test.runIf(streamed)("nothing runs from a stream that breaks off after a whole call", async () => {
    const { run, runs, turns } = await setUp([[MAIL], DONE]);
    turns[0].raw = scriptedStream("openai", turns[0]).slice(0, -1);
    expect(turns[0].raw.at(-1).type).toBe("response.output_item.done");
    await run();
    expect(runs).toEqual([]);
  });

  test("nothing runs from a response that the SDK discards for ignoring toolChoice", async () => {
    const { run, runs, task } = await setUp([[MAIL], DONE]);
    const failure = await run({ ...aiTools(task), toolChoice: { type: "tool", toolName: "look" } }).then(
      ({ errors }) => errors[0],
      (error) => error,
    );
    expect([failure.name, runs]).toEqual(["AI_ToolChoiceViolationError", []]);
  });

  test("a write whose output is withheld is a success to the model", async () => {
    const { run, requests } = await setUp([[["note"]], DONE], { executors: { note: () => ({ id: 7 }) } });
    const { parts } = await run();
    expect(parts.find(({ type }) => type === "tool-error").error.call.state).toBe("succeeded");
    expect(JSON.parse(resultsIn(requests[1])[0]).succeeded).toBe(true);
  });

  test("a turn that fails leaves a replay bundle", async () => {
    const bundles = [];
    const { run, errors } = await setUp([[["book"], ["look"]], DONE], {
      gateway: { replays: (bundle) => bundles.push(bundle) },
    });
    await run();
    expect([errors, bundles.length]).toEqual([[], 1]);
  });

  test("on, off, on works where a server gives every call the same id", async () => {
    const script = [true, false, true].map((on) => [["set_lamp", { on }, "call_0"]]);
    const { run, runs } = await setUp([...script, DONE], { provider: "openai-chat" });
    await run();
    expect(runs.map(({ input }) => input.on)).toEqual([true, false, true]);
  });

  test.each([
    ["REPEATED_ERROR", [[["book"]], [["book"]]], {}],
    ["TOO_MANY_TURNS", [[["look"]], [["look"]]], { budget: { turns: 1 } }],
    ["NOT_AUTHORIZED", [[["look"]]], { authorize: () => "deny" }],
  ])("%s stops the loop after one last step without tools", async (code, script, gateway) => {
    const { run, task, requests, ran } = await setUp([...script, [MAIL], DONE], { gateway });
    await run();
    expect([task.stop.code, requests.length, requests.at(-1).tool_choice]).toEqual([
      code,
      script.length + 1,
      "none",
    ]);
    expect(ran()).not.toContain("send");
  });

  test("a required tool is forced, and its absence stops the task", async () => {
    const { run, task, requests } = await setUp([DONE], { policy: { require: ["look"] } });
    await run();
    expect([requests[0].tool_choice, task.stop.code]).toEqual(["required", "REQUIRED_TOOL_MISSING"]);
  });

  test.each(["SDK", "task"])(
    "the signal of the %s lets a write finish, and starts nothing more",
    async (whose) => {
      const controller = new AbortController();
      let aborted = null;
      const send = async (_, ctx) => {
        controller.abort();
        await sleep(5);
        aborted = ctx.signal.aborted;
      };
      const { signal } = controller;
      const { run, task, ran, requests, gateway, events } = await setUp([[MAIL, ["note"]], DONE], {
        executors: { send },
        signal: whose === "task" ? signal : undefined,
      });
      await run({ ...aiTools(task), abortSignal: whose === "SDK" ? signal : undefined }).catch(() => {});
      await gateway.close();
      expect([ran(), aborted, requests.length]).toEqual([["send"], false, 1]);
      expect(events.filter(({ type }) => type === "call").map(({ state }) => state)).toEqual([
        "succeeded",
        "rejected",
      ]);
    },
  );

  test("the application's own tools, their approval and its prepareStep still work", async () => {
    const { run, task, ran, requests } = await setUp([
      [["weather", "{}"], ["look"], MAIL],
      [["launch", "{}"]],
    ]);
    const prepareStep = () => ({ activeTools: ["weather", "launch", "look"] });
    const options = aiTools(task, { prepareStep });
    const own = { inputSchema: jsonSchema({ type: "object", properties: {} }), execute: () => "sunny" };
    const { parts } = await run({
      ...options,
      tools: { ...options.tools, weather: own, launch: { ...own, needsApproval: true } },
    });
    expect([ran(), resultsIn(requests[1])[0], parts.at(-1).type]).toEqual([
      ["look"],
      "sunny",
      "tool-approval-request",
    ]);
  });

  test.each([
    { prepareStep: undefined },
    { toolApproval: { note: "denied" } },
    { prepareStep: undefined, toolApproval: undefined, repairToolCall: undefined },
  ])(
    "with hooks replaced (%#), calls are still checked, and none runs against the application's word",
    async (hooks) => {
      const calls = [
        ["lok", "{}"],
        ["ping", "{"],
        MAIL,
        MAIL,
        REFUND,
        ...(hooks.toolApproval ? [["note"]] : []),
      ];
      const { run, task, ran } = await setUp([calls, DONE]);
      expect([(await run({ ...aiTools(task), ...hooks })).text, ran()]).toEqual(["Done.", ["send"]]);
    },
  );

  describe("approval", () => {
    async function waiting() {
      const parts = await setUp([[["look"], REFUND, MAIL], DONE, DONE]);
      await parts.run();
      expect([parts.ran(), parts.requests.length]).toEqual([["look"], 1]);
      const resume = async (approved, options, id) => {
        const messages = [...parts.messages, approvalResponse(parts.messages, approved)];
        await parts.run({ ...aiTools(await parts.open(id), options), messages });
        return resultsIn(parts.requests.at(-1))[1];
      };
      const record = async () => (await listCalls(parts.ledger)).find(({ tool }) => tool === "refund");
      return { ...parts, resume, record };
    }

    test("a history's yes runs nothing until the ledger has one", async () => {
      const { resume, ran, gateway, record, requests } = await waiting();
      expect([await resume(true), ran()]).toEqual([expect.stringContaining("pendingApproval"), ["look"]]);
      await gateway.approve((await record()).id, { by: "kim" });
      await resume(true);
      expect([ran(), codesIn(requests.at(-1))]).toEqual([
        ["look", "refund", "send"],
        ["ok", "ok", "ok"],
      ]);
    });

    test("an approver's yes is recorded, and runs the call once however often it is sent", async () => {
      const { resume, ran, record } = await waiting();
      await resume(true, { approver: "ada" });
      await resume(true, { approver: "ada" });
      expect([ran(), (await record()).approval.by]).toEqual([["look", "refund", "send"], "ada"]);
    });

    test("a no is final", async () => {
      const { resume, ran } = await waiting();
      await resume(false, { approver: "ada" });
      expect([await resume(true, { approver: "ada" }), ran()]).toEqual([
        expect.stringContaining("APPROVAL_DENIED"),
        ["look", "send"],
      ]);
    });

    test.each([{ input: { cents: 500 } }, { toolName: "ping", input: { q: null } }])(
      "a call edited to %j is denied",
      async (edit) => {
        const { resume, ran, messages } = await waiting();
        Object.assign(
          messages[1].content.find(({ toolName }) => toolName === "refund"),
          edit,
        );
        expect([await resume(true, { approver: "ada" }), ran()]).toEqual([
          expect.stringContaining("No approval was asked"),
          ["look"],
        ]);
      },
    );
  });
});

test("strict flags follow the dialect's quota, and a task needs a provider", async () => {
  const { open } = testGateway(tools);
  const task = await open("t1", { provider: "anthropic" });
  const flags = Object.entries(aiTools(task).tools).map(([name, { strict }]) => ({ name, strict }));
  expect(task.request.tools).toMatchObject(flags);
  expect(flags.some(({ strict }) => strict === false)).toBe(true);
  const bare = await open("t2");
  expect(() => aiTools(bare)).toThrow(/provider/);
});
