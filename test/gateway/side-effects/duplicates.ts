import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { brief, latch, responseOf, send, told } from "../../support/gateway.js";

const RENT = { invoice: "I7", cents: 900 };

export function duplicateCases(world) {
  test("a read always runs, even when it is redelivered", async () => {
    const { open, runs } = world.start();
    const task = await open();
    for (const id of ["a", "a", "b"]) expect(brief(await send(task, "look", {}, id))).toBe("succeeded");
    expect(runs).toHaveLength(3);
  });

  test("a write that has succeeded is replayed, however its arguments are written", async () => {
    const { open, runs } = world.start({ send: () => ({ id: "m1" }) });
    const task = await open();
    const first = await send(task, "send", { to: "ann", body: "hi" });
    const second = await send(task, "send", '{ "body": "hi",  "to": "ann" }');
    expect(first.result).toBe('{"id":"m1"}');
    expect(second).toMatchObject({ state: "succeeded", replayed: true, output: { id: "m1" } });
    expect(JSON.parse(second.result)).toMatchObject({
      message: expect.stringContaining("not done again"),
      result: { id: "m1" },
    });
    expect(runs).toHaveLength(1);
  });

  test("the same key with other arguments is a conflict that says what was done", async () => {
    const { open, runs } = world.start({ pay: () => ({ receipt: "r1" }) });
    await send(await open(), "pay", RENT);
    const second = await send(await open("t2"), "pay", { ...RENT, cents: 1 });
    expect(second).toMatchObject({
      state: "rejected",
      error: { code: "CONFLICT", kind: "CONFLICT", retryable: false },
    });
    expect(told(second).details).toEqual({ earlierResult: { receipt: "r1" } });
    expect(runs).toHaveLength(1);
  });

  test.each([
    ["ping", {}, 5],
    ["send", { to: "ann" }, 4],
    ["pay_per_task", RENT, 4],
    ["post", { to: "ann" }, 3],
    ["pay", RENT, 3],
    ["pay_for_good", RENT, 2],
  ])("%s is a duplicate within its scope only", async (tool, input, expected) => {
    const { open, runs } = world.start();
    const places = [
      ["t1"],
      ["t1"],
      ["t2"],
      ["t1", { conversation: "c2" }],
      ["t1", { principal: { id: "u2" } }],
    ];
    for (const place of places) {
      expect((await send(await open(...place), tool, input)).state).toBe("succeeded");
      world.advance(10 * 60_000);
    }
    expect(runs).toHaveLength(expected);
    expect(new Set(runs.map(({ key }) => key)).size).toBe(expected);
  });

  test("on, off, on all run, each under its own key, and a redelivery adds nothing", async () => {
    let on = false;
    const { open, runs } = world.start({ set_lamp: (input) => ({ on } = input), look: () => on });
    const task = await open("t1", { provider: "openai" });
    const calls = [
      ["look", { q: null }],
      ["set_lamp", { on: true }],
      ["set_lamp", { on: false }],
      ["set_lamp", { on: true }],
      ["look", { q: null }],
    ];
    const responses = calls.map((call) => responseOf([call]));
    const turns = [];
    for (const response of responses) turns.push(await task.handle(response));
    expect(turns[4].calls[0].output).toBe(true);
    expect(runs[3].key).not.toBe(runs[1].key);
    for (const index of [3, 2])
      expect((await task.handle(responses[index])).messages).toEqual(turns[index].messages);
    expect([runs.length, on]).toEqual([5, true]);
  });

  test.each(["set_lamp", "shell"])("%s always runs, under a new key", async (tool) => {
    const { open, runs } = world.start();
    const task = await open();
    const input = tool === "shell" ? { q: "npm test" } : { on: true };
    for (const _ of [1, 2, 3]) expect(brief(await send(task, tool, input))).toBe("succeeded");
    expect(new Set(runs.map(({ key }) => key)).size).toBe(3);
  });

  test("a write that ends after another has run since, though it began before", async () => {
    // A tool's first success in a conversation is recorded in another way than its later ones.
    for (const invoice of ["first", "later"]) {
      const [started, finish] = [latch(), latch()];
      const { open } = world.start({ pay: () => started.resolve() ?? finish.promise });
      const paying = send(await open("t0"), "pay", { ...RENT, invoice });
      await started.promise;
      const task = await open();
      await send(task, "send", { to: invoice });
      finish.resolve({});
      await paying;
      expect(brief(await send(task, "send", { to: invoice }))).toBe("rejected CONFIRM_REPEAT");
    }
  });

  test("a definite failure frees the action, with a new key", async () => {
    let weighed = false;
    const { open, runs } = world.start({
      ship: (_, ctx) => (weighed ? {} : ctx.fail("GONE")),
      weigh: () => {
        weighed = true;
      },
    });
    const task = await open();
    const states = [];
    for (const tool of ["ship", "ship", "weigh", "ship"])
      states.push(brief(await send(task, tool, { q: "b1" })));
    expect(states).toEqual(["failed GONE", "rejected GONE", "succeeded", "succeeded"]);
    expect(runs).toHaveLength(3);
    expect(runs[2].key).not.toBe(runs[0].key);
  });

  test("a temporary failure is retried under the same key, but never for a non-idempotent write", async () => {
    const busy = (_, ctx) => ctx.fail("BUSY");
    const { open, runs, ran } = world.start({
      set_lamp: busy,
      send: busy,
      weigh: (_, ctx) => ctx.fail("NOT_YET"),
    });
    const task = await open();
    expect(brief(await send(task, "set_lamp", { on: true }))).toBe("failed BUSY");
    expect(brief(await send(task, "send", { to: "ann" }))).toBe("failed BUSY");
    expect(brief(await send(task, "weigh"))).toBe("failed NOT_YET");
    expect(ran()).toEqual(["set_lamp", "set_lamp", "set_lamp", "send", "weigh"]);
    expect(new Set(runs.slice(0, 3).map(({ key }) => key)).size).toBe(1);
  });

  test("a redelivery gets its one final answer in another process, free of budget", async () => {
    const response = responseOf([
      ["send", { to: "ann", body: null }],
      ["weigh", { q: null }],
      ["pay", {}],
    ]);
    const options = { budget: { repairs: 1, turns: 3 } };
    const first = world.start({ weigh: (_, ctx) => ctx.fail("NOT_YET") }, options);
    const turn = await (await first.open("t1", { provider: "openai" })).handle(response);
    expect(turn.calls.map(brief)).toEqual(["succeeded", "failed NOT_YET", "rejected INVALID_ARGUMENTS"]);
    const second = world.start({}, options);
    for (let round = 0; round < 5; round++) {
      const task = await second.open("t1", { provider: "openai" });
      expect(await task.handle(JSON.parse(JSON.stringify(turn.response)))).toMatchObject({
        next: "continue",
        messages: turn.messages,
      });
    }
    expect(second.runs).toEqual([]);
  });

  test("a refused write stays refused when it is redelivered after the cause has gone", async () => {
    const { open, ran } = world.start();
    const task = await open();
    await send(task, "close_account", {}, "early");
    await send(task, "verify");
    expect(brief(await send(task, "close_account", {}, "early"))).toBe("rejected PREREQUISITE_MISSING");
    expect(ran()).toEqual(["verify"]);
  });

  test.each([
    ["new call ids", (index) => ({ id: `call_${index}`, created: 1 })],
    ["a new time", (index) => ({ id: "call_0", created: index })],
  ])("where every response has one id, %s make a new delivery", async (_, vary) => {
    const { open, runs } = world.start();
    const task = await open("t1", { provider: "openai-chat" });
    const responses = [true, false, true].map((on, index) => {
      const { id, created } = vary(index);
      const calls = [{ id, name: "set_lamp", arguments: { on } }];
      return { ...responseOf([], { id: "chatcmpl", calls }, "openai-chat"), created };
    });
    for (const response of [...responses, ...responses]) await task.handle(response);
    expect(runs.map(({ input }) => input.on)).toEqual([true, false, true]);
  });

  test("a call that leaves out its optional key is keyless", async () => {
    const { open } = world.start();
    const task = await open();
    const states = [];
    for (const to of ["ann", "bob", "bob", "ann"]) states.push(brief(await send(task, "order", { to })));
    expect(states).toEqual(["succeeded", "succeeded", "succeeded replayed", "rejected CONFIRM_REPEAT"]);
  });

  test("a retry that drops its key is blocked by the attempt that had one", async () => {
    const task = await world.start({ order: () => Promise.reject(new Error("reset")) }).open();
    await send(task, "order", { to: "ann", body: "r1" });
    expect(brief(await send(task, "order", { to: "ann" }))).toBe("rejected OUTCOME_UNKNOWN");
  });

  test("an id that is used again in a later turn is a new call", async () => {
    const { open, ran } = world.start();
    const task = await open("t1", { provider: "openai" });
    for (const name of ["look", "ping", "ping"]) {
      await task.handle(responseOf([], { calls: [{ id: "c0", name, arguments: { q: "A" } }] }));
    }
    expect(ran()).toEqual(["look", "ping", "ping"]);
  });

  test.each([
    ["one delivery", "send", { to: "ann" }, () => ["t1", "same"]],
    ["one action", "send", { to: "ann" }, (index) => ["t1", `c${index}`]],
    ["one key from many tasks", "pay", RENT, (index) => [`t${index}`, "c"]],
  ])("processes that race for %s cause one run, and all get its result", async (_, tool, input, idsOf) => {
    const processes = Array.from({ length: 8 }, () => world.start({ [tool]: () => sleep(20, "done") }));
    const results = await Promise.all(
      processes.map(async ({ open }, index) =>
        send(await open(idsOf(index)[0]), tool, input, idsOf(index)[1]),
      ),
    );
    expect(results.map(({ output }) => output)).toEqual(Array(8).fill("done"));
    expect(processes.flatMap(({ runs }) => runs)).toHaveLength(1);
  });

  test("different writes of one tool in a conversation take turns, and all run", async () => {
    let [running, most] = [0, 0];
    const run = async () => {
      most = Math.max(most, ++running);
      await sleep(5);
      running--;
    };
    const results = await Promise.all(
      ["a", "b", "c", "d"].map(async (to) => send(await world.start({ send: run }).open(to), "send", { to })),
    );
    expect([results.map(brief), most]).toEqual([Array(4).fill("succeeded"), 1]);
  });

  test("a duplicate that overtakes a call during its check is replayed, not refused", async () => {
    const [checking, paid] = [latch(), latch()];
    const check = async (_, ctx) => {
      checking.resolve();
      await paid.promise;
      ctx.fail("GONE");
    };
    const slow = send(await world.start({ pay: { check } }).open(), "pay", RENT);
    await checking.promise;
    paid.resolve(await send(await world.start().open("t2"), "pay", RENT));
    expect(brief(await slow)).toBe("succeeded replayed");
  });

  test.each([
    ["breaks the contract", { id: 7 }],
    ["is too large", { id: "x".repeat(2 ** 24) }],
  ])("a write whose output %s has succeeded, with the output withheld", async (_, output) => {
    const { open, runs, errors } = world.start({ note: () => output });
    const task = await open();
    const first = await send(task, "note");
    expect([brief(first), first.output, JSON.parse(first.result).succeeded]).toEqual([
      "succeeded",
      undefined,
      true,
    ]);
    expect(brief(await send(task, "note"))).toBe("succeeded replayed");
    expect([runs.length, errors[0].stage]).toEqual([1, "output"]);
  });

  test("a large integer in a result has the same digits when it is replayed", async () => {
    const { open } = world.start({ note: () => ({ id: 18014398509481985n }) });
    const task = await open();
    for (const id of ["a", "a", "b"])
      expect((await send(task, "note", {}, id)).output).toEqual({ id: "18014398509481985" });
  });

  test("ids and values in any script, with NUL or half a surrogate pair, are kept apart and intact", async () => {
    const { open, runs } = world.start({ send: (input) => input });
    const odd = ["a\u0000b", "\ud800", "\ud801", "'; --", "日本"];
    for (const text of [...odd, ...odd]) {
      const task = await open(text, { conversation: text, principal: { id: text } });
      expect((await send(task, "send", { to: text }, text)).output).toEqual({ to: text });
    }
    expect(runs).toHaveLength(odd.length);
  });
}
