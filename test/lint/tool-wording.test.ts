import { describe, expect, test } from "vitest";
import { codesOf, lintExample, lintFiles } from "./support.js";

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
const number = (description) => ({ type: "number", description });
const returns = (properties) => ({ name: "get_route", output: input(properties).input });
const takes = (properties) => ({ name: "estimate_fuel", ...input(properties) });
const withRole = input(
  Object.fromEntries(["id", "name", "title", "note", "role"].map((name) => [name, { type: "string" }])),
).input;
const SHOP = ["list_orders", "list_parcels", "list_invoices"].map((name) => ({ name }));
const needsWarehouse = (description) => ({
  name: "ship_order",
  ...input({ warehouse_id: text(description) }, ["warehouse_id"]),
});

// Each entry is the keys of a contract, or a list of such.
const CASES = {
  "vague-name": {
    found: [
      "do_stuff",
      "process",
      "get_data",
      "update_record",
      "run",
      "tool1",
      "doIt",
      "execute_action",
      "get_info",
    ].map((name) => ({ name, purpose: "Cancel an order that has not been shipped." })),
    passed: [
      ...["process_refund", "process_list", "run_query", "get_send_as", "send_email", "get_a_show"].map(
        (name) => ({ name }),
      ),
      { name: "get_record", purpose: "Read one record of a table." },
    ],
  },
  "misleading-name": {
    found: [
      ...[
        ["lock_door", "Locks the door. If it is already locked, unlocks it."],
        ["add_member", "Add a member. Can also remove one."],
        ["follow_user", "Follow a user. Calling it again unfollows them."],
        ["enable_alerts", "Turns alerts on or off."],
        ["mute_channel", "Toggles mute for a channel."],
        ["start_server", "Starts and stops the server."],
        ["create_domain", "Lists the domains of the account."],
      ].map(([name, purpose]) => ({ name, purpose, ...write })),
      { name: "add_tag", ...write, ...input({ action: { type: "string", enum: ["add", "remove"] } }) },
      { name: "add_stock", ...write, ...input({ quantity: number("A negative number removes stock.") }) },
      { name: "get_order", purpose: "Delete an order.", ...write },
      { name: "enable_alerts", purpose: "Disables the alerts of a user.", ...write },
      { name: "add_label", purpose: "Add or remove a label.", ...write },
      { name: "star_message", purpose: "Stars/unstars a message.", ...write },
      {
        name: "follow_user",
        ...write,
        ...input({ on: { type: "boolean", description: "False to unfollow." } }),
      },
    ],
    passed: [
      {
        name: "create_hook",
        ...write,
        ...input({ fresh: { type: "boolean", description: "True to drop all waiting events." } }),
      },
      { name: "add_label", purpose: "Add a label. To rename or remove one, ask the owner.", ...write },
      { name: "add_or_remove_label", purpose: "Add or remove a label.", ...write },
      { name: "create_token", purpose: "Get a token, creating it if need be.", ...write },
      { name: "add", purpose: "Return the sum of two numbers." },
      { name: "cleanup", purpose: "De-duplicate the orders.", ...write },
      { name: "delete_envvar", purpose: "Deletes the variable.", ...write },
      { name: "set_status", purpose: "Create or update a status.", ...write },
    ],
  },
  "missing-purpose": {
    found: [{ purpose: "TBD" }, { purpose: "show_parcel" }],
    passed: [{ purpose: "Show a parcel." }],
  },
  "purpose-repeats-name": {
    found: [
      "Cancels an order.",
      "This tool cancels the given order.",
      "Order cancellation.",
      "Used for cancelling orders.",
    ].map((purpose) => ({ name: "cancel_order", purpose, ...write })),
    passed: [{ name: "cancel_order", purpose: "Cancel an unpaid order.", ...write }],
  },
  "confusable-tools": {
    found: [
      [
        byId("get_invoice", "Get the invoice of an order, including tax."),
        byId("fetch_bill", "Get the invoice of an order, excluding tax."),
      ],
      [
        byId("export_report", "Export the sales report as CSV."),
        byId("download_report", "Export the sales report as PDF."),
      ],
      [
        byId("delete_order", "Delete an order. It is kept for 30 days.", write),
        byId("remove_order", "Erase it for good.", write),
      ],
      [getOrder, byId("get_order_payments", getOrder.purpose)],
      [getOrder, byId("order_details", "Show an order's items and address.")],
      [getOrder, byId("get_order_v2", "Read an order with its items.")],
      [
        byId("get_order_timeline", "Read the scans and delays of a parcel."),
        byId("get_order_activity", "Show scans and delays for a parcel."),
      ],
      [
        byId("get_order", "Read an order. It has totals."),
        byId("get_order_tree", "Read an order. Taxes are left out."),
      ],
      [
        { name: "get_orders", purpose: "Get the customer's orders." },
        { name: "list_orders", purpose: "List the orders of the customer." },
      ],
      [
        { name: "list_order", purpose: "List order." },
        { name: "list_orders", purpose: "List orders." },
      ],
      [
        { name: "get_weather", purpose: "Get the weather." },
        { name: "get_price", purpose: "Get the weather." },
      ],
    ],
    passed: [
      [
        byId("get_net_total", "Get the net total of an order."),
        byId("get_gross_total", "Get the gross total of an order."),
      ],
      [getOrder, byId("cancel_order", "Cancel an order.", write)],
      [getOrder, { name: "list_orders", purpose: "List the orders of the customer." }],
      [
        getOrder,
        byId("fetch_order", "Read one order with its items, from the archive. Else call get_order."),
      ],
      [
        byId("get_order_invoice", "Read the invoice of an order."),
        byId("get_order_label", "Read the label of an order."),
      ],
      [byId("add_tag", "Add a tag to an order.", write), byId("add_tags", "Add tags to an order.", write)],
      [
        byId("get_tags_for_task", "Read the tags of a task."),
        { name: "get_tasks_for_tag", purpose: "Read the tasks of a tag." },
      ],
      [4, 6].map((version) => ({
        name: `get_ipv${version}`,
        purpose: `Read the host's IPv${version} address.`,
      })),
      [byId("order_get_hook", "Get a hook."), { name: "shop_get_hook", purpose: "Get a hook." }],
    ],
  },
  "unknown-mention": {
    found: [
      byId("get_order", "Read an order. Use lookup_order first."),
      byId("get_order", "Read an order. Set include_items to see them."),
      byId("get_order", "Read an order. The `verbose` parameter adds the history."),
      [
        byId("get_order", "Read an order. Specify `order_id` or `tag`."),
        { name: "get_tag", ...input({ tag: text("A tag.") }) },
      ],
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
      byId("get_order", "Read an order. This is a read-only tool."),
      byId("get_order", "Read an order. The response's `link` parameter has the next page."),
    ],
  },
  "missing-input": {
    found: [{ purpose: "Show the specified parcel." }, byId("update_order", "Change an order.", write)],
    passed: [byId("get_order", "Show the specified order."), byId("cancel_order", "Cancel an order.", write)],
  },
  "id-without-source": {
    found: [
      [...SHOP, needsWarehouse("The id of the warehouse to use.")],
      [...SHOP, { ...needsWarehouse("Id."), name: "close_warehouse" }],
      [...SHOP, input({ agent: text("Internal id of the agent.") }, ["agent"])],
      [...SHOP, needsWarehouse("Id of the warehouse.")],
    ],
    passed: [
      [...SHOP, { name: "list_movies" }, input({ movie_id: text("Id.") }, ["movie_id"])],
      [...SHOP, needsWarehouse("From the delivery note.")],
      [...SHOP, needsWarehouse("Id."), { name: "list_warehouses" }],
      [
        ...SHOP,
        needsWarehouse("Id."),
        { name: "get_stock", output: input({ warehouse_id: text("Id.") }).input },
      ],
      [needsWarehouse("Id of the warehouse.")],
    ],
  },
  "unit-mismatch": {
    found: [
      [
        { name: "get_route", purpose: "Calculates the distance. The result is in km." },
        takes({ distance: number("In miles.") }),
      ],
      [returns({ distance_km: number() }), takes({ miles: number("Distance to drive.") })],
      [returns({ length: number("In km.") }), takes({ trip: number("Miles, as returned by get_route.") })],
      [returns({ weight: number("In kilograms.") }), takes({ max_weight: number("In pounds.") })],
      [
        { name: "get_route", purpose: "Returns the driving distance between two cities in km." },
        takes({ distance: number("Of the trip (miles).") }),
      ],
      [returns({ total_distance_km: number() }), takes({ distance: number("How far, in miles.") })],
      [
        { name: "get_route", purpose: "Get the distance between two cities in km." },
        takes({ distance_miles: number() }),
      ],
    ],
    passed: [
      [returns({ distance_km: number(), distance_miles: number() }), takes({ distance_miles: number() })],
      [returns({ distance_km: number() }), takes({ altitude_feet: number() })],
      [returns({ distance_km: number() }), { ...takes({ distance_miles: number() }), name: "miles_to_km" }],
    ],
  },
  "several-tools-in-one": {
    found: [
      input({ mode: { type: "string", enum: ["create", "delete"] } }, ["mode"]),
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
      pair("Id.", "Leave blank when using order_id."),
      pair("Id.", "Use this or order_id."),
      pair("Id.", "Mandatory whenever order_id is absent."),
      { purpose: "Read an order. You need an order id or an invoice id.", ...pair("Id.", "Id.") },
      pair("Id.", "Required if *order\\_id* is not given."),
      pair("Give this or invoice_id, never both.", "Id."),
      pair("Id.", "Leave empty when order_id is set."),
      pair("Id.", "Only needed if the order id is unknown."),
      pair("Id.", "Don't send this along with order_id."),
      { purpose: "Read an order by either order_id or invoice_id.", ...pair("Id.", "Id.") },
      { purpose: "Read an order. Supply order_id or invoice_id.", ...pair("Id.", "Id.") },
    ],
    passed: [pair("Id.", "An invoice of the order that order_id names.")],
  },
  "redundant-fields": {
    found: [
      input({ order_id: text("Id."), body_order_id: text("Id.") }),
      input({ user_id: { type: "string" }, user: input({ id: text("Id.") }).input }),
    ],
    passed: [
      input({ name: text("Old name."), body_name: text("New name.") }),
      input({ type: text("Of the order."), query_type: text("Of the search.") }),
    ],
  },
  "missing-values": {
    found: [input({ owner: withRole }, ["owner"])],
    passed: [input({ owner: withRole })],
  },
  "missing-unit": {
    found: [{ purpose: "Pay a bill.", ...write, ...input({ amount: number("The amount.") }) }],
    passed: [{ purpose: "Calculate compound interest.", ...input({ amount: number("The amount.") }) }],
  },
  "inconsistent-field": {
    found: [
      [takes({ day: text("As DD/MM/YYYY.") }), input({ day: text("As MM/DD/YYYY.") })],
      [takes({ timeout: number("In seconds.") }), input({ timeout: number("In milliseconds.") })],
      [takes({ page: number("Zero-based.") }), input({ page: number("1-based.") })],
    ],
    passed: [
      [takes({ topic: text("A topic.") }), input({ topic: { type: "boolean" } })],
      [takes({ amount: number("The sum, in USD.") }), input({ amount: number("Money owed.") })],
    ],
  },
  "model-supplied-secret": {
    found: [
      Array.from({ length: 21 }, (_, index) => ({
        name: `get_report_${index}`,
        ...input({ key: { type: "string" } }),
      })),
      input({ "X-Server-Token": text("The token.") }, ["X-Server-Token"]),
      input({ token: text("Authentication token.") }, ["token"]),
    ],
    passed: [
      input({ key: { type: "string" } }),
      input({ token: text("Marks the next page.") }, ["token"]),
      { name: "revoke_token", ...write, ...input({ access_token: text("The token.") }, ["access_token"]) },
      [
        returns({ access_token: text("A token.") }),
        input({ access_token: text("The token.") }, ["access_token"]),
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
    passed: [
      { ...write, ...input({ request_id: text("Id of the pull request.") }) },
      { ...write, ...input({ nonce: text("Stands for the card.") }) },
    ],
  },
  "write-marked-read-only": {
    found: [
      ...[
        "The message is marked as read.",
        "Each call writes an entry to the billing ledger.",
        "Afterwards it removes the message from the inbox.",
        "If none exists, a new one will be created.",
        "Also sends read receipts.",
        "Fetching a message removes it from the queue.",
        "When called, it resets the counter.",
      ].map((deed) => ({
        name: "get_message",
        purpose: `Read a message. It has a body. It has a date. ${deed}`,
      })),
      { name: "ticket_delete" },
      { name: "refund_payment", purpose: "Refund a payment." },
      {
        name: "get_ticket",
        purpose: "Read a ticket. It has notes. Notes are text. Reading it also deletes the draft.",
      },
      { name: "get_ticket", purpose: "Read a ticket and mark it as seen." },
      { name: "get_ticket", purpose: "Read a ticket. This also closes it." },
      { name: "get_voucher", purpose: "Read a voucher, creating one if there is none." },
      { name: "check_stock", purpose: "Check the stock and reserve the items." },
      { name: "get_or_create_cart" },
    ],
    passed: [
      { name: "get_log", purpose: "Read the log. Entries are deleted after 30 days." },
      { name: "get_page", purpose: "Read a page. It removes the markup from the text." },
      { name: "get_refund", purpose: "Read a refund. It never changes the payment." },
      { name: "charge_history", purpose: "List the charges and refunds of a card." },
      { name: "get_order", purpose: "Read an order, to learn whether you can cancel it." },
      { name: "get_diff_or_patch" },
      { name: "notify_new_available", purpose: "Check if there is news." },
      { name: "get_device", purpose: "Read a device, which assigns a firewall to a host." },
      { name: "get_setting", purpose: "Read a setting. Enabling the setting forwards mail." },
      { name: "create_chart", purpose: "Generate a chart of the numbers." },
    ],
  },
  "unguarded-effect": {
    found: [
      { name: "settle_up", purpose: "Charge the customer's card.", ...write },
      { name: "close_account", purpose: "Close an account. This cannot be undone.", ...write },
      { name: "delete_ticket", idempotency: "idempotent_write" },
    ],
    passed: [
      { name: "delete_ticket", approval: "required", ...write },
      { name: "refund_payment", approval: "none", ...write },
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
  const tool = {
    name: "search_orders",
    description,
    inputSchema: { type: "object", properties },
    annotations: { readOnlyHint: true },
  };
  expect(await lintFiles({ "tools.json": { tools: [tool] } }, "tools.json", "default")).toEqual([]);
});
