import { Command, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { humanInTheLoopMiddleware, providerStrategy, tool } from "langchain";
import { toolcNodes } from "toolc/langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { compileShared } from "../gateway/contracts.js";
import { answer, askedIn, codesOf, resultsOf, say, scene, THREAD } from "./langchain-support.js";

const tools = await compileShared();
const DONE = { text: "Done." };
const MAIL = ["send", { to: "ann" }];
const refund = (cents) => ["refund", { cents }];

describe.each(["openai", "openai-chat", "anthropic"])("%s", (provider) => {
  test.each(["invoke", "stream"])(
    "by %s, asks once for a turn, and then runs the rest in order",
    async (mode) => {
      const turns = [[MAIL, refund(1), ["ping"], refund(2), ["look"]], DONE];
      const { run, ran, requests } = await scene(tools, turns, { provider, mode });
      const {
        __interrupt__: [{ value }, ...more],
      } = await run();
      expect([value, more, ran()]).toMatchObject([
        {
          actionRequests: [1, 2].map((cents) => ({ name: "refund", args: { cents } })),
          reviewConfigs: [1, 2].map(() => ({
            actionName: "refund",
            allowedDecisions: ["approve", "reject"],
          })),
        },
        [],
        ["send"],
      ]);
      const state = await run(answer("approve", "approve"));
      expect(ran()).toEqual(["send", "refund", "ping", "refund", "look"]);
      expect([codesOf(state), requests.length]).toEqual([Array(5).fill("succeeded"), 2]);
    },
  );

  test.each([[[refund(1), MAIL]], [[["ping"], refund(1), MAIL]]])(
    "a new message declines what waits in %j",
    async (calls) => {
      const { run, ran, requests, gateway } = await scene(tools, [calls, DONE], { provider });
      const [{ approval }] = askedIn(await run());
      const state = await run(say("Never mind."), { id: "t2" });
      expect(state.messages.map(({ type }) => type)).toEqual([
        "human",
        "ai",
        ...calls.map(() => "tool"),
        "human",
        "ai",
      ]);
      expect(JSON.stringify(requests[1])).toMatch(/Nobody approved.*was not run.*Never mind/);
      await expect(gateway.approve(approval.id, { by: "ada" })).rejects.toThrow();
      expect(ran()).toEqual(calls.length > 2 ? ["ping"] : []);
    },
  );
});

test("without `approver`, only the gateway approves", async () => {
  const { run, runs, gateway } = await scene(tools, [[MAIL, refund(1), refund(2)], DONE], { options: {} });
  const [{ approval }] = askedIn(await run());
  await gateway.approve(approval.id, { by: "ada" });
  const state = await run(answer("approve", "approve"));
  expect(runs.map(({ input }) => input)).toEqual([{ to: "ann" }, { cents: 1 }]);
  expect(resultsOf(state).at(-1)).toMatchObject({ status: "error", artifact: { state: "pending_approval" } });
});

test("a rejection is recorded without `approver`, and its message reaches the model", async () => {
  const { run, ran, requests, gateway } = await scene(tools, [[refund(1)], DONE], { options: {} });
  const [{ approval }] = askedIn(await run());
  await run(new Command({ resume: { decisions: [{ type: "reject", message: "Too much." }] } }));
  expect([ran(), requests[1].input.at(-1).output]).toEqual([[], expect.stringContaining("Too much.")]);
  await expect(gateway.approve(approval.id, { by: "ada" })).rejects.toThrow();
});

test("no checkpoint doubles a write, however often it is resumed", async () => {
  const turns = [[MAIL, refund(1), ["ping"]], ...Array(20).fill(DONE)];
  const { run, ran, agentFor, requests } = await scene(tools, turns);
  await run();
  const { config: paused } = await (await agentFor()).getState(THREAD);
  await run(answer("approve"));
  await (await agentFor()).invoke(answer("approve"), paused);
  const history = [];
  for await (const state of (await agentFor()).getStateHistory(THREAD)) history.push(state);
  for (const { config, values } of history)
    if (values.messages?.length > 1) await (await agentFor()).invoke(null, config);
  expect(requests.length).toBeGreaterThan(3);
  expect(ran()).toEqual(["send", "refund", "ping"]);
});

test("a resume that is malformed, or under another task, gets a remedy and can be made again", async () => {
  const { run, ran } = await scene(tools, [[refund(1)], DONE]);
  await run();
  await expect(run(answer("approve"), { id: "t2" })).rejects.toThrow("belong to another task");
  expect((await run(answer("edit"))).__interrupt__[0].value.error).toContain("a list of 1");
  expect(ran()).toEqual([]);
  await run(answer("approve"));
  expect(ran()).toEqual(["refund"]);
});

describe.each(["before", "after"])("LangChain's own human in the loop, listed %s ours,", (side) => {
  const reviewing = (name) => ({ [side]: [humanInTheLoopMiddleware({ interruptOn: { [name]: true } })] });

  test.each([
    ["send", "approve", ["send", "refund", "ping"]],
    ["send", "reject", ["refund", "ping"]],
    ["ping", "reject", ["send", "refund"]],
  ])("is obeyed about %s: %s", async (name, decision, expected) => {
    const { run, ran } = await scene(tools, [[MAIL, refund(1), ["ping"]], DONE], reviewing(name));
    expect([askedIn(await run())[0].name, ran()]).toEqual([name, []]);
    expect(askedIn(await run(answer(decision)))[0].name).toBe("refund");
    const state = await run(answer("approve"));
    expect([ran(), resultsOf(state).length, state.messages.at(-1).text]).toEqual([expected, 3, "Done."]);
  });

  test("can ask about one call, and an unknown outcome still stops the writes behind it", async () => {
    const review = humanInTheLoopMiddleware({ interruptMode: "per_call", interruptOn: { look: true } });
    const executors = { send: () => Promise.reject(new Error("The line is dead.")) };
    const { run, ran } = await scene(tools, [[MAIL, ["look"], refund(1)], DONE], {
      executors,
      [side]: [review],
    });
    await run();
    const state = await run(new Command({ resume: { type: "approve" } }));
    expect([codesOf(state), ran()]).toEqual([
      ["OUTCOME_UNKNOWN", "succeeded", "NOT_RUN"],
      ["send", "look"],
    ]);
  });

  test("can edit a call, which is then checked", async () => {
    const { run, ran } = await scene(tools, [[MAIL], DONE], reviewing("send"));
    await run();
    const decisions = [{ type: "edit", editedAction: { name: "send", args: { body: "Hi." } } }];
    expect([codesOf(await run(new Command({ resume: { decisions } }))), ran()]).toEqual([
      ["INVALID_ARGUMENTS"],
      [],
    ]);
  });
});

test("calls that come with a structured response are asked about too", async () => {
  const agent = { responseFormat: providerStrategy(z.object({ done: z.boolean() })) };
  const text = '{"done":true}';
  const { run, ran } = await scene(tools, [{ text, calls: [refund(1)] }, { text }], { agent });
  expect([askedIn(await run()).length, ran()]).toEqual([1, []]);
  await run(answer("approve"));
  expect(ran()).toEqual(["refund"]);
});

test("a graph that is built by hand checks, asks and resumes", async () => {
  const turns = [[["lok", "{}"], MAIL, refund(1), ["ping"]], DONE];
  const { model, open, checkpointer, ran, requests } = await scene(tools, turns);
  const run = async (input) => {
    const toolc = toolcNodes(await open(), { approver: "ada" });
    return new StateGraph(MessagesAnnotation)
      .addNode(
        "model",
        toolc.model((messages, tool_choice) =>
          model.bindTools(toolc.tools, { tool_choice }).invoke(messages),
        ),
      )
      .addNode("tools", new ToolNode(toolc.tools))
      .addNode("toolc", toolc.route, { ends: ["model", "tools"] })
      .addEdge(START, "toolc")
      .addEdge("model", "toolc")
      .addEdge("tools", "toolc")
      .compile({ checkpointer })
      .invoke(input, THREAD);
  };
  expect([askedIn(await run(say("Go."))).length, ran()]).toEqual([1, ["send"]]);
  expect(codesOf(await run(answer("approve")))).toEqual([
    "UNKNOWN_TOOL",
    "succeeded",
    "succeeded",
    "succeeded",
  ]);
  expect([ran(), requests.length]).toEqual([["send", "refund", "ping"], 2]);
});

test("a rejection overrules an approval whose call has not started", async () => {
  const { run, ran, gateway } = await scene(tools, [[refund(1)], DONE], { options: {} });
  await gateway.approve(askedIn(await run())[0].approval.id, { by: "kim" });
  expect([codesOf(await run(answer("reject"))), ran()]).toEqual([["APPROVAL_DENIED"], []]);
});

test("a tool with returnDirect is refused before the model is asked", async () => {
  const direct = tool(() => "Bye.", { name: "leave", schema: z.object({}), returnDirect: true });
  const { run, requests } = await scene(tools, [DONE], { agent: { tools: [direct] } });
  await expect(run()).rejects.toThrow("returnDirect");
  expect(requests).toEqual([]);
});

test("a call that an abort left open gets a result when the conversation goes on", async () => {
  const controller = new AbortController();
  const send = async () => controller.abort();
  const { run, agentFor, requests } = await scene(tools, [[MAIL], DONE], { executors: { send } });
  await expect(
    (await agentFor()).invoke(say("Go."), { ...THREAD, signal: controller.signal }),
  ).rejects.toThrow();
  await run(say("Hello?"), { id: "next" });
  expect(requests[1].input.find(({ type }) => type === "function_call_output").output).toContain(
    "may have run",
  );
});
