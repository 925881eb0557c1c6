import { generate } from "toolc";
import { encodeCall } from "toolc/testing";
import { expect, test } from "vitest";
import { forgetPrincipal } from "../../runtime/ledger/forget.js";
import { brief, compileTools, send, testGateway, told } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";

const CHOSEN = { type: "string", "x-choices": true };
const tools = await compileTools([
  contract("file", {
    idempotency: "non_idempotent_write",
    input: {
      type: "object",
      required: ["project"],
      properties: {
        project: { ...CHOSEN, description: "Where it goes." },
        "the team": { ...CHOSEN, type: ["string", "null"] },
        labels: { type: "array", items: CHOSEN },
      },
    },
    examples: [{ input: { project: "example" } }],
  }),
  contract("look"),
]);
const choices = {
  "file.project": ["web", "ios"],
  "file.the team": ["core"],
  "file.labels[]": ["bug", "idea"],
};
const enumsIn = (request) =>
  [...JSON.stringify(request).matchAll(/"enum":(\[.*?\])/g)].map(([, list]) => JSON.parse(list));

test.each(MODEL_PROVIDERS)(
  "%s is shown the choices, and held to them before `authorize`",
  async (provider) => {
    let asked = 0;
    const authorize = () => ++asked && "allow";
    const { open, runs, events } = testGateway(tools, {}, { authorize });
    const task = await open("t", { provider, choices });
    expect(enumsIn(task.request)).toEqual([["ios", "web"], ["core"], ["bug", "idea"]]);
    expect(JSON.stringify(task.request)).not.toMatch(/choices|example"/);

    const wrong = await task.call({
      id: "a",
      ...encodeCall(task, "file", { project: "webb", labels: ["bug", "x"] }),
    });
    expect([brief(wrong), asked]).toEqual(["rejected INVALID_ARGUMENTS", 0]);
    expect(told(wrong).issues).toMatchObject([
      { path: "project", suggestion: "web", expected: expect.stringMatching(/"ios"/) },
      { path: "labels[1]" },
    ]);
    const input = { project: "ios", "the team": null, labels: ["idea"] };
    await task.call({ id: "b", ...encodeCall(task, "file", input) });
    expect(runs.map((run) => run.input)).toEqual([input]);
    expect(JSON.stringify(events)).not.toMatch(/ios|webb|idea/);
  },
);

test("equal sets give the same bytes, and a conversation keeps its own in any process", async () => {
  const first = testGateway(tools);
  const bytes = async ({ open }, id, more) =>
    JSON.stringify((await open(id, { provider: "anthropic", ...more })).request);
  const shown = await bytes(first, "t1", { choices });
  const shuffled = { ...choices, "file.project": ["ios", "web", "ios"] };
  expect(await bytes(first, "t1", { conversation: "c2", choices: shuffled })).toBe(shown);

  const second = testGateway(tools, {}, { ledger: first.ledger });
  const later = { ...choices, "file.project": ["android"] };
  expect([await bytes(second, "t1"), await bytes(second, "t2", { choices: later })]).toEqual([shown, shown]);
  const task = await second.open("t3", { choices: later });
  expect(brief(await send(task, "file", { project: "android" }))).toBe("rejected INVALID_ARGUMENTS");
  expect(brief(await send(task, "file", { project: "web" }))).toBe("succeeded");
  expect(await bytes(second, "t1", { conversation: "c3", choices: later })).toContain("android");
});

test("choices are forgotten with their principal", async () => {
  const { open, ledger } = testGateway(tools);
  await open("t", { provider: "openai", choices: { ...choices, "file.project": ["skunkworks"] } });
  const kept = async () =>
    JSON.stringify((await ledger.scan({ kind: "shared" })).records).includes("skunkworks");
  expect(await kept()).toBe(true);
  await forgetPrincipal(ledger, "u1");
  expect(await kept()).toBe(false);
});

test.each([
  [0, "No value is available"],
  [1500, "p1499"],
])("%i values are told in words, and still enforced", async (length, words) => {
  const values = Array.from({ length }, (_, index) => `p${index}`);
  const task = await testGateway(tools).open("t", {
    provider: "openai",
    choices: { ...choices, "file.project": values },
  });
  expect(task.request.tools[0].parameters.properties.project).toEqual({
    type: "string",
    description: expect.stringContaining(words),
  });
  expect(brief(await task.call({ id: "a", ...encodeCall(task, "file", { project: "other" }) }))).toBe(
    "rejected INVALID_ARGUMENTS",
  );
});

test("missing or mistaken choices are an error, unless their tool is left out", async () => {
  const { open } = testGateway(tools);
  await expect(open()).rejects.toThrow(/file\.labels\[\] has `x-choices`/);
  await expect(open("t", { choices: { "file.projet": [] } })).rejects.toThrow('Did you mean "file.project"?');
  await expect(open("t", { choices: { "file.project": [1] } })).rejects.toThrow("list of up to");
  expect(brief(await send(await open("t", { tools: ["look"] }), "look"))).toBe("succeeded");
});

test.each([
  [
    { input: { type: "object", properties: { a: { type: "integer", "x-choices": true } } } },
    "is for a string",
  ],
  [{ input: { type: "object", properties: { a: { ...CHOSEN, enum: ["x"] } } } }, "both fixed values"],
  [{ input: { type: "object", properties: { a: CHOSEN, next: { $ref: "#" } } } }, "recursive"],
  [{ input: { type: "object", properties: { a: { type: "string", "x-choice": true } } } }, "x-choice"],
  [{ output: CHOSEN }, "no effect in an output"],
])("x-choices is refused where it cannot work: %j", async (keys, words) => {
  const { diagnostics } = await generate({ root: tempProject({ "contracts/a.yaml": contract("a", keys) }) });
  expect(diagnostics).toMatchObject([{ severity: "error", message: expect.stringContaining(words) }]);
});

test("a field's own default passes, and a sensitive field's choices are not quoted", async () => {
  const properties = { queue: { ...CHOSEN, default: "general" }, card: { ...CHOSEN, "x-sensitive": true } };
  const own = await compileTools([contract("put", { input: { type: "object", properties } })]);
  const task = await testGateway(own).open("t", { choices: { "put.queue": ["q1"], "put.card": ["4242"] } });
  expect(brief(await send(task, "put"))).toBe("succeeded");
  const wrong = await send(task, "put", { card: "4243" });
  expect([brief(wrong), JSON.stringify(wrong).includes("424")]).toEqual([
    "rejected INVALID_ARGUMENTS",
    false,
  ]);
});

test("what a conversation was shown still passes after the field is renamed", async () => {
  const inputOf = (name) => ({ type: "object", required: [name], properties: { [name]: CHOSEN } });
  const v1 = contract("put", { input: inputOf("proj") });
  const v2 = contract("put", {
    version: 2,
    input: inputOf("project"),
    changes: [{ rename: { from: "proj", to: "project" } }],
  });
  const before = testGateway(await compileTools([v1]));
  await before.open("t1", { provider: "openai", choices: { "put.proj": ["web"] } });
  const after = testGateway(await compileTools([v1, v2]), {}, { ledger: before.ledger });
  const task = await after.open("t2", { provider: "openai", choices: { "put.project": ["new"] } });
  expect(enumsIn(task.request)).toEqual([["web"]]);
  expect(brief(await send(task, "put", { proj: "web" }))).toBe("succeeded");
  expect(brief(await send(task, "put", { proj: "other" }))).toBe("rejected INVALID_ARGUMENTS");
});
