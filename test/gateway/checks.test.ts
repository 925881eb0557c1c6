import { readFileSync } from "node:fs";
import { createGateway, memoryLedger } from "toolc/runtime";
import { describe, expect, test } from "vitest";
import { ERRORS } from "../../runtime/gateway/api/error-codes.js";
import { setDisabled } from "../../runtime/ledger/switches.js";
import { brief, latch, responseOf, send, testGateway, told } from "../support/gateway.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();
const explode = () => {
  throw new Error("boom");
};

describe("the checks", () => {
  test("each layer has its class", async () => {
    const executors = { verify: { check: (_, ctx) => ctx.fail("NOT_YET") }, solo_look: explode };
    const { open } = testGateway(tools, executors, { budget: { repairs: 20 }, limits: { callsPerTurn: 6 } });
    const calls = [["nope"], ["look", "{q"], ["book"], ["verify"], [""], ["solo_look"], ["look"]];
    const turn = await (await open("t1", { provider: "openai" })).handle(responseOf(calls));
    expect(turn.calls.map(({ error }) => error.class)).toEqual([
      "selection",
      "syntax",
      "schema",
      "semantic",
      "correlation",
      "execution",
      "orchestration",
    ]);
  });

  test("they come in order: schema, authorization, duplicate, kill switch, business rules, approval", async () => {
    let answer = "allow";
    let checks = 0;
    const check = (_, ctx) => ++checks > 1 && ctx.fail("NOT_YET");
    const { open, ledger } = testGateway(tools, { pay: { check } }, { authorize: () => answer });
    let serial = 0;
    const pay = async (input) => brief(await send(await open(`t${++serial}`), "pay", { cents: 1, ...input }));
    await pay({ invoice: "a" });
    await setDisabled(ledger, "pay", true);
    answer = "deny";
    expect(await pay({})).toBe("rejected INVALID_ARGUMENTS");
    expect(await pay({ invoice: "a" })).toBe("rejected NOT_AUTHORIZED");
    answer = "ask";
    expect(await pay({ invoice: "a" })).toBe("succeeded replayed");
    expect([await pay({ invoice: "b" }), checks]).toEqual(["rejected TOOL_DISABLED", 1]);
    await setDisabled(ledger, "pay", false);
    expect(await pay({ invoice: "b" })).toBe("rejected NOT_YET");
  });

  test("authorize and the executor get the principal, the context and the checked input", async () => {
    const seen = [];
    const authorize = (request) => seen.push(request) && "allow";
    const { open } = testGateway(tools, { book: (_, ctx) => seen.push({ ...ctx }) }, { authorize });
    const [principal, context] = [{ id: "u7", role: "agent" }, { db: 1 }];
    await send(await open("t1", { principal, context }), "book", '{"day":"2030-01-02","seats":"12"}', "c9");
    expect(seen[0]).toEqual({ principal, context, tool: "book", input: { day: "2030-01-02", seats: 12 } });
    expect(seen[1]).toMatchObject({
      principal,
      context,
      conversationId: "c1",
      taskId: "t1",
      callId: "c9",
      idempotencyKey: expect.any(String),
      signal: expect.any(AbortSignal),
    });
  });

  test.each(["deny", true, undefined])("authorize answering %s stops the task, tersely", async (answer) => {
    const { open, runs } = testGateway(tools, {}, { authorize: () => answer });
    const task = await open("t1", { provider: "openai" });
    const turn = await task.handle(responseOf([["look"]]));
    expect([turn.next, turn.stop.code, runs]).toEqual(["stop", "NOT_AUTHORIZED", []]);
    expect(told(turn.calls[0])).toEqual({ code: "NOT_AUTHORIZED", retryable: false });
    expect(task.request.tool_choice).toBe("none");
  });

  test.each([
    ["throws", explode],
    ["rejects", async () => explode()],
    ["hangs", () => new Promise(() => {})],
  ])("nothing runs after an authorize or a check that %s", async (_, broken) => {
    for (const { open, runs } of [
      testGateway(tools, {}, { authorize: broken }),
      testGateway(tools, { hasty_send: { check: broken } }),
    ]) {
      expect([brief(await send(await open(), "hasty_send", { to: "ann" })), runs]).toEqual([
        "rejected CHECK_FAILED",
        [],
      ]);
    }
  });

  test("a tool that is switched off during a slow check does not run", async () => {
    const check = () =>
      setDisabled(ledger, "ping", true).then(() => new Promise((resolve) => setTimeout(resolve, 300)));
    const { open, ledger } = testGateway(tools, { ping: { check } });
    expect(brief(await send(await open(), "ping"))).toBe("rejected TOOL_DISABLED");
  });

  test("a declared error with a repair is explained, and a terminal one is not", async () => {
    const { open } = testGateway(tools, { look: ({ q }, { fail }) => fail(q, { left: 3 }) });
    const task = await open();
    expect(told(await send(task, "look", { q: "NOT_YET" }))).toEqual({
      code: "NOT_YET",
      retryable: true,
      message: "It is not ready.",
      repair: "Prepare it first.",
      details: { left: 3 },
    });
    const gone = await send(task, "look", { q: "GONE" });
    expect([told(gone), gone.error.message]).toEqual([
      { code: "GONE", retryable: false },
      "It no longer exists.",
    ]);
    expect(brief(await send(task, "look", { q: "UNDECLARED" }))).toBe("failed EXECUTION_FAILED");
    expect(task.stop).toBeUndefined();
    await send(task, "look", { q: "FORBIDDEN" });
    expect(task.stop.code).toBe("FORBIDDEN");
  });

  test("only a write's own fail says that nothing was changed", async () => {
    const kept = latch();
    const { open } = testGateway(tools, {
      look: (_, ctx) => kept.resolve(ctx),
      ping: async () => (await kept.promise).fail("GONE"),
    });
    const task = await open();
    await send(task, "look");
    expect((await send(task, "ping")).state).toBe("outcome_unknown");
  });

  test("a read's output is cleared of undeclared keys, and refused if wrong or too large", async () => {
    const outputs = [{ count: 1, secret: 2 }, { count: "x" }];
    const { open } = testGateway(tools, {
      count_guests: () => outputs.shift(),
      look: () => "é".repeat(2 ** 23 + 1),
    });
    const task = await open();
    expect((await send(task, "count_guests")).result).toBe('{"count":1}');
    expect(brief(await send(task, "count_guests"))).toBe("failed INVALID_OUTPUT");
    expect((await send(task, "look")).error).toMatchObject({ code: "RESULT_TOO_LARGE", retryable: true });
  });
});

test("the manual gives each error code's class and effect", () => {
  const manual = readFileSync(new URL("../../docs/reference/gateway.md", import.meta.url), "utf8");
  for (const [code, { class: layer, effect }] of Object.entries(ERRORS)) {
    expect(manual).toContain(`| \`${code}\` | ${layer} | ${effect} |`);
  }
});

describe("selection", () => {
  test("an unknown tool is answered with the nearest name, from the task's own tools only", async () => {
    const { open, runs } = testGateway(tools);
    const task = await open("t1", { tools: ["look", "set_lamp"] });
    for (const name of ["setLamp", "functions.set_lamp"])
      expect(told(await send(task, name)).suggestion).toBe("set_lamp");
    expect(told(await send(task, "refund"))).toMatchObject({
      code: "UNKNOWN_TOOL",
      choices: ["look", "set_lamp"],
    });
    expect(runs).toEqual([]);
  });

  test("policy none shows the tools and refuses every call", async () => {
    const { open, runs } = testGateway(tools);
    const task = await open("t1", {
      provider: "openai",
      policy: "none",
      tools: ["look"],
      extraTools: [{ type: "web_search" }],
    });
    expect(task.request).toMatchObject({
      tool_choice: "none",
      tools: [{ name: "look" }, { type: "web_search" }],
    });
    expect([(await task.handle(responseOf([["look"]]))).calls.map(brief), runs]).toEqual([
      ["rejected TOOLS_NOT_ALLOWED"],
      [],
    ]);
  });

  test("a required tool gets one reminder, and then the task stops", async () => {
    const task = await testGateway(tools).open("t1", {
      provider: "openai",
      policy: { require: ["look", "verify"] },
    });
    await task.handle(responseOf([["look"], ["verify", { q: 1.5, z: 1 }]]));
    expect(task.request.tool_choice).toBe("required");
    const answer = responseOf([], { text: "Done." });
    const reminded = await task.handle(answer);
    expect([reminded.next, JSON.stringify(reminded.messages.at(-1))]).toEqual([
      "continue",
      expect.stringContaining("a call to verify."),
    ]);
    expect(await task.handle(answer)).toEqual(reminded);
    expect((await task.handle(responseOf([], { text: "Done." }))).stop.code).toBe("REQUIRED_TOOL_MISSING");
  });

  test("a required tool is no longer forced once it has run, even without success", async () => {
    const { open } = testGateway(tools, { look: (_, ctx) => ctx.fail("GONE") });
    const task = await open("t1", { provider: "openai", policy: { require: ["look"] } });
    await task.handle(responseOf([["look"]]));
    expect(task.request.tool_choice).toBe("auto");
    expect((await task.handle(responseOf([], { text: "Sorry." }))).next).toBe("done");
  });
});

describe("x-from", () => {
  const executors = {
    list_orders: () => ({ owner: "ann", orders: [{ id: "ord_1" }] }),
    note: () => ({ id: "note_1" }),
  };

  test("a value passes once that tool has returned it, at that path, in this conversation", async () => {
    const { open, ledger } = testGateway(tools, executors);
    const task = await open();
    const refused = await send(task, "get_orders", { id: "ord_1" });
    expect(told(refused)).toMatchObject({
      code: "UNKNOWN_REFERENCE",
      retryable: true,
      message: expect.stringContaining("Call list_orders"),
      issues: [{ path: "id", received: "ord_1" }],
    });
    await send(task, "list_orders");
    await send(task, "note");
    const get = async (input, where) => send(await open(JSON.stringify(input), where), "get_orders", input);
    expect(brief(await get({ id: "ord_1", more: ["ord_1", "note_1"] }))).toBe("succeeded");
    expect(
      (await get({ id: "note_1", more: ["ord_1", "ann"] })).error.issues.map(({ path }) => path),
    ).toEqual(["id", "more[1]"]);
    expect((await get({ id: "ord_1" }, { conversation: "c2" })).state).toBe("rejected");
    expect((await get({ id: "ord_1" }, { principal: { id: "u2" } })).state).toBe("rejected");
    const { records } = await ledger.scan({ kind: "fact" });
    expect([records.length, JSON.stringify(records).includes("ord_1")]).toEqual([2, false]);
  });

  test("a value passes once the model has been told of it as an earlier write's result", async () => {
    const note = { run: explode, reconcile: () => ({ state: "succeeded", output: { id: "note_1" } }) };
    const task = await testGateway(tools, { note }).open();
    await send(task, "note", { q: "first" });
    expect(brief(await send(task, "note", { q: "second" }))).toBe("rejected CONFIRM_REPEAT");
    expect(brief(await send(task, "get_orders", { more: ["note_1"] }))).toBe("succeeded");
  });

  test.each([
    [["ord_9"], "succeeded"],
    [{ "list_orders.orders[].id": ["ord_9"] }, "succeeded"],
    [{ list_orders: ["ord_9"] }, "succeeded"],
    [{ "note.id": ["ord_9"] }, "rejected"],
    [["ord_8"], "rejected"],
  ])("with known = %j the call has %s", async (known, state) => {
    expect(
      (await send(await testGateway(tools).open("t1", { known }), "get_orders", { id: "ord_9" })).state,
    ).toBe(state);
  });
});

describe("mistakes of the application", () => {
  const executors = Object.fromEntries(Object.keys(tools).map((name) => [name, { run() {} }]));
  const valid = { tools, executors, authorize: () => "allow", ledger: memoryLedger() };

  test.each([
    [{ authorize: undefined }, "needs `authorize`"],
    [{ ledger: undefined }, "needs `ledger`"],
    [{ executors: { ...executors, pay: undefined } }, "no `run` for pay"],
    [{ budget: { repair: 1 } }, "budget.repair is not a setting"],
    [{ limits: { resultBytes: "1" } }, "limits.resultBytes must be a number"],
  ])("createGateway refuses case %#", (options, message) => {
    expect(() => createGateway({ ...valid, ...options })).toThrow(message);
  });

  test.each([
    [{ principal: {} }, "principal.id"],
    [{ conversation: "" }, "conversation"],
    [{ provider: "open-ai" }, "no provider"],
    [{ tools: ["lok"] }, 'Did you mean "look"?'],
    [{ policy: "required" }, "policy must be"],
    [{ tools: ["look"], policy: { require: ["pay"] } }, "not among"],
    [{ known: "ord_1" }, "`known`"],
  ])("gateway.task refuses %j", async (options, message) => {
    await expect(testGateway(tools).open("t1", options)).rejects.toThrow(message);
  });

  test("a call needs an id, and handle a provider", async () => {
    const task = await testGateway(tools).open();
    await expect(task.call({ name: "look" })).rejects.toThrow("`id`");
    await expect(task.handle(responseOf([]))).rejects.toThrow("`provider`");
  });
});
