import { join } from "node:path";
import { setDefaultOpenAIClient } from "@openai/agents";
import { encodeCall } from "toolc/testing";
import { expect, test } from "vitest";
import { codeOf } from "../providers/doc-code.js";
import { tsc } from "../support/command.js";
import { scriptedModel } from "./agents-support.js";
import { codesIn } from "./ai-support.js";
import { ADA, docProject, REFUND } from "./doc-project.js";

const USES = `
import { Agent, tool } from "@openai/agents";
import { agentTools } from "toolc/agents";
import { z } from "zod";
import { gateway, shop } from "./app.js";

const ids = { conversation: "c", id: "t", principal: { id: "u" }, context: { shop } };
const own = agentTools(await gateway.task({ ...ids, provider: "openai-chat" }), {
  model: "m",
  onCall: ({ approval }) => approval?.tool === "refund_payment" && (approval.input.amount_cents satisfies number),
});
const weather = tool({ name: "weather", description: "", parameters: z.object({}), execute: () => "Rain." });
const asking = own.tools.map((one) => ({ ...one, needsApproval: async () => true }));
new Agent<{ user: string }>({ name: "a", ...own, tools: [...asking, weather] });
new Agent({ name: "a", ...own, outputType: z.object({ answer: z.string() }) });
// @ts-expect-error: the SDK's models do not speak this API
agentTools(await gateway.task({ ...ids, provider: "anthropic" }), { model: "m" });
// @ts-expect-error: no model
agentTools(await gateway.task({ ...ids, provider: "openai" }), {});
`;

const root = docProject({
  "support-agent.ts": codeOf("reference/adapters.md", "The OpenAI Agents SDK")["support-agent.ts"],
  "uses.ts": USES,
});

test("the documented code and other uses compile", () => {
  expect(tsc(root, { noPropertyAccessFromIndexSignature: false })).toBe("");
});

test("the sample finds a model by its name, and refunds once after an approval", async () => {
  const { gateway, shop } = await import(join(root, "app.ts"));
  const { answer, decide } = await import(join(root, "support-agent.ts"));
  const ids = { conversation: "c42", id: "m1", principal: { id: "cus_7" }, context: { shop } };
  const task = await gateway.task({ ...ids, provider: "openai" });
  const calls = [
    encodeCall(task, "verify_customer", ADA),
    encodeCall(task, "get_order", { order_id: "ord_1042" }),
    encodeCall(task, "refund_payment", REFUND),
  ];
  const { client, requests } = await scriptedModel("openai", [{ calls }, { text: "Refunded." }]);
  setDefaultOpenAIClient(client);
  const { state, interruptions } = await answer("m1", "A cup came broken.");
  expect(interruptions.map(({ name }) => name)).toEqual([calls[2].name]);
  expect((await decide("m1", state.toString(), true)).finalOutput).toBe("Refunded.");
  expect([requests[1].model, codesIn(requests[1])]).toEqual(["gpt-5", ["ok", "ok", "ok"]]);
  expect(shop.rows("SELECT amount_cents FROM refunds")).toEqual([{ amount_cents: 600 }]);
});
