import {
  AbstractChat,
  convertToModelMessages,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  streamText,
} from "ai";
import { aiTools } from "toolc/ai";
import { encodeCall, scriptedStream } from "toolc/testing";
import { expect, test, vi } from "vitest";
import { listCalls } from "../../runtime/ledger/operations.js";
import { compileShared } from "../gateway/contracts.js";
import { testGateway } from "../support/gateway.js";
import { refusalOf } from "../support/provider-rules.js";
import { PACKAGES, replaying } from "./ai-providers.js";
import { approvalResponse, codesIn, converse, resultsIn, scriptedModel } from "./ai-support.js";

const tools = await compileShared();
const DONE = { text: "Done." };
const MAIL = ["send", { to: "ann" }];
const refund = (cents) => ["refund", { cents }];
const copy = (value) => JSON.parse(JSON.stringify(value));
globalThis.AI_SDK_LOG_WARNINGS = false;

/** `useChat` without React, and a route that keeps nothing between requests. A turn is `[package, calls or script]`. */
async function chatWith(turns, gatewayOptions, executors) {
  const parts = testGateway(tools, executors, gatewayOptions);
  const requests = [];
  const route = async ({ messages }) => {
    const [name] = turns[requests.length];
    const [provider] = PACKAGES[name];
    const task = await parts.open(messages.findLast(({ role }) => role === "user").id, { provider });
    const bodies = turns.slice(requests.length).map(([, turn]) => {
      const calls = turn.map?.(([tool, input = {}]) => encodeCall(task, tool, input));
      return scriptedStream(provider, calls ? { calls } : turn, { chunk: 5 });
    });
    const played = replaying(name, bodies);
    const options = aiTools(task, { approver: "ada" });
    const history = await convertToModelMessages(copy(messages), { tools: options.tools });
    const onEnd = () => {
      for (const request of played.requests)
        requests.push({ ...request, refusal: refusalOf(provider, request) });
    };
    const providerOptions = { openai: { store: false } };
    return streamText({
      model: played.model,
      messages: history,
      providerOptions,
      ...options,
      onEnd,
    }).toUIMessageStream();
  };
  const state = {
    status: "ready",
    messages: [],
    pushMessage: (message) => state.messages.push(copy(message)),
    popMessage: () => state.messages.pop(),
    replaceMessage: (index, message) => state.messages.splice(index, 1, copy(message)),
    snapshot: copy,
  };
  const chat = new (class extends AbstractChat {})({
    state,
    transport: { sendMessages: route },
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const asked = () => chat.messages.at(-1).parts.filter(({ state }) => state === "approval-requested");
  const answer = async (...answers) => {
    const before = asked();
    for (const [index, { approval }] of before.entries())
      await chat.addToolApprovalResponse({
        id: approval.id,
        approved: answers[index] === true,
        ...(answers[index]?.reason && answers[index]),
      });
    await vi.waitFor(() => {
      expect(chat.error).toBeUndefined();
      expect([
        chat.status,
        chat.messages.at(-1).parts.some(({ state }) => state === "approval-responded"),
      ]).toEqual(["ready", false]);
    }, 30_000);
  };
  return { ...parts, chat, requests, asked, answer, say: (text) => chat.sendMessage({ text }) };
}

test.each(["openai", "openai-chat", "anthropic", "google"])(
  "%s: two approvals are asked together, and the model then gets its one turn with every result",
  async (name) => {
    const { say, asked, answer, runs, requests } = await chatWith([
      [name, [refund(1), ["look"], refund(2), MAIL]],
      [name, DONE],
    ]);
    await say("Go.");
    expect([asked().map(({ input }) => input.cents), runs]).toEqual([[1, 2], []]);
    await answer(true, true);
    expect(runs.map(({ tool }) => tool)).toEqual(["refund", "refund", "look", "send"]);
    const { input, messages, contents, refusal } = requests[1];
    const history = input ?? messages ?? contents;
    const names = [...JSON.stringify(history).matchAll(/"name":"(\w+)"/g)].map(([, tool]) => tool);
    expect([refusal, names.slice(0, 4)]).toEqual([undefined, ["refund", "look", "refund", "send"]]);
    expect(history.filter(({ role }) => role === "assistant" || role === "model").length).toBe(input ? 0 : 1);
    expect(JSON.stringify(history)).not.toMatch(/toolc|HELD/);
  },
);

test("an approval that must follow a held write is asked for once that has run", async () => {
  const { say, asked, answer, ran, requests } = await chatWith([
    ["openai", [refund(1), MAIL, refund(2)]],
    ["openai", DONE],
  ]);
  await say("Go.");
  await answer(true);
  expect([asked().map(({ input }) => input.cents), ran()]).toEqual([[2], ["refund", "send"]]);
  await answer(true);
  expect([ran(), codesIn(requests[1])]).toEqual([
    ["refund", "send", "refund"],
    ["ok", "ok", "ok"],
  ]);
});

test.each(["the user", "an operator"])(
  "the reason that %s gives for a denial is recorded, and reaches the model",
  async (who) => {
    const { say, answer, requests, gateway, ledger } = await chatWith([
      ["openai", [refund(1)]],
      ["openai", DONE],
    ]);
    const note = "Offer a voucher.";
    await say("Go.");
    if (who === "an operator") await gateway.deny((await gateway.approvals())[0].id, { by: "kim", note });
    await answer(who === "the user" ? { reason: note } : false);
    expect(resultsIn(requests[1])).toEqual([expect.stringContaining(note)]);
    expect(await listCalls(ledger)).toMatchObject([{ decisions: [{ decision: "denied", note }] }]);
  },
);

test("a call whose prerequisite is declined does not run", async () => {
  const authorize = ({ tool }) => (tool === "weigh" ? "ask" : "allow");
  const turns = [
    ["openai", [["ship"], ["weigh"]]],
    ["openai", DONE],
  ];
  const { say, answer, ran, requests } = await chatWith(turns, { authorize });
  await say("Go.");
  await answer(false);
  expect([ran(), resultsIn(requests[1])[0]]).toEqual([[], expect.stringContaining("PREREQUISITE_FAILED")]);
});

test("held writes do not run after an approved one whose outcome is unknown", async () => {
  const executors = { refund: () => Promise.reject(new Error("The line is dead.")) };
  const { say, answer, ran, requests } = await chatWith(
    [
      ["openai", [refund(1), MAIL]],
      ["openai", DONE],
    ],
    {},
    executors,
  );
  await say("Go.");
  await answer(true);
  expect([ran(), codesIn(requests[1])]).toEqual([["refund"], ["OUTCOME_UNKNOWN", "NOT_RUN"]]);
});

test.each([
  [[refund(1), MAIL], []],
  [[["ping"], refund(1), MAIL], ["ping"]],
])("a new message in place of an answer declines, for good (%#)", async (calls, expected) => {
  const { say, ran, requests, ledger } = await chatWith([
    ["openai", calls],
    ["openai", DONE],
    ["openai", DONE],
  ]);
  await say("Go.");
  await say("Never mind.");
  await say("Thanks.");
  const { approval } = (await listCalls(ledger)).find(({ tool }) => tool === "refund");
  expect([ran(), approval.decision, requests[1].refusal]).toEqual([expected, "denied", undefined]);
  expect(resultsIn(requests[1]).slice(-2)).toEqual([
    expect.stringContaining("Nobody approved"),
    expect.stringContaining("was not run"),
  ]);
  expect(requests[2].input.slice(0, requests[1].input.length)).toEqual(requests[1].input);
});

test("an approval that was raised on OpenAI runs on Anthropic, and so does the call behind it", async () => {
  const turns = [
    ["openai", [MAIL, ["look"]]],
    ["anthropic", DONE],
  ];
  const { say, answer, runs } = await chatWith(turns, {
    authorize: ({ tool }) => (tool === "send" ? "ask" : "allow"),
  });
  await say("Go.");
  await answer(true);
  expect(runs.map(({ input }) => input)).toEqual([{ to: "ann" }, {}]);
});

test("a replayed write keeps its mark in later requests", async () => {
  const PAY = ["openai", [["pay", { invoice: "a", cents: 1 }]]];
  const { say, ran, requests } = await chatWith([PAY, PAY, ["openai", DONE], ["openai", DONE]]);
  await say("Go.");
  await say("Thanks.");
  expect([ran(), JSON.parse(resultsIn(requests[3])[1]).replayed]).toEqual([["pay"], true]);
});

async function waiting(calls, first) {
  const parts = testGateway(tools);
  const open = (id = "t") => parts.open(id, { provider: "openai" });
  const task = await open();
  const turn = { calls: calls.map(([name, input]) => encodeCall(task, name, input)) };
  const { model, requests } = await scriptedModel("openai", [turn, DONE, DONE]);
  const messages = [{ role: "user", content: "Go." }];
  const run = async (history, id, more) =>
    converse(false, { model, messages: history, ...aiTools(await open(id), { approver: "ada" }), ...more });
  await run(messages, "t", first);
  return { ...parts, messages, requests, run };
}

test("a held call that the client has edited does not run", async () => {
  const { messages, run, ran } = await waiting([refund(1), MAIL]);
  const edited = JSON.parse(JSON.stringify(messages).replace("ann", "eve"));
  await run([...edited, approvalResponse(messages)]);
  expect(ran()).toEqual(["refund"]);
});

test("held calls run in no other task", async () => {
  const { messages, run, ran } = await waiting([refund(1), MAIL]);
  await run([...messages, approvalResponse(messages)], "other");
  expect(ran()).toEqual([]);
});

test("calls whose results the client has lost are not said to be undone", async () => {
  const { messages, run, requests } = await waiting([refund(1), MAIL]);
  const answered = [...messages, approvalResponse(messages)];
  await run([...answered]);
  await run([...answered, { role: "user", content: "Hello?" }], "next");
  expect(resultsIn(requests[2])).toEqual(Array(2).fill(expect.stringContaining("may have run")));
});

test("a history that has lost the adapter's own parts can still be approved, or left behind", async () => {
  const { messages, run, ran, requests } = await waiting([refund(1)]);
  messages[1].content = messages[1].content.filter(({ type }) => type !== "custom");
  await run([...messages, { role: "user", content: "Hello?" }], "next");
  await run([...messages, approvalResponse(messages)]);
  expect([resultsIn(requests[1]), ran()]).toEqual([[expect.stringContaining("Nobody approved")], ["refund"]]);
});

test("a partial answer runs nothing", async () => {
  const { messages, run, ran } = await waiting([refund(1), refund(2)]);
  await expect(run([...messages, approvalResponse(messages)])).rejects.toThrow("Answer them all");
  expect(ran()).toEqual([]);
});

test("calls that were left behind do not run from a stale page", async () => {
  const { messages, run, ran } = await waiting([refund(1), MAIL]);
  await run([...messages, { role: "user", content: "Never mind." }], "next");
  await run([...messages, approvalResponse(messages)]);
  expect(ran()).toEqual([]);
});

test("a no from a stale page does not hide from the model that the write has run", async () => {
  const { messages, run, requests } = await waiting([refund(1)]);
  await run([...messages, approvalResponse(messages)]);
  await run([...messages, approvalResponse(messages, false)]);
  expect(codesIn(requests[2])).toEqual(["ok"]);
});

test("the application's choice of tool does not apply to calls that were held", async () => {
  const { messages } = await waiting([MAIL, refund(1)], { toolChoice: { type: "tool", toolName: "send" } });
  expect(approvalResponse(messages).content).toHaveLength(1);
});

test.each([[[]], [[{ role: "user", content: "Hello?" }]]])(
  "a call that an abort left open may have run (%#)",
  async (after) => {
    const { messages, run, requests } = await waiting([MAIL]);
    await run([...messages.slice(0, 2), ...after], "next");
    expect(resultsIn(requests[2])).toEqual([expect.stringContaining("may have run")]);
  },
);
