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
const choice = (...members) => ({ type: "string", enum: members });
const getDepot = tool({ depot_id: text("Id.") }, { name: "get_depot" });
const needing = (description, more = {}) => tool({ note: { ...text(description), ...more } }, {}, ["note"]);

const CASES = {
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
    found: [tool({ mode: { ...text("Use 'dry_run' for a trial."), enum: ["soft", "hard"] } })],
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
      tool({ depot: text("XXXXXX.") }),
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
  "id-or-name": {
    found: [[tool({ depot: text("The depot to look in.") }), getDepot]],
    passed: [
      tool({ depot: text("The depot to look in.") }),
      [tool({ depot: text("Name of the depot.") }), getDepot],
      [tool({ depot: text("The depot, by id or by name.") }), getDepot],
    ],
  },
  "required-disagrees": {
    found: [
      needing("Optional note for the driver."),
      needing("A note. If omitted, none is printed."),
      needing("A note. Defaults to 'fragile'."),
      needing("Required unless label is given."),
      needing("A note.", { default: "fragile" }),
      tool({ note: text("Required. A note for the driver.") }),
    ],
    passed: [
      needing("A name with an optional tag."),
      needing("Lines of text: street, floor (optional), town."),
      needing("Optional note.", { type: ["string", "null"] }),
      needing("Defaults to 'box'.", { const: "box" }),
      tool({ note: text("Required when the parcel is fragile.") }),
      tool({ signature: { ...flag, description: "Whether a signature is required." } }),
    ],
  },
  "dependent-fields": {
    found: [
      pair("Must be used with invoice_id."),
      pair("Required when `invoice_id` is given."),
      tool({ method: choice("post", "pickup"), depot_id: text("Required for 'pickup'.") }, {}, ["method"]),
      tool({ a_id: text("Id."), b_id: text("Id.") }, { description: "With a_id, b_id must also be given." }),
    ],
    passed: [
      pair("Required for old accounts."),
      pair("Not required when invoice_id is given."),
      tool({ order_id: text("Requires invoice_id."), invoice_id: text("Id.") }, {}, ["invoice_id"]),
      tool(
        {},
        {
          inputSchema: {
            ...pair("Requires invoice_id.").inputSchema,
            dependentRequired: { order_id: ["invoice_id"] },
          },
        },
      ),
    ],
  },
  "redundant-fields": {
    found: [tool({ ids: text("Ids."), body: object({ ids: text("Ids.") }) })],
    passed: [
      tool({ id: text("Id."), sender: object({ id: text("Id.") }) }),
      tool({ name: text("Its name."), body: object({ name: text("Its new name.") }) }),
    ],
  },
  "copied-description": {
    found: [
      tool({ region: text("Name of the region."), city: text("Name of the region.") }),
      tool({ fromdate: text("Count from this day."), todate: text("Count from this day.") }),
    ],
    passed: [
      tool({ due_before: text("An ISO 8601 date."), due_after: text("An ISO 8601 date.") }),
      tool({ street: text("The street."), street2: text("The street.") }),
    ],
  },
  "missing-values": {
    found: [tool({ state: text("The state to look for.") })],
    passed: [
      tool({ state: text("The state to look for."), city: text("The city.") }),
      tool({ mode: text("How to ship.") }, { description: "Ships it. The mode is 'air' or 'sea'." }),
    ],
  },
  "exclusive-fields": {
    found: [pair("Cannot be combined with invoice_id.")],
    passed: [pair("Overrides invoice_id."), pair("Give either this or invoice_id, or both.")],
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
])("the remedy of %s refuses no valid call: case %#", async (rule, listed, remedy) => {
  expect((await lintList([listed])).find(({ code }) => code === rule).remedy).toContain(remedy);
});

test("fields that lack the same thing are one finding, and are not also called undescribed", async () => {
  const found = await lintList([tool({ timeout: { type: "integer" }, delay: { type: "integer" } })]);
  const about = found.filter(({ message }) => message.includes("`delay`"));
  expect(codesOf(about)).toEqual(["missing-unit"]);
  expect(about[0].message).toContain("the unit for `timeout` and `delay`");
});
