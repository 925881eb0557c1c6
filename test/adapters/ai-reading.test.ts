import { aiTools } from "toolc/ai";
import { scriptedResponse, scriptedStream } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { PACKAGES, replaying } from "./ai-providers.js";
import { converse } from "./ai-support.js";

const input = { type: "object", required: ["to"], properties: { to: { type: "string" } } };
const tools = await compileTools([
  contract("pay", { input, idempotency: { class: "non_idempotent_write" } }),
]);
const USAGE = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
const pay = (to, name = "pay") => ({ id: `call_${to}`, name, arguments: { to } });

describe.each([false, true])("streamed: %s", (streamed) => {
  /** Plays one response, changed as text, and then an answer. */
  async function play(name, script, change = (text) => text, { id, ...options } = {}) {
    const [provider] = PACKAGES[name];
    const bodyOf = (turn) =>
      streamed ? [...scriptedStream(provider, turn)] : { usage: USAGE, ...scriptedResponse(provider, turn) };
    const first = JSON.parse(change(JSON.stringify(bodyOf(script))));
    const { model, requests } = replaying(name, [first, bodyOf({ text: "Done." })], id);
    const { open, runs } = testGateway(tools);
    const task = await open("t", { provider, ...options });
    const { text } = await converse(streamed, { model, prompt: "Pay.", ...aiTools(task) });
    return { paid: runs.map(({ input }) => input.to), text, requests, task };
  }

  test.each(Object.keys(PACKAGES))("a call runs through the package %s", async (name) => {
    expect(await play(name, { calls: [pay("a")] })).toMatchObject({ paid: ["a"], text: "Done." });
  });

  test("a call that Anthropic has withdrawn neither runs nor goes back", async () => {
    const FALLBACK = '{"type":"fallback","from":{"model":"a"},"to":{"model":"b"}}';
    const { paid, requests } = await play("anthropic", { calls: [pay("a"), pay("x"), pay("b")] }, (text) =>
      text
        .replace(/\{"type":"tool_use","id":"call_x".*?"input":\{.*?\}[^{}]*(\{[^{}]*\})?\}/, FALLBACK)
        .replace(/\{"type":"content_block_delta","index":1,"delta":\{.*?[^\\]"\}\},/g, ""),
    );
    expect(paid).toEqual(["b"]);
    expect(JSON.stringify(requests[1])).not.toContain("call_a");
  });

  test.each([
    ["openai", /("name":"pay")/g, '$1,"namespace":"crm"'],
    ["openai-chat", /("finish_reason":"tool_calls")/, '$1,"native_finish_reason":"length"'],
    ["anthropic", /"stop_reason":"tool_use"/, '"stop_reason":"pause_turn"'],
  ])("%s: no call runs with %s as %s", async (name, pattern, replacement) => {
    const { paid } = await play(name, { calls: [pay("a")] }, (text) => text.replace(pattern, replacement));
    expect(paid).toEqual([]);
  });

  test.each(["tool_call", "eos"])("a call runs after the reason %j", async (reason) => {
    const change = (text) => text.replace('"finish_reason":"tool_calls"', `"finish_reason":"${reason}"`);
    expect(await play("openai-chat", { calls: [pay("a")] }, change)).toMatchObject({
      paid: ["a"],
      text: "Done.",
    });
  });

  test("a name in the prompt's namespace is the tool's", async () => {
    expect((await play("openai-chat", { calls: [pay("a", "functions.pay")] })).paid).toEqual(["a"]);
  });

  test("a reason that promises a missing call is no answer", async () => {
    const change = (text) => text.replace('"finish_reason":"stop"', '"finish_reason":"tool_calls"');
    expect((await play("openai-chat", { text: "Paying." }, change)).task.stop.code).toBe(
      "RESPONSE_INCOMPLETE",
    );
  });

  test.each([
    ["gpt-5", "required"],
    ["deepseek/deepseek-v4", "auto"],
  ])("a required tool has the model %s sent the choice %s", async (id, choice) => {
    const options = { id, policy: { require: ["pay"] } };
    const { requests } = await play("openai-chat", { calls: [pay("a")] }, undefined, options);
    expect(requests[0].tool_choice).toBe(choice);
  });
});

test("more tools than the API takes are refused before the request", async () => {
  const { model, requests } = replaying("openai-chat", []);
  const options = aiTools(await testGateway(tools).open("t", { provider: "openai-chat" }));
  for (let count = 0; count < 128; count++) options.tools[`own_${count}`] = { ...options.tools.pay };
  await expect(converse(false, { model, prompt: "Pay.", ...options })).rejects.toThrow(/at most 128 tools/);
  expect(requests).toEqual([]);
});
