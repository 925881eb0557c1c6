import { describe, expect, test } from "vitest";
import { connect, serveGateway } from "../adapters/mcp-support.js";
import { responseOf, send } from "../support/gateway.js";
import { boundTools, gatewayOf, shop } from "./support.js";

const attachments = ["*/*"];
const user = { type: "object", required: ["name"], properties: { name: { type: "string" } } };
const tools = await boundTools({
  look: { attachments },
  plain: {},
  short: { attachments, result: { maxBytes: 300 } },
  user: { attachments, output: user },
  enrol: {
    idempotency: "non_idempotent_write",
    output: { type: "object", properties: { pin: { type: "string", "x-sensitive": true } } },
  },
});

const text = (text) => ({ type: "text", text });
const data = Buffer.from("\x89PNG, or enough bytes to stand for one").toString("base64");
const image = { type: "image", mimeType: "image/png", data };
const EVERY_KIND = [
  { ...text("First"), annotations: { audience: ["user"], priority: 0.5 } },
  image,
  { type: "audio", mimeType: "audio/wav", data, _meta: { "a/b": 1 } },
  { type: "resource", resource: { uri: "shop://terms", mimeType: "text/plain", text: "No refunds." } },
  { type: "resource", resource: { uri: "shop://blob", blob: data } },
  { type: "resource", resource: { uri: "shop://empty", blob: "" } },
  { type: "resource_link", uri: "shop://more", name: "More", description: "The rest." },
  ...Array.from({ length: 30 }, (_, index) => text(`Row ${index}`)),
];

describe("an MCP client", () => {
  async function start(kind = "v1") {
    const { call } = await connect(kind, await serveGateway(gatewayOf(tools, shop().settings).gateway));
    return (name, result) => call(name, { result });
  }

  test.each(["v1", "v2 of 2026"])(
    "of %s gets every kind of block, and structured content, as they were sent",
    async (kind) => {
      const call = await start(kind);
      for (const result of [
        { content: EVERY_KIND },
        { content: EVERY_KIND, structuredContent: { rows: 30 } },
      ]) {
        const { content, structuredContent } = await call("look", result);
        expect({ content, structuredContent }).toEqual(result);
      }
    },
  );

  test("gets no text that repeats a field which the contract leaves out", async () => {
    const structuredContent = { name: "Ann", salary: 90_000 };
    const result = await (await start())("user", {
      content: [text("Ann earns 90000"), image],
      structuredContent,
    });
    expect(result).toEqual({ content: [text('{"name":"Ann"}'), image], structuredContent: { name: "Ann" } });
  });

  test("gets nothing of a result that breaks the contract, or of a file that it does not declare", async () => {
    const call = await start();
    for (const result of [
      await call("user", { content: [text("Ann")], structuredContent: { name: ["Ann"] } }),
      await call("plain", { content: [text("Ann"), image] }),
    ]) {
      expect(result.content).toEqual([text(expect.stringContaining("INVALID_OUTPUT"))]);
      expect(result.content[0].text).not.toContain("Ann");
    }
  });

  test("gets no more than the result's limit, wherever the server has put its text", async () => {
    const call = await start();
    const long = "word ".repeat(1000);
    for (const result of [
      { content: [text(long)] },
      { content: [text(long)], structuredContent: { ok: true } },
      { content: [{ type: "resource", resource: { uri: "a://b", text: long } }] },
      { content: [{ type: "resource_link", uri: "a://b", name: "word", title: long }] },
    ]) {
      const shown = JSON.stringify((await call("short", result)).content);
      expect(shown).toContain("word");
      expect(shown.length).toBeLessThan(400);
    }
  });

  test("gets a replay with its sensitive parts masked, and without the server's text", async () => {
    const call = await start();
    const result = { content: [text("Your PIN is 4711")], structuredContent: { pin: "4711" } };
    expect(await call("enrol", result)).toEqual(result);
    const again = JSON.stringify(await call("enrol", result));
    expect(again).not.toContain("4711");
  });
});

describe("another provider", () => {
  async function shown(name, result) {
    const task = await gatewayOf(tools, shop().settings).open("t1", { provider: "anthropic" });
    const { messages } = await task.handle(responseOf([[name, { result }]], {}, "anthropic"));
    return messages.at(-1).content[0].content;
  }
  const imagePart = { type: "image", source: { type: "base64", media_type: "image/png", data } };

  test("gets the words as one text, and the files as its own parts", async () => {
    const [words, ...files] = await shown("look", { content: EVERY_KIND.slice(0, 8) });
    expect(words.text).toMatch(
      /^First\n\[Resource: <shop:\/\/terms>\]\nNo refunds\..*\[Link: More <shop:\/\/more> The rest\.\]\nRow 0.*audio\/wav, was left out/s,
    );
    expect(files).toEqual([imagePart]);
  });

  test("gets structured content once, with any text that says more, and no file as base64", async () => {
    const structuredContent = { name: "Ann" };
    expect(
      await shown("user", { content: [text('{ "name": "Ann" }'), text("Ann")], structuredContent }),
    ).toBe('{"name":"Ann"}');
    expect(await shown("user", { content: [text("She is away.")], structuredContent })).toMatchObject([
      text('{"name":"Ann"}'),
      { source: { data: "She is away." } },
    ]);
    expect(await shown("look", { content: [image], structuredContent: { data } })).toEqual([
      text('{"data":"[attached]"}'),
      imagePart,
    ]);
  });

  test("is not told of lost files when a write of text alone is delivered again", async () => {
    const task = await gatewayOf(tools, shop().settings).open();
    const result = { content: [text("Enrolled.")], structuredContent: {} };
    await send(task, "enrol", { result }, "same");
    const again = await send(task, "enrol", { result }, "same");
    expect([again.state, again.result]).toEqual(["succeeded", "{}"]);
  });
});
