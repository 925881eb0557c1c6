import { Script } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeOutput } from "../../runtime/arguments/output.js";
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

/** The time limits under which patterns are matched from now on. */
function watchLimits() {
  const spy = vi.spyOn(Script.prototype, "runInContext");
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([, { timeout }]) => timeout);
}

test("the slow calls of one turn do not add up, and the next turn has its full time", async () => {
  const tools = await compileTools([contract("note", { input: matching("^(a+)+$") })]);
  const task = await testGateway(tools).open("t1", { provider: "openai" });
  const limits = watchLimits();
  const { calls } = await task.handle(responseOf(Array(3).fill(["note", { x: `${"a".repeat(60)}!` }])));
  expect(calls.map(brief)).toEqual(Array(3).fill("rejected ARGUMENTS_TOO_LARGE"));
  await task.handle(responseOf([["note", { x: "a".repeat(60) }]]));
  expect(limits()).toEqual([500, 20, 20, 500]);
});

test("a value of many parts and little text is given time for its size", () => {
  const form = formOf(object({ x: { type: "string", pattern: "^(a+)+$" }, list: {} }));
  const limits = watchLimits();
  expect(read(form, { x: "a", list: Array(200_000).fill(1) }).input.list).toHaveLength(200_000);
  expect(limits()[0]).toBeGreaterThan(1000);
});

test("a long valid text passes a pattern that is tried again from each character", () => {
  const form = formOf(object({ x: { type: "string", pattern: ".*TODO.*" } }));
  const x = `${"word ".repeat(1000)}\nTODO`;
  expect(read(form, { x }).input).toEqual({ x });
});
