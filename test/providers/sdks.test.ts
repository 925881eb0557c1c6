import { join } from "node:path";
import { encodeCall, scriptedResponse, scriptedStream } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { protocolFor } from "../../runtime/providers/protocols.js";
import { brief, compileTools, testGateway } from "../support/gateway.js";
import { modelServer } from "../support/model-server.js";
import { tempProject } from "../support/project.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { CONTRACTS } from "./contracts.js";
import { codeOf, SDKS } from "./doc-code.js";
import { stored } from "./support.js";

const tools = await compileTools(CONTRACTS);
const loops = tempProject(codeOf("reference/provider-loops.md"), SDKS);

/** The documented loop, between the official SDK and a server that plays `turnsFor(task)`. */
async function converse(provider, stream, turnsFor) {
  const { answer } = await import(join(loops, `${provider}.ts`));
  const { open, runs } = testGateway(tools, { stock: ({ sku }) => ({ sku, $ref: "#/x", __type: "row" }) });
  const task = await open("t1", { provider });
  const { client, requests } = await modelServer(provider, turnsFor(task));
  const history = [protocolFor(provider).userMessage("Reserve an A.")];
  const run = (messages = history) => answer(client, task, messages, { model: "m", stream });
  return { task, client, requests, history, runs, run };
}

describe.each(
  MODEL_PROVIDERS.flatMap((provider) => [
    [provider, false],
    [provider, true],
  ]),
)("%s, streamed: %s", (provider, stream) => {
  test("completes a conversation with parallel calls and a repair", async () => {
    const { run, runs, requests } = await converse(provider, stream, (task) => [
      {
        reasoning: "Check first.",
        text: "Looking…",
        calls: [
          encodeCall(task, "stock", { sku: "A" }),
          encodeCall(task, "stock", { sku: "B", depot: "Zürich" }),
          encodeCall(task, "host.tag", { labels: { tier: "web" } }),
        ],
      },
      { calls: [encodeCall(task, "reserve", { sku: "A", count: "two" }), { id: "", name: "no such tool" }] },
      { reasoning: "Fix the count.", calls: [encodeCall(task, "reserve", { sku: "A", count: 2 })] },
      { text: "Reserved." },
    ]);
    const turn = await run();
    expect([turn.next, requests.length]).toEqual(["done", 4]);
    expect(JSON.stringify(turn.messages)).toContain("Reserved.");
    expect(runs.map(({ input }) => input)).toEqual([
      { sku: "A" },
      { sku: "B", depot: "Zürich" },
      { labels: { tier: "web" } },
      { sku: "A", count: 2 },
    ]);
    const sent = requests.map((body) => JSON.stringify(body));
    expect(sent[0]).toContain("save_memo");
    expect(sent[1]).toContain("Check first.");
    expect(sent[2]).toMatch(/INVALID_ARGUMENTS.*count/);
    expect(new Set(requests.map((body) => JSON.stringify([body.tools, body.toolConfig]))).size).toBe(1);
    expect(stored(turn.response)).toEqual(turn.response);
    expect(JSON.stringify(turn.response)).not.toMatch(/content-type/i);
  });

  test("goes on after a turn that was cut off or never ended, and runs none of it", async () => {
    const { run, runs, requests } = await converse(provider, stream, (task) => [
      {
        reasoning: "Long.",
        calls: [{ name: "save_memo", arguments: '{"name":"m","body":"Half' }],
        end: "cut-off",
      },
      { calls: [encodeCall(task, "reserve", { sku: "A" })], end: "incomplete" },
      { text: "Sorry." },
    ]);
    expect([(await run()).next, requests.length, runs]).toEqual(["done", 3, []]);
  });

  test("is refused by the server for a history without its result", async () => {
    const { run, history } = await converse(provider, stream, (task) => [
      { calls: [encodeCall(task, "ping", { host: "x" })] },
      { text: "Up." },
    ]);
    await run();
    await expect(run(history.slice(0, 2))).rejects.toThrow(/do not pair up/);
  });
});

describe("the SDKs' stream helpers", () => {
  const messages = [{ role: "user", content: "Hi." }];

  test.each([
    ["openai", (client, request) => client.responses.stream({ model: "m", input: messages, ...request })],
    [
      "openai-chat",
      (client, request) => client.chat.completions.stream({ model: "m", messages, ...request }),
    ],
    [
      "anthropic",
      (client, request) => client.messages.stream({ model: "m", max_tokens: 9, messages, ...request }),
    ],
  ])("of %s are read as they arrived, not as the SDK parsed them", async (provider, streamOf) => {
    const calls = ['{"host":"x"}', '{"host":"y","host":"z"}'].map((text) => ({
      name: "ping",
      arguments: text,
    }));
    const { task, client } = await converse(provider, true, () => [
      { reasoning: "Hm.", text: "On it.", calls },
    ]);
    let text = "";
    const turn = await task.handle(streamOf(client, task.request), { onText: (piece) => (text += piece) });
    expect([text, ...turn.calls.map(brief)]).toEqual(["On it.", "succeeded", "rejected INVALID_JSON"]);
    expect(JSON.stringify(turn.messages).split("On it.")).toHaveLength(2);
  });
});

describe.each([false, true])("Bedrock's bytes, streamed: %s,", (stream) => {
  test("go back as they came, also from a stored response", async () => {
    const redactedContent = Buffer.from([0, 255, 128, 10]).toString("base64");
    const script = { reasoning: "R", calls: [{ name: "list_depots" }] };
    const raw = stream
      ? scriptedStream("bedrock", script).toSpliced(2, 1)
      : scriptedResponse("bedrock", script);
    (stream ? raw[1].contentBlockDelta.delta : raw.output.message.content[0]).reasoningContent = {
      redactedContent,
    };
    const { task, run, requests, history } = await converse("bedrock", stream, () => [
      { raw },
      { text: "A" },
      { text: "B" },
    ]);
    const { handle } = task;
    const turns = [];
    task.handle = async (response) => turns[turns.push(await handle.call(task, response)) - 1];
    await run();
    await run([history[0], ...(await task.handle(stored(turns[0].response))).messages]);
    for (const { messages } of requests.slice(1)) {
      expect(messages[1].content[0]).toEqual({ reasoningContent: { redactedContent } });
    }
    expect(requests).toHaveLength(3);
  });
});

test.each(["anthropic", "gemini", "gemini-interactions", "bedrock"])(
  "%s: an integer that the SDK rounded in a whole response does not run",
  async (provider) => {
    const script = { calls: [{ name: "reserve", arguments: { sku: "A", count: 12345 } }] };
    const raw = JSON.stringify(scriptedResponse(provider, script)).replace(":12345", ":7205759403792793611");
    const { run, runs } = await converse(provider, false, () => [{ raw }, { text: "Sorry." }]);
    expect([(await run()).next, runs]).toEqual(["done", []]);
  },
);
