import { join } from "node:path";
import { generate } from "toolc";
import { contractSuite } from "toolc/testing";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { contract, tempProject } from "../support/project.js";
import { CONTRACTS, executorsWith, SANDBOXES } from "./workspace.js";

const string = { type: "string" };
const GUARDED = contract("guarded", {
  idempotency: "repeatable_write",
  input: {
    type: "object",
    required: ["url", "file", "note", "command"],
    properties: {
      url: string,
      file: string,
      command: string,
      note: { ...string, "x-from": "get_note.id" },
      script: { ...string, "x-choices": true },
      host: { ...string, format: "hostname" },
      mirror: { ...string, format: "uri" },
      label: string,
    },
  },
});

const row = { type: "object", properties: { id: { type: "integer" }, total: { type: "integer" } } };
const byNumber = (field) => ({
  type: "object",
  required: [field],
  properties: { [field]: { type: "integer" } },
});
const errors = { MISSING: { kind: "RESOURCE_NOT_FOUND", message: "There is none.", repair: "Try another." } };
const MORE = [
  GUARDED,
  contract("get_order", { input: byNumber("id"), output: row, errors }),
  contract("refund", { idempotency: "repeatable_write", input: byNumber("order_id"), errors }),
  contract("hasty", { idempotency: "repeatable_write", timeout: "50ms" }),
];

let root = "";
let tools = {};
beforeAll(async () => {
  root = tempProject(
    Object.fromEntries([...CONTRACTS, ...MORE].map((one) => [`contracts/${one.name}.yaml`, one])),
  );
  const { diagnostics } = await generate({ root });
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  ({ tools } = await import(join(root, "generated/index.ts")));
});
afterEach(() => vi.unstubAllEnvs());

/** Runs the tool's tests whose titles have these words. Gives, by title, the failures and the reasons for skips. */
async function check(tool, executors, words = "", keys = {}) {
  const module = { executors, sandboxes: { [tool]: { ...SANDBOXES[tool], ...keys } } };
  const folders = {
    from: join(root, "generated/contracts.test.ts"),
    sandboxes: "../sandboxes",
    replays: "../replays",
  };
  const suite = contractSuite({ tools, ...folders, load: async () => module });
  const result = { titles: [], failed: {}, skipped: {} };
  for (const [title, one] of await suite.sandboxed(tool)) {
    if (!title.includes(words)) continue;
    result.titles.push(title);
    const skipped = await suite
      .attempt(title, one)
      .catch(({ message }) => void Object.assign(result.failed, { [title]: message }));
    if (skipped) result.skipped[title] = skipped;
  }
  return result;
}

const failureOf = async (...args) => Object.values((await check(...args)).failed).join("\n");

describe.each((process.env.SUITE_SEEDS ?? "1,2").split(","))("with seed %s", (seed) => {
  it.each(Object.keys(SANDBOXES))("a correct %s passes", async (tool) => {
    vi.stubEnv("TOOLC_SEED", seed);
    expect((await check(tool, executorsWith())).failed).toEqual({});
  });
});

it.each([
  ["an enum member has no case", "find_notes", "each enum member", 'Smallest input: {"sort":"size"}'],
  ["a nested enum member has no case", "add_note", "each enum member", '"by":"push"'],
  ["null is not expected", "add_note", "each enum member", '{"title":"Call Kim","remind":null}'],
  ["a read writes for one option", "find_notes", "each enum member", "although it is read-only"],
  ["an optional field is assumed", "add_note", "optional field", "tags left out"],
  ["an empty list is not expected", "add_note", "lists", '"tags":[]'],
  ["a repeated item is not expected", "add_note", "lists", '["work","work"]'],
  ["a failure leaves the earlier items", "order", "lists", "changed the world although it failed"],
  ["zero is not expected", "find_notes", "bounds", '{"limit":0}'],
  ["no match gives NaN", "find_notes", "bounds", "mean_length"],
  ["the longest text grows", "add_note", "bounds", "title maxLength"],
  ["a leap day is moved by a year", "add_note", "edge dates", "-02-29"],
  ["two equal fields are not expected", "transfer", "bounds", "Deadlock"],
  ["an error is undeclared", "retitle", "bounds", "GONE, which the contract does not declare"],
  ["a record's null is passed on", "find_notes", "optional field", "notes[].tags type"],
  ["text is taken for a regular expression", "find_notes", "metacharacters", "SyntaxError"],
  ["text is taken for a URL", "find_notes", "metacharacters", 'Smallest input: {"query":"%"}'],
  ["text must be Latin-1", "add_note", "Unicode", "Invalid character"],
  ["a map's key is looked up among inherited ones", "add_note", "metacharacters", "__proto__"],
  ["a text reaches the prototype", "add_note", "metacharacters", "added touched to Object.prototype"],
  [
    "two options do not go together",
    "find_notes",
    "random",
    /Smallest input: \{("sort":"age",?|"deep":true,?){2}\}/,
  ],
  ["an error quotes a secret", "order", "random", "The sensitive pin"],
  ["an option appends", "retitle", "when run again", "changed the world again"],
  ["a repeat has no output", "drop_note", "when run again", "breaks the contract"],
  ["the key is ignored", "add_note", "twice under one key", "changed the world again"],
  ["the key is ignored on one path", "add_note", "twice under one key", "remind"],
  ["the arguments stand in for the key", "add_note", "twice under one key", "is a new action"],
  ["the key is looked up after the rules", "withdraw", "twice under one key", "succeeded as action 3"],
  ["a resend makes up an id", "add_note", "twice under one key", "which nothing has"],
  ["the key is looked up before a wait", "add_note", "under one key overlap", "snapshot.notes"],
  ["reconcile finds any record", "add_note", "reconcile", "before it has run"],
  ["reconcile misses one form", "add_note", "reconcile", "after it has committed"],
  ["reconcile gives the latest record", "add_note", "reconcile", "the later action's"],
  ["the input is kept outside the call", "get_product", "overlapping calls", "output.price"],
  ["the principal is kept outside the call", "get_note", "overlapping calls", "toolc-stranger"],
  ["a cache ignores an argument", "get_product", "overlapping calls", "after another read"],
  ["stock is read before a wait", "order", "overlapping calls", "concurrent: false"],
  ["an id is drawn before a wait", "order", "overlapping calls", '["o2","o2"]'],
  ["a balance is checked without a lock", "transfer", "overlapping calls", "output.balance"],
  ["the new id is kept outside the call", "ship", "overlapping calls", "ids[] has"],
  ["a second call throws", "ship", "overlapping calls", "After another call"],
  ["an error leaves a lock held", "transfer", "after a declared error", "failed with LOCKED"],
  ["anyone reads a record", "get_note", "second principal", "isolated: false"],
  ["a cache ignores the principal", "get_note", "second principal", "Dentist"],
  ["an error shows another's record", "get_note", "second principal", "Dentist"],
  ["an error names a record's owner", "get_note", "second principal", '{"held_by":"ada"} who has'],
  ["anyone gets a figure from a record", "balance_in_yen", "second principal", "1600"],
  ["anyone lists all records", "find_notes", "second principal", "Dentist"],
  ["an option drops the filter by owner", "find_notes", "second principal", '"deep":true'],
  ["anyone changes a record", "retitle", "second principal", "changed or removed"],
  ["anyone removes a record", "drop_note", "second principal", "changed or removed"],
  ["names are shared by all", "save_file", "second principal", "changed or removed"],
  ["anyone spends from an account", "transfer", "second principal", "acc_a"],
  ["a read ignores the abort", "report", "aborted", "abortable: false"],
  ["an abort gives half an output", "report", "aborted", "breaks the contract"],
  ["a write ignores the abort", "reindex", "aborted", "about as long as without"],
  ["work goes on behind an abort", "reindex", "aborted", "its work went on"],
  ["an abort is reported as no change", "reindex", "aborted", "promises no change"],
])("catches that %s", async (fault, tool, title, says) => {
  const failure = await failureOf(tool, executorsWith(fault), title);
  expect(failure).toMatch(says);
  expect(failure).toContain("TOOLC_SEED=1");
});

it.each([
  ["anyone reads a record", "get_note", "second principal", { isolated: false }],
  ["a read ignores the abort", "report", "signal", { abortable: false }],
  ["stock is read before a wait", "order", "overlap", { concurrent: false }],
  ["text is taken for a URL", "find_notes", "", { fixed: ["query"] }],
  ["zero is not expected", "find_notes", "answers", { fixed: ["."] }],
])("accepts that %s where the sandbox says so", async (fault, tool, title, keys) => {
  expect(await failureOf(tool, executorsWith(fault), title, keys)).toBe("");
});

describe("whose records are", () => {
  const inOtherForm = (snapshot) => ({ snapshot: ({ db }) => snapshot(db) });

  it.each([
    ["entries", inOtherForm((db) => [...db.notes])],
    ["rows", inOtherForm((db) => [...db.notes.values()])],
    ["JSON text", inOtherForm((db) => JSON.stringify([...db.notes.values()]))],
    [
      "lists by owner",
      inOtherForm((db) => ({ ada: [...db.notes.values()].slice(0, 2).map(({ owner, ...note }) => note) })),
    ],
    ["nothing, but the context has them", inOtherForm(() => null)],
    ["rows, and the principal has a role", { principal: { id: "ada", role: "member" } }],
  ])("is read from a snapshot of %s", async (_form, keys) => {
    expect(await failureOf("get_note", executorsWith("anyone reads a record"), "principal", keys)).toContain(
      "Dentist",
    );
    expect(await check("get_note", executorsWith(), "principal", keys)).toMatchObject({
      failed: {},
      skipped: {},
    });
  });

  it("does not blame a role that may read everything", async () => {
    const run = (input, ctx) =>
      executorsWith(ctx.principal.role === "admin" ? "anyone reads a record" : undefined).get_note.run(
        input,
        ctx,
      );
    expect(
      await failureOf("get_note", { get_note: { run } }, "principal", {
        principal: { id: "ada", role: "admin" },
      }),
    ).toBe("");
  });

  it("is asked of the sandbox where the state shows no owner", async () => {
    const blind = { setUp: () => ({}), snapshot: () => null, succeeds: [{ input: { id: "n1" } }], fails: {} };
    const note = { id: "n1", title: "", tags: [] };
    const open = { get_note: { run: () => note } };
    const closed = {
      get_note: { run: (_input, ctx) => (ctx.principal.id === "ada" ? note : ctx.fail("MISSING")) },
    };
    const { skipped } = await check("get_note", open, "principal", blind);
    expect(Object.values(skipped)).toEqual([expect.stringContaining("add `isolated: true`")]);
    expect(await failureOf("get_note", open, "principal", { ...blind, isolated: true })).toContain(
      "just the same",
    );
    expect(await failureOf("get_note", closed, "principal", { ...blind, isolated: true })).toBe("");
  });

  it("is tried as the sandbox's own stranger", async () => {
    const run = (input, ctx) =>
      executorsWith(ctx.principal.id === "ben" ? "anyone reads a record" : undefined).get_note.run(
        input,
        ctx,
      );
    expect(
      await failureOf("get_note", { get_note: { run } }, "principal", { stranger: { id: "ben" } }),
    ).toContain("Dentist");
  });
});

describe("rows that are numbered", () => {
  const sandbox = (input, mine = { user_id: "ada" }, principal = { id: "ada" }) => ({
    principal,
    setUp: () => ({ orders: [{ id: 1, total: 4500, ...mine }], products: [{ id: 1, total: 90 }], log: [] }),
    snapshot: (db) => db,
    succeeds: [{ input }],
  });
  const reading = (table, may = () => true) => ({
    get_order: {
      run: ({ id }, ctx) =>
        ctx.context[table].find((one) => one.id === id && may(one, ctx.principal)) ?? ctx.fail("MISSING"),
    },
  });

  it.each([
    [{ user_id: "ada" }, { id: "ada" }, (order, who) => order.user_id === who.id],
    [{ user_id: 1 }, { id: "1" }, (order, who) => String(order.user_id) === who.id],
    [{ org_id: 7, user_id: "ada" }, { id: "ada", orgId: 7 }, (order, who) => order.org_id === who.orgId],
    [
      { org_id: 7, user_id: "ada" },
      { id: "ada", org: { id: 7 } },
      (order, who) => order.org_id === who.org.id,
    ],
    [
      { workspace_id: "w1" },
      { id: "ada", workspaceId: "w1" },
      (order, who) => order.workspace_id === who.workspaceId,
    ],
    [{ company: "acme" }, { id: "ada", company: "acme" }, (order, who) => order.company === who.company],
  ])("are private with %j", async (mine, principal, may) => {
    const keys = sandbox({ id: 1 }, mine, principal);
    expect(await failureOf("get_order", reading("orders"), "principal", keys)).toContain("4500");
    const { failed, skipped } = await check("get_order", reading("orders", may), "principal", keys);
    expect({ failed, skipped }).toEqual({ failed: {}, skipped: {} });
  });

  it("are not taken for another table's of the same number", async () => {
    expect(await failureOf("get_order", reading("products"), "principal", sandbox({ id: 1 }))).toBe("");
  });

  it("may not be acted on by a stranger", async () => {
    const refund = (isChecked) => ({
      refund: {
        run({ order_id }, { context, principal, fail }) {
          if (isChecked && context.orders[0].user_id !== principal.id) fail("MISSING");
          context.log.push({ order_id });
        },
      },
    });
    expect(await failureOf("refund", refund(false), "principal", sandbox({ order_id: 1 }))).toContain(
      "acted on",
    );
    expect(await failureOf("refund", refund(true), "principal", sandbox({ order_id: 1 }))).toBe("");
  });
});

describe("a repeat that sets a time", () => {
  const stamping = (next) => ({
    set_light: {
      run({ id, on }, { context }) {
        const light = context.db.lights[id];
        Object.assign(light, { on, at: next(light.at) });
      },
    },
  });
  let now = Date.now();
  const tick = () => {
    now += 1000;
    return new Date(now);
  };

  it.each([
    ["a Date", tick],
    ["JSON text", () => tick().toJSON()],
    ["SQL text", () => tick().toJSON().slice(0, 19).replace("T", " ")],
    ["milliseconds", () => tick().getTime()],
    ["seconds", () => Math.floor(tick().getTime() / 1000)],
  ])("has no effect if that is the clock's, as %s", async (_form, next) => {
    expect(await failureOf("set_light", stamping(next), "again")).toBe("");
  });

  it("has an effect if it moves the time on, and is told where", async () => {
    const { failed } = await check(
      "set_light",
      stamping((at = now) => at + 60_000),
      "again",
    );
    expect(Object.values(failed)).toEqual([
      expect.stringContaining("snapshot.lights.hall.at was"),
      expect.stringContaining("no doubled effect"),
    ]);
  });
});

it("names a log in the snapshot, and says what to do about it", async () => {
  const run = (_input, { context }) => {
    context.db.indexed.push("asked");
    return [];
  };
  expect(await failureOf("list_seats", { list_seats: { run } }, "read-only")).toMatch(
    /snapshot.indexed\[0\] was nothing, and is "asked".*leave it out/,
  );
});

it("reports overlapping calls that wait for each other for ever", async () => {
  const run = async (_input, { context }) => {
    if (context.isLocked) await new Promise(() => {});
    context.isLocked = true;
    await new Promise(setImmediate);
    context.isLocked = false;
  };
  const keys = { setUp: () => ({}), snapshot: () => null, succeeds: [{ input: {} }] };
  expect(await failureOf("hasty", { hasty: { run } }, "overlapping", keys)).toContain("did not answer {}");
});

it("bears with a context that has a getter which throws", async () => {
  const mailer = {
    get transport() {
      throw new Error("Not configured.");
    },
  };
  const setUp = () => ({ ...SANDBOXES.get_note.setUp(), mailer });
  expect(await failureOf("get_note", executorsWith(), "principal", { setUp })).toBe("");
});

it("makes up no id that is vouched for, choice, host, real path or fixed field", async () => {
  const known = {
    url: "http://localhost:1/a",
    file: join(root, "package.json"),
    note: "n1",
    command: "true",
  };
  const sent = [];
  const sandbox = {
    setUp: () => ({}),
    snapshot: () => null,
    succeeds: [{ input: known }],
    fixed: ["command"],
  };
  const run = (input) => {
    sent.push(input);
    if (input.label?.includes("../")) throw new Error("Outside.");
  };
  expect(await failureOf("guarded", { guarded: { run } }, "answers", sandbox)).toContain(
    "../toolc-no-such-file",
  );
  const valuesOf = (field) => [...new Set(sent.flatMap((input) => input[field] ?? []))];
  expect(["file", "note", "command", "script", "host"].map(valuesOf)).toEqual([
    [known.file],
    ["n1"],
    ["true"],
    [],
    [],
  ]);
  const hosts = ["url", "mirror"]
    .flatMap(valuesOf)
    .flatMap((url) => (URL.canParse(url) && new URL(url).host) || []);
  expect(new Set(hosts)).toEqual(new Set(["localhost:1", "example.invalid"]));
  expect(valuesOf("label")).toContain("../toolc-no-such-file");
  expect(valuesOf("label").filter((label) => /^[./]+$/.test(label))).toEqual([]);
});

it("has tests only for what the input's schema has room for", async () => {
  const { titles } = await check("set_light", executorsWith(), "answers");
  expect(titles).toEqual([
    "answers each enum member, boolean, null and branch of a union",
    "answers seeded random inputs",
    "answers truthfully when its signal fires",
  ]);
});
