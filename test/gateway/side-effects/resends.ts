import { expect, test, vi } from "vitest";
import { listCalls } from "../../../runtime/ledger/operations.js";
import { brief, send } from "../../support/gateway.js";

const RENT = { invoice: "I7", cents: 900 };
const HOUR = 3_600_000;
const UNKNOWN = "outcome_unknown OUTCOME_UNKNOWN";

const lose = () => Promise.reject(new Error("socket hang up"));
const hang = () => new Promise(() => {});
const decline = (_, ctx) => ctx.fail("GONE");

export function resendCases(world) {
  /** `charge` ends in each of these ways in turn, and then succeeds. */
  function start(ends, options) {
    const process = world.start(
      { charge: (...given) => (ends.shift() ?? (() => ({ id: "ch_1" })))(...given) },
      options,
    );
    const charge = async (task = "t1", input = RENT, id = undefined) =>
      send(await process.open(task), "charge", input, id);
    return { ...process, charge, keys: () => process.runs.map(({ key }) => key) };
  }
  const unsettled = async () => (await listCalls(world.ledger)).filter(({ needs }) => needs);

  test.each([
    ["an exception", lose],
    ["a timeout", hang],
    ["a temporary failure", (_, ctx) => ctx.fail("BUSY")],
  ])("after %s the write is sent again under its key", async (_, end) => {
    const { charge, keys, events } = start([end]);
    expect([brief(await charge()), events[0].retries]).toEqual(["succeeded", 1]);
    expect([keys(), await unsettled()]).toEqual([[keys()[0], keys()[0]], []]);
    expect(brief(await charge("t1", { ...RENT, cents: 1 }))).toBe("succeeded");
  });

  test("a first attempt that is declined has failed", async () => {
    expect(brief(await start([decline]).charge())).toBe("failed GONE");
  });

  test("a resend that fails frees nothing", async () => {
    const { charge, keys } = start([lose, decline, decline]);
    const first = await charge();
    const second = await charge();
    expect([brief(first), brief(second), second.unknownWrite]).toEqual([
      UNKNOWN,
      UNKNOWN,
      first.unknownWrite,
    ]);
    expect(brief(await charge("t1", { ...RENT, cents: 1 }))).toBe("rejected OUTCOME_UNKNOWN");
    expect([keys().length, new Set(keys()).size, (await unsettled()).length]).toEqual([3, 1, 1]);
  });

  test("resends are paid from the budget, and without one the write blocks", async () => {
    const { charge, keys } = start([lose, lose], { budget: { repairs: 1 } });
    expect([brief(await charge()), brief(await charge())]).toEqual([UNKNOWN, "rejected OUTCOME_UNKNOWN"]);
    expect([brief(await charge("t2")), keys().length, new Set(keys()).size]).toEqual(["succeeded", 3, 1]);
  });

  test.each([
    [23, "succeeded"],
    [24, "rejected OUTCOME_UNKNOWN"],
  ])("%i hours after the first attempt, the same call has %s", async (hours, state) => {
    const { charge } = start([lose, lose, lose]);
    await charge();
    world.advance(hours * HOUR);
    expect(brief(await charge("t2"))).toBe(state);
  });

  test("a redelivery sends again what a dead process had begun, unless it is no longer allowed", async () => {
    const dying = start([() => dying.cut()]);
    await dying.charge("t1", RENT, "c");
    world.advance(HOUR);
    const denied = start([], { authorize: () => "deny" });
    expect([brief(await denied.charge("t1", RENT, "c")), denied.runs]).toEqual([UNKNOWN, []]);
    const next = start([]);
    expect([brief(await next.charge("t1", RENT, "c")), next.keys()]).toEqual(["succeeded", dying.keys()]);
  });

  test("every call that sent it learns the outcome once that is known", async () => {
    const { charge, gateway } = start(Array(6).fill(lose));
    const { unknownWrite } = await charge("t1", RENT, "a");
    await charge("t2", RENT, "b");
    await gateway.settle(unknownWrite, { state: "succeeded", output: { id: "ch_9" }, by: "kim" });
    for (const [task, id] of [
      ["t1", "a"],
      ["t2", "b"],
    ])
      expect(await charge(task, RENT, id)).toMatchObject({ replayed: true, output: { id: "ch_9" } });
  });

  test("a resend is not put to the business rules, which may see the first attempt's effect", async () => {
    const check = vi.fn(decline).mockReturnValueOnce(undefined);
    const { open } = world.start(
      { charge: { check, run: vi.fn().mockImplementationOnce(lose) } },
      { budget: { repairs: 0 } },
    );
    await send(await open("t1"), "charge", RENT);
    expect(brief(await send(await open("t2", { budget: { repairs: 1 } }), "charge", RENT))).toBe("succeeded");
  });
}
