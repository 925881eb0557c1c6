import { createGateway, memoryLedger } from "toolc/runtime";
import { expect, test } from "vitest";
import { brief, compileTools, send, testGateway, told } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

const id = { type: "string" };
const tools = await compileTools([
  contract("look", { input: object({ q: id }), output: object({ id }) }),
  contract("verify", { input: object({}) }),
  contract("take", {
    input: object({ id: { ...id, "x-from": "look.id" } }, ["id"]),
    dependsOn: [{ tool: "verify", required: true }],
  }),
]);

test.each([
  [{ tools: undefined }, "needs `tools`"],
  [{ tools: { tools } }, "needs `tools`"],
  [{ executors: undefined }, "needs `executors`"],
  [{ onevent: () => {} }, "Did you mean `onEvent`?"],
  [{ onError: "log" }, "onError must be a function"],
  [{ logger: console }, "has no option `logger`"],
  [{ tools: { ...tools, look: { ...tools.look, format: undefined } } }, "Run `toolc generate`"],
  [{ budget: 3 }, "budget must be an object"],
])("a slip in the gateway's options is named: %#", (options, message) => {
  const executors = { look: { run() {} }, verify: { run() {} }, take: { run() {} } };
  const sound = { tools, executors, authorize: () => "allow", ledger: memoryLedger() };
  expect(() => createGateway({ ...sound, ...options })).toThrow(message);
});

test.each([
  [{ tool: ["look"] }, "Did you mean `tools`?"],
  [{ polcy: "none" }, "Did you mean `policy`?"],
  [{ requestedAt: 1 }, "has no option `requestedAt`. It has: conversation"],
  [{ budget: { turn: 1 } }, "budget.turn is not a setting"],
  [{ trace: { modl: "m" } }, "Did you mean `model`?"],
  [{ restart: 1 }, "restart must be a string"],
  [{ tools: "look" }, "must be a list of names"],
  [{ extraTools: { type: "web_search" } }, "must be a list"],
  [{ signal: new AbortController() }, "must be an AbortSignal"],
  [{ known: new Set(["a"]) }, "must be a list of values"],
])("a slip in a task's options is named: %#", async (options, message) => {
  await expect(testGateway(tools).open("t1", options)).rejects.toThrow(message);
});

test("a slip in any other options is named, before anything is changed", async () => {
  const { gateway, open } = testGateway(tools);
  await expect(gateway.settle("id", { state: "succeeded", outpt: {}, by: "kim" })).rejects.toThrow(
    "`output`?",
  );
  await expect(gateway.approve("id", { by: "kim", until: 1 })).rejects.toThrow("no option `until`");
  await expect((await open("t1", { provider: "openai" })).handle({}, { onCalls() {} })).rejects.toThrow(
    "`onCall`?",
  );
});

test.each(["input", "args"])(
  "a call with its arguments under `%s` does not run without them",
  async (key) => {
    const { open, runs } = testGateway(tools);
    const task = await open();
    await expect(task.call({ id: "a", name: "look", [key]: { q: "x" } })).rejects.toThrow(
      `not as \`${key}\``,
    );
    expect([brief(await task.call({ id: "a", name: "look" })), runs.length]).toEqual(["succeeded", 1]);
  },
);

test("a made-up id and a missing prerequisite are told at once", async () => {
  const call = await send(await testGateway(tools).open(), "take", { id: "x" });
  expect(told(call)).toMatchObject({
    code: "UNKNOWN_REFERENCE",
    message: expect.stringContaining("Call look"),
    repair: expect.stringContaining("Call verify"),
  });
});

test("a name behind a namespace is suggested without it", async () => {
  expect(told(await send(await testGateway(tools).open(), "default_api:look")).suggestion).toBe("look");
});
