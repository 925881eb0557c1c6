import { expect, test } from "vitest";
import { brief, responseOf, send, told } from "../../support/gateway.js";

const MINUTE = 60_000;
const ADD = ["send", { to: "ann", body: null }];
const REMOVE = ["note", { q: "undo" }];
const OTHER = ["ping", { q: null }];
const LOOK = ["look", { q: null }];
const DOUBT = "rejected CONFIRM_REPEAT";

export function repeatCases(world) {
  /** `play` handles a response for each list of calls, and returns the last one's states. */
  function converse(options = {}) {
    const process = world.start({ send: () => ({ id: "m1" }), note: () => ({ id: "n1" }) }, options);
    const open = (id, more) => process.open(id, { provider: "openai", ...more });
    const play = async (task, ...turns) => {
      let calls = [];
      for (const turn of turns) ({ calls } = await task.handle(responseOf(turn, { text: "Done." })));
      return calls.map(brief);
    };
    const sent = () => process.runs.filter(({ tool }) => tool === "send");
    return { ...process, open, play, sent };
  }

  test("on, off, on is in doubt where both classes are assumed, and a likely read changes nothing", async () => {
    const { open, play } = converse();
    const [on, off] = ["sync", "unsync"].map((tool) => [tool, { q: null }]);
    const status = ["get_status", { q: null }];
    const task = await open();
    expect(await play(task, [on], [status], [on])).toEqual(["succeeded replayed"]);
    expect(await play(task, [off], [status], [on])).toEqual([DOUBT]);
    expect(await play(task, [on])).toEqual(["succeeded"]);
  });

  test("an unknown idempotent write is sent under a new key after an assumed write, which may have undone it", async () => {
    let isDown = true;
    const { open, runs } = world.start({
      set_lamp: () => (isDown ? Promise.reject(new Error("reset")) : {}),
    });
    const task = await open();
    expect((await send(task, "set_lamp", { on: true })).state).toBe("outcome_unknown");
    isDown = false;
    await send(task, "sync");
    expect(brief(await send(task, "set_lamp", { on: true }))).toBe("succeeded");
    expect(runs.at(-1).key).not.toBe(runs[0].key);
  });

  test("a task that made single calls and then answered has reached done", async () => {
    const { open, play } = converse();
    const task = await open();
    await send(task, "send", { to: "ann" });
    await play(task, []);
    expect(await play(await open("t2"), [ADD])).toEqual(["succeeded"]);
  });

  test("add, remove, add is in doubt, says what was done and when, and runs under a new key once confirmed", async () => {
    const { open, play, sent } = converse();
    const task = await open();
    await play(task, [ADD], [REMOVE]);
    const { calls } = await task.handle(responseOf([ADD, OTHER, LOOK]));
    expect(calls.map(brief)).toEqual([DOUBT, "rejected NOT_RUN", "succeeded"]);
    expect(told(calls[0])).toMatchObject({
      retryable: true,
      message: expect.stringContaining("The same call succeeded at 2030-01-01T00:00:00.000Z"),
      details: { earlierResult: { id: "m1" } },
    });
    expect(await play(task, [LOOK], [ADD, OTHER])).toEqual(["succeeded", "succeeded"]);
    expect(new Set(sent().map(({ key }) => key)).size).toBe(2);
  });

  test("a doubt costs a repair", async () => {
    const { open, play } = converse({ budget: { repairs: 1 } });
    const task = await open();
    await play(task, [ADD], [REMOVE], [ADD]);
    expect([task.stop, await task.spend("failover")]).toEqual([undefined, false]);
  });

  test("only the next writing turn confirms, and a later one is asked again", async () => {
    const { open, play } = converse();
    const task = await open();
    expect(await play(task, [ADD], [REMOVE], [ADD], [OTHER], [ADD])).toEqual([DOUBT]);
    expect(await play(task, [OTHER, ADD])).toEqual(["succeeded", "succeeded"]);
  });

  test("neither a second call in its turn, a redelivery nor a restart confirms", async () => {
    const { open, play, sent } = converse();
    const task = await open();
    await play(task, [ADD], [REMOVE]);
    const response = responseOf([ADD, ADD]);
    for (const _ of [1, 2]) await task.handle(response);
    expect(await play(await open("t1", { restart: "again" }), [ADD])).toEqual([DOUBT]);
    expect(sent()).toHaveLength(1);
  });

  test("a model that loops repeats an action once in a task, and is then stopped", async () => {
    const { open, play, sent } = converse({ budget: { repairs: 20 } });
    const task = await open();
    for (let round = 0; round < 5; round++) await play(task, [ADD], [ADD], [ADD], [OTHER]);
    expect([sent().length, task.stop.code]).toEqual([2, "REPEATED_ERROR"]);
    expect(await play(await open("t2"), [ADD], [ADD])).toEqual(["succeeded"]);
  });

  test("a confirmed call that needs approval stays confirmed while it waits", async () => {
    let answer = "allow";
    const { open, play, gateway, sent } = converse({ authorize: () => answer });
    const task = await open();
    await play(task, [ADD], [REMOVE], [ADD]);
    answer = "ask";
    const waiting = await task.handle(responseOf([ADD]));
    expect(waiting.calls[0].approval.warning).toContain("The same call succeeded");
    await gateway.approve(waiting.calls[0].approval.id, { by: "kim" });
    expect([(await task.handle(waiting.response)).calls.map(brief), sent().length]).toEqual([
      ["succeeded"],
      2,
    ]);
  });

  test.each([
    ["get_status", "succeeded replayed"],
    ["sync", "succeeded replayed"],
    ["look", "succeeded replayed"],
    ["shell", DOUBT],
    ["weigh", DOUBT],
  ])("with %s between, a repeat is %s", async (between, state) => {
    const { open, play } = converse();
    expect(await play(await open(), [ADD], [[between, { q: null }]], [ADD])).toEqual([state]);
  });

  test.each([
    ["reached done", [[ADD], []], 0, "succeeded"],
    ["never reached done", [[ADD]], 1000, DOUBT],
    ["went on after done, and never reached it again", [[], [ADD]], 1000, DOUBT],
  ])("the same call after a task that %s", async (_, turns, minutes, state) => {
    const { open, play } = converse();
    await play(await open("t1"), ...turns);
    world.advance(minutes * MINUTE);
    expect(await play(await open("t2"), [ADD])).toEqual([state]);
  });

  test.each([
    [9, DOUBT],
    [10, "succeeded"],
  ])("where a task's end cannot be seen, the same call %i minutes later is %s", async (minutes, state) => {
    const { open } = world.start();
    await send(await open("t1"), "send", { to: "ann" });
    world.advance(minutes * MINUTE);
    expect(brief(await send(await open("t2"), "send", { to: "ann" }))).toBe(state);
  });
}
