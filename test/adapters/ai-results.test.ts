import { openai } from "@ai-sdk/openai";
import { streamText } from "ai";
import { aiTools } from "toolc/ai";
import { describe, expect, test } from "vitest";
import { compileTools, latch, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { converse, resultsIn, scriptedModel } from "./ai-support.js";

const tools = await compileTools([
  contract("look", { attachments: ["image/*", "application/pdf"], result: { maxBytes: 200 } }),
]);
const FILES = ["image/png", "application/pdf", "image/tiff"].map((mediaType) => ({
  mediaType,
  data: btoa(mediaType),
}));

async function setUp(look, provider = "openai") {
  const { open } = testGateway(tools, { look });
  const task = await open("t", { provider });
  const { model, requests } = await scriptedModel(provider, [
    { calls: [{ name: "look", arguments: {} }] },
    { text: "Done." },
  ]);
  return { task, model, requests, messages: [{ role: "user", content: "Go." }] };
}

describe.each([false, true])("streamed: %s", (streamed) => {
  test("the model gets a long text cut, and the application gets it whole", async () => {
    const { task, model, requests, messages } = await setUp(() => "x".repeat(5000));
    const { steps } = await converse(streamed, { model, messages, ...aiTools(task) });
    expect(resultsIn(requests[1])).toEqual([expect.stringMatching(/^x+\[… \d+ characters cut …\]x+$/)]);
    expect(steps[0].toolResults.map(({ output }) => output.length)).toEqual([5000]);
  });

  test.each([
    ["openai", ({ input }) => input.at(-1).output, ["input_text", "input_image", "input_file", "input_text"]],
    ["openai-chat", ({ messages }) => messages.at(-1).content, ["text", "image_url", "text", "file"]],
  ])("attachments reach %s as its own parts", async (provider, partsIn, types) => {
    const { task, model, requests, messages } = await setUp(
      (_, ctx) => FILES.map(ctx.attach).length,
      provider,
    );
    await converse(streamed, { model, messages, ...aiTools(task) });
    expect(partsIn(requests[1]).map(({ type }) => type)).toEqual(types);
    expect(FILES.map(({ data }) => JSON.stringify(requests[1]).split(data).length - 1)).toEqual([1, 1, 0]);
  });

  test("progress reaches onProgress, and a wrapper that awaits `execute` still gets the output", async () => {
    const reports = [];
    const { task, model, requests, messages } = await setUp(async (_, ctx) => {
      ctx.progress({ progress: 1 });
      return "seen";
    });
    const options = aiTools(task, { onProgress: ({ progress }) => reports.push(progress) });
    const { look } = options.tools;
    const wrapped = { ...look, execute: async (...given) => await look.execute(...given) };
    const { steps } = await converse(streamed, { model, messages, ...options, tools: { look: wrapped } });
    expect([reports, steps[0].toolResults[0].output, resultsIn(requests[1])]).toEqual([
      [1],
      "seen",
      ["seen"],
    ]);
  });
});

test.each([
  [
    true,
    [
      [{ inProgress: true, progress: 1, total: 2 }, true],
      ["seen", undefined],
    ],
  ],
  [false, [["seen", undefined]]],
])(
  "a stream has preliminary results while the call runs, if it reports progress: %s",
  async (reports, expected) => {
    const shown = latch();
    const { task, model, messages } = await setUp(async (_, ctx) => {
      if (!reports) return "seen";
      ctx.progress({ progress: 1, total: 2 });
      await shown.promise;
      return "seen";
    });
    const results = [];
    for await (const part of streamText({ model, messages, ...aiTools(task) }).fullStream) {
      if (part.type !== "tool-result") continue;
      results.push([part.output, part.preliminary]);
      shown.resolve();
    }
    expect(results).toEqual(expected);
  },
);

test("a history from the UI's messages, which has only the output, is cut too", async () => {
  const { task } = await setUp(() => "");
  const { value } = await aiTools(task).tools.look.toModelOutput({
    toolCallId: "old",
    output: "x".repeat(5000),
  });
  expect(value).toMatch(/^x+\[… \d+ characters cut …\]x+$/);
  const aborted = { toolCallId: "old", output: { inProgress: true, progress: 1 } };
  expect((await aiTools(task).tools.look.toModelOutput(aborted)).value).toContain("interrupted");
});

test.each([false, true])(
  "a call written in the text is a stop, not an answer; streamed: %s",
  async (streamed) => {
    const task = await testGateway(tools).open("t", { provider: "openai" });
    const { model } = await scriptedModel("openai", [
      { text: '<tool_call>{"name": "look", "arguments": {}}</tool_call>' },
    ]);
    await converse(streamed, { model, prompt: "Go.", ...aiTools(task) });
    expect(task.stop.code).toBe("RESPONSE_INCOMPLETE");
  },
);

test("a tool is deferred only beside a search tool, and has its choices and options", async () => {
  const input = {
    type: "object",
    required: ["to"],
    properties: { to: { type: "string", "x-choices": true } },
  };
  const providerOptions = { openai: { allowed_callers: ["direct"] } };
  const deferred = await compileTools([contract("send", { input, defer: true, providerOptions })]);
  for (const more of [{}, { search: openai.tools.toolSearch() }]) {
    const task = await testGateway(deferred).open("t", {
      provider: "openai",
      choices: { "send.to": ["ann"] },
    });
    const { model, requests } = await scriptedModel("openai", [{ text: "Done." }]);
    const options = aiTools(task);
    await converse(false, { model, prompt: "Go.", ...options, tools: { ...options.tools, ...more } });
    const [{ defer_loading, allowed_callers, parameters }] = requests[0].tools;
    expect([defer_loading, allowed_callers, parameters.properties.to.enum]).toEqual([
      more.search && true,
      ["direct"],
      ["ann"],
    ]);
  }
});
