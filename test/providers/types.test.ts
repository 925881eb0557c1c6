import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tsc } from "../support/command.js";
import { repository, tempProject } from "../support/project.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { codeOf, SDKS } from "./doc-code.js";

const USES = `
import type Anthropic from "@anthropic-ai/sdk";
import { type BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import type { GoogleGenAI } from "@google/genai";
import type OpenAI from "openai";
import { assemble, type Gateway } from "toolc/runtime";
import { encodeCall, scriptedResponse, testContext } from "toolc/testing";
import { getOrder } from "./executors/get_order.js";
import type { tools } from "./generated/index.js";
import { answer } from "./anthropic.js";

declare const gateway: Gateway<typeof tools>;
declare const openai: OpenAI;
declare const claude: Anthropic;
declare const google: GoogleGenAI;
declare const aws: BedrockRuntimeClient;
const ids = { conversation: "c", id: "t", principal: { id: "u" } };
const model = "m";

const a = await gateway.task({ ...ids, provider: "openai", extraTools: [{ type: "file_search", vector_store_ids: ["v"] }] });
const first = await a.handle(await openai.responses.create({ model, input: "Hi", ...a.request }));
await a.handle(first.response);
await a.handle(openai.responses.stream({ model, input: first.messages, ...a.request }));
await a.handle(await assemble("openai", await openai.responses.create({ model, input: "Hi", stream: true })));

const b = await gateway.task({ ...ids, provider: "openai-chat" });
await b.handle(openai.chat.completions.stream({ model, messages: [], ...b.request }));

const c = await gateway.task({ ...ids, provider: "anthropic", extraTools: [{ type: "web_search_20250305", name: "web_search" }] });
const beta = await c.handle(await claude.beta.messages.create({ model, max_tokens: 9, messages: [], ...c.request }));
await c.handle(claude.beta.messages.stream({ model, max_tokens: 9, messages: beta.messages, ...c.request }));
await answer(claude, await gateway.task({ ...ids, provider: "anthropic" }), [], { model, stream: true });

const d = await gateway.task({ ...ids, provider: "gemini", extraTools: [{ googleSearch: {} }] });
await d.handle(await google.models.generateContent({ model, contents: "Hi", config: { seed: 1, ...d.request.config } }));

const e = await gateway.task({ ...ids, provider: "gemini-interactions", extraTools: [{ type: "google_search" }] });
await e.handle(await google.interactions.create({ model, input: "Hi", ...e.request, generation_config: { seed: 1, ...e.request.generation_config } }));

const f = await gateway.task({ ...ids, provider: "bedrock", extraTools: [{ cachePoint: { type: "default" } }] });
await f.handle(await aws.send(new ConverseCommand({ modelId: model, ...f.request })));
const { stream } = await aws.send(new ConverseStreamCommand({ modelId: model, ...f.request }));
if (stream) await f.handle(stream);

const again = await gateway.task({ ...ids, provider: "anthropic", strict: false });
console.log(again.request.tools?.map((tool) => [tool.name, tool.strict]), f.request.toolConfig?.tools.length);

await f.handle(scriptedResponse("bedrock", { calls: [encodeCall(f, "get_order", { order_id: "ord_1" })] }));
const plain = await gateway.task(ids);
await plain.call({ id: "1", ...encodeCall(plain, "get_order", { order_id: "ord_1" }) });

// @ts-expect-error: another provider's response
await a.handle(await claude.messages.create({ model, max_tokens: 9, messages: [] }));
// @ts-expect-error: another provider's response
await d.handle(await openai.responses.create({ model, input: "Hi" }));
// @ts-expect-error: not awaited
await d.handle(google.models.generateContent({ model, contents: "Hi" }));
// @ts-expect-error: another provider's request
await claude.messages.create({ model, max_tokens: 9, messages: [], ...b.request });
// @ts-expect-error: another provider's messages
await openai.chat.completions.create({ model, messages: beta.messages });
encodeCall(a, "refund_payment", { payment_id: "pay_1" });
// @ts-expect-error: no such tool
encodeCall(a, "get_ordre", { order_id: "ord_1" });
// @ts-expect-error: not the tool's input
encodeCall(a, "get_order", { order_id: 1 });
// @ts-expect-error: the executor needs its context
await getOrder.run({ order_id: "ord_1" }, testContext());
`;

test("the documented code and other uses compile against the official SDKs without a cast", () => {
  const loops = codeOf("reference/provider-loops.md");
  expect(Object.keys(loops)).toEqual(MODEL_PROVIDERS.map((provider) => `${provider}.ts`));
  expect(Object.values(loops).join("")).not.toMatch(/\b(as|any)\b/);
  // The example's shop opens its database with this; only its type matters here.
  const opener =
    'export declare function openSqlite(path: string): Promise<import("node:sqlite").DatabaseSync>;';
  const root = tempProject({ ...loops, "uses.ts": USES, "runtime/ledger/open-sqlite.d.ts": opener }, SDKS);
  for (const path of ["generated", "executors", "example/shop"]) {
    cpSync(join(repository, path), join(root, path), { recursive: true });
  }
  expect(tsc(root)).toBe("");
});
