import { createGateway, memoryLedger } from "toolc/runtime";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { Shop } from "../../example/shop/shop.js";
import { executors } from "../../executors/index.js";
import { tools } from "../../generated/index.js";
import { brief, send, told } from "../support/gateway.js";

const ADDRESS = {
  recipient: "Ada",
  street: "Other Road 9",
  city: "Hamburg",
  postal_code: "20095",
  country: "DE",
};
const refund = (payment_id, amount_cents = 500) => ({
  payment_id,
  amount_cents,
  reason: "late",
  destination: "store_credit",
});
const voucher = { order_id: "ord_1042", benefit: { kind: "percent", percent: 10 } };
const ticket = { subject: "Lost", summary: "The parcel is lost.", labels: { carrier: "post" } };
const details = (name) => ({ email: `${name}@example.com`, postal_code: "10115" });
const CUSTOMERS = { ada: "cus_7", ben: "cus_8", cleo: "cus_9" };

let shop = null;
let gateway = null;
beforeEach(async () => {
  shop = await Shop.open(":memory:");
  gateway = createGateway({
    tools,
    executors,
    authorize: () => "allow",
    ledger: memoryLedger(),
    onError: () => {},
    limits: { backoffMs: 1 },
  });
  onTestFinished(() => gateway.close().then(() => shop.close()));
});

/** Makes calls as a customer who has been verified and has read these orders, approving what needs it. */
async function deskOf(name, orders = [], more = {}) {
  const task = await gateway.task({
    conversation: "c",
    id: "t",
    principal: { id: CUSTOMERS[name] },
    context: { shop },
    ...more,
  });
  const call = async (tool, input) => {
    const first = await send(task, tool, input);
    if (!first.approval) return first;
    await gateway.approve(first.approval.id, { by: "finance" });
    return send(task, tool, input, first.id);
  };
  if (orders.length > 0) await call("verify_customer", details(name));
  for (const order_id of orders) await call("get_order", { order_id });
  return call;
}

const FAILURES = [
  ["verify_customer", "DETAILS_DO_NOT_MATCH", "ada", [], details("eve")],
  ["verify_customer", "ACCOUNT_LOCKED", "ben", [], details("ben")],
  ["get_order", "ORDER_NOT_FOUND", "ada", [], { order_id: "ord_2001" }],
  ["get_order", "SHOP_UNAVAILABLE", "ada", [], { order_id: "ord_1042" }],
  ["get_ticket", "TICKET_NOT_FOUND", "ada", [], { ticket_id: "tkt_1" }],
  ["cancel_order", "ALREADY_SHIPPED", "ada", ["ord_1040"], { order_id: "ord_1040" }],
  [
    "change_shipping_address",
    "ALREADY_SHIPPED",
    "ada",
    ["ord_1042"],
    { order_id: "ord_1042", address: ADDRESS },
  ],
  ["refund_payment", "AMOUNT_TOO_HIGH", "ada", ["ord_1042"], refund("pay_81", 6901)],
  ["refund_payment", "PAYMENT_DISPUTED", "ada", ["ord_1040"], refund("pay_79")],
  ["refund_payment", "FRAUD_REVIEW", "cleo", ["ord_2001"], refund("pay_95")],
];

describe("the example's executors", () => {
  it.each(FAILURES)("%s reports %s and changes nothing", async (tool, code, name, orders, input) => {
    const call = await deskOf(name, orders);
    shop.change("UPDATE settings SET in_maintenance = ?", Number(code === "SHOP_UNAVAILABLE"));
    const before = shop.row("SELECT total_changes()");
    expect(told(await call(tool, input)).code).toBe(code);
    expect(shop.row("SELECT total_changes()")).toEqual(before);
  });

  it("have no declared error that is not tried above", async () => {
    const loaded = await Promise.all(Object.values(tools).map((tool) => tool.load()));
    const declared = loaded.flatMap(({ definition: { name, policy } }) =>
      policy.errors.map(({ code }) => `${name} ${code}`),
    );
    expect(FAILURES.map(([tool, code]) => `${tool} ${code}`).sort()).toEqual(declared.sort());
  });

  it("list only the customer's own orders, and only declared fields", async () => {
    const call = await deskOf("ada");
    const { output } = await call("search_orders", { placed_after: "2026-09-14", limit: 2 });
    expect(output.orders.map(({ id, total_cents }) => [id, total_cents])).toEqual([
      ["ord_1043", 1700],
      ["ord_1042", 6900],
    ]);
    expect((await call("get_order", { order_id: "ord_1043" })).result).not.toMatch(/cus_7|Ring twice/);
  });

  it("act on no other customer's id, even one that the application vouched for", async () => {
    const call = await deskOf("ada", ["ord_1042"], { known: ["ord_2001", "pay_95"] });
    expect(brief(await call("cancel_order", { order_id: "ord_2001" }))).toBe("rejected CHECK_FAILED");
    expect(brief(await call("refund_payment", refund("pay_95")))).toBe("rejected CHECK_FAILED");
  });

  it("keep, clear or set the courier's note, and cancel", async () => {
    const call = await deskOf("ada", ["ord_1043"]);
    const order = () => shop.row("SELECT * FROM orders WHERE id = 'ord_1043'");
    for (const [courier_note, kept] of [
      [undefined, "Ring twice."],
      [null, null],
      ["Knock.", "Knock."],
    ]) {
      await call("change_shipping_address", { order_id: "ord_1043", address: ADDRESS, courier_note });
      expect(order()).toMatchObject({ courier_note: kept, shipping_address: JSON.stringify(ADDRESS) });
    }
    await call("cancel_order", { order_id: "ord_1043" });
    expect(order().status).toBe("cancelled");
  });

  it("read back a ticket", async () => {
    const call = await deskOf("ada");
    const { output } = await call("create_ticket", ticket);
    expect((await call("get_ticket", output)).output).toEqual({
      subject: "Lost",
      state: "open",
      labels: ticket.labels,
    });
  });

  describe.each([
    ["refund_payment", refund("pay_81", 6900), "refunds", "outcome_unknown"],
    ["grant_voucher", voucher, "vouchers", "succeeded"],
    ["create_ticket", ticket, "tickets", "outcome_unknown"],
  ])("%s", (tool, input, table, afterLoss) => {
    const count = () => shop.rows(`SELECT * FROM ${table}`).length;

    it("acts once when its response is lost", async () => {
      const call = await deskOf("ada", ["ord_1042"]);
      shop.loseNextResponse();
      expect((await call(tool, input)).state).toBe(afterLoss);
      expect([brief(await call(tool, input)), count()]).toEqual(["succeeded replayed", 1]);
    });

    it("reconciles truthfully, and acts once for each key", async () => {
      const { run, reconcile } = executors[tool];
      const ctx = { principal: { id: "cus_7" }, context: { shop }, idempotencyKey: "k" };
      const full = { priority: "low", valid_days: 7, ...input };
      expect(await reconcile(full, ctx)).toEqual({ state: "failed" });
      const output = await run(full, ctx);
      expect([await run(full, ctx), count()]).toEqual([output, 1]);
      expect(await reconcile(full, ctx)).toEqual({ state: "succeeded", output });
    });
  });
});
