import { createGateway, memoryLedger } from "toolc/runtime";
import { expect, test } from "vitest";
import { applyShim } from "../../runtime/values/shim.js";
import { ANY_JSON, planShim } from "../../runtime/values/shim-plan.js";
import { brief, compileTools, send, testGateway, told } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { integer, list, map, OUTPUT, rename, set, text, versionsOf } from "./support.js";

/** A task that began on version 1, resumed on a deploy that has them all. */
async function pinned(versions, executor = {}, { others = [], ...options } = {}) {
  const contracts = versionsOf(...versions);
  const [first, last] = await Promise.all(
    [
      [contracts[0], ...others],
      [...contracts, ...others],
    ].map(compileTools),
  );
  const ledger = memoryLedger();
  const before = testGateway(first, {}, { ledger, ...options });
  const old = await before.open();
  const after = testGateway(last, { act: executor }, { ledger, ...options });
  return { ...after, before, old, tools: last, task: await after.open() };
}

const tagged = (kind, fields) => object({ kind: { const: kind }, ...fields }, ["kind"]);

test("a call goes through every version, with each one's defaults, and its result comes back", async () => {
  const lines = (name) =>
    list({ anyOf: [tagged("item", { [name]: integer }), tagged("note", { text }), { type: "null" }] });
  const { task, runs } = await pinned(
    [
      {
        input: object({
          lines: lines("n"),
          tags: map({ enum: ["lo", "hi"] }),
          rush: { type: "boolean", default: true },
          to: object({ zip: text }),
        }),
        output: object({ id: text, total: { type: "number" } }),
      },
      {
        input: object({
          lines: lines("count"),
          tags: map({ enum: ["low", "hi"] }),
          rush: { type: "boolean", default: false },
          to: object({ zip: text, country: text }, ["country"]),
          unit: { ...text, default: "kg" },
        }),
        output: object({ order: object({ id: text }), total: { type: "number" } }),
        changes: [
          rename("lines[].n", "lines[].count"),
          { map: { field: "tags.*", values: { lo: "low" } } },
          set("to.country", "DE"),
          rename("id", "order.id", OUTPUT),
        ],
      },
      {
        input: object({
          lines: lines("count"),
          options: object({ rush: { type: "boolean" }, unit: text }),
          to: object({ zip: text, country: text }),
          tags: map(text),
        }),
        output: object({ order: object({ id: text }), cents: integer, extra: text }),
        changes: [
          rename("rush", "options.rush"),
          rename("unit", "options.unit"),
          rename("total", "cents", OUTPUT),
          { convert: "cents", ...OUTPUT },
        ],
      },
    ],
    {
      run: () => ({ order: { id: "o1" }, cents: 250, extra: "new" }),
      convertOutput: { v3: { cents: (cents) => cents / 100 } },
    },
  );
  const call = await send(task, "act", {
    lines: [{ kind: "item", n: 2 }, { kind: "note", text: "n" }, null],
    tags: { a: "lo", b: "hi" },
  });
  expect([call.version, call.output]).toEqual([1, { id: "o1", total: 2.5 }]);
  await send(task, "act", { to: { zip: "1" }, rush: false });
  expect(runs.map(({ input }) => input)).toEqual([
    {
      lines: [{ kind: "item", count: 2 }, { kind: "note", text: "n" }, null],
      tags: { a: "low", b: "hi" },
      options: { rush: true, unit: "kg" },
    },
    { to: { zip: "1", country: "DE" }, options: { rush: false, unit: "kg" } },
  ]);
});

test("a shim changes neither the caller's value nor any prototype", () => {
  const steps = [
    { step: "rename", from: "a", to: "__proto__.polluted" },
    { step: "rename", from: "toString", to: "text" },
    { step: "set", field: "m.*.constructor", value: { n: 1 } },
    { step: "drop", field: "l[].x" },
  ].map((step) => ({ in: "input", ...step }));
  const written = '{"a":1,"m":{"__proto__":{}},"l":[{"x":1}]}';
  const value = JSON.parse(written, (_, part) => Object.freeze(part));
  const result = applyShim(
    planShim(steps, { side: "input", source: ANY_JSON, target: ANY_JSON }),
    value,
    () => null,
  );
  expect(JSON.stringify(result)).toBe(
    '{"m":{"__proto__":{"constructor":{"n":1}}},"l":[{}],"__proto__":{"polluted":1}}',
  );
  expect([Object.getPrototypeOf(result), {}.polluted, JSON.stringify(value)]).toEqual([
    Object.prototype,
    undefined,
    written,
  ]);
});

const WRITE = { idempotency: "non_idempotent_write" };
const euros = [
  { ...WRITE, input: object({ amount: { type: "number" }, currency: text }, ["amount"]) },
  {
    ...WRITE,
    input: object({ cents: integer, currency: text }, ["cents"]),
    changes: [rename("amount", "cents"), { convert: "cents" }],
  },
];

test("a converter gets its field and the whole old call, and cannot change the action", async () => {
  const cents = (amount, whole) => {
    whole.amount = Math.random();
    return whole.currency === "JPY" ? amount : amount * 100;
  };
  const { task, runs } = await pinned(euros, { convert: { v2: { cents } } });
  const calls = [];
  for (const currency of ["EUR", "JPY", "EUR"])
    calls.push(brief(await send(task, "act", { amount: 5, currency })));
  expect([calls.at(-1), runs.map(({ input }) => input.cents)]).toEqual(["rejected CONFIRM_REPEAT", [500, 5]]);
});

test.each([
  ["throws", () => JSON.parse("secret"), "UPGRADE_FAILED"],
  ["returns nothing", () => undefined, "UPGRADE_FAILED"],
  ["returns NaN", () => Number.NaN, "UPGRADE_FAILED"],
  ["is async", () => Promise.reject(new Error("secret")), "UPGRADE_FAILED"],
  ["returns an invalid value", () => 0.5, "INVALID_ARGUMENTS"],
])("a converter that %s refuses the call before anything runs", async (_, cents, code) => {
  const asked = [];
  const { task, runs, errors } = await pinned(
    euros,
    { convert: { v2: { cents } } },
    { authorize: (request) => asked.push(request) && "allow" },
  );
  const call = await send(task, "act", { amount: 5 });
  expect([brief(call), runs, asked]).toEqual([`rejected ${code}`, [], []]);
  expect(call.result).not.toMatch(/secret|cents/);
  expect(errors.map(({ stage }) => stage)).toEqual(code === "UPGRADE_FAILED" ? ["shim"] : []);
});

test("a missing converter stops the gateway from starting", async () => {
  const tools = await compileTools(versionsOf(...euros));
  const start = () =>
    createGateway({
      tools,
      executors: { act: { run() {} } },
      authorize: () => "allow",
      ledger: memoryLedger(),
    });
  expect(start).toThrow("The executor of act has no function `convert.v2.cents`");
});

test("a write whose result cannot be converted has still succeeded", async () => {
  const { task } = await pinned(
    [
      { ...WRITE, output: object({ n: text }) },
      { ...WRITE, output: object({ n: integer }), changes: [{ convert: "n", ...OUTPUT }] },
    ],
    { run: () => ({ n: 1 }), convertOutput: { v2: { n: (n) => n } } },
  );
  expect(await send(task, "act")).toMatchObject({
    state: "succeeded",
    result: expect.stringContaining("cannot be shown"),
  });
});

test("a narrowed value is refused in the old version's words, and as the newest version's secret", async () => {
  const { task, runs } = await pinned([
    { input: object({ note: text }) },
    {
      input: object({ memo: { ...text, maxLength: 3 } }),
      changes: [rename("note", "memo"), { narrow: "memo" }],
    },
    { input: object({ remark: { ...text, "x-sensitive": true } }), changes: [rename("memo", "remark")] },
  ]);
  const call = await send(task, "act", { note: "hunter2" });
  expect([told(call).issues[0].path, call.result.includes("hunter"), runs]).toEqual(["note", false, []]);
});

test("a newer pattern that backtracks does not hang an old call", async () => {
  const { task } = await pinned([
    { input: object({ a: text }) },
    { input: object({ a: { ...text, pattern: "^(a+)+b$" } }), changes: [{ narrow: "a" }] },
  ]);
  expect(brief(await send(task, "act", { a: "a".repeat(60) }))).toBe("rejected UPGRADE_FAILED");
});

test("the newest x-from guards an old call", async () => {
  const others = [contract("find", { output: object({ id: text }) })];
  const { task } = await pinned(
    [
      { input: object({ id: text }) },
      { input: object({ order: { ...text, "x-from": "find.id" } }), changes: [rename("id", "order")] },
    ],
    {},
    { others },
  );
  const call = await send(task, "act", { id: "made up" });
  expect([brief(call), told(call).issues[0].path]).toEqual(["rejected UNKNOWN_REFERENCE", "id"]);
});

test("a deploy changes no action's key: not by a rename, nor by another scope", async () => {
  const keyed = (key, scope) => ({
    idempotency: { class: "non_idempotent_write", key: [key], scope },
    input: object({ [key]: text }),
  });
  const { old, task, runs } = await pinned([
    keyed("id", "task"),
    { ...keyed("ref", "principal"), changes: [rename("id", "ref")] },
  ]);
  await send(old, "act", { id: "a" });
  expect([brief(await send(task, "act", { id: "a" })), runs]).toEqual(["succeeded replayed", []]);
});

test("a finished old call is not run again, and a pending one is upgraded and run once", async () => {
  const authorize = ({ input }) => ((input.dest ?? input.destination) === "Oslo" ? "ask" : "allow");
  const { old, task, gateway, runs } = await pinned(
    [
      { ...WRITE, input: object({ dest: text }, ["dest"]) },
      {
        ...WRITE,
        input: object({ destination: text }, ["destination"]),
        changes: [rename("dest", "destination")],
      },
    ],
    {},
    { authorize },
  );
  await send(old, "act", { dest: "Rome" }, "finished");
  const { approval } = await send(old, "act", { dest: "Oslo" }, "pending");
  await gateway.approve(approval.id, { by: "kim" });
  const history = [
    ["Rome", "finished"],
    ["Oslo", "pending"],
    ["Oslo", "pending"],
  ];
  const calls = [];
  for (const [dest, id] of history) calls.push(await send(task, "act", { dest }, id));
  expect(calls.map((call) => `v${call.version} ${brief(call)}`)).toEqual([
    "v1 succeeded replayed",
    "v1 succeeded",
    "v1 succeeded replayed",
  ]);
  expect(runs.map(({ input }) => input)).toEqual([{ destination: "Oslo" }]);
});

test("the pin or the wire name, never the shape, says whether 30 is seconds or minutes", async () => {
  const time = (unit) => ({
    input: object({ time: { type: "number", description: `In ${unit}.` } }, ["time"]),
  });
  const { task, open, runs, tools } = await pinned(
    [time("seconds"), { ...time("minutes"), changes: [{ convert: "time" }] }],
    {
      convert: { v2: { time: (seconds) => seconds / 60 } },
    },
  );
  await send(task, "act", { time: 30 });
  await send(await open("t1", { conversation: "new" }), "act", { time: 30 });
  expect(runs.map(({ input }) => input.time)).toEqual([0.5, 30]);
  const { definition } = await tools.act.load();
  expect(definition.versions.map(({ wire }) => wire.mcp.name)).toEqual(["act", "act_v2"]);
});
