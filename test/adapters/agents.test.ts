import { setTimeout as sleep } from "node:timers/promises";
import { Agent, defineToolInputGuardrail, tool } from "@openai/agents";
import { agentTools } from "toolc/agents";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { compileShared } from "../gateway/contracts.js";
import { compileTools, latch } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { changing, converse, DONE, MAIL, MODES, scene, shapeOf } from "./agents-support.js";
import { codesIn, resultsIn } from "./ai-support.js";

const tools = await compileShared();
const withFiles = await compileTools([
  contract("scan", { attachments: ["image/png", "application/pdf", "text/plain"] }),
]);

describe.each(MODES)("$provider, streamed: $stream", (mode) => {
  test("the model is shown the task's own tools, and failures are marked", async () => {
    const { start, requests, open } = await scene(tools, mode, [[["look"], ["book", "{}"]], DONE]);
    const { finalOutput, newItems } = await start();
    expect(requests[0].tools).toEqual((await open()).request.tools);
    expect([finalOutput, newItems.flatMap(({ customData }) => customData ?? [])]).toEqual([
      "Done.",
      [{ state: "succeeded" }, { state: "rejected", error: "INVALID_ARGUMENTS" }],
    ]);
  });

  test("what the SDK cannot parse or find gets feedback, under the model's name for it", async () => {
    const calls = [["look", '{"q": no}'], ["look", "[{}]"], ["lo ok", "{}"], ["toolc_refusal", "{}"], MAIL];
    const change = changing("send", () => ({ isEnabled: async () => false }));
    const { start, requests, ran } = await scene(tools, mode, [calls, DONE], { change });
    await start();
    expect(ran()).toEqual([]);
    expect(codesIn(requests[1])).toEqual([
      "INVALID_JSON",
      "MALFORMED_CALL",
      "UNKNOWN_TOOL",
      "UNKNOWN_TOOL",
      "MALFORMED_CALL",
    ]);
    expect(shapeOf(requests[1]).slice(0, 5)).toEqual(["look", "look", "lo_ok", "toolc_refusal", "send"]);
  });

  test("an executor runs only in its own tool's invocation, however odd the arguments", async () => {
    const odd = ["", "null", '"{}"', '"\\"{}\\""', '""', "[]", "7", "\uFEFF{}", "```json\n{}\n```"];
    const change = changing("look", () => ({ invoke: async () => "stopped" }));
    const { start, requests, ran } = await scene(tools, mode, [odd.map((text) => ["look", text]), DONE], {
      change,
    });
    await start();
    expect([ran(), resultsIn(requests[1]).length]).toEqual([[], odd.length]);
  });

  test("a guardrail stops a call, and hooks surround an executor", async () => {
    const seen = [];
    const run = async () => ({ behavior: { type: "rejectContent", message: "No mail." } });
    const { newAgent, requests } = await scene(tools, mode, [[MAIL, ["look"]], DONE], {
      executors: { look: () => seen.push("executor"), send: () => seen.push("mail") },
      change: changing("send", () => ({ inputGuardrails: [defineToolInputGuardrail({ name: "g", run })] })),
    });
    const agent = await newAgent();
    for (const hook of ["start", "end"])
      agent.on(`agent_tool_${hook}`, (_, { name }) => name === "look" && seen.push(hook));
    await converse(mode.stream, agent, "Go.");
    expect([seen, resultsIn(requests[1])[0]]).toEqual([["start", "executor", "end"], "No mail."]);
  });

  test("what a wrapper puts in place of the arguments is checked and run", async () => {
    const change = changing("send", ({ invoke }) => ({
      invoke: (context, input, details) => invoke(context, input.replace("ann", "bob"), details),
    }));
    const { start, runs } = await scene(tools, mode, [[MAIL], DONE], { change });
    await start();
    expect(runs).toMatchObject([{ input: { to: "bob" } }]);
  });

  test("the SDK's timeout cancels a read", async () => {
    const cancelled = latch();
    const look = (_, { signal }) => sleep(60_000, {}, { signal }).finally(cancelled.resolve);
    const change = changing("look", () => ({ timeoutMs: 200 }));
    const { start, requests } = await scene(tools, mode, [[["look"]], DONE], { executors: { look }, change });
    await Promise.all([start(), cancelled.promise]);
    expect(resultsIn(requests[1])[0]).toContain("timed out");
  });

  test("nothing runs from a response that was cut off", async () => {
    const { start, requests, ran } = await scene(tools, mode, [{ calls: [MAIL], end: "cut-off" }, DONE]);
    if (mode.provider === "openai") await expect(start()).rejects.toThrow("incomplete");
    else
      expect([(await start()).finalOutput, codesIn(requests[1])]).toEqual(["Done.", ["ARGUMENTS_CUT_OFF"]]);
    expect(ran()).toEqual([]);
  });

  test("a repeated id is a new call", async () => {
    const turns = ["a", "b"].map((q) => [{ id: "same", name: "note", arguments: { q } }]);
    const { start, runs } = await scene(tools, mode, [...turns, DONE], {
      executors: { note: () => ({ id: "n" }) },
    });
    await start();
    expect(runs.map(({ input }) => input.q)).toEqual(["a", "b"]);
  });

  test("a stopped task has one last word, and ends with the stop's message if it calls again", async () => {
    const { start, requests, ran } = await scene(tools, mode, [[["book"]], [["book"]], [MAIL], DONE]);
    expect((await start()).finalOutput).toBe("The model made the same mistake again.");
    expect([requests.map(({ tool_choice }) => tool_choice), ran()]).toEqual([
      [undefined, undefined, "none"],
      [],
    ]);
  });

  test("the application's own tool is left alone", async () => {
    const weather = tool({
      name: "weather",
      description: "",
      parameters: z.object({}),
      execute: () => "Rain.",
    });
    const turns = [[["weather", "{}"]], [["weather", "{}"], MAIL], DONE];
    const { start, requests, open } = await scene(tools, mode, turns, {
      change: (own) => ({ tools: [...own.tools, weather] }),
    });
    await start();
    expect([resultsIn(requests[2]), (await open()).stop]).toEqual([["Rain.", "Rain.", "{}"], undefined]);
  });

  test("attachments go where the API takes them", async () => {
    const scan = (_, ctx) => {
      for (const mediaType of ["image/png", "application/pdf", "text/plain"])
        ctx.attach({ mediaType, data: Buffer.from("abc"), name: "page" });
      return {};
    };
    const { start, requests } = await scene(withFiles, mode, [[["scan"], ["scan"]], DONE], {
      executors: { scan },
    });
    await start();
    const { input, messages } = requests[1];
    const parts = input ? input.at(-1).output : messages.at(-1).content;
    const pair = ["text", "image_url", "text", "file"];
    expect(parts.map(({ type }) => type)).toEqual(
      input ? ["input_text", "input_image", "input_file", "input_text"] : [...pair, ...pair],
    );
    for (const text of ["data:image/png;base64,YWJj", "data:application/pdf;base64,YWJj", "page.pdf"])
      expect(JSON.stringify(parts)).toContain(text);
    expect(JSON.stringify(resultsIn(requests[1]))).toContain("(text/plain)\\nabc");
  });
});

test("misuse gets a remedy, before the model is asked", async () => {
  const { start, open, gateway, model, requests } = await scene(tools, MODES[0], []);
  const task = await open();
  const other = await gateway.task({
    conversation: "d",
    id: "t",
    principal: { id: "u" },
    provider: "gemini",
  });
  expect(() => agentTools(other, { model })).toThrow('"openai" or "openai-chat"');
  expect(() => agentTools(task)).toThrow("agentTools(task, { model })");
  expect(() => agentTools(task, { model, aprover: "ada" })).toThrow("approver");
  await expect(start("Go.", { previousResponseId: "r" })).rejects.toThrow("`session`");
  const own = agentTools(task, { model });
  const agent = new Agent({ name: "a", ...own, tools: own.tools.slice(0, 1) });
  await expect(converse(false, agent, "Go.")).rejects.toThrow("the task's `tools` option");
  expect(requests).toEqual([]);
});
