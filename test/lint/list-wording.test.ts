import { describe, expect, test } from "vitest";
import { codesOf, lintFiles, lintList } from "./support.js";

const text = (description) => ({ type: "string", description });
const object = (properties, required = []) => ({ type: "object", properties, required });
const tool = (properties, more = {}, required = []) => ({
  name: "show_parcel",
  description: "Read where a shipment is.",
  inputSchema: object(properties, required),
  ...more,
});
const pair = (description) => tool({ order_id: text(description), invoice_id: text("Id.") });
const flag = { type: "boolean" };
const manyOptions = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`flag_${index}`, flag]));
const wordy = (words) => tool({}, { description: "Read the order. ".repeat(words / 3) });
const called = (name, description, properties = { order_id: text("Id of the order.") }) =>
  tool(properties, { name, description }, Object.keys(properties));
const fields = (count, describe) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`part_${index}`, text(describe(index))]));
const brief = (index) => `Label printed in box ${index} of the customs form.`;
const getOrder = called("get_order", "Read an order with its items and payments.");
const others = ["parcel", "ticket"].map((noun) =>
  tool({}, { name: `get_${noun}`, description: `All of a ${noun}.` }),
);
const gift = { wrap: { type: "boolean", description: "Wrap it as a gift. Defaults to false." } };
const actions = (...members) => ({ action: { type: "string", enum: members }, id: text("Id.") });

const CASES = {
  "purpose-repeats-name": {
    found: [
      called("get_order", "Gets the order."),
      called("cancel_order", "Cancels an order."),
      called("search_orders", "Search orders."),
      called("create_label", "create_label"),
      called("create_label", "Create a label.", { aux: { type: "string" } }),
    ],
    passed: [
      called("create_label", "Create a new label."),
      called("list_depots", "List depots."),
      called("update_label", "Update a label.", fields(3, brief)),
      called("merge_draft_order", "Merge a draft order."),
    ],
  },
  "confusable-tools": {
    found: [[getOrder, called("fetch_order_details", "Retrieve the items and payments of an order.")]],
    passed: [
      [getOrder, called("get_order_payments", "Read the payments of an order.")],
      [getOrder, called("inspect_order", "Inspect an order with its items and payments.")],
      [getOrder, called("get_current_order", "Read the current order with its items and payments.", {})],
    ],
  },
  "several-tools-in-one": {
    found: [tool(actions("list", "create", "delete"), {}, ["action"])],
    passed: [
      tool(actions("get_scans", "get_route", "list_delays"), {}, ["action"]),
      tool({ action: { type: "string", enum: ["list", "select", "close"] }, index: flag }, {}, ["action"]),
      tool(actions("append", "replace", "update"), {}, ["action"]),
    ],
  },
  "enum-in-prose": {
    found: [
      tool({ speed: text("Shipping speed (standard, express, overnight)") }),
      tool({ category: text("One of box, tube, sack.") }),
      tool({ tone: text("Must be formal, casual or curt.") }),
    ],
    passed: [
      tool({ heading: text("Should be short, plain and unique.") }),
      tool({ handle: text("Allowed characters: lowercase, numbers, dots.") }),
      tool({ category: text("Shop category (books, toys or garden)") }),
      tool({ status: text("Examples follow. State: open, held, lost") }),
      tool({ include: { ...text("Any of scans, route, delays."), default: "scans,route" } }),
      tool(
        { include: text("Any of scans, route, delays.") },
        { description: "Read it. Join include with commas." },
      ),
    ],
  },
  "enum-disagrees": {
    found: [tool({ mode: { ...text("Use dry_run for a trial."), enum: ["soft", "hard"] } })],
    passed: [tool({ mode: { ...text("Use care when wiping a depot."), enum: ["soft", "hard"] } })],
  },
  "bound-in-prose": {
    found: ["Stops to plan (1-20).", "Recommended: 5 (max 20)."].map((description) =>
      tool({ stops: { type: "integer", description } }),
    ),
    passed: ["Typical number of stops (3-8).", "Stops; 3-8 works well.", "Use 3-8 for a short round."].map(
      (description) => tool({ stops: { type: "integer", description } }),
    ),
  },
  "missing-date-format": {
    found: [tool({ due_date: text("When it is due.") })],
    passed: [tool({ day: text("Shown above the round, for example Market day.") })],
  },
  "default-in-prose": {
    found: [tool(gift, { name: "create_order" })],
    passed: [
      tool(gift, { name: "update_order" }),
      tool(gift, { name: "configure_shop" }),
      tool(gift, { name: "order_options", description: "Create or change the options of an order." }),
    ],
  },
  "mixed-union": {
    found: [tool({ discount: { type: ["string", "number"], description: "A coupon or an amount." } })],
    passed: [
      tool({ project: { type: ["string", "number"], description: "Its id or slug." } }),
      tool({ limit: { type: ["string", "number"], description: "How many to list." } }),
      tool({ near: { anyOf: [text("A town."), { ...object({ x: flag }), description: "A point." }] } }),
    ],
  },
  "deep-nesting": {
    found: [tool({ a: object({ b: object({ c: object({ d: flag }) }) }) })],
    passed: [tool({ a: object({ on: flag, b: object({ on: flag, c: object({ on: flag, d: flag }) }) }) })],
  },
  "free-form-object": {
    found: [
      tool({ box: { type: "object", description: "It must have a width and a height." } }),
      tool({ address: { type: "object", description: "Where to ship." } }, {}, ["address"]),
    ],
    passed: [tool({ headers: { type: "object" } }, {}, ["headers"]), tool({ metadata: { type: "object" } })],
  },
  "missing-field-description": {
    found: [
      tool({ aux: { type: "string" } }),
      tool({ carrier_type: { type: "string" } }),
      tool({ box: object({ aux: { type: "string" } }) }),
    ],
    passed: [
      tool({ parcel_id: { type: "string" }, limit: { type: "integer" }, verbose: flag }),
      [tool({ depot: { type: "string" } }), tool({}, { name: "list_depots" })],
      [tool({ aux: { type: "string" } }), tool({ aux: text("Extra columns.") }, { name: "list_scans" })],
      tool(
        { depot: { type: "string" } },
        { description: "Read the parcels at one depot, given by its code." },
      ),
    ],
  },
  "vague-name": {
    found: ["do_stuff", "get_data", "manage_parcel"].map((name) => tool({}, { name })),
    passed: [
      tool({}, { name: "search" }),
      tool({}, { name: "tab_manager", description: "List, open or close tabs." }),
      tool({}, { name: "deal_note_create", description: "Add a note to a sale." }),
      ["find", "ls", "cat"].map((name) => tool({}, { name })),
      tool({}, { name: "manage_tabs", description: "List, open or close tabs." }),
    ],
  },
  "exclusive-fields": {
    found: [pair("Cannot be combined with invoice_id.")],
    passed: [pair("Overrides invoice_id."), pair("Give either this or invoice_id, or both.")],
  },
  "not-strict": { found: [tool(manyOptions, { strict: true })], passed: [tool(manyOptions)] },
  "tool-over-budget": {
    found: [
      wordy(1200),
      tool(fields(40, () => `${brief(1)} ${brief(2)} ${brief(3)}`)),
      tool({}, { inputSchema: { ...object({}), $defs: { form: object(fields(80, brief)) } } }),
      tool(fields(200, brief)),
    ],
    passed: [
      wordy(810),
      tool(fields(80, brief)),
      tool(
        {},
        {
          inputSchema: {
            ...object({ form: { $ref: "#/$defs/form" } }),
            $defs: { form: object(fields(80, brief)) },
          },
        },
      ),
    ],
  },
  "needs-contract": {
    found: [
      ["order", "parcel", "ticket", "invoice"].map((noun) => tool({}, { name: `get_${noun}` })),
      called("refund_order", "Refund an order in full."),
      called("delete_account", "Delete an account."),
      called("send_sms", "Text a customer.", { message: text("What to say.") }),
      tool({ api_key: text("For the carrier.") }),
      tool({ passport_number: text("For customs.") }),
    ],
    passed: [
      [getOrder, called("list_depots", "List the depots of a town."), ...others],
      called("write_file", "Store a file.", { content: text("Its text."), title: text("Its title.") }),
      called("delete_tag", "Take a tag off an order."),
      tool({ street: text("Where to look for a depot."), key: text("Key to store it under in the secret.") }),
      tool({}),
      ["order", "parcel", "ticket", "invoice"].map((noun) =>
        tool({}, { name: `get_${noun}`, description: `Helpful after a complaint about the ${noun}.` }),
      ),
    ],
  },
  "unknown-mention": {
    found: [
      tool({}, { description: "Read a shipment. Set page_size to see more." }),
      tool({}, { description: "Read a shipment. Use the `track` tool first." }),
    ],
    passed: [
      tool({}, { name: "show-parcel", description: "This is a read-only tool for shipments." }),
      tool({}, { description: "Read a shipment, as the `verbose` flag of the scanner does." }),
      tool({ view: text("What to show. Use 'show_everything' for a full parcel.") }),
      [
        tool({}, { description: "Read a shipment. In the next step, pass page_size to see more." }),
        tool({ page_size: { type: "integer" } }, { name: "list_scans" }),
      ],
    ],
  },
};

describe.each(Object.entries(CASES))("%s in a list", (rule, { found, passed }) => {
  test.each(found.map((tools) => [[tools].flat()]))("finds case %#", async (tools) => {
    expect(codesOf(await lintList(tools))).toContain(rule);
  });

  test.each(passed.map((tools) => [[tools].flat()]))("passes case %#", async (tools) => {
    expect(codesOf(await lintList(tools))).not.toContain(rule);
  });
});

test.each([
  [
    "enum-in-prose",
    tool({ kinds: { type: "array", items: { type: "string" }, description: "Any of box, tube, sack." } }),
    'Add `enum: ["box", "tube", "sack"]` to its `items`.',
  ],
  ["enum-in-prose", tool({ reason: text("One of late, wrong item, lost.") }), "as the tool spells them"],
  [
    "exclusive-fields",
    pair("Cannot be combined with invoice_id."),
    "`not: { required: [order_id, invoice_id] }`",
  ],
  ["exclusive-fields", pair("Required unless invoice_id is given."), "`anyOf: "],
  [
    "exclusive-fields",
    tool({ all: { ...flag, description: "Cannot be combined with order_id." }, order_id: text("Id.") }),
    "State in the schema",
  ],
  ["not-strict", tool(manyOptions, { strict: true }), "Take out 20 of them"],
])("the remedy of %s refuses no valid call: case %#", async (rule, listed, remedy) => {
  expect((await lintList([listed])).find(({ code }) => code === rule).remedy).toContain(remedy);
});

test("a rule that is given a severity also reports what the summary leaves out", async () => {
  const files = {
    "toolc.yaml": "lint: { rules: { unbounded-string: warning } }",
    "tools.json": [called("write_file", "Store a file.", { content: text("Its text.") })],
  };
  expect(codesOf(await lintFiles(files, "tools.json"))).toContain("unbounded-string");
});
