import { expect, test } from "vitest";
import { writeOutput } from "../../runtime/arguments/output.js";
import { countedMs } from "../../runtime/values/time-limit.js";
import { brief, compileTools, responseOf, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { documentOf, object, validatorOf } from "../support/schemas.js";
import { formOf, read } from "./forms.js";

const matching = (pattern) => object({ x: { type: "string", pattern } });

test.each([
  ["a value", matching("^(a+)+$"), { x: `${"a".repeat(60)}!` }],
  ["a long text", matching("\\s+\\s+$"), JSON.stringify({ x: `${" ".repeat(500_000)}!` })],
  ["a key", { type: "object", patternProperties: { "^(a|a)*$": {} } }, { [`${"a".repeat(60)}!`]: 1 }],
  [
    "a negated pattern",
    object({ x: { type: "string", not: { pattern: "^(a+)+$" } } }),
    { x: `${"a".repeat(60)}!` },
  ],
])("%s that would backtrack for ever is refused", (_, schema, raw) => {
  expect(read(formOf(schema), raw).failure.faults).toEqual(["too-slow"]);
});

test("so is such an output", () => {
  const written = writeOutput(validatorOf(matching("^(a+)+$"), "output"), { x: `${"a".repeat(60)}!` }, 1000);
  expect(written.failure).toEqual({ code: "INVALID_OUTPUT", faults: ["too-slow"] });
});

test("values that such a pattern decides quickly are judged as usual", () => {
  expect(read(formOf(matching("^(a+)+$")), { x: "a".repeat(5000) }).input.x).toHaveLength(5000);
  expect(read(formOf(matching("^(a+)+$")), { x: "b".repeat(5000) }).failure.faults).toEqual(["x pattern"]);
});

test("plain patterns need no timer for ordinary arguments", () => {
  expect(documentOf(matching("^ord_[0-9a-z]{1,24}$")).quickLength).toBe(4096);
  expect(documentOf(object({ x: { type: "string" } })).quickLength).toBeUndefined();
});

test("the slow calls of one turn do not add up, and the next turn has its full time", async () => {
  const tools = await compileTools([contract("note", { input: matching("^(a+)+$") })]);
  const task = await testGateway(tools).open("t1", { provider: "openai" });
  const start = countedMs();
  const { calls } = await task.handle(responseOf(Array(3).fill(["note", { x: `${"a".repeat(60)}!` }])));
  expect(calls.map(brief)).toEqual(Array(3).fill("rejected ARGUMENTS_TOO_LARGE"));
  expect(countedMs() - start).toBeCloseTo(500 + 20 + 20, 1);
  await task.handle(responseOf([["note", { x: `${"a".repeat(61)}!` }]]));
  expect(countedMs() - start).toBeCloseTo(540 + 500, 1);
});

test("a value of many parts is not taken for a slow pattern", () => {
  const form = formOf(object({ list: { type: "array", items: { type: "string", pattern: "^(a+)+$" } } }));
  expect(read(form, { list: Array(200_000).fill("a") }).input.list).toHaveLength(200_000);
});
