import { describe, expect, test } from "vitest";
import { codesOf, lintExample, lintList } from "./support.js";

const text = (description, more = {}) => ({ type: "string", description, ...more });
const number = (description) => ({ type: "number", description });
const object = (properties, required = []) => ({ type: "object", properties, required });
const tool = (name, description, properties = {}, required = []) => ({
  name,
  description,
  inputSchema: object(properties, required),
});
const parcel = (properties, required = []) =>
  tool("show_parcel", "Read where a shipment is.", properties, required);
const editing = (field) => tool("update_parcel", "Change a parcel.", { field });
const measuring = (name, properties) => ({ ...tool(name, "Read it."), outputSchema: object(properties) });
const coupons = ["get_coupon", "delete_coupon"].map((name) => tool(name, "Coupons of the shop."));
const shop = ["list_orders", "list_parcels"].map((name) => tool(name, "Show all."));
const many = Array.from({ length: 12 }, (_, index) => tool(`get_page_${index}`, "Read it."));
const depot = tool("get_depot", "Read a depot.", { depot_id: text("Id.") });

// Each entry is a listed tool, or a list of them.
const CASES = {
  "shared-purpose": {
    found: [coupons, ["get_coupon", "delete_coupon"].map((name) => tool(name, "Fetch a coupon."))],
    passed: [["get_coupon", "fetch_voucher"].map((name) => tool(name, "Coupons of the shop."))],
  },
  "confusable-tools": {
    passed: [
      [
        tool("depots_get_label", "Read the label of a depot.", { id: text("Id.") }),
        tool("depots_list_labels", "Read the labels of a depot."),
      ],
      [
        tool("update_label", "Change a label.", { id: text("Id."), text: text("Text.") }, ["id", "text"]),
        tool("patch_label", "Change part of a label.", { id: text("Id."), text: text("Text.") }, ["id"]),
      ],
      coupons,
      [tool("get_label", "Read a label."), tool("get_label_v2", "Read a label. It is deprecated.")],
      [
        tool("clerk_set_clerk", "Make a driver or a packer a clerk."),
        tool("clerk_set_packer", "Make a driver or a clerk a senior packer."),
      ],
      ["depot", "route"].map((thing) =>
        tool(`${thing}_search`, `Search by text. Ends with ${thing.length}${thing[0]}.`, {
          query: text(`Words in the ${thing}.`),
        }),
      ),
    ],
  },
  "deprecated-without-successor": {
    found: [tool("get_label", "Read a label. This endpoint is deprecated.")],
    passed: [
      tool("get_label", "Deprecated: use get_slip."),
      tool("list_fonts", "List fonts, deprecated ones too."),
    ],
  },
  "default-on-update": {
    found: [
      editing(text("The speed of the parcel.", { default: "slow" })),
      editing(text("New speed.", { default: "slow" })),
    ],
    passed: [
      editing(text("The format of the answer.", { default: "json" })),
      editing(text("New speed. Omit it to keep it.", { default: "slow" })),
      parcel({ speed: text("The speed of the parcel.", { default: "slow" }) }),
    ],
  },
  "unknown-mention": {
    found: [
      parcel({ after: text("This needs `paging` to be set.") }),
      parcel({ depot_name: text("A name."), code: text("Without it, depotName is required.") }),
    ],
    passed: [
      parcel({ Link: text("A link."), Verb: text("How to call the `link` parameter.") }),
      parcel({
        spell_check_enabled: { type: "boolean", description: "Lets the bot run its spell_check tool." },
      }),
      parcel({ code: text("The scope `parcels` is required.") }),
    ],
  },
  "missing-input": { found: [tool("shop.update_order", "Change an order.", { order_id: text("Id.") })] },
  "missing-field-description": { found: [parcel({ before: { type: "string", pattern: "^[0-9]+$" } })] },
  "missing-values": { passed: [tool("encode_table", "Encode a table.", { category: text("Of the rows.") })] },
  "redundant-fields": {
    found: [parcel({ page: { type: "integer" }, cursor: text("Where to go on.") })],
    passed: [parcel({ page: number("Ignored with a cursor."), cursor: text("Where to go on.") })],
  },
  "inconsistent-field": {
    found: [
      [depot, tool("close_depot", "Close a depot.", { depot_id: number("Id.") })],
      [
        tool("start_oven", "Heat.", { duration: number("In minutes.") }),
        tool("clean_oven", "Clean.", { duration: number("In seconds.") }),
      ],
    ],
    passed: [
      [
        tool("start_oven", "Heat.", { duration: number("In minutes.") }),
        tool("ring_bell", "Ring.", { duration: number("In seconds.") }),
      ],
      ["YYYY-MM-DD", "DD/MM/YYYY"].map((sample, index) =>
        tool(`get_${index}`, "Read.", { date_format: text(`Such as ${sample}.`) }),
      ),
    ],
  },
  "unit-mismatch": {
    found: [[...many, measuring("get_parcel", { weight_kg: number() }), parcel({ weight_lb: number() })]],
    passed: [
      [...many, measuring("get_truck", { weight_kg: number() }), parcel({ weight_lb: number() })],
      [measuring("get_parcel", { period_days: number() }), parcel({ grace_period_seconds: number() })],
    ],
  },
  "id-without-source": {
    passed: [
      [...shop, parcel({ version: text("The version identifier.") }, ["version"])],
      [...shop, parcel({ erp_id: text("The order ID.") }, ["erp_id"])],
      [
        ...shop,
        tool("get_trace", "Read a trace by scan ids from the handheld.", { scan_id: text("Id.") }, [
          "scan_id",
        ]),
      ],
    ],
  },
  "id-or-name": { passed: [[depot, parcel({ depot: text("The URN of the depot.") })]] },
  "free-form-object": {
    passed: [
      parcel({ answers: { type: "object", additionalProperties: { description: "One for a question." } } }),
    ],
  },
  "required-disagrees": {
    passed: [
      parcel({ agreed: { type: "boolean", description: "Must be true. Default: true." } }, ["agreed"]),
    ],
  },
  "copied-description": {
    passed: [parcel({ slip: text("The slip.", { deprecated: true }), label: text("The slip.") })],
  },
  "dependent-fields": {
    found: [parcel({ from_day: text("With this, also give `to_day`."), to_day: text("A day.") })],
    passed: [parcel({ from_day: text("You may also give a range like `to_day`."), to_day: text("A day.") })],
  },
};

describe.each(Object.entries(CASES))("%s", (rule, { found = [], passed = [] }) => {
  const rows = [...found, ...passed].map((tools, index) => [index < found.length, [tools].flat()]);
  test.each(rows)("case %# is found: %s", async (isFound, tools) => {
    const codes = codesOf(await lintList(tools));
    expect(codes).not.toContain("not-linted");
    expect(codes.includes(rule)).toBe(isFound);
  });
});

const findingsOf = async (rule, listed) => (await lintList([listed])).filter(({ code }) => code === rule);

test("a contract that is marked as deprecated needs a successor", async () => {
  const codes = async (mark) => codesOf(await lintExample(`name: get_label\ndeprecated: ${mark}`));
  expect(await codes(true)).toContain("deprecated-without-successor");
  expect(await codes("Use get_slip.")).not.toContain("deprecated-without-successor");
});

test("the refused members of one enum are one finding", async () => {
  const found = await findingsOf(
    "broken-schema",
    parcel({ size: { type: "integer", enum: ["s", "m", "l"] } }),
  );
  expect(found.map(({ message }) => message)).toEqual([expect.stringContaining("2 more members")]);
});

test("exactly one of two fields is a oneOf", async () => {
  const said = "Either order_id or slip_id must be given, but not both.";
  const [{ remedy }] = await findingsOf(
    "exclusive-fields",
    parcel({ order_id: text(said), slip_id: text("Id.") }),
  );
  expect(remedy).toContain("`oneOf: [{ required: [order_id] }, { required: [slip_id] }]`");
});

test("a threshold is asked for its unit, and not for its ends", async () => {
  const [{ remedy }] = await findingsOf("missing-unit", parcel({ threshold: number("When to alert.") }));
  expect(remedy).toContain("measured in");
});

test.each([
  ["type-disagrees", { crane: { type: "integer", description: "Number of the floating crane." } }],
  ["missing-format", { regex_pattern: text("What a label must match.") }],
  ["missing-format", { top: text("Y coordinate of the label.") }],
  ["enum-in-prose", { trip_id: text("The trip, in a last state (`done`, `lost` or `void`).") }],
  ["enum-in-prose", { photo: text("A picture in base64 (`.gif` or `.bmp`).") }],
  [
    "enum-disagrees",
    { size: text("Valid values: `xs` through `xl`, or `any`.", { enum: ["xs", "sm", "md", "xl", "any"] }) },
  ],
])("%s passes %j", async (rule, properties) => {
  expect(await findingsOf(rule, parcel(properties))).toEqual([]);
});

test.each([
  ["get_or_create_user", "Get a user.", "`non_idempotent_write`"],
  ["find_and_replace", "Find a text and change it.", "`non_idempotent_write`"],
  ["resolve_incident", "Resolve an incident.", "`non_idempotent_write`"],
  ["check_in", "Check a passenger in.", "`non_idempotent_write`"],
  ["get_token", "Create a token.", "`non_idempotent_write`"],
  ["patch_children", "Append blocks.", "`non_idempotent_write`"],
  ["patch_title", "Change a title.", "`idempotent_write`"],
  ["list_item_for_sale", "Put an item up for sale.", "if it changes nothing"],
])("the class suggested for %s takes no guard away", async (name, description, likely) => {
  const [{ remedy }] = await findingsOf("assumed-class", tool(name, description));
  expect(remedy).toContain(likely);
});
