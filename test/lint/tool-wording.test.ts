import { describe, expect, test } from "vitest";
import { codesOf, lintExample, lintList } from "./support.js";

const text = (description) => ({ type: "string", description });
const input = (properties, required = []) => ({ input: { type: "object", required, properties } });
const byId = (name, purpose, more = {}) => ({
  name,
  purpose,
  ...input({ order_id: text("Id of the order.") }, ["order_id"]),
  ...more,
});
const write = { idempotency: "non_idempotent_write" };
const fails = (kind, message, repair) => ({ errors: { FAILED: { kind, message, repair } } });
const pair = (first, second) => input({ order_id: text(first), invoice_id: text(second) });
const getOrder = byId("get_order", "Read one order with its items, payments and shipping address.");
const refund = byId("refund_payment", "Refund part or all of a captured payment.", write);
const withOutput = { output: { type: "object", properties: { status: text("State.") } } };

// Each entry is the keys of a contract, or a list of such.
const CASES = {
  "vague-name": {
    found: [
      "handle_order",
      "do_stuff",
      "process",
      "order_helper",
      "get_data",
      "update_record",
      "run",
      "tool1",
      "doIt",
      "customer_ops",
      "execute_action",
      "get_info",
    ].map((name) => ({ name, purpose: "Cancel an order that has not been shipped." })),
    passed: [
      { name: "process_refund" },
      { name: "process_list" },
      { name: "run_query" },
      { name: "get_record", purpose: "Read one record of a table." },
    ],
  },
  "purpose-repeats-name": {
    found: [
      "Cancels an order.",
      "This tool cancels the given order.",
      "Order cancellation.",
      "Used for cancelling orders.",
      "Lets the user cancel an order.",
    ].map((purpose) => ({ name: "cancel_order", purpose, ...write })),
    passed: [
      { name: "cancel_order", purpose: "Cancel an unpaid order.", ...write },
      { name: "languages", purpose: "Get all languages" },
    ],
  },
  "confusable-tools": {
    found: [
      [getOrder, byId("lookup_order", "Look up an order and show what is in it.")],
      [getOrder, byId("find_purchase", "Find a purchase with its items and payments.")],
      [getOrder, byId("get_order_payments", "Read the payments of an order.")],
      [getOrder, byId("order_details", "Show an order's items and address.")],
      [
        byId("get_order_timeline", "Read the past scans and delays of a parcel."),
        byId("get_order_activity", "Show scans and delays for a parcel."),
      ],
      [getOrder, byId("get_order_v2", "Read an order.")],
      [refund, byId("issue_refund", "Give the customer money back for a captured payment.", write)],
      [refund, byId("return_money", "Refund a captured payment, in part or in full.", write)],
      [
        { name: "create_ticket", purpose: "Hand a problem over to the support staff.", ...write },
        { name: "open_case", purpose: "Pass a problem on to support staff.", ...write },
      ],
      [
        { name: "search_orders", purpose: "List the customer's orders, newest first." },
        { name: "list_orders", purpose: "List the orders of the customer." },
      ],
    ],
    passed: [
      [getOrder, byId("cancel_order", "Cancel an order.", write)],
      [getOrder, { name: "list_orders", purpose: "List the orders of the customer." }],
      [getOrder, byId("lookup_order", "Look up an archived order. For a recent one, call get_order.")],
      [
        byId("get_order_invoice", "Read the invoice of an order."),
        byId("get_order_label", "Read the label of an order."),
      ],
    ],
  },
  "unknown-mention": {
    found: [
      byId("get_order", "Read an order. Use lookup_customer first."),
      byId("get_order", "Read an order.", {
        useWhen: ["After track_parcel has said that it is lost."],
        ...withOutput,
      }),
      byId("get_order", "Read an order. Set include_items to see them."),
      byId("get_order", "Read an order. The `verbose` parameter adds the history."),
      byId("get_order", "Read the order with this orderId."),
      byId(
        "get_order",
        "Read an order.",
        fails("RESOURCE_NOT_FOUND", "No such order.", "Find the id with list_orders."),
      ),
      { name: "get_order", ...input({ order_id: text("As returned by the order_finder tool.") }) },
      { name: "get_order", ...input({ order_id: text("Ignored unless `customer_ref` is given.") }) },
    ],
    passed: [
      byId("get_order", "Read an order, such as ord_abc, by order_id."),
      byId("get_order", "Read an order. Pass the endCursor from the last page."),
      byId("get_order", "Read an order from read-only, up-to-date storage."),
    ],
  },
  "several-tools-in-one": {
    found: [
      input({ op: { type: "string", enum: ["cancel", "hold", "release"] } }, ["op"]),
      input({ mode: { type: "string", enum: ["create", "delete"] } }, ["mode"]),
      input({ action: text("What to do: view, reopen or close.") }, ["action"]),
      {
        input: {
          oneOf: ["create", "delete"].map((action) => input({ action: { const: action } }, ["action"]).input),
        },
      },
    ],
    passed: [
      input({ method: { type: "string", enum: ["GET", "POST", "DELETE"] } }),
      input({ mode: { type: "string", enum: ["fast", "deep"] } }, ["mode"]),
    ],
  },
  "exclusive-fields": {
    found: [
      pair("Give this or invoice_id, never both.", "Id."),
      pair("Id.", "Leave empty when order_id is set."),
      pair("Id.", "Only needed if the order id is unknown."),
      pair("Id.", "If both are given, order_id wins."),
      pair("Id.", "Don't send this along with order_id."),
      { purpose: "Read an order by either order_id or invoice_id.", ...pair("Id.", "Id.") },
      { purpose: "Read an order. Supply order_id or invoice_id.", ...pair("Id.", "Id.") },
    ],
    passed: [pair("Id.", "An invoice of the order that order_id names.")],
  },
  "redundant-fields": {
    found: [
      input({ amount_cents: { type: "integer" }, amount_euros: { type: "number" } }),
      input({ start_date: text("First."), end_date: text("Last."), duration_days: { type: "integer" } }),
      input({ only_read: { type: "boolean" }, only_unread: { type: "boolean" } }),
      input({ is_public: { type: "boolean" }, is_private: { type: "boolean" } }),
      input({ country: text("Name of the country."), country_code: text("Its code.") }),
    ],
    passed: [
      {
        name: "update_project",
        ...write,
        ...input({ project_id: text("Id."), project_name: text("New name.") }),
      },
    ],
  },
  "inconsistent-field": {
    found: [
      [
        { name: "get_order", ...input({ target: text("Language of the answer.") }) },
        {
          name: "get_parcel",
          ...input({ target: { type: "boolean", description: "Whether it counts towards the goal." } }),
        },
      ],
    ],
    passed: [
      [
        {
          name: "get_order",
          ...input({ status: { ...text("State of the order."), enum: ["paid", "unpaid"] } }),
        },
        {
          name: "get_parcel",
          ...input({ status: { ...text("State of the parcel."), enum: ["lost", "sent"] } }),
        },
      ],
      [
        { name: "get_order", ...input({ amount: { type: "number", description: "The sum, in USD." } }) },
        { name: "get_parcel", ...input({ amount: { type: "number", description: "Money owed." } }) },
      ],
    ],
  },
  "model-supplied-key": {
    found: [
      { ...write, ...input({ request_id: text("Generate a fresh UUID for each call.") }) },
      { ...write, ...input({ token: text("Lets the server ignore duplicate submissions.") }) },
      {
        ...write,
        ...input({ attempt_ref: text("Any unique string, so that the refund is not made twice.") }),
      },
      { ...write, ...input({ dedupeKey: text("A key.") }) },
    ],
    passed: [{ ...write, ...input({ request_id: text("Id of the pull request.") }) }],
  },
  "write-marked-read-only": {
    found: [
      { name: "ticket_delete" },
      { name: "refund_payment", purpose: "Give money back." },
      { name: "get_ticket", purpose: "Read a ticket and mark it as seen." },
      { name: "get_ticket", purpose: "Read a ticket. This also closes it." },
      { name: "get_voucher", purpose: "Read a voucher, creating one if there is none." },
      { name: "check_stock", purpose: "Check the stock and reserve the items." },
      { name: "get_or_create_cart" },
    ],
    passed: [
      { name: "get_refund", purpose: "Read a refund. It never changes the payment." },
      { name: "charge_history", purpose: "List the charges and refunds of a card." },
      { name: "get_order", purpose: "Read an order, to learn whether you can cancel it." },
      { name: "create_chart", purpose: "Generate a chart of the numbers." },
    ],
  },
  "unguarded-effect": {
    found: [
      { name: "send_payout", ...write },
      { name: "settle_up", purpose: "Charge the customer's card.", ...write },
      {
        name: "close_account",
        purpose: "Close an account. This cannot be undone.",
        idempotency: "idempotent_write",
      },
      { name: "delete_ticket", idempotency: "idempotent_write" },
      { name: "refund_payment", approval: "required", ...write },
      byId("pay_order", "Pay for an order.", {
        approval: "required",
        idempotency: { class: "non_idempotent_write", key: ["order_id"] },
      }),
    ],
    passed: [
      { name: "delete_ticket", approval: "required", ...write },
      { name: "delete_note", purpose: "Move a note to the trash.", ...write },
    ],
  },
  "unhelpful-error": {
    found: [
      fails("CONFLICT", "Something went wrong."),
      fails("CONFLICT", "The operation could not be completed."),
      fails("CONFLICT", "That didn't work."),
      fails("CONFLICT", "Error 500."),
      fails("INVALID_ARGUMENT", "The amount is too high."),
      fails("INVALID_ARGUMENT", "The amount is too high.", "Please check your input and resubmit."),
      fails("INVALID_ARGUMENT", "The amount is too high.", "Do better next time."),
    ],
    passed: [
      fails("CONFLICT", "The parcel has left."),
      fails("RESOURCE_NOT_FOUND", "No such order.", "Ask the customer for the id."),
    ],
  },
  "terminal-invites-retry": {
    found: [
      fails("CONFLICT", "The payment is disputed. Give it another go in a minute."),
      fails("NOT_AUTHORIZED", "Access denied; you may retry later."),
      fails("CONFLICT", "The card was declined. Try a different amount."),
      fails("CONFLICT", "The order is locked, but it might work if you wait."),
      fails("CONFLICT", "The order can no longer be changed.", "Try again."),
    ],
    passed: [
      fails("CONFLICT", "The card was declined. Do not try again."),
      fails("TEMPORARY_UNAVAILABLE", "The shop is down. Try again later."),
    ],
  },
};

const exampleOf = (entry) =>
  [entry]
    .flat()
    .map((keys) =>
      Object.entries({ name: "show_parcel", ...keys })
        .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
        .join("\n"),
    )
    .join("\n---\n");

describe.each(Object.entries(CASES))("%s", (rule, { found, passed }) => {
  test.each(found.map(exampleOf))("finds %j", async (example) => {
    expect(codesOf(await lintExample(example))).toContain(rule);
  });

  test.each(passed.map(exampleOf))("passes %j", async (example) => {
    expect(codesOf(await lintExample(example))).not.toContain(rule);
  });
});

test.each([
  [
    "French",
    "Rechercher les commandes du client.",
    "Délai en secondes",
    "Date au format jour, mois, année",
    "Identifiant du client",
  ],
  [
    "Spanish",
    "Busca los pedidos del cliente.",
    "Espera en segundos",
    "Fecha como día/mes/año",
    "Identificador",
  ],
  [
    "German",
    "Sucht die Bestellungen des Kunden.",
    "Wartezeit in Sekunden",
    "Datum als Tag.Monat.Jahr",
    "Kundennummer",
  ],
  [
    "Portuguese",
    "Procura os pedidos do cliente.",
    "Espera em segundos",
    "Data como dia/mês/ano",
    "Identificador do cliente",
  ],
  [
    "Polish",
    "Wyszukuje zamowienia klienta wedlug daty.",
    "Czas w sekundach",
    "Dzien, miesiac, rok",
    "Identyfikator klienta",
  ],
  ["Russian", "Ищет заказы клиента.", "Ожидание в секундах", "День, месяц, год", "Идентификатор клиента"],
  ["Chinese", "搜索客户的订单", "超时（秒）", "日期，年月日", "客户编号"],
  ["Japanese", "顧客の注文を検索します", "タイムアウト（秒）", "日付（年月日）", "顧客番号"],
])("%s gets no findings from rules that read English", async (_, description, timeout, date, customer) => {
  const properties = {
    timeout: { type: "integer", description: timeout },
    start_date: text(date),
    customer: text(customer),
  };
  expect(
    await lintList([{ name: "search_orders", description, inputSchema: { type: "object", properties } }]),
  ).toEqual([]);
});
