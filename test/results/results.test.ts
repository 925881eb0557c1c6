import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { brief, compileTools, responseOf, send, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";

const WRITE = { idempotency: "non_idempotent_write" };
const FILES = { attachments: ["image/*", "application/pdf", "audio/*", "text/*"] };
const tools = await compileTools([
  contract("look", FILES),
  contract("plain"),
  contract("small", { result: { maxBytes: 300 } }),
  contract("whole", { result: { maxBytes: 300, overflow: "refuse" } }),
  contract("store", { ...WRITE, result: { maxBytes: 300, overflow: "refuse" } }),
  contract("act", { ...WRITE, ...FILES, result: { maxBytes: 400 } }),
]);

const PNG = { mediaType: "image/png", data: Buffer.from("the image's bytes") };
const PDF = { mediaType: "application/pdf", data: btoa("the report's bytes"), name: "Q1 report.pdf" };
const attaching =
  (...files) =>
  (_, ctx) => {
    for (const file of files) ctx.attach(file);
    return "Here.";
  };

describe("text", () => {
  test.each(["plain", "act"])("a string reaches the model as it is, from %s", async (name) => {
    const task = await testGateway(tools, { [name]: () => 'say "hi"\n' }).open();
    expect(await send(task, name)).toMatchObject({ result: 'say "hi"\n', output: 'say "hi"\n' });
  });

  test("half an emoji is replaced for the model, and kept for the application", async () => {
    const outputs = ["a\ud83d", { "\ud83d": ["\udc00", "\\ud83d", "😀"] }];
    const task = await testGateway(tools, { plain: () => outputs[0], look: () => outputs[1] }).open();
    const calls = [await send(task, "plain"), await send(task, "look")];
    expect(calls.map(({ result }) => result)).toEqual([
      "a\ufffd",
      JSON.stringify({ "\ufffd": ["\ufffd", "\\ud83d", "😀"] }),
    ]);
    expect(calls.map(({ output }) => output)).toEqual(outputs);
    expect((await send(task, "plain", { "\ud83d": 1 })).result).not.toMatch(/\\ud83d/);
  });

  test.each(MODEL_PROVIDERS)("a blank result is not sent blank to %s", async (provider) => {
    const task = await testGateway(tools, { plain: () => "" }).open("t", { provider });
    const { messages } = await task.handle(responseOf([["plain"]], {}, provider));
    expect(JSON.stringify(messages.at(-1))).toContain("(no output)");
  });
});

describe("a long result", () => {
  const output = { id: "pay_1", log: "x".repeat(3e6), status: "ok" };

  test.each([
    ["plain", 65_536],
    ["small", 300],
    ["act", 400],
  ])("of %s is cut for the model alone", async (name, limit) => {
    const call = await send(await testGateway(tools, { [name]: () => output }).open(), name);
    expect([call.state, call.cut, call.output.log.length]).toEqual(["succeeded", true, 3e6]);
    expect(Buffer.byteLength(call.result)).toBeLessThanOrEqual(limit);
    expect(JSON.parse(call.result)).toMatchObject({ id: "pay_1", status: "ok" });
  });

  test("is cut again for a redelivery and a repeat", async () => {
    const { open, runs } = testGateway(tools, { act: () => output });
    const task = await open();
    const calls = [
      await send(task, "act", {}, "a"),
      await send(task, "act", {}, "a"),
      await send(task, "act"),
    ];
    expect(calls.map(({ result }) => Buffer.byteLength(result) <= 400)).toEqual([true, true, true]);
    expect([calls[1].result, calls[1].output.log.length, runs.length]).toEqual([calls[0].result, 3e6, 1]);
    expect(JSON.parse(calls[2].result)).toMatchObject({ replayed: true, result: { id: "pay_1" } });
  });

  test("is never cut where the contract refuses that, even beside the note of a replay", async () => {
    const task = await testGateway(tools, { store: () => "x".repeat(290) }).open();
    await send(task, "store");
    expect(JSON.parse((await send(task, "store")).result).result).toHaveLength(290);
  });

  test("is refused where the contract says so, and past the largest output", async () => {
    let text = "\n".repeat(300);
    const task = await testGateway(tools, { whole: () => text, plain: () => "x".repeat(2 ** 24 + 1) }).open();
    expect(brief(await send(task, "whole"))).toBe("succeeded");
    text += "x";
    expect(brief(await send(task, "whole"))).toBe("failed RESULT_TOO_LARGE");
    expect(brief(await send(task, "plain"))).toBe("failed RESULT_TOO_LARGE");
  });
});

describe("attachments", () => {
  test("reach the application as base64, and neither an event, a bundle nor the ledger", async () => {
    const bundles = [];
    const { open, events, ledger } = testGateway(
      tools,
      { act: attaching(PNG, PDF) },
      { replays: (bundle) => bundles.push(bundle) },
    );
    const task = await open("t", { provider: "openai" });
    const response = responseOf([["act"], ["nothing"]]);
    const { calls } = await task.handle(response);
    expect(calls[0].attachments).toEqual([
      { mediaType: "image/png", data: PNG.data.toString("base64") },
      PDF,
    ]);
    const { records } = await ledger.scan({ kind: "call" });
    expect([bundles.length, records.length]).toEqual([1, 1]);
    for (const secret of [PNG.data.toString("base64"), PDF.data, "Q1 report"])
      expect(JSON.stringify([events, bundles, records])).not.toContain(secret);

    const [again] = (await task.handle(response)).calls;
    expect([again.attachments, again.output]).toEqual([undefined, "Here."]);
    expect(JSON.parse(again.result)).toMatchObject({
      succeeded: true,
      message: expect.stringMatching(/cannot be shown/),
      result: "Here.",
    });
  });

  test.each([
    ["an undeclared type", { ...PNG, mediaType: "video/mp4" }, "INVALID_OUTPUT"],
    ["text for base64", { mediaType: "text/plain", data: "hello, world" }, "INVALID_OUTPUT"],
    ["no bytes", { ...PNG, data: new Uint8Array() }, "INVALID_OUTPUT"],
    ["nothing", undefined, "INVALID_OUTPUT"],
    ["too many bytes", { ...PNG, data: new Uint8Array(3_750_001) }, "RESULT_TOO_LARGE"],
  ])("%s fails a read, and leaves a write a success", async (_, file, code) => {
    const { open, errors } = testGateway(tools, { look: attaching(file), act: attaching(PNG, file) });
    const task = await open();
    expect(brief(await send(task, "look"))).toBe(`failed ${code}`);
    const write = await send(task, "act");
    expect([write.state, write.output, write.attachments]).toEqual(["succeeded", "Here.", undefined]);
    expect(write.result).toContain("cannot be shown");
    expect(errors.map(({ stage }) => stage)).toEqual(["output", "output"]);
  });

  test("need the contract's key, and come only from the run that succeeded", async () => {
    const look = {
      check: (_, ctx) => ctx.attach(PDF),
      run: attaching({ ...PNG, mediaType: "IMAGE/PNG; q=1" }),
    };
    const task = await testGateway(tools, { plain: attaching(PNG), look }).open();
    expect(brief(await send(task, "plain"))).toBe("failed INVALID_OUTPUT");
    expect((await send(task, "look")).attachments.map(({ mediaType }) => mediaType)).toEqual(["image/png"]);
  });

  async function sent(provider, model, ...files) {
    const task = await testGateway(tools, { look: attaching(...files) }).open("t", {
      provider,
      trace: { model },
    });
    const calls = [
      { id: "c1", name: "look", arguments: {} },
      { id: "c2", name: "plain", arguments: {} },
    ];
    return (await task.handle(responseOf([], { calls, model }, provider))).messages;
  }

  test("follow all of a turn's results where a result cannot hold them", async () => {
    const roles = async (model) => (await sent("openai-chat", model, PNG)).map(({ role }) => role);
    expect(await roles("gpt-5")).toEqual(["assistant", "tool", "tool", "user"]);
    expect(await roles("mistral-medium")).toEqual(["assistant", "tool", "tool", "assistant", "user"]);
    expect((await sent("gemini", "gemini-2.5-flash", PNG))[2].parts[1].inlineData.mimeType).toBe("image/png");
    expect((await sent("gemini", "gemini-3-flash", PNG))[1].parts[0].functionResponse.parts).toHaveLength(1);
    expect(
      (await sent("bedrock", undefined, PDF, PDF))[1].content.flatMap(({ document }) => document?.name ?? []),
    ).toEqual(["Q1 report pdf (c1-1)", "Q1 report pdf (c1-2)"]);
    expect((await sent("bedrock", "us.meta.llama4", PDF))[1].content.map(Object.keys)).toEqual([
      ["toolResult"],
      ["toolResult"],
    ]);
  });

  test.each([
    ["openai-chat", "deepseek-v4", PNG, "left out"],
    ["openai-chat", "gpt-5-mini", { ...PNG, mediaType: "audio/wav" }, "left out"],
    ["openai-chat", "gpt-audio", { ...PNG, mediaType: "audio/wav" }, "input_audio"],
    ["anthropic", "claude", { ...PNG, mediaType: "image/tiff" }, "left out"],
    ["openai", "gpt-5", { mediaType: "text/csv", data: Buffer.alloc(1e6, "x") }, "characters cut"],
    ["openai", "gpt-5", { ...PNG, mediaType: "text/csv" }, "the image's bytes"],
  ])("on %s, %s gets only what it takes", async (provider, model, file, expected) => {
    expect(JSON.stringify(await sent(provider, model, file))).toContain(expected);
  });
});

describe("progress", () => {
  const counting = async (_, ctx) => {
    ctx.progress({ progress: 1, total: 2, message: "half\ud83d" });
    await sleep(1);
    ctx.progress({ progress: 2 });
    setTimeout(() => ctx.progress({ progress: 3 }));
  };

  test("reaches task.handle's listener until the call ends", async () => {
    const reports = [];
    const task = await testGateway(tools, { act: counting }).open("t", { provider: "openai" });
    const { calls } = await task.handle(responseOf([["act"]]), {
      onProgress: (report) => reports.push(report),
    });
    await sleep(10);
    const about = { id: calls[0].id, tool: "act" };
    expect(reports).toEqual([
      { ...about, progress: 1, total: 2, message: "half\ufffd" },
      { ...about, progress: 2 },
    ]);
  });

  test("of overlapping calls reaches each one's own listener", async () => {
    const seen = { a: [], b: [] };
    const task = await testGateway(tools, { plain: counting }).open();
    await Promise.all(
      ["a", "b"].map((id) =>
        task.call({ id, name: "plain" }, { onProgress: (report) => seen[id].push(report.id) }),
      ),
    );
    expect(seen).toEqual({ a: ["a", "a"], b: ["b", "b"] });
  });

  test("of `check` goes nowhere, since the call may yet wait for approval", async () => {
    const reports = [];
    const task = await testGateway(tools, {
      act: { check: (_, ctx) => ctx.progress({ progress: 1 }) },
    }).open();
    await task.call({ id: "a", name: "act" }, { onProgress: (report) => reports.push(report) });
    expect(reports).toEqual([]);
  });

  test("cannot make a write's outcome unknown", async () => {
    const act = (_, ctx) => [ctx.progress({ progress: Number.NaN }), ctx.progress({ progress: 1 })].length;
    const { open, errors } = testGateway(tools, { act });
    const onProgress = () => {
      throw new Error("no");
    };
    expect(brief(await (await open()).call({ id: "a", name: "act" }, { onProgress }))).toBe("succeeded");
    expect(errors.map(({ stage }) => stage)).toEqual(["onProgress", "onProgress"]);
  });
});
