import fc from "fast-check";
import { repairHistory } from "toolc/runtime";
import { describe, expect, test } from "vitest";
import { protocolFor } from "../../runtime/providers/protocols.js";
import { resultsIn } from "../../runtime/testing/scenario/results.js";
import { compileTools, latch, responseOf, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { bodyOf, MODEL_PROVIDERS, refusalOf } from "../support/provider-rules.js";

const input = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
const output = {
  type: "object",
  properties: { id: { type: "string" }, pin: { type: "string", "x-sensitive": true } },
};
const tools = await compileTools([
  contract("look", { input }),
  contract("put", { input, idempotency: "idempotent_write" }),
  contract("erase", { input, idempotency: "idempotent_write", approval: "required" }),
  contract("pay", { input, output, idempotency: "non_idempotent_write", timeout: "50ms" }),
]);
const pay = ({ n }) => ({ id: `pay_${n}`, pin: "918273" });

describe.each(MODEL_PROVIDERS)("%s", (provider) => {
  const user = (text) => protocolFor(provider).userMessage(text);
  const isResult = (message) => resultsIn(provider, [message]).length > 0;
  const texts = (messages) => resultsIn(provider, messages).map(([, text]) => JSON.parse(text));
  const turnOf = async (task, calls, script) =>
    (await task.handle(responseOf(calls, { reasoning: "Hm.", ...script }, provider))).messages;

  test("whatever is lost, every call gets one result, and twice is the same as once", async () => {
    const task = await testGateway(tools, { pay }).open("t", { provider });
    const units = [];
    for (const calls of [
      [
        ["look", { n: 1 }],
        ["pay", { n: 2 }],
      ],
      [["look", { n: 3 }]],
      [],
      [["pay", { n: 4 }]],
    ]) {
      const messages = await turnOf(task, calls, calls.length > 0 ? {} : { text: "Done." });
      units.push(
        messages.filter((it) => !isResult(it)),
        ...messages.filter(isResult).map((it) => [it]),
      );
      if (calls.length === 0) units.push([user("More.")]);
    }
    const whole = [user("Go."), ...units.flat()];
    expect((await repairHistory(provider, whole)).every((message, index) => message === whole[index])).toBe(
      true,
    );

    await fc.assert(
      fc.asyncProperty(fc.subarray(units), async (kept) => {
        const damaged = [user("Go."), ...kept.flat()];
        const before = structuredClone(damaged);
        const repaired = await repairHistory(provider, damaged);
        expect(refusalOf(provider, bodyOf(provider, repaired, task.request))).toBeUndefined();
        expect([await repairHistory(provider, repaired), damaged]).toEqual([repaired, before]);
        expect(JSON.stringify(repaired).includes("More.")).toBe(JSON.stringify(damaged).includes("More."));
      }),
      { seed: 13, numRuns: 150 },
    );
  });

  test("after a crash, a write gets the ledger's answer, masked where access is gone, and nothing runs", async () => {
    const first = testGateway(tools, { pay });
    const messages = await turnOf(await first.open("t1", { provider }), [
      ["pay", { n: 1 }],
      ["look", { n: 2 }],
    ]);
    const stored = [user("Go."), ...messages.filter((it) => !isResult(it)), user("Well?")];

    const second = testGateway(tools, { pay }, { ledger: first.ledger, authorize: () => "deny" });
    const repaired = await repairHistory(provider, stored, await second.open("t2", { provider }));
    expect(texts(repaired)).toMatchObject([
      { id: "pay_1", pin: "[hidden]" },
      { error: { code: "RESULT_MISSING", retryable: true } },
    ]);
    expect(second.runs).toEqual([]);

    const stranger = await second.open("t2", { provider, principal: { id: "u2" } });
    expect(JSON.stringify(await repairHistory(provider, stored, stranger))).not.toContain("pay_1");
    expect(texts(await repairHistory(provider, stored))[0].error).toMatchObject({
      retryable: false,
      message: expect.stringMatching(/may have run/),
    });
  });
});

const called = (id, n, name = "pay") => ({
  role: "assistant",
  content: [{ type: "tool_use", id, name, input: { n } }],
});
const toldLast = (messages) => JSON.parse(messages.at(-1).content[0].content);

test("a write whose outcome is unknown is reported as that, or as what `reconcile` finds", async () => {
  const never = latch();
  let finding = { state: "outcome_unknown" };
  const { open, runs } = testGateway(tools, { pay: { run: () => never.promise, reconcile: () => finding } });
  const task = await open("t", { provider: "anthropic" });
  await task.call({ id: "a", name: "pay", arguments: { n: 1 } });
  expect(toldLast(await repairHistory("anthropic", [called("a", 1)], task)).error.code).toBe(
    "OUTCOME_UNKNOWN",
  );
  finding = { state: "succeeded", output: { id: "pay_9" } };
  expect([toldLast(await repairHistory("anthropic", [called("a", 1)], task)), runs.length]).toEqual([
    { id: "pay_9" },
    1,
  ]);
});

test("a record of another call under the same id is not its answer", async () => {
  const task = await testGateway(tools, { pay }).open("t", { provider: "anthropic" });
  await task.call({ id: "call_0", name: "pay", arguments: { n: 1 } });
  expect(toldLast(await repairHistory("anthropic", [called("call_0", 2)], task)).error).toMatchObject({
    code: "RESULT_MISSING",
    retryable: true,
  });
});

test("Gemini's calls without ids are paired by name, and found in the ledger by their arguments", async () => {
  const task = await testGateway(tools, { pay }).open("t", { provider: "gemini" });
  await task.call({ id: "x", name: "pay", arguments: { n: 1 } });
  const turn = {
    role: "model",
    parts: ["pay", "look"].map((name) => ({ functionCall: { name, args: { n: 1 } } })),
  };
  const looked = { functionResponse: { name: "look", response: { output: "{}" } } };
  const [, , { parts }] = await repairHistory(
    "gemini",
    [turn, { role: "user", parts: [looked, looked] }],
    task,
  );
  expect(parts).toEqual([
    {
      functionResponse: {
        name: "pay",
        response: { output: expect.stringMatching(/"replayed":true.*pay_1/) },
      },
    },
    looked,
  ]);
});

test("Bedrock's roles still alternate, from the user's", async () => {
  const result = (toolUseId) => ({
    role: "user",
    content: [{ toolResult: { toolUseId, content: [{ text: "x" }] } }],
  });
  const turn = { role: "assistant", content: [{ toolUse: { toolUseId: "b", name: "look", input: {} } }] };
  const repaired = await repairHistory("bedrock", [
    result("a"),
    turn,
    { role: "user", content: [{ text: "Well?" }] },
  ]);
  expect(repaired.map(({ role, content }) => [role, ...content.flatMap(Object.keys)])).toEqual([
    ["user", "text"],
    ["assistant", "toolUse"],
    ["user", "toolResult", "text"],
  ]);
});

test("an earlier call just like it is not taken for a call that never ran", async () => {
  const { open } = testGateway(tools);
  const [claude, gemini] = [
    await open("t", { provider: "anthropic" }),
    await open("t", { provider: "gemini" }),
  ];
  for (const n of [1, 2]) await claude.call({ id: "call_0", name: "put", arguments: { n } });
  await claude.call({ id: "once", name: "pay", arguments: { n: 3 } });
  const again = { role: "model", parts: [{ functionCall: { name: "put", args: { n: 1 } } }] };
  const answered = { role: "user", content: [{ type: "tool_result", tool_use_id: "once", content: "{}" }] };
  for (const repaired of [
    await repairHistory("gemini", [again], gemini),
    await repairHistory("anthropic", [called("call_0", 1, "put")], claude),
    await repairHistory("anthropic", [called("once", 3), answered, called("once", 3)], claude),
    await repairHistory("anthropic", [called("once", "three")], claude),
  ])
    expect(JSON.stringify(repaired.at(-1))).toContain("may have run");
});

test("a call that waits for approval, or was denied, is not to be sent again", async () => {
  const { open, gateway } = testGateway(tools);
  const task = await open("t", { provider: "anthropic" });
  const { approval } = await task.call({ id: "a", name: "erase", arguments: { n: 1 } });
  const told = async () => toldLast(await repairHistory("anthropic", [called("a", 1, "erase")], task)).error;
  expect(await told()).toMatchObject({ retryable: false, message: expect.stringContaining("approval") });
  await gateway.deny(approval.id, { by: "kim" });
  expect((await told()).code).toBe("APPROVAL_DENIED");
});

test("a history that was trimmed in the model's turn starts in a way that is accepted", async () => {
  const item = (id) => ({ type: "function_call", id, call_id: id, name: "look", arguments: "{}" });
  const repaired = await repairHistory("openai", [item("a"), { role: "user", content: "And?" }, item("b")]);
  expect(repaired.filter(({ name }) => name).map(({ id }) => id)).toEqual([undefined, "b"]);
  expect((await repairHistory("bedrock", [{ role: "assistant", content: [{ text: "Hi" }] }]))[0].role).toBe(
    "user",
  );
});

test("misuse is named", async () => {
  const task = await testGateway(tools).open("t", { provider: "openai" });
  await expect(repairHistory("anthropic", [], task)).rejects.toThrow('opened with the provider "anthropic"');
  await expect(repairHistory("openai", "Hi")).rejects.toThrow("list of messages");
  await expect(repairHistory("mcp", [])).rejects.toThrow("not a model API");
});
