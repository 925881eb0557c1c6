import { join } from "node:path";
import { breaking, bump, generate } from "toolc";
import { expect, test } from "vitest";
import { toolc } from "../support/command.js";
import { contract, readFiles, writeFiles } from "../support/project.js";
import { object } from "../support/schemas.js";
import { commit, filesOf, folderOf, integer, labels, list, text, versionsOf } from "./support.js";

const SHARED = "Reason: { enum: [late, lost] } # Why.\n";
const HEAD = `# Pays.
name: pay
version:   2 # Counted.
purpose: >
  Pay
  someone.
idempotency: read_only
`;
const STEPS = `
changes:
  # Cents, not euros.
  - rename:
      from: amount
      to: cents
  - convert: cents # Rounded.
`;
const INPUT = `
# The arguments.
input:
  type: object
  properties:
    cents: {type: integer}
    reason: { $ref: ../_shared.yaml#/Reason }
    again: { $ref: v2.yaml#/input/properties/cents }
`;
const V2 = HEAD + STEPS + INPUT;
const RELEASED = { "contracts/pay/v2.yaml": V2, "contracts/_shared.yaml": SHARED };
const asV3 = (source) => source.replace("2 # Counted", "3 # Counted").replace("v2.yaml", "v3.yaml");
const contractsIn = (root) => readFiles(join(root, "contracts"));

test.each([
  ["as it is", (source) => source],
  ["with a BOM and CRLF", (source) => `\ufeff${source.replaceAll("\n", "\r\n")}`],
])("copies the newest version %s, without its steps", (_, saved) => {
  const root = folderOf({ ...RELEASED, "contracts/pay/v2.yaml": saved(V2) });
  expect(toolc(root, ["bump", "pay"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("contracts/pay/v3.yaml"),
  });
  expect(contractsIn(root)).toEqual({
    "_shared.yaml": SHARED,
    "pay/v2.yaml": saved(V2),
    "pay/v3.yaml": saved(asV3(HEAD + INPUT)),
  });
});

test.each([
  ["pay.yml", "pay.v2.yml"],
  ["pay-v01.yaml", "pay-v02.yaml"],
  ["ipv1.yaml", "ipv1.v2.yaml"],
])("names the file after %s", async (file, next) => {
  const root = folderOf({ [`contracts/${file}`]: contract("pay") });
  expect((await bump({ root, tool: "pay" })).created).toEqual({ file: `contracts/${next}`, version: 2 });
});

test("moves an edit into the new version, and restores the released file", async () => {
  const root = folderOf(RELEASED);
  commit(root);
  const edit = (source) => source.replace("    reason:", "    # Renamed.\n    why_reason:");
  writeFiles(root, {
    "contracts/pay/v2.yaml": edit(V2.replace("# Rounded.\n", "# Rounded.\n  - narrow: cents # Mine.\n")),
  });
  expect(toolc(root, ["bump", "pay", "--against", "HEAD"]).status).toBe(0);
  const steps =
    "\nchanges:\n  - narrow: cents # Mine.\n  - rename: { from: reason, to: why_reason } # Proposed: check it.\n";
  expect(contractsIn(root)).toEqual({
    "_shared.yaml": SHARED,
    "pay/v2.yaml": V2,
    "pay/v3.yaml": edit(asV3(HEAD + steps + INPUT)),
  });
  expect((await breaking({ root, against: "HEAD" })).diagnostics).toEqual([]);
  expect(toolc(root, ["bump", "pay", "--against", "HEAD"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("edited in place"),
  });
});

test("gives the released version a copy of a shared schema that was edited", async () => {
  const [against, root] = [
    RELEASED,
    { ...RELEASED, "contracts/_shared.yaml": SHARED.replace("lost", "missing") },
  ].map(folderOf);
  const { restored, proposed } = await bump({ root, tool: "pay", against });
  expect(restored).toEqual(["contracts/pay/v2.yaml", "contracts/pay/_v2/contracts/_shared.yaml"]);
  expect(proposed).toMatchObject([{ step: "map", values: [{ from: "lost", to: "missing" }] }]);
  expect([contractsIn(root)["_shared.yaml"], (await breaking({ root, against })).diagnostics]).toEqual([
    SHARED.replace("lost", "missing"),
    [],
  ]);
});

test("does so for every older version that shares the schema", async () => {
  const v1 = (HEAD + INPUT).replace("2 # Counted.", "1").replace("v2.yaml", "v1.yaml");
  const released = { ...RELEASED, "contracts/pay/v1.yaml": v1, "contracts/pay/v2.yaml": HEAD + INPUT };
  const [against, root] = [
    released,
    { ...released, "contracts/_shared.yaml": SHARED.replace(", lost", "") },
  ].map(folderOf);
  expect((await bump({ root, tool: "pay", against })).restored).toContain("contracts/pay/v1.yaml");
  expect((await breaking({ root, against })).diagnostics).toEqual([]);
});

test("does so too where the next version has been started", async () => {
  const [against, root] = [RELEASED, RELEASED].map(folderOf);
  await bump({ root, tool: "pay" });
  writeFiles(root, { "contracts/_shared.yaml": SHARED.replace(", lost", "") });
  expect(toolc(root, ["bump", "pay", "--against", against]).status).toBe(0);
  expect((await breaking({ root, against })).diagnostics).toMatchObject([
    { code: "input-not-carried", witness: { reason: "lost" } },
  ]);
});

test("starts no version for an edit that is only in an older one", async () => {
  const [wide, narrow] = [{ input: object({ a: text }) }, { input: object({}) }];
  const [against, root] = [wide, narrow].map((first) => folderOf(filesOf(versionsOf(first, wide))));
  await expect(bump({ root, tool: "act", against })).rejects.toThrow("The edit is in contracts/act/v1.yaml");
});

test("leaves behind the released steps that were adjusted to the edit", async () => {
  const edited = V2.replaceAll("cents", "amount_in_cents");
  const [against, root] = [RELEASED, { ...RELEASED, "contracts/pay/v2.yaml": edited }].map(folderOf);
  const { proposed, diagnostics } = await bump({ root, tool: "pay", against });
  expect([proposed, diagnostics]).toEqual([
    [{ in: "input", step: "rename", from: "cents", to: "amount_in_cents" }],
    [],
  ]);
  expect(contractsIn(root)["pay/v3.yaml"]).not.toContain("convert");
});

test("keeps references right in a file that has moved, and takes a version that was renumbered in place", async () => {
  const moved = asV3(HEAD + INPUT)
    .replace("../_shared", "_shared")
    .replace("v3.yaml", "pay.yaml");
  const [against, root] = [RELEASED, { "contracts/pay.yaml": moved, "contracts/_shared.yaml": SHARED }].map(
    folderOf,
  );
  await bump({ root, tool: "pay", against });
  expect(contractsIn(root)).toEqual({
    "_shared.yaml": SHARED,
    "pay.yaml": V2.replace("../_shared", "_shared").replace("v2.yaml", "pay.yaml"),
    "pay.v3.yaml": moved.replace("pay.yaml", "pay.v3.yaml"),
  });
});

const all = (properties) => object(properties, Object.keys(properties));
const described = (description, type = "number") => ({ type, description });

test.each([
  [
    "a rename in items",
    all({ l: list(all({ userId: text })) }),
    all({ l: list(all({ user_id: text })) }),
    ["rename l[].userId l[].user_id"],
  ],
  [
    "a parent and its field",
    all({ to: all({ zip: text }) }),
    all({ to_place: all({ zip_code: text }) }),
    ["rename to to_place", "rename to_place.zip to_place.zip_code"],
  ],
  ["a move", all({ limit: integer }), all({ page: all({ limit: integer }) }), ["rename limit page.limit"]],
  [
    "fields that leave their object",
    all({ to: all({ city: text, zip: text }) }),
    all({ city: text, zip: text }),
    ["rename to.city city", "rename to.zip zip"],
  ],
  [
    "one that leaves, and one that goes",
    all({ to: all({ city: text, zip: text }) }),
    all({ city: text }),
    ["rename to.city city", "drop to"],
  ],
  [
    "a value that becomes a list",
    object({ tag: text }),
    object({ tags: list(text) }),
    ["rename tag tags", "convert tags"],
  ],
  ["a member that is a number", all({ a: { enum: [1, 2] } }), all({ a: { enum: [1, 3] } }), ["map a"]],
  [
    "a new unit",
    all({ amount: described("Euros.") }),
    all({ amount_cents: described("Cents.") }),
    ["rename amount amount_cents", "convert amount_cents"],
  ],
  [
    "a drop and a set",
    all({ a: text, b: text }),
    all({ a: text, mode: { ...integer, default: 1 } }),
    ["drop b", "set mode"],
  ],
  [
    "a type and a bound",
    all({ a: text, b: text }),
    all({ a: integer, b: { ...text, maxLength: 3 } }),
    ["convert a", "narrow b"],
  ],
])("proposes steps that compile: %s", async (_, before, after, steps) => {
  const [against, root] = [before, after].map((input) => folderOf(filesOf(versionsOf({ input }))));
  const { proposed, diagnostics } = await bump({ root, tool: "act", against });
  expect(proposed.map(({ step, field, from, to }) => `${step} ${field ?? `${from} ${to}`}`)).toEqual(steps);
  expect([diagnostics, (await generate({ root })).diagnostics]).toEqual([[], []]);
});

test("proposes steps for results, and invents no value for a new required field", async () => {
  const [against, root] = [
    { input: all({ a: text }), output: all({ id: text }) },
    { input: all({ a: text, token: text }), output: all({ order_id: text }) },
  ].map((fields) => folderOf(filesOf(versionsOf(fields))));
  const { proposed, diagnostics } = await bump({ root, tool: "act", against });
  expect([proposed, labels(diagnostics)]).toEqual([
    [{ in: "output", step: "rename", from: "id", to: "order_id" }],
    ["error input-not-carried"],
  ]);
});

test.each([
  ["a file in the way", { "contracts/pay/v3.yaml": contract("other") }, "pay", 2, "is in the way"],
  ["an unknown tool", {}, "pya", 2, "pay"],
  [
    "a contract with a mistake",
    { "contracts/pay/v2.yaml": `${V2}timeout: soon\n` },
    "pay",
    1,
    "Nothing was written",
  ],
  [
    "an anchor among the steps",
    { "contracts/pay/v2.yaml": `${V2.replace("to: cents", "to: &it cents")}doesNotReturn: *it\n` },
    "pay",
    2,
    "by hand",
  ],
])("writes nothing, given %s", (_, files, tool, status, words) => {
  const root = folderOf({ ...RELEASED, ...files });
  const before = readFiles(root);
  const result = toolc(root, ["bump", tool]);
  expect([result.status, result.stdout + result.stderr, readFiles(root)]).toEqual([
    status,
    expect.stringContaining(words),
    before,
  ]);
});
