import { join } from "node:path";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { OpenAIResponsesModel, setTracingDisabled } from "@openai/agents";
import { encodeCall } from "toolc/testing";
import { expect, test } from "vitest";
import { tsc } from "../support/command.js";
import { modelServer } from "../support/model-server.js";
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
const { gateway, shop } = await load("app.ts");
const open = (id, provider) =>
  gateway.task({ provider, conversation: id, id, principal: { id: "cus_7" }, context: { shop } });
const tickets = (subject) => shop.rows("SELECT * FROM tickets WHERE subject = ?", subject).length;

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

test("the OpenAI Agents sample repairs, writes once and stops", async () => {
  setTracingDisabled(true);
  const task = await open("agents", "openai");
  const ticket = encodeCall(task, "create_ticket", {
    subject: "agents",
    summary: "Lost.",
    labels: { carrier: "post" },
  });
  const wrong = encodeCall(task, "search_orders", { status: "deliverd" });
  const turns = [[wrong], [ticket, ticket], [wrong]].map((calls) => ({ calls }));
  const { client, requests } = await modelServer("openai", turns);
  const { answer } = await load("agents.ts");
  expect(await answer(new OpenAIResponsesModel(client, "m"), task, "Help.")).toBe(
    "The model made the same mistake again.",
  );
  expect([codesIn(requests[2]), tickets("agents")]).toEqual([["INVALID_ARGUMENTS", "ok", "ok"], 1]);
  expect(requests[0].tools).toMatchObject(task.request.tools);
});

test("the LangChain sample shows the contract, gives feedback and writes once", async () => {
  const tools = await (await load("langchain.ts")).langchainTools(await open("langchain"));
  const ticket = tools.find(({ name }) => name === "create_ticket");
  expect(convertToOpenAITool(ticket).function).toMatchObject({
    description: expect.stringContaining("Hand a problem over"),
    parameters: { type: "object", required: ["subject", "summary"] },
  });
  const invoke = async (id, args) =>
    JSON.parse((await ticket.invoke({ type: "tool_call", id, name: ticket.name, args })).content);
  expect((await invoke("1", { subject: "langchain" })).error.issues).toMatchObject([{ path: "summary" }]);
  const first = await invoke("2", { subject: "langchain", summary: "Lost." });
  expect(await invoke("3", { subject: "langchain", summary: "Lost." })).toMatchObject({
    replayed: true,
    result: first,
  });
  expect(tickets("langchain")).toBe(1);
});
