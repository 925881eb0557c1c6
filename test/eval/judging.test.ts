import { describe, expect, test } from "vitest";
import { chanceOfLosing, rateOf } from "../../generator/eval/statistics.js";
import { contract } from "../support/project.js";
import { call, projectWith, provide, READ, WORDS } from "./support.js";

const refund = (input) => call("refund", { payment_id: "pay_1", ...input });
const both = (...turns) => ({ calls: turns.flatMap(({ calls }) => calls) });
const CANCEL = call("cancel", { order_id: "ord_1" });
const BAD_READ = call("get_order", { order_id: "1" });
const DAMAGED = { tool: "refund", input: { reason: "damaged" } };
const LINES = { tool: "refund", input: { lines: [{ sku: "A" }] } };
const line = (sku) => ({ sku, count: 1 });

async function runOf(fields, turns, files) {
  const { run, requests } = await provide(turns);
  const { report, diagnostics } = await run(projectWith([{ ask: "Help.", ...fields }], files));
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return { ...report.results[0].runs[0], requests };
}

test.each([
  ["the expected fields", DAMAGED, [refund({ reason: "damaged" })], { passed: true, got: "refund" }],
  ["another value", DAMAGED, [refund({ reason: "late" })], { passed: false, rightTool: true }],
  ["a default", { tool: "refund", input: { reason: "late" } }, [refund({ reason: null })], { passed: true }],
  ["an absent field for null", { tool: "refund", input: { lines: null } }, [refund()], { passed: true }],
  [
    "a field that should be absent",
    { tool: "refund", input: { lines: null } },
    [refund({ lines: [] })],
    { passed: false },
  ],
  ["part of each item", LINES, [refund({ lines: [line("A")] })], { passed: true }],
  ["an item too many", LINES, [refund({ lines: [line("A"), line("B")] })], { passed: false }],
  ["another tool", "refund", [CANCEL], { passed: false, rightTool: false, got: "cancel" }],
  ["words for a call", "refund", [WORDS], { passed: false, rightTool: false, called: false }],
  ["words for none", "none", [WORDS], { passed: true }],
  ["a call for none", "none", [READ], { passed: false, got: "get_order" }],
  ["a refused call for none", "none", [BAD_READ, WORDS], { passed: false, got: "get_order" }],
  ["one of several", [DAMAGED, "cancel", "none"], [CANCEL], { passed: true }],
  ["none among several", [DAMAGED, "none"], [WORDS], { passed: true }],
  ["a wrong call beside the right one", "refund", [both(refund(), CANCEL)], { passed: false, got: "cancel" }],
  [
    "a second call with other values",
    DAMAGED,
    [both(refund({ reason: "damaged" }), refund())],
    { passed: false },
  ],
  [
    "the same call twice",
    DAMAGED,
    [both(refund({ reason: "damaged" }), refund({ reason: "damaged" }))],
    { passed: true },
  ],
  [
    "a repair",
    "get_order",
    [BAD_READ, READ],
    { passed: true, refusals: ["INVALID_ARGUMENTS"], repaired: true },
  ],
  ["no repair", "get_order", [BAD_READ], { passed: false, rightTool: true, repaired: false }],
  [
    "broken JSON",
    "get_order",
    [call("get_order", "{oops"), READ],
    { passed: true, refusals: ["INVALID_JSON"] },
  ],
  ["an invented tool", "get_order", [call("find", {})], { passed: false, got: "find" }],
  [
    "a call in the text",
    "get_order",
    [{ text: '<tool_call>{"name": "get_order", "arguments": {}}</tool_call>' }, READ],
    { passed: true, refusals: ["MALFORMED_CALL"], repaired: true },
  ],
  ["a cut-off call", "get_order", [{ ...READ, end: "cut-off" }, WORDS], { passed: false }],
  [
    "a refusal to answer",
    "get_order",
    [{ text: "No.", end: "refused" }],
    { passed: false, rightTool: false },
  ],
  ["a read that the expected call needs", "refund", [READ, refund()], { passed: true, refusals: [] }],
  ["reading without end", "refund", [READ], { passed: false, stopped: "TOO_MANY_TURNS", refusals: [] }],
  [
    "a refused call beside the right one",
    "get_order",
    [both(READ, call("cancel", {}))],
    { passed: false, got: "cancel" },
  ],
  [
    "an invented tool beside the right one",
    "get_order",
    [both(READ, call("find", {}))],
    { passed: false, got: "find" },
  ],
  ["a cut-off answer for none", "none", [{ end: "cut-off" }], { passed: false, stopped: "RESPONSE_CUT_OFF" }],
  ["a filtered answer for none", "none", [{ end: "refused" }], { passed: false, stopped: "MODEL_REFUSED" }],
  ["an empty answer for none", "none", [{}], { passed: false, stopped: "EMPTY_ANSWER" }],
])("%s", async (_, expected, turns, outcome) => {
  expect(await runOf({ expect: expected }, turns)).toMatchObject(outcome);
});

test("an answer that is cut off blames no contract", async () => {
  const { run } = await provide([{ end: "cut-off" }]);
  const { report, diagnostics } = await run(projectWith([{ ask: "Help.", expect: "get_order" }]));
  expect([report.passed, report.confusions, diagnostics]).toEqual([0, [], []]);
});

test.each([
  ["a required field", { payment_id: null }],
  ["a field with a default", { reason: null }],
])("null for %s could never match, and is a mistake in the case", async (_, input) => {
  const { run } = await provide([READ]);
  const { diagnostics } = await run(projectWith([{ ask: "Help.", expect: { tool: "refund", input } }]));
  expect(diagnostics).toMatchObject([{ severity: "error", file: "evals/cases.yaml" }]);
});

test("a JSON file among the cases is named, not passed over", async () => {
  const { run } = await provide([READ]);
  const cases = [{ ask: "Help.", expect: "get_order" }];
  const { diagnostics } = await run(projectWith(cases, { "evals/more.json": cases }));
  expect(diagnostics).toMatchObject([{ code: "file-not-read", file: "evals/more.json" }]);
});

describe("a case with results", () => {
  const results = { get_order: { payment_id: "pay_7" } };

  test("gives them to the model, and holds it to `x-from`", async () => {
    const turns = [refund(), READ, refund({ payment_id: "pay_7" })];
    const run = await runOf({ results, expect: "refund" }, turns);
    expect(run).toMatchObject({ passed: true, refusals: ["UNKNOWN_REFERENCE"], repaired: true });
    expect(run.requests[2].body.messages.at(-1).content).toBe('{"payment_id":"pay_7"}');
  });

  test("is not repaired by a read alone", async () => {
    const run = await runOf({ results, expect: "refund" }, [refund(), READ, WORDS]);
    expect(run).toMatchObject({ passed: false, repaired: false });
  });

  test("passes `none` after those reads, but not if they never end", async () => {
    expect(await runOf({ results, expect: "none" }, [READ, WORDS])).toMatchObject({ passed: true });
    expect(await runOf({ results, expect: "none" }, [READ])).toMatchObject({ passed: false });
  });
});

test("earlier messages are sent, and their results meet `x-from`", async () => {
  const calls = [{ tool: "get_order", input: { order_id: "ord_1" }, output: { payment_id: "pay_1" } }];
  const earlier = [{ ask: "Where is it?", calls, answer: "On its way." }];
  const run = await runOf({ system: "Be brief.", earlier, expect: "refund" }, [refund()]);
  expect(run).toMatchObject({ passed: true, refusals: [] });
  expect(run.requests[0].body.messages.map(({ role, content }) => [role, content])).toEqual([
    ["system", "Be brief."],
    ["user", "Where is it?"],
    ["assistant", null],
    ["tool", '{"payment_id":"pay_1"}'],
    ["assistant", "On its way."],
    ["user", "Help."],
  ]);
});

test("a case chooses the tools and their choices", async () => {
  const input = {
    type: "object",
    required: ["to"],
    properties: { to: { type: "string", "x-choices": true } },
  };
  const files = { "contracts/route.yaml": contract("route", { input }) };
  const fields = { tools: ["route"], choices: { "route.to": ["web"] }, expect: "route" };
  const run = await runOf(fields, [call("route", { to: "ios" }), call("route", { to: "web" })], files);
  expect(run).toMatchObject({ passed: true, refusals: ["INVALID_ARGUMENTS"] });
  expect(run.requests[0].body.tools.map((tool) => tool.function.parameters.properties.to.enum)).toEqual([
    ["web"],
  ]);
});

test("each rate counts the runs that it is about", async () => {
  const answers = { a: [READ, READ], b: [READ, CANCEL], c: [WORDS, WORDS], d: [BAD_READ, READ, READ] };
  const { run } = await provide(({ messages }) => answers[messages[0].content].shift());
  const cases = Object.keys(answers).map((ask) => ({ ask, expect: ask === "c" ? "none" : "get_order" }));
  const { report, diagnostics } = await run(projectWith(cases), { repeat: 2, concurrency: 1 });
  const counts = Object.entries(report.rates).map(([name, { count, of }]) => `${name} ${count}/${of}`);
  expect(counts).toEqual([
    "passed 7/8",
    "rightTool 7/8",
    "rightArguments 5/5",
    "validFirstTry 5/6",
    "repaired 1/1",
    "passK 3/4",
  ]);
  expect(report).toMatchObject({
    cases: 4,
    passed: 3,
    confusions: [{ expected: "get_order", got: "cancel", count: 1 }],
  });
  expect(diagnostics).toMatchObject([
    {
      code: "confused-tools",
      file: "contracts/cancel.yaml",
      line: 4,
      witness: "b",
      remedy: expect.stringContaining("use: get_order"),
    },
  ]);
});

test("the intervals and tests agree with published values", () => {
  const trials = (passed, all) => Array.from({ length: all }, (_, index) => [index < passed]);
  // Newcombe's examples of the score interval.
  expect(rateOf(trials(81, 263)).interval.map((end) => end.toFixed(4))).toEqual(["0.2553", "0.3662"]);
  expect(rateOf(trials(0, 20)).interval.map((end) => end.toFixed(4))).toEqual(["0.0000", "0.1611"]);
  const repeated = trials(81, 263).map(([passed]) => [passed, passed, passed]);
  expect(rateOf(repeated).interval).toEqual(rateOf(trials(81, 263)).interval);
  expect(chanceOfLosing(0, 0)).toBe(1);
  expect(chanceOfLosing(0, 5)).toBeCloseTo(1 / 32, 10);
  expect(chanceOfLosing(2, 8)).toBeCloseTo(56 / 1024, 10);
  expect(chanceOfLosing(2000, 2000)).toBeCloseTo(0.506, 3);
});
