import { join } from "node:path";
import { mcpServer } from "toolc/mcp";
import { memoryLedger, sqliteLedger } from "toolc/runtime";
import { manualClock } from "toolc/testing";
import { describe, expect, test, vi } from "vitest";
import { listCalls } from "../../runtime/ledger/operations.js";
import { pruneLedger } from "../../runtime/ledger/prune.js";
import { readPinned } from "../../runtime/ledger/stats.js";
import { setDisabled } from "../../runtime/ledger/switches.js";
import { compileShared } from "../gateway/contracts.js";
import { latch, send, testGateway } from "../support/gateway.js";
import { tempDirectory } from "../support/project.js";
import { CLIENTS, connect, gist, rawCall, said, serveGateway, serveSession } from "./mcp-support.js";

const tools = await compileShared();
const MINUTE = 60_000;
const MODERN = "v2 of 2026";
const MAIL = { to: "ann" };

async function setUp(executors = {}, { kind = MODERN, server = {}, ...options } = {}) {
  const clock = manualClock();
  const parts = testGateway(tools, executors, { ledger: memoryLedger(clock), ...options });
  const place = await serveGateway(parts.gateway, server);
  const { call } = await connect(kind, place);
  return { ...parts, clock, place, call, ask: async (...args) => gist(await call(...args)) };
}

describe.each(CLIENTS)("with the client %s", (kind) => {
  test("a call sent again after a dropped connection has one effect", async () => {
    const [started, finish] = [latch(), latch()];
    const note = (_, ctx) => {
      started.resolve(ctx.signal);
      return finish.promise;
    };
    const { call, place, runs } = await setUp({ note }, { kind });
    call("note", { q: "a" }).catch(() => {});
    const signal = await started.promise;
    await place.drop();
    const retry = (await connect(kind, place)).call("note", { q: "a" });
    setTimeout(() => finish.resolve({ id: "n1" }), 50);
    expect(await retry).toMatchObject({ structuredContent: { id: "n1" }, _meta: { "toolc/replayed": true } });
    expect([runs.length, signal.aborted]).toEqual([1, false]);
  });

  test("two principals see nothing of each other", async () => {
    const executors = {
      list_orders: (_, { principal }) => ({ orders: [{ id: `of_${principal.id}` }] }),
      note: (_, { principal }) => ({ id: principal.id }),
    };
    const { ask, place, runs } = await setUp(executors, { kind });
    const other = await connect(kind, place, { as: "u2" });
    for (const name of ["list_orders", "verify", "note"]) await ask(name);
    expect(await ask("get_orders", { id: "of_u1" })).toBe("ok");
    expect(gist(await other.call("get_orders", { id: "of_u1" }))).toBe("UNKNOWN_REFERENCE");
    expect(gist(await other.call("close_account"))).toBe("PREREQUISITE_MISSING");
    expect(said(await other.call("note"))).toEqual({ id: "u2" });
    expect(new Set(runs.filter(({ tool }) => tool === "note").map(({ key }) => key)).size).toBe(2);
  });

  test("a success with no output for its schema reaches the model, first and replayed", async () => {
    const { call, runs } = await setUp({ issue_card: () => ({ id: 7 }), look: () => [1] }, { kind });
    for (const replayed of [undefined, true]) {
      const result = await call("issue_card", MAIL);
      expect([said(result).succeeded, said(result).replayed, result.structuredContent]).toEqual([
        true,
        replayed,
        undefined,
      ]);
    }
    expect(runs).toHaveLength(1);
    const list = await call("look");
    const structured = kind === MODERN ? [1] : { result: [1] };
    expect([said(list), list.isError, list.structuredContent]).toEqual([[1], undefined, structured]);
  });

  test("a client without elicitation is refused, and leaves nothing to approve", async () => {
    const { ask, runs, ledger } = await setUp({}, { kind });
    expect(await ask("refund", { cents: 5 })).toBe("APPROVAL_UNAVAILABLE");
    expect([runs, (await listCalls(ledger)).map(({ state }) => state)]).toEqual([[], ["rejected"]]);
  });
});

test("arguments reach the gateway as they were sent", async () => {
  const { place, ask, runs } = await setUp();
  const { result } = await rawCall(place, "u1", { name: "look", arguments: JSON.parse('{"__proto__":{}}') });
  expect(said(result).error.issues).toMatchObject([{ path: "__proto__" }]);
  expect((await rawCall(place, "u1", { name: "look", arguments: "{}" })).error.code).toBe(-32602);
  expect([await ask("pay", { invoice: "i", cents: "12" }), runs[0].input.cents]).toEqual(["ok", 12]);
});

test("a call that fails leaves a replay bundle", async () => {
  const bundles = [];
  const { ask, errors } = await setUp({}, { replays: (bundle) => bundles.push(bundle) });
  await ask("book");
  await ask("nope").catch(() => {});
  expect([errors, bundles.length]).toEqual([[], 2]);
});

test("a dropped connection aborts a read", async () => {
  const started = latch();
  const { call, place } = await setUp({
    look: (_, { signal }) => new Promise(() => started.resolve(signal)),
  });
  call("look").catch(() => {});
  const signal = await started.promise;
  await place.drop();
  await vi.waitFor(() => expect(signal.aborted).toBe(true));
});

test("a read takes one trip to the ledger, and obeys the kill switch", async () => {
  const { ask, ledger } = await setUp();
  await ask("look");
  const read = vi.spyOn(ledger, "read");
  await ask("look");
  expect(read.mock.calls.filter(([keys]) => !keys[0].startsWith("counts"))).toHaveLength(1);
  await setDisabled(ledger, "look", true);
  expect(await ask("look")).toBe("TOOL_DISABLED");
});

describe("duplicates", () => {
  test.each([
    ["send", MAIL, "ALREADY_DONE"],
    ["ping", {}, "ALREADY_DONE"],
    ["pay_per_task", { invoice: "i", cents: 1 }, "replayed"],
    ["post", MAIL, "replayed"],
  ])(
    "%s is held back for ten minutes from its success, then runs under a new key",
    async (name, input, held) => {
      const { ask, clock, runs } = await setUp();
      const seen = [];
      for (const minutes of [7, 9.99, 0.01, 9.99, 0.01]) {
        clock.advance(minutes * MINUTE);
        seen.push(await ask(name, input));
      }
      expect(seen).toEqual(["ok", held, "ok", held, "ok"]);
      expect(new Set(runs.map(({ key }) => key)).size).toBe(3);
    },
  );

  test("a repeat that does not run never looks like a success", async () => {
    const { call } = await setUp({ note: () => ({ id: "n1" }) });
    await call("note");
    const repeat = await call("note");
    expect([repeat.isError, repeat.structuredContent]).toEqual([true, undefined]);
    expect(said(repeat).error).toMatchObject({
      code: "ALREADY_DONE",
      details: { earlierResult: { id: "n1" } },
    });
  });

  test.each(["v1 on a session", MODERN])(
    "with the client %s the user is asked about each repeat",
    async (kind) => {
      const { gateway, runs } = testGateway(tools);
      const [questions, actions] = [[], ["decline", "accept", "accept"]];
      const onAsk = ({ message }) => questions.push(message) && { action: actions.shift(), content: {} };
      const place = kind === MODERN ? await serveGateway(gateway) : await serveSession(gateway);
      const { call } = await connect(kind === MODERN ? MODERN : "v1", place, { onAsk });
      const seen = [];
      for (const _ of [1, 2, 3, 4]) seen.push(gist(await call("send", MAIL)));
      expect(seen).toEqual(["ok", "APPROVAL_DENIED", "ok", "ok"]);
      expect(questions).toEqual(
        Array(3).fill(expect.stringMatching(/may be a repeat. The same call succeeded at 20/)),
      );
      expect(new Set(runs.map(({ key }) => key)).size).toBe(3);
    },
  );

  test("a retry after a cancelled call gets its result, once", async () => {
    const [started, events] = [latch(), []];
    const send = () =>
      started.resolve() ?? vi.waitFor(() => expect(request.mcpReq.signal.aborted).toBe(true));
    let request = null;
    const context = (given) => {
      request = given;
    };
    const { call, place } = await setUp(
      { send },
      { server: { context }, onEvent: (event) => events.push(event) },
    );
    call("send", MAIL).catch(() => {});
    await started.promise;
    await place.drop();
    await vi.waitFor(() => expect(events).toHaveLength(1));
    const again = await connect(MODERN, place);
    expect([gist(await again.call("send", MAIL)), gist(await again.call("send", MAIL))]).toEqual([
      "replayed",
      "ALREADY_DONE",
    ]);
  });

  test("calls that overlap share a result across gateways, and the window can be set", async () => {
    const [path, clock, finish] = [join(tempDirectory(), "ledger.db"), manualClock(), latch()];
    let arrived = 0;
    const authorize = () => (++arrived === 4 ? setTimeout(finish.resolve, 100) : true) && "allow";
    const start = () =>
      setUp(
        { send: () => finish.promise },
        { authorize, ledger: sqliteLedger(path, clock), server: { duplicateWindowMs: 1000 } },
      );
    const [a, b] = [await start(), await start()];
    const race = await Promise.all([a, b, a, b].map(({ ask }) => ask("send", MAIL)));
    expect(race.sort()).toEqual(["ok", "replayed", "replayed", "replayed"]);
    clock.advance(1000);
    expect([await b.ask("send", MAIL), await a.ask("send", MAIL)]).toEqual(["ok", "ALREADY_DONE"]);
  });

  test("in a task that the client names, a repeat is replayed however late", async () => {
    const { ask, call, clock } = await setUp();
    const within = (task) => ask("send", MAIL, { "toolc/task": task });
    expect([await within("a"), await within("b")]).toEqual(["ok", "ALREADY_DONE"]);
    clock.advance(1000 * MINUTE);
    expect([await within("a"), await within("b")]).toEqual(["replayed", "ok"]);
    await expect(call("send", MAIL, { "toolc/task": 1 })).rejects.toMatchObject({ code: -32602 });
  });

  test("on, off, on, and polling a tool whose class is assumed, all run", async () => {
    let polls = 0;
    const { ask, call, runs } = await setUp({ get_status: () => ++polls });
    for (const on of [true, false, true, true]) await ask("set_lamp", { on });
    expect(runs.map(({ input }) => input.on)).toEqual([true, false, true, true]);
    expect([said(await call("get_status")), said(await call("get_status"))]).toEqual([1, 2]);
  });

  test("a keyed action has no window, and belongs to its conversation", async () => {
    const conversation = ({ mcpReq }) => mcpReq._meta?.chat;
    const { ask, clock } = await setUp({}, { server: { conversation } });
    const pay = (cents, meta) => ask("pay", { invoice: "i", cents }, meta);
    await pay(1);
    clock.advance(1e6 * MINUTE);
    expect([await pay(1), await pay(2, { "toolc/task": "t" }), await pay(1, { chat: "c" })]).toEqual([
      "replayed",
      "CONFLICT",
      "ok",
    ]);
  });

  test("an unknown outcome blocks its own arguments until it is settled, and others for the window", async () => {
    const send = vi.fn(() => ({})).mockRejectedValueOnce(new Error("reset"));
    const { ask, clock } = await setUp({ send });
    expect([await ask("send", MAIL), await ask("send", { to: "bob" })]).toEqual(
      Array(2).fill("OUTCOME_UNKNOWN"),
    );
    clock.advance(10 * MINUTE);
    expect([await ask("send", MAIL), await ask("send", { to: "bob" })]).toEqual(["OUTCOME_UNKNOWN", "ok"]);
  });

  test("a late success holds back its repeats, and the resends of one reworded call, for the window", async () => {
    const send = vi.fn(() => ({})).mockRejectedValueOnce(new Error("reset"));
    const { ask, clock, gateway, ledger } = await setUp({ send });
    await ask("send", MAIL);
    await gateway.settle((await listCalls(ledger))[0].id, { state: "succeeded", by: "kim" });
    const seen = [];
    for (const to of ["Ann", "Ann", "bob", "ann"]) seen.push(await ask("send", { to }));
    expect(seen).toEqual(["ALREADY_DONE", "ALREADY_DONE", "ok", "ALREADY_DONE"]);
    clock.advance(31 * 24 * 60 * MINUTE);
    expect(await ask("send", MAIL)).toBe("ok");
  });

  test("pruning leaves a write alone within its window, and gives none of its keys out again", async () => {
    const { ask, clock, ledger, runs } = await setUp();
    await ask("send", MAIL);
    clock.advance(MINUTE);
    expect([await pruneLedger(ledger, 0), await ask("send", MAIL)]).toEqual([0, "ALREADY_DONE"]);
    clock.advance(10 * MINUTE);
    expect([await pruneLedger(ledger, 0), await ledger.tally("action"), await ask("send", MAIL)]).toEqual([
      2,
      [],
      "ok",
    ]);
    expect(runs[1].key).not.toBe(runs[0].key);
  });
});

test.each([
  [undefined, ["UNKNOWN_REFERENCE", "PREREQUISITE_MISSING"]],
  ["c1", ["ok", "ok"]],
])(
  "with the conversation %s, what meets x-from and dependsOn is worth %j after a day",
  async (conversation, later) => {
    const executors = { list_orders: () => ({ orders: [{ id: "o1" }] }) };
    const { ask, clock } = await setUp(executors, { server: { conversation: () => conversation } });
    const prove = () => Promise.all([ask("list_orders"), ask("verify")]);
    const use = async (q) => [await ask("get_orders", { id: "o1" }), await ask("close_account", { q })];
    for (const q of ["a", "b"]) {
      await prove();
      clock.advance(23 * 60 * MINUTE);
      expect(await use(q)).toEqual(["ok", "ok"]);
    }
    clock.advance(60 * MINUTE);
    expect(await use("c")).toEqual(later);
  },
);

describe("a long-lived server", () => {
  test("is stopped by nothing, and reads and mistakes add no record", async () => {
    const executors = { solo_look: (_, ctx) => ctx.fail("FROZEN") };
    const authorize = ({ input }) => (input.q === "no" ? "deny" : "allow");
    const { ask, clock, ledger } = await setUp(executors, { authorize });
    await ask("look");
    const commit = vi.spyOn(ledger, "commit");
    for (let round = 0; round < 8; round++) {
      clock.advance(60 * MINUTE);
      const seen = [
        await ask("book"),
        await ask("look", { q: "no" }),
        await ask("solo_look"),
        await ask("look"),
      ];
      expect(seen).toEqual(["INVALID_ARGUMENTS", "NOT_AUTHORIZED", "FROZEN", "ok"]);
    }
    expect(commit.mock.calls.flat(2).filter(({ kind }) => kind !== "counts")).toEqual([]);
    expect([await ledger.tally("task"), await readPinned(ledger)]).toEqual([[], []]);
  });

  test("shares a conversation with the application's own tasks", async () => {
    const { ask, open } = await setUp({}, { server: { conversation: () => "c1" } });
    await ask("verify");
    expect((await send(await open("t1", { provider: "openai" }), "close_account")).state).toBe("succeeded");
  });
});

describe("who is calling", () => {
  const explode = () => Promise.reject(new Error("SECRET"));
  test.each([
    [{ principal: () => undefined }, "NOT_AUTHORIZED"],
    [{ principal: () => ({ id: undefined }) }, "CHECK_FAILED"],
    [{ principal: explode }, "CHECK_FAILED"],
    [{ context: explode }, "CHECK_FAILED"],
    [{ conversation: () => "" }, "CHECK_FAILED"],
  ])("nothing runs if that cannot be told (%#)", async (server, code) => {
    const { call, runs, errors } = await setUp({}, { server });
    const result = await call("look");
    expect([gist(result), runs]).toEqual([code, []]);
    expect(JSON.stringify(result)).not.toContain("SECRET");
    expect(errors.map(({ stage }) => stage)).toEqual(code === "CHECK_FAILED" ? ["request"] : []);
  });

  test("there is no default", () => {
    const { gateway } = testGateway(tools);
    expect(() => mcpServer(gateway, {})).toThrow(/needs `principal`/);
    expect(() => mcpServer(gateway, { principal: { id: "u1" } })).toThrow(/a function/);
    expect(() => mcpServer(gateway, { principal() {}, converstaion() {} })).toThrow(/mean `conversation`/);
  });

  test("an outage is named, and its exception is not", async () => {
    const { ask, ledger } = await setUp();
    vi.spyOn(ledger, "read").mockImplementation(explode);
    expect(await ask("send", MAIL)).toBe("LEDGER_UNAVAILABLE");
  });
});

describe("the state of an approval", () => {
  const REFUND = { name: "refund", arguments: { cents: 5 } };
  const answered = (call, requestState, action = "accept") => ({
    ...call,
    requestState,
    inputResponses: { approval: { action, content: {} } },
  });
  const stateOf = async (place, call) => (await rawCall(place, "u1", call)).result.requestState;

  test("fits one call by one principal, and any gateway on the ledger", async () => {
    const { place, runs, ledger } = await setUp();
    const state = await stateOf(place, REFUND);
    for (const [as, params] of [
      ["u2", answered(REFUND, state)],
      ["u1", answered({ name: "refund", arguments: { cents: 500 } }, state)],
      ["u1", answered(REFUND, `${state.slice(0, 37)}${"0".repeat(32)}`)],
      ["u1", answered(REFUND, "approved")],
    ])
      expect((await rawCall(place, as, params)).error.code).toBe(-32602);
    expect((await rawCall(place, "u1", answered(REFUND))).result.resultType).toBe("input_required");
    expect(runs).toEqual([]);

    const other = await setUp({}, { ledger });
    expect(gist((await rawCall(other.place, "u1", answered(REFUND, state))).result)).toBe("ok");
    expect(await listCalls(ledger, { states: ["succeeded"] })).toMatchObject([{ approval: { by: "u1" } }]);
  });

  test("takes one decision, and runs its write once, even after the window", async () => {
    const { place, runs, clock } = await setUp();
    const reply = async (...args) => gist((await rawCall(place, "u1", answered(REFUND, ...args))).result);
    const declined = await stateOf(place, REFUND);
    expect([await reply(declined, "cancel"), await reply(declined)]).toEqual([
      "APPROVAL_DENIED",
      "APPROVAL_DENIED",
    ]);
    const stale = await stateOf(place, REFUND);
    clock.advance(25 * 60 * MINUTE);
    expect(await reply(stale)).toBe("APPROVAL_EXPIRED");

    const state = await stateOf(place, REFUND);
    clock.advance(60 * MINUTE);
    expect(await reply(state)).toBe("ok");
    clock.advance(60 * MINUTE);
    await reply(state);
    expect(runs).toHaveLength(1);
  });

  test("lets a read run once, and shows characters that would hide", async () => {
    const { place, runs } = await setUp({}, { authorize: () => "ask" });
    const look = { name: "look", arguments: { q: "a\u202eb" } };
    const { requestState, inputRequests } = (await rawCall(place, "u1", look)).result;
    expect(inputRequests.approval.params.message).toContain('"a\\u202eb"');
    const use = async () => (await rawCall(place, "u1", answered(look, requestState))).result.resultType;
    expect([await use(), await use(), runs.length]).toEqual(["complete", "input_required", 1]);
  });
});
