import { describe, expect, test } from "vitest";
import { codesOf, lintList } from "./support.js";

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

const CASES = {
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
    found: [tool({ aux: { type: "string" } }), tool({ carrier_type: { type: "string" } })],
    passed: [
      tool({ parcel_id: { type: "string" }, limit: { type: "integer" }, verbose: flag }),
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
      tool({}, { name: "manage_tabs", description: "List, open or close tabs." }),
    ],
  },
  "exclusive-fields": {
    found: [pair("Cannot be combined with invoice_id.")],
    passed: [pair("Overrides invoice_id."), pair("Give either this or invoice_id, or both.")],
  },
  "not-strict": { found: [tool(manyOptions, { strict: true })], passed: [tool(manyOptions)] },
  "tool-over-budget": { found: [wordy(1200)], passed: [wordy(810)] },
  "needs-contract": {
    found: [["order", "parcel", "ticket", "invoice"].map((noun) => tool({}, { name: `get_${noun}` }))],
    passed: [
      tool({}),
      ["order", "parcel", "ticket", "invoice"].map((noun) =>
        tool({}, { name: `get_${noun}`, description: `Helpful after a complaint about the ${noun}.` }),
      ),
    ],
  },
  "unknown-mention": {
    found: [tool({}, { description: "Read a shipment. Set page_size to see more." })],
    passed: [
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
  ["not-strict", tool(manyOptions, { strict: true }), "Take out 6 optional fields"],
])("the remedy of %s refuses no valid call: case %#", async (rule, listed, remedy) => {
  expect((await lintList([listed])).find(({ code }) => code === rule).remedy).toContain(remedy);
});
