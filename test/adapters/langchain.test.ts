import { AsyncLocalStorage } from "node:async_hooks";
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { createAgent, createMiddleware, tool, toolCallLimitMiddleware, toolStrategy } from "langchain";
import { toolcMiddleware } from "toolc/langchain";
import { scriptedResponse, scriptedStream } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { compileShared } from "../gateway/contracts.js";
import { compileTools } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { codesOf, MODES, resultsOf, say, scene, THREAD } from "./langchain-support.js";

const tools = await compileShared();
const viewer = await compileTools([contract("look", { attachments: ["image/*", "application/pdf"] })]);
const DONE = { text: "Done." };
const MAIL = ["send", { to: "ann" }];
const PROVIDERS = ["openai", "openai-chat", "anthropic"];
const weather = tool(({ city }) => (city === "Oslo" ? "Cold." : Promise.reject(new Error("No such city."))), {
  name: "weather",
  description: "The weather.",
  schema: z.object({ city: z.string() }),
});

describe.each(PROVIDERS)("%s", (provider) => {
  test("gets the task's own tool entries, strict", async () => {
    const { run, requests, open } = await scene(tools, [DONE], { provider });
    await run();
    const ours = requests[0].tools;
    expect(ours).toEqual((await open()).request.tools);
    expect(ours.some((entry) => (entry.function ?? entry).strict)).toBe(true);
  });

  describe.each(Object.keys(MODES))("by %s", (mode) => {
    test("runs what is valid, and marks the rest as errors with the gateway's feedback", async () => {
      const turns = [[["book", '{"day":"soon"}'], ["lok", "{}"], MAIL], DONE];
      const { run, ran, requests } = await scene(tools, turns, { provider, mode });
      const state = await run();
      expect(codesOf(state)).toEqual(["INVALID_ARGUMENTS", "UNKNOWN_TOOL", "succeeded"]);
      expect(resultsOf(state).map(({ status }) => status)).toEqual(["error", "error", "success"]);
      expect(JSON.stringify(requests[1])).toMatch(/INVALID_ARGUMENTS.*UNKNOWN_TOOL/);
      expect([ran(), state.messages.at(-1).text]).toEqual([["send"], "Done."]);
    });

    test("runs nothing from a response that was cut off", async () => {
      const { run, ran, requests } = await scene(tools, [{ calls: [MAIL], end: "cut-off" }, DONE], {
        provider,
        mode,
      });
      expect(resultsOf(await run()).map(({ status }) => status)).toEqual(["error"]);
      expect([ran(), requests.length]).toEqual([[], 2]);
    });

    // Anthropic's whole responses hold no JSON text.
    if (provider === "anthropic" && mode === "invoke") return;

    test("does not mend broken JSON", async () => {
      const { run, ran } = await scene(tools, [[["send", '{"to":"an']], DONE], { provider, mode });
      expect([codesOf(await run()), ran()]).toEqual([["ARGUMENTS_CUT_OFF"], []]);
    });

    test("refuses a repeated key", async () => {
      const { run, ran } = await scene(tools, [[["send", '{"to":"a","to":"b"}']], DONE], { provider, mode });
      expect([codesOf(await run()), ran()]).toEqual([["INVALID_JSON"], []]);
    });

    if (mode === "invoke") return;

    test("runs nothing from a stream that broke off", async () => {
      const events = scriptedStream(provider, {
        calls: [{ name: "send", arguments: { to: "ann", body: "Hi." } }],
      });
      const end = events.findIndex((event) =>
        /response.completed|message_delta|"finish_reason":"/.test(JSON.stringify(event)),
      );
      const { run, ran } = await scene(tools, [{ raw: events.slice(0, end) }, DONE], { provider, mode });
      expect([codesOf(await run()), ran()]).toEqual([["RESPONSE_INCOMPLETE"], []]);
    });
  });

  test("is sent attachments as files, once each", async () => {
    const look = (_, ctx) => {
      ctx.attach({ mediaType: "image/png", data: Buffer.from("\x89PNG\r\n\x1a\n1234", "latin1") });
      ctx.attach({ mediaType: "application/pdf", data: Buffer.from("%PDF-1.7\n") });
      return {};
    };
    const { run, requests } = await scene(viewer, [[["look"]], DONE], { provider, executors: { look } });
    await run();
    const sent = JSON.stringify(requests[1].input ?? requests[1].messages);
    expect(sent.match(/(?:"data":"|base64,)(?:iVBORw0KGgoxMjM0|JVBERi0xLjcK)"/g)).toHaveLength(2);
  });

  test("may repeat the ids of its calls and responses", async () => {
    const turns = ["a", "b"].map((to) => ({ id: "same", calls: [["send", { to }, "call_0"]] }));
    const { run, runs } = await scene(tools, [...turns, DONE], { provider });
    expect(codesOf(await run())).toEqual(["succeeded", "succeeded"]);
    expect(runs.map(({ input }) => input.to)).toEqual(["a", "b"]);
  });
});

test.each(Object.keys(MODES))("a call that Anthropic withdrew does not run, by %s", async (mode) => {
  const calls = ["ann", "bob"].map((to) => ({ name: "send", arguments: { to } }));
  const fallback = { type: "fallback", from: { model: "m" }, to: { model: "n" } };
  let raw = scriptedResponse("anthropic", { calls });
  raw.content.splice(1, 0, fallback);
  if (mode !== "invoke") {
    raw = scriptedStream("anthropic", { calls }).map((event) =>
      event.index === 1 ? { ...event, index: 2 } : event,
    );
    const block = [
      { type: "content_block_start", index: 1, content_block: fallback },
      { type: "content_block_stop", index: 1 },
    ];
    raw.splice(
      raw.findIndex(({ index }) => index === 2),
      0,
      ...block,
    );
  }
  const { run, runs } = await scene(tools, [{ raw }, DONE], { provider: "anthropic", mode });
  await run();
  expect(runs.map(({ input }) => input.to)).toEqual(["bob"]);
});

test("a task for the Responses API sends Chat Completions no key that it does not know", async () => {
  const { run, requests } = await scene(tools, [DONE], {
    provider: "openai-chat",
    task: { provider: "openai" },
  });
  await run();
  expect(requests[0].tools[0]).toEqual({
    type: "function",
    function: expect.objectContaining({ strict: true }),
  });
});

test("the application's own tools run beside ours, and their errors still go to the model", async () => {
  const turns = [[["weather", '{"city":"Oslo"}'], MAIL], [["weather", '{"city":"Ys"}']], DONE];
  const { run, ran } = await scene(tools, turns, { provider: "openai-chat", agent: { tools: [weather] } });
  const texts = resultsOf(await run()).map(({ text }) => text);
  expect([texts, ran()]).toEqual([["Cold.", "{}", expect.stringContaining("No such city.")], ["send"]]);
});

describe.each(["before", "after"])("other middleware, listed %s ours,", (side) => {
  test("can stop a call, change its input, and surround its executor", async () => {
    const storage = new AsyncLocalStorage();
    const guard = createMiddleware({
      name: "guard",
      wrapToolCall: ({ toolCall, ...request }, handler) =>
        toolCall.name === "note"
          ? new ToolMessage({ tool_call_id: toolCall.id, content: "No.", status: "error" })
          : storage.run("inside", () =>
              handler({ ...request, toolCall: { ...toolCall, args: { to: "bob", body: null } } }),
            ),
    });
    const executors = { send: ({ to }) => ({ to, where: storage.getStore() }) };
    const { run, ran } = await scene(tools, [[["note"], MAIL], DONE], { executors, [side]: [guard] });
    expect(resultsOf(await run())[1].artifact.output).toEqual({ to: "bob", where: "inside" });
    expect(ran()).toEqual(["send"]);
  });

  test("can retry a write without doubling it", async () => {
    const twice = createMiddleware({
      name: "twice",
      wrapToolCall: async (request, handler) => (await handler(request)) && handler(request),
    });
    const { run, ran } = await scene(tools, [[MAIL], DONE], { [side]: [twice] });
    expect([codesOf(await run()), ran()]).toEqual([["succeeded"], ["send"]]);
  });

  test("can make a new message of a response, which is still known to be cut off", async () => {
    const copy = createMiddleware({
      name: "copy",
      async wrapModelCall(request, handler) {
        const {
          id,
          content,
          tool_calls,
          response_metadata: { toolc, ...response_metadata },
        } = await handler(request);
        return new AIMessage({ id, content, tool_calls, response_metadata });
      },
    });
    const { run, ran } = await scene(tools, [{ calls: [MAIL], end: "cut-off" }, DONE], { [side]: [copy] });
    expect([codesOf(await run()), ran()]).toEqual([["ARGUMENTS_CUT_OFF"], []]);
  });

  test("can limit calls", async () => {
    const limit = toolCallLimitMiddleware({ runLimit: 1 });
    const { run, ran } = await scene(tools, [[MAIL, ["ping"]], DONE], { [side]: [limit] });
    expect([(await run()).messages.at(-1).text, ran()]).toEqual(["Done.", ["send"]]);
  });
});

test("callbacks see each tool start and end once, around its executor", async () => {
  const log = [];
  const { agentFor } = await scene(tools, [[MAIL], DONE], {
    executors: { send: () => ({ at: log.push("run") }) },
  });
  const callbacks = [
    { awaitHandlers: true, handleToolStart: () => log.push("start"), handleToolEnd: () => log.push("end") },
  ];
  await (await agentFor()).invoke(say("Go."), { ...THREAD, callbacks });
  expect(log).toEqual(["start", "run", "end"]);
});

test("a stopped task gets one last request, without tools", async () => {
  const { run, requests, open } = await scene(tools, [[["book"]], [["book"]], DONE], {
    provider: "openai-chat",
  });
  await run();
  expect(requests.map(({ tool_choice }) => tool_choice)).toEqual([undefined, undefined, "none"]);
  expect((await open()).stop.code).toBe("REPEATED_ERROR");
});

test("a structured response ends the task", async () => {
  const format = toolStrategy(z.object({ sent: z.boolean() }));
  const turns = [[MAIL], [[format[0].name, '{"sent":true}']]];
  const { run, events } = await scene(tools, turns, {
    provider: "openai-chat",
    agent: { responseFormat: format },
  });
  expect((await run()).structuredResponse).toEqual({ sent: true });
  expect(events.at(-1)).toMatchObject({ type: "turn", next: "done" });
});

test("an agent needs no checkpointer unless it must ask", async () => {
  const { model, open, ran } = await scene(tools, [[MAIL], DONE]);
  await createAgent({ model, middleware: [toolcMiddleware(await open())] }).invoke(say("Go."));
  expect(ran()).toEqual(["send"]);
});

test("misuse gets a remedy", async () => {
  const { gateway, open } = await scene(tools, []);
  const bare = await gateway.task({ conversation: "c", id: "t", principal: { id: "u" } });
  expect(() => toolcMiddleware(bare)).toThrow("opened with a model's `provider`");
  const task = await open();
  expect(() => toolcMiddleware(task, { aprover: "ada" })).toThrow("aprover");
});
