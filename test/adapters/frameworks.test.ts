import { join } from "node:path";
import { expect, test } from "vitest";
import { tsc } from "../support/command.js";
import { codesIn, scriptedModel } from "./ai-support.js";
import { docProject } from "./doc-project.js";

const USES = `
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { generateText, isStepCount, type LanguageModel, streamText, tool, ToolLoopAgent } from "ai";
import { aiTools } from "toolc/ai";
import { mcpServer } from "toolc/mcp";
import { inputSchema } from "toolc/runtime";
import { z } from "zod";
import { gateway, shop } from "./app.js";
import { type GetOrderInput, tools } from "./generated/index.js";

declare const model: LanguageModel;
const ids = { conversation: "c", id: "t", principal: { id: "u" }, context: { shop } };
const task = await gateway.task({ ...ids, provider: "anthropic" });
const options = aiTools(task, { prepareStep: ({ stepNumber }) => ({ temperature: stepNumber }), onCall: (call) => call.approval?.tool });
const weather = tool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => city.length });
const mixed = await generateText({ model, prompt: "", ...options, tools: { ...options.tools, weather }, stopWhen: [options.stopWhen, isStepCount(3)] });
for (const part of mixed.staticToolResults) {
  if (part.toolName === "weather") part.output satisfies number;
  if (part.toolName !== "refund_payment") continue;
  part.output.refund_id satisfies string;
  part.input.amount_cents satisfies number;
  // @ts-expect-error: a strict model sends null for what it leaves out
  part.input.note satisfies string | undefined;
  // @ts-expect-error: another tool's field
  part.output.ticket_id;
}
for await (const part of streamText({ model, prompt: "", ...aiTools(task) }).stream) {
  if (part.type === "tool-result" && !part.dynamic && part.toolName === "get_order") part.output.id satisfies string;
}
new ToolLoopAgent({ model, ...aiTools(task) });
// @ts-expect-error: no provider
aiTools(await gateway.task(ids));

// @ts-expect-error: no principal
mcpServer(gateway, { context: () => ({ shop }) });
// @ts-expect-error: the executors need a context
mcpServer(gateway, { principal: () => ({ id: "u" }) });

const schema = await inputSchema(tools.get_order);
schema satisfies StandardSchemaV1<GetOrderInput> & StandardJSONSchemaV1<GetOrderInput>;
tool({ inputSchema: schema, execute: ({ order_id }) => order_id satisfies string });
`;

const root = docProject({ "uses.ts": USES });
const load = (file) => import(join(root, file));

test("the documented code and other uses compile, typed by tool", () => {
  expect(tsc(root, { noPropertyAccessFromIndexSignature: false })).toBe("");
});

test("the AI SDK sample answers", async () => {
  const { answer } = await load("ai-sdk.ts");
  const calls = [{ name: "get_order", arguments: { order_id: "ord_1042" } }];
  const { model, requests } = await scriptedModel("openai-chat", [{ calls }, { text: "Delivered." }]);
  const messages = [{ role: "user", content: "Where is it?" }];
  expect([await answer(model, messages, "m1"), codesIn(requests[1]), messages.length]).toEqual([
    "Delivered.",
    ["ok"],
    4,
  ]);
});
