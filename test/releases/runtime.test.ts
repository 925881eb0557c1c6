import { memoryLedger, sqliteLedger } from "toolc/runtime";
import { beforeAll, describe, expect, test } from "vitest";
import { auditCall } from "../../runtime/ledger/audit.js";
import { repinConversations } from "../../runtime/ledger/repin.js";
import { readStats } from "../../runtime/ledger/stats.js";
import { connect, gist, serveGateway } from "../adapters/mcp-support.js";
import { toolc } from "../support/command.js";
import { brief, compileTools, responseOf, send, testGateway } from "../support/gateway.js";
import { contract, tempDirectory } from "../support/project.js";
import { object } from "../support/schemas.js";

const text = { type: "string" };
const OPENAI = { provider: "openai" };
const ONCE = "non_idempotent_write";
const namesIn = (task) => task.request.tools.map(({ name }) => name);

describe("a rename", () => {
  const project = (find, pay, renamed) =>
    compileTools([
      contract(find, { formerly: renamed && ["find"], output: object({ id: text }) }),
      ...[1, 2].map((version) =>
        contract(pay, {
          version,
          formerly: renamed && ["pay"],
          idempotency: ONCE,
          dependsOn: [{ tool: find, required: true }],
          input: object({ id: { ...text, "x-from": `${find}.id` }, from: { ...text, "x-choices": true } }, [
            "id",
            "from",
          ]),
        }),
      ),
    ]);
  const releases = {};
  beforeAll(async () => {
    releases.before = { tools: await project("find", "pay"), find: "find", pay: "pay" };
    releases.after = {
      tools: await project("find_bill", "pay_bill", true),
      find: "find_bill",
      pay: "pay_bill",
    };
  });
  const BILL = { id: "b1", from: "main" };
  function start(release, ledger, run) {
    const { tools, find, pay } = releases[release];
    const process = testGateway(tools, { [find]: () => ({ id: "b1" }), [pay]: run }, { ledger });
    const open = (id, more, from = ["main"]) =>
      process.open(id, { choices: { [`${pay}.from`]: from }, ...more });
    return { ...process, open, find, pay };
  }

  describe.each([
    ["before", "after"],
    ["after", "before"],
  ])("from a process %s it to one %s", (from, to) => {
    test.each([
      ["all tools", () => undefined],
      ["a subset", ({ find, pay }) => [pay, find]],
    ])("a conversation with %s keeps its tools, facts, choices and writes", async (_, subset) => {
      const ledger = memoryLedger();
      const [first, second] = [start(from, ledger), start(to, ledger)];
      const began = await first.open("t1", { ...OPENAI, tools: subset(first) });
      const paid = responseOf([[first.find], [first.pay, BILL]]);
      await began.handle(paid);

      const task = await second.open("t1", { ...OPENAI, tools: subset(second) }, ["other"]);
      expect(task.request).toEqual(began.request);
      const { calls } = await task.handle(responseOf([[first.pay, BILL]]));
      expect([brief(calls[0]), calls[0].tool]).toEqual(["succeeded replayed", second.pay]);
      await task.handle(responseOf([], { text: "Paid." }));
      const next = await second.open("t2", { ...OPENAI, tools: subset(second) }, ["other"]);
      await next.handle(responseOf([[first.pay, BILL]]));
      expect(second.ran()).toEqual([second.pay]);
    });

    test("an unknown outcome still blocks, and its settling is told under today's name", async () => {
      const ledger = memoryLedger();
      const first = start(from, ledger, () => Promise.reject(new Error("lost")));
      await send(await first.open(), first.find);
      const { unknownWrite } = await send(await first.open(), first.pay, BILL);
      const second = start(to, ledger);
      expect(brief(await send(await second.open("t2"), second.pay, BILL))).toBe("rejected OUTCOME_UNKNOWN");
      await second.gateway.settle(unknownWrite, { state: "succeeded", output: {}, by: "kim" });
      expect([second.runs, second.events.at(-1).tool]).toEqual([[], second.pay]);
    });
  });

  test("the old name can be called without a provider and over MCP, but is not listed", async () => {
    const { gateway, open, ran } = start("after", memoryLedger());
    expect(await send(await open(), "find")).toMatchObject({ tool: "find_bill", state: "succeeded" });
    const place = await serveGateway(gateway, { choices: { "pay_bill.from": ["main"] } });
    const { tools, call } = await connect("v1", place);
    expect(JSON.stringify(tools)).not.toMatch(/"(find|pay|pay_v2)"/);
    await call("find");
    const results = [await call("pay_v2", BILL), await call("pay_bill_v2", BILL), await call("pay", BILL)];
    expect([results.map(gist), ran()]).toEqual([
      ["ok", "ALREADY_DONE", "ALREADY_DONE"],
      ["find_bill", "find_bill", "pay_bill"],
    ]);
  });

  test.each(["find", "find_bill"])("the kill switch holds under the name %s", async (name) => {
    const file = `${tempDirectory()}/ledger.db`;
    const task = await start("after", sqliteLedger(file)).open();
    toolc(tempDirectory(), ["disable", name, "--force", "--ledger", file]);
    expect(brief(await send(task, "find_bill"))).toBe("rejected TOOL_DISABLED");
  });
});

describe("after a rollback", () => {
  async function rolledBack(idempotency, finishes) {
    const v1 = contract("pay", { idempotency, input: object({ to: text }, ["to"]) });
    const changes = [{ rename: { from: "to", to: "payee" } }];
    const v2 = { ...v1, version: 2, input: object({ payee: text }, ["payee"]), changes };
    const ledger = memoryLedger();
    const ahead = await testGateway(await compileTools([v1, v2]), {}, { ledger }).open("t1", OPENAI);
    await ahead.handle(responseOf([["pay", { payee: "ann" }]]));
    if (finishes) await ahead.handle(responseOf([], { text: "Paid." }));
    const old = testGateway(await compileTools([v1]), {}, { ledger });
    await repinConversations(ledger, ["pay"], 1);
    const pay = async (id, to) =>
      brief((await (await old.open(id, OPENAI)).handle(responseOf([["pay", { to }]]))).calls[0]);
    return { ...old, pay };
  }

  test.each([
    ["its task never ended", ONCE, false],
    ["it happens once in a conversation", { class: ONCE, scope: "conversation" }, true],
  ])(
    "a keyless write of the withdrawn version puts the next in doubt, once, where %s",
    async (_, ...args) => {
      const { pay } = await rolledBack(...args);
      expect([await pay("t2", "ann"), await pay("t2", "ann"), await pay("t3", "bob")]).toEqual([
        "rejected CONFIRM_REPEAT",
        "succeeded",
        "succeeded",
      ]);
    },
  );

  test("one whose task was done does not", async () => {
    expect(await (await rolledBack(ONCE, true)).pay("t2", "bob")).toBe("succeeded");
  });

  test("a response in flight is not read as the older version, and its refusal names the command", async () => {
    const { pay, errors } = await rolledBack(ONCE, false);
    expect(await pay("t1", "bob")).toBe("rejected TEMPORARY_UNAVAILABLE");
    expect(errors).toMatchObject([
      { stage: "version", error: { message: expect.stringContaining("toolc ledger repin pay --to 1") } },
    ]);
  });
});

describe("approvals across a deploy", () => {
  const KIM = { by: "kim" };
  const v1 = contract("pay", {
    idempotency: ONCE,
    approval: "required",
    input: object({ to: text }, ["to"]),
  });
  const v2 = {
    ...v1,
    version: 2,
    input: object({ payee: text }, ["payee"]),
    changes: [{ rename: { from: "to", to: "payee" } }],
  };
  const deliver = async ({ open }, task, response) =>
    (await (await open(task, OPENAI)).handle(response)).calls[0];

  test("one payment that each version has asked about is made once", async () => {
    const ledger = memoryLedger();
    const [old, next] = [
      testGateway(await compileTools([v1]), {}, { ledger }),
      testGateway(await compileTools([v1, v2]), {}, { ledger }),
    ];
    const [first, second] = [responseOf([["pay", { payee: "ann" }]]), responseOf([["pay", { to: "ann" }]])];
    const asked = [await deliver(next, "t1", first)];
    await repinConversations(ledger, ["pay"], 1);
    asked.push(await deliver(old, "t2", second));
    for (const { approval } of asked) await old.gateway.approve(approval.id, KIM);
    await deliver(old, "t2", second);
    await (await old.open("t2", OPENAI)).handle(responseOf([], { text: "Paid." }));
    expect([brief(await deliver(next, "t1", first)), old.ran(), next.ran()]).toEqual([
      "succeeded replayed",
      ["pay"],
      [],
    ]);
  });

  test("one that a withdrawn version asked for is explained, and is not counted against the version in use", async () => {
    const ledger = memoryLedger();
    const old = testGateway(await compileTools([v1]), {}, { ledger });
    const response = responseOf([["pay", { to: "ann" }]]);
    await old.open("t1", OPENAI);
    const { approval } = await deliver(
      testGateway(await compileTools([v1, v2]), {}, { ledger }),
      "t1",
      response,
    );
    await old.gateway.approve(approval.id, KIM);
    expect(brief(await deliver(old, "t1", response))).toBe("rejected TEMPORARY_UNAVAILABLE");
    expect(old.errors).toMatchObject([
      { stage: "version", error: { message: expect.stringContaining("send it anew") } },
    ]);
    expect(brief(await deliver(old, "t2", responseOf([["pay", { to: "ann" }]])))).toBe("pending_approval");
    await old.gateway.close();
    expect((await readStats(ledger)).tools.filter(({ undeployed }) => undeployed > 0)).toEqual([]);
  });

  test("a field that is marked as sensitive meanwhile is masked in the list and the audit trail", async () => {
    const ledger = memoryLedger();
    const response = responseOf([["pay", { to: "ann" }]]);
    const { approval } = await deliver(testGateway(await compileTools([v1]), {}, { ledger }), "t1", response);
    const marked = { ...v1, input: object({ to: { ...text, "x-sensitive": true } }, ["to"]) };
    const next = testGateway(await compileTools([marked]), {}, { ledger });
    const [{ input }] = await next.gateway.approvals();
    await next.gateway.approve(approval.id, KIM);
    expect(brief(await deliver(next, "t1", response))).toBe("succeeded");
    expect(JSON.stringify([input, (await auditCall(ledger, approval.id)).maskedInput])).not.toContain("ann");
  });
});

test("a conversation in flight sees tools that were added since only if it opts in, and then for good", async () => {
  const ledger = memoryLedger();
  await testGateway(await compileTools([contract("look")]), {}, { ledger }).open("t1", OPENAI);
  const added = [contract("add"), contract("look"), contract("look", { version: 2 })];
  const { open } = testGateway(await compileTools(added), {}, { ledger });
  expect(namesIn(await open("t2", OPENAI))).toEqual(["look"]);
  expect(namesIn(await open("t2", { ...OPENAI, newTools: true }))).toEqual(["look", "add"]);
  const { calls } = await (await open("t3", OPENAI)).handle(responseOf([["add"], ["look"]]));
  expect(calls).toMatchObject([{ state: "succeeded" }, { version: 1 }]);
});

test("events carry the hash of the wording that the model was shown", async () => {
  const ledger = memoryLedger();
  const hashIn = async (purpose, conversation) => {
    const { open, events } = testGateway(await compileTools([contract("look", { purpose })]), {}, { ledger });
    await (await open(purpose, { ...OPENAI, conversation })).handle(responseOf([["look"]]));
    return events[0].contractHash;
  };
  const first = await hashIn("Look it up.", "c1");
  expect(first).toMatch(/^[0-9a-f]{8}$/);
  expect([await hashIn("Find it.", "c1"), await hashIn("Look it up.", "c2")]).toEqual([first, first]);
  expect(await hashIn("Find it.", "c3")).not.toBe(first);
});
