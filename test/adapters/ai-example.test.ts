import { aiTools } from "toolc/ai";
import { encodeCall } from "toolc/testing";
import { expect, onTestFinished, test } from "vitest";
import { Shop } from "../../example/shop/shop.js";
import { executors } from "../../executors/index.js";
import { tools } from "../../generated/index.js";
import { brief, testGateway } from "../support/gateway.js";
import { approvalResponse, codesIn, converse, resultsIn, scriptedModel } from "./ai-support.js";
import { ADA, REFUND } from "./doc-project.js";

test.each([
  ["openai", false],
  ["openai", true],
  ["openai-chat", false],
  ["openai-chat", true],
])("the example's story on %s, streamed: %s", async (provider, streamed) => {
  const shop = await Shop.open(":memory:");
  onTestFinished(() => shop.close());
  const { gateway, open } = testGateway(tools, {}, { executors });
  const turns = [];
  const { model, requests } = await scriptedModel(provider, turns);
  const messages = [];
  let approval = null;

  /** One request to the application: a new task object, and the model's next turns. */
  const play = async (id, message, ...script) => {
    const task = await open(id, { provider, principal: { id: "cus_7" }, context: { shop } });
    for (const turn of script)
      turns.push(
        typeof turn === "string" ? { text: turn } : { calls: turn.map((call) => encodeCall(task, ...call)) },
      );
    messages.push(typeof message === "string" ? { role: "user", content: message } : message);
    const answers = [];
    const onCall = (call) => {
      approval = call.approval ?? approval;
      answers.push(brief(call));
    };
    const { text, errors } = await converse(streamed, { model, messages, ...aiTools(task, { onCall }) });
    expect([errors, task.stop]).toEqual([[], undefined]);
    const shown = ({ function: inner, ...outer }) =>
      (({ name, description, parameters, strict }) => ({ name, description, parameters, strict }))(
        inner ?? outer,
      );
    expect(requests.at(-1).tools.map(shown)).toEqual(task.request.tools.map(shown));
    return [...answers, text];
  };

  expect(
    await play(
      "m1",
      "What have you delivered to me since September?",
      [["search_orders", { status: "deliverd", placed_after: "September" }]],
      [["search_orders", { status: "delivered", placed_after: "2026-08-31" }]],
      "Two orders.",
    ),
  ).toEqual(["rejected INVALID_ARGUMENTS", "succeeded", "Two orders."]);
  expect(JSON.parse(resultsIn(requests[1])[0]).error.issues).toHaveLength(2);

  expect(
    await play(
      "m2",
      "A cup in ord_1042 came broken.",
      [
        ["refund_payment", { ...REFUND, payment_id: "pay_1042" }],
        ["verify_customer", ADA],
      ],
      [["get_order", { order_id: "ord_1042" }]],
      [["refund_payment", REFUND]],
    ),
  ).toEqual(["succeeded", "rejected UNKNOWN_REFERENCE", "succeeded", "pending_approval", ""]);
  expect(approval).toMatchObject({ tool: "refund_payment", input: REFUND });

  await gateway.approve(approval.id, { by: "finance" });
  shop.loseNextResponse();
  expect(await play("m2", approvalResponse(messages), "I could not confirm it.")).toEqual([
    "outcome_unknown OUTCOME_UNKNOWN",
    "I could not confirm it.",
  ]);
  expect(codesIn(requests.at(-1)).at(-1)).toBe("OUTCOME_UNKNOWN");

  expect(await play("m3", "Then do it again.", [["refund_payment", REFUND]], "It did go through.")).toEqual([
    "succeeded replayed",
    "It did go through.",
  ]);
  expect(resultsIn(requests.at(-1)).at(-1)).toContain("not done again");
  expect(shop.rows("SELECT amount_cents FROM refunds")).toEqual([{ amount_cents: 600 }]);
});
