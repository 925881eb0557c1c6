import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAgent } from "langchain";
import { toolcMiddleware } from "toolc/langchain";
import { encodeCall } from "toolc/testing";
import { expect, test } from "vitest";
import { codeOf } from "../providers/doc-code.js";
import { tsc } from "../support/command.js";
import { modelServer } from "../support/model-server.js";
import { codesIn } from "./ai-support.js";
import { ADA, docProject, REFUND } from "./doc-project.js";
import { chatModel, say } from "./langchain-support.js";

const USES = `
import { toolcMiddleware } from "toolc/langchain";
import { gateway, shop } from "./app.js";

const ids = { conversation: "c", id: "t", principal: { id: "u" }, context: { shop } };
toolcMiddleware(await gateway.task({ ...ids, provider: "anthropic" }), {
  onCall: ({ approval }) => approval?.tool === "refund_payment" && approval.input.amount_cents.toFixed(),
});
// @ts-expect-error The task has no provider.
toolcMiddleware(await gateway.task(ids));
`;

const ASKING = (app) =>
  app.replace('() => "allow"', '({ tool }) => (tool === "refund_payment" ? "ask" : "allow")');
const root = docProject({ ...codeOf("reference/adapters.md", "LangChain"), "uses.ts": USES });
writeFileSync(join(root, "app.ts"), ASKING(readFileSync(join(root, "app.ts"), "utf8")));
const load = (file) => import(join(root, file));
const { gateway, shop } = await load("app.ts");
const open = (conversation) =>
  gateway.task({ conversation, id: "t", principal: { id: "cus_7" }, provider: "openai", context: { shop } });
const ORDER = { name: "get_order", arguments: { order_id: "ord_1042" } };

test("the documented code compiles", () => {
  expect(tsc(root, { noPropertyAccessFromIndexSignature: false })).toBe("");
});

test("the agent asks about a refund, and then makes it", async () => {
  const task = await open("encoding");
  const turns = [
    [encodeCall(task, "verify_customer", ADA), ORDER],
    [encodeCall(task, "refund_payment", REFUND)],
  ];
  const { client, requests } = await modelServer("openai", [
    ...turns.map((calls) => ({ calls })),
    { text: "Done." },
  ]);
  const model = chatModel("openai", client.baseURL);
  const { answer } = await load("langchain-agent.ts");
  expect(await answer(model, "m1", "Refund me.")).toMatchObject([{ name: "refund_payment", args: REFUND }]);
  expect(await answer(model, "m1", [{ type: "approve" }])).toBe("Done.");
  expect(codesIn(requests[2])).toEqual(["ok", "ok", "ok"]);
});

test.each([
  [5, "Done."],
  [6, "Recursion limit"],
])("by default, an agent ends %i turns with: %s", async (count, end) => {
  const { client } = await modelServer("openai", [
    ...Array(count).fill({ calls: [ORDER] }),
    { text: "Done." },
  ]);
  const middleware = [toolcMiddleware(await open(`limit ${count}`))];
  const agent = createAgent({ model: chatModel("openai", client.baseURL), middleware });
  expect(await agent.invoke(say("Go.")).then(({ messages }) => messages.at(-1).text, String)).toContain(end);
});

test("the graph answers", async () => {
  const { client, requests } = await modelServer("openai", [{ calls: [ORDER] }, { text: "Delivered." }]);
  const { graphFor } = await load("langchain-graph.ts");
  const graph = graphFor(chatModel("openai", client.baseURL), await open("graph")).compile();
  const { messages } = await graph.invoke(say("Where is it?"));
  expect([messages.at(-1).text, codesIn(requests[1])]).toEqual(["Delivered.", ["ok"]]);
});
