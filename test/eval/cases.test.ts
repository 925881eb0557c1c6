import { expect, test } from "vitest";
import { providerTools } from "../../generator/compile/provider-tools.js";
import { contract, repository } from "../support/project.js";
import { projectWith, provide, READ, SHOP, WORDS } from "./support.js";

const earlier = (call) =>
  `- ask: a\n  expect: none\n  earlier:\n    - ask: b\n      answer: c\n      calls:\n        - ${call}\n`;

test.each([
  ["- ask: a\n  expects: none\n", "unknown-key", 2, "Did you mean `expect`?"],
  ["- ask: a\n", "missing-key", 1, "Add `expect`"],
  ["ask: a\nexpect: none\n", "invalid-value", 1, "a list of cases"],
  ["- ask: a\n  expect: []\n", "invalid-value", 2, "Any one"],
  ["- ask: a\n  expect: None\n", "unknown-tool", 2, "Did you mean `none`?"],
  ["- ask: a\n  expect:\n    - none\n    - tool: refnud\n", "unknown-tool", 4, "Did you mean `refund`?"],
  ["- ask: a\n  expect:\n    tool: refund\n    input:\n      raeson: late\n", "unknown-field", 5, "`reason`"],
  [
    "- ask: a\n  expect:\n    tool: refund\n    input:\n      reason: damagd\n",
    "invalid-case",
    5,
    "`damaged`",
  ],
  ["- ask: a\n  expect:\n    tool: refund\n    input:\n      payment_id: 81\n", "invalid-case", 5, "quotes"],
  [
    "- ask: a\n  expect:\n    tool: refund\n    input:\n      lines: [{ count: x }]\n",
    "invalid-case",
    5,
    "Correct",
  ],
  ["- ask: a\n  expect:\n    tool: refund\n    input: late\n", "invalid-case", 4, "Correct"],
  ["- ask: a\n  expect: none\n  results:\n    get_order: { id: 1 }\n", "invalid-case", 4, "Correct"],
  ["- ask: a\n  tools: [cancel]\n  expect: refund\n", "invalid-case", 3, "Add it to `tools`"],
  ["- ask: a\n  expect: none\n  choices: { refund.reason: [x] }\n", "invalid-case", 3, "x-choices"],
  [earlier("{ tool: get_order, input: { order_id: x } }"), "invalid-case", 7, "Correct"],
  [earlier("{ tool: refund, input: { payment_id: x } }"), "invalid-case", 7, "before it"],
  ["- ask: [a\n", "invalid-syntax", 1, ""],
  ["# Nothing yet.\n", "no-cases", 1, "evals/cases.yaml"],
])("%j is refused at its line, and nothing is sent", async (text, code, line, words) => {
  const { run, requests } = await provide([WORDS]);
  const { ok, report, diagnostics } = await run(projectWith(text));
  expect({ ok, report, requests }).toEqual({ ok: false, report: undefined, requests: [] });
  expect(diagnostics[0]).toMatchObject({ code, file: "evals/cases.yaml", line });
  expect(diagnostics[0].message + diagnostics[0].remedy).toContain(words);
});

test("a file as people save it gives the same request", async () => {
  const { run, requests } = await provide([READ]);
  const clean = "- ask: |\n    Где\n    заказ?\n  expect: get_order\n";
  const saved = `\ufeff# Orders\n${clean.replace("get_order", "&tool get_order # The read.")}`.replaceAll(
    "\n",
    "\r\n",
  );
  await run(projectWith(clean));
  const { report } = await run(projectWith("", { "evals/deep/Cases.YML": saved }));
  expect(report.passed).toBe(1);
  expect(requests[1].body).toEqual(requests[0].body);
});

test("an example with an `ask` is a case, and no model is shown it", async () => {
  const examples = [
    { ask: "Where is ord_1?", input: { order_id: "ord_1" } },
    { input: { order_id: "ord_2" } },
  ];
  const root = projectWith([], {
    "contracts/get_order.yaml": { ...SHOP["contracts/get_order.yaml"], examples },
  });
  const { run, requests } = await provide([READ], "anthropic");
  const { report } = await run(root);
  expect(report).toMatchObject({ cases: 1, passed: 1, results: [{ file: "contracts/get_order.yaml" }] });
  const { tools } = await providerTools({ root, provider: "anthropic" });
  expect(requests[0].body.tools).toEqual(tools);
  expect(tools.flatMap((tool) => tool.input_examples ?? [])).toEqual([{ order_id: "ord_2" }]);
});

test("paths choose the files, and one without cases is wrong usage", async () => {
  const root = projectWith([{ ask: "a", expect: "none" }], { "more/b.yaml": [{ ask: "b", expect: "none" }] });
  const { run } = await provide([WORDS]);
  const { report } = await run(root, { paths: ["more", "./more/b.yaml"] });
  expect(report.results.map(({ ask }) => ask)).toEqual(["b"]);
  await expect(run(root, { paths: ["less"] })).rejects.toThrow("no .yaml file of cases at less");
});

test("more tools than a request holds are refused with the way out", async () => {
  const files = {
    "toolc.yaml": { rules: { "openai-chat": { maxTools: 3 } } },
    "contracts/d.yaml": contract("d"),
  };
  const { diagnostics } = await (await provide([WORDS])).run(
    projectWith([{ ask: "a", expect: "none" }], files),
  );
  expect(diagnostics).toMatchObject([
    { code: "invalid-case", message: expect.stringContaining("only the `tools`") },
  ]);
});

test("the example's cases fit its contracts", async () => {
  const { report, diagnostics } = await (await provide([WORDS])).run(repository, { cache: false });
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  expect(report).toMatchObject({ passed: 1, unanswered: 0 });
});
