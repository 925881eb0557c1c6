import { deepStrictEqual } from "node:assert";
import type { Sandboxes } from "toolc/testing";
import { Shop } from "../example/shop/shop.js";
import type { Context } from "../executors/context.js";
import type { RefundPaymentInput, Tools } from "../generated/index.js";

/** Every tool gets a shop of its own, with the sample data. */
const shop = {
  principal: { id: "cus_7" },
  setUp: async (): Promise<Context> => ({ shop: await Shop.open(":memory:") }),
  snapshot: ({ shop }: Context): unknown =>
    Object.fromEntries(
      shop
        .rows<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'")
        .map(({ name }) => [name, shop.rows(`SELECT * FROM ${name}`)]),
    ),
  tearDown: ({ shop }: Context): void => shop.close(),
};

/** For `verify`: the query must give this one row. */
const finds =
  (sql: string, row: object) =>
  ({ shop }: Context): void =>
    deepStrictEqual(structuredClone(shop.rows(sql)), [row]);

const ada = { email: "ada@example.com", postal_code: "10115" };
const address = {
  recipient: "Ada Example",
  street: "Other Road 9",
  city: "Hamburg",
  postal_code: "20095",
  country: "DE",
};
const refund: RefundPaymentInput = {
  payment_id: "pay_81",
  amount_cents: 500,
  reason: "damaged",
  destination: "original_method",
};

export const sandboxes: Sandboxes<Tools, Context> = {
  cancel_order: {
    ...shop,
    succeeds: [
      {
        input: { order_id: "ord_1043" },
        output: { status: "cancelled" },
        verify: finds("SELECT id FROM orders WHERE status = 'cancelled'", { id: "ord_1043" }),
      },
    ],
    fails: { ALREADY_SHIPPED: { input: { order_id: "ord_1040" } } },
  },
  change_shipping_address: {
    ...shop,
    succeeds: [
      {
        input: { order_id: "ord_1043", address, courier_note: "Leave it with the neighbours." },
        output: { shipping_address: address },
      },
      {
        input: { order_id: "ord_1043", address, courier_note: null },
        verify: finds("SELECT courier_note FROM orders WHERE id = 'ord_1043'", { courier_note: null }),
      },
    ],
    fails: { ALREADY_SHIPPED: { input: { order_id: "ord_1040", address } } },
  },
  // With no calls of their own, these two run their contracts' examples.
  create_ticket: shop,
  grant_voucher: shop,
  get_order: {
    ...shop,
    succeeds: [
      {
        input: { order_id: "ord_1042" },
        output: { id: "ord_1042", payments: [{ id: "pay_81", amount_cents: 6900, refundable_cents: 6900 }] },
      },
      { input: { order_id: "ord_1043" }, output: { id: "ord_1043", status: "unpaid" } },
    ],
    fails: {
      // It exists, but is another customer's.
      ORDER_NOT_FOUND: { input: { order_id: "ord_2001" } },
      SHOP_UNAVAILABLE: {
        input: { order_id: "ord_1042" },
        arrange: ({ shop }) => shop.change("UPDATE settings SET in_maintenance = 1"),
      },
    },
  },
  get_ticket: {
    ...shop,
    succeeds: [
      {
        arrange: ({ shop }) =>
          shop.change(
            "INSERT INTO tickets VALUES (1, 'key', 'cus_7', 'Late', 'Very late.', 'normal', '{}', 'open')",
          ),
        input: { ticket_id: "tkt_1" },
        output: { subject: "Late", state: "open" },
      },
    ],
    fails: { TICKET_NOT_FOUND: { input: { ticket_id: "tkt_404" } } },
  },
  refund_payment: {
    ...shop,
    succeeds: [
      {
        input: { ...refund, note: "Handle came off." },
        output: { refund_id: "ref_1" },
        verify: finds("SELECT payment_id, amount_cents FROM refunds", {
          payment_id: "pay_81",
          amount_cents: 500,
        }),
      },
    ],
    fails: {
      AMOUNT_TOO_HIGH: { input: { ...refund, amount_cents: 6901, note: "Goodwill on top." } },
      PAYMENT_DISPUTED: { input: { ...refund, payment_id: "pay_79" } },
      FRAUD_REVIEW: { input: { ...refund, payment_id: "pay_95" }, principal: { id: "cus_9" } },
    },
    upgrades: [
      {
        version: 1,
        input: { payment_id: "pay_81", amount: 19.99, reason: "broken" },
        becomes: { amount_cents: 1999, reason: "damaged" },
      },
    ],
  },
  search_orders: {
    ...shop,
    succeeds: [
      {
        input: { status: "unpaid", limit: 5 },
        output: {
          orders: [{ id: "ord_1043", status: "unpaid", placed_on: "2026-11-20", total_cents: 1700 }],
        },
      },
      { input: { status: "paid", limit: 5 }, output: { orders: [] } },
    ],
  },
  verify_customer: {
    ...shop,
    succeeds: [{ input: ada, output: { customer_id: "cus_7", first_name: "Ada" } }],
    fails: {
      DETAILS_DO_NOT_MATCH: { input: { email: "eve@example.com", postal_code: "99999" } },
      ACCOUNT_LOCKED: { input: { ...ada, email: "ben@example.com" }, principal: { id: "cus_8" } },
    },
  },
};
