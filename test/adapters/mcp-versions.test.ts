import { memoryLedger } from "toolc/runtime";
import { manualClock } from "toolc/testing";
import { expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { connect, gist, serveGateway } from "./mcp-support.js";

const text = { type: "string" };
const write = (name, version, properties, changes) =>
  contract(name, { version, idempotency: "non_idempotent_write", input: object(properties), changes });
const first = [write("book", 1, { room_id: text }), write("pay", 1, { amount: { type: "integer" } })];
const before = await compileTools(first);
const after = await compileTools([
  ...first,
  write("book", 2, { room: text, seats: { type: "integer", default: 2 } }, [
    { rename: { from: "room_id", to: "room" } },
  ]),
  write("pay", 2, { amount: { type: "integer" } }, [{ convert: "amount" }]),
]);
const pay = { convert: { v2: { amount: (euros) => euros * 100 } } };

async function serve(tools, ledger = memoryLedger()) {
  const { gateway, runs } = testGateway(tools, tools === after ? { pay } : {}, { ledger });
  const { call } = await connect("v2 of 2026", await serveGateway(gateway));
  return { runs, ask: async (name, input) => gist(await call(name, input)) };
}

const SAME = [
  [
    ["book", { room_id: "a" }],
    ["book_v2", { room: "a" }],
  ],
  [
    ["pay", { amount: 5 }],
    ["pay_v2", { amount: 500 }],
  ],
].flatMap(([old, recent]) => [
  [old, recent],
  [recent, old],
]);

test.each(SAME)("%j retried as %j runs once in its window, and anew after it", async (call, retry) => {
  const clock = manualClock();
  const { ask, runs } = await serve(after, memoryLedger(clock));
  expect([await ask(...call), await ask(...retry)]).toEqual(["ok", "ALREADY_DONE"]);
  clock.advance(11 * 60_000);
  expect([await ask(...retry), await ask(...call)]).toEqual(["ok", "ALREADY_DONE"]);
  expect(new Set(runs.map(({ key }) => key)).size).toBe(2);
});

test("a write from before a deploy is known under either name, and no other is taken for it", async () => {
  const ledger = memoryLedger();
  await (await serve(before, ledger)).ask("book", { room_id: "a" });
  const { ask } = await serve(after, ledger);
  expect(await ask("book_v2", { room: "a" })).toBe("ALREADY_DONE");
  expect(await ask("book", { room_id: "a" })).toBe("ALREADY_DONE");
  expect(await ask("book_v2", { room: "a", seats: 3 })).toBe("ok");
  expect(await ask("book_v2", { room: "b" })).toBe("ok");
});

test("an old call is not taken for another whose upgraded arguments look like its own", async () => {
  const { ask, runs } = await serve(after);
  for (const amount of [5, 500, 5, 500]) await ask("pay", { amount });
  expect(runs.map(({ input }) => input.amount)).toEqual([500, 50_000]);
});

test.each([
  ["a deploy", before, ["pay", { amount: 5 }], after, ["pay_v2", { amount: 500 }]],
  ["a rollback", after, ["pay_v2", { amount: 500 }], before, ["pay", { amount: 5 }]],
])(
  "a write that cannot be compared across %s is in doubt within its window",
  async (_, old, call, next, retry) => {
    for (const [minutes, answers] of [
      [0, ["ALREADY_DONE", "ALREADY_DONE"]],
      [11, ["ok", "ALREADY_DONE"]],
    ]) {
      const clock = manualClock();
      const ledger = memoryLedger(clock);
      await (await serve(old, ledger)).ask(...call);
      clock.advance(minutes * 60_000);
      const { ask, runs } = await serve(next, ledger);
      expect([await ask(...retry), await ask(...retry)]).toEqual(answers);
      expect(runs).toHaveLength(minutes > 0 ? 1 : 0);
    }
  },
);

test("after such a deploy, another write under the old name runs at once", async () => {
  const ledger = memoryLedger();
  await (await serve(before, ledger)).ask("pay", { amount: 5 });
  const { ask } = await serve(after, ledger);
  expect([await ask("pay", { amount: 6 }), await ask("pay", { amount: 5 })]).toEqual(["ok", "ALREADY_DONE"]);
});
