import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadFiles, loadFolder } from "../support/contracts.js";
import { contract } from "../support/project.js";

const load = (...contracts) =>
  loadFiles(Object.fromEntries(contracts.map((value, index) => [`contracts/${index}.yaml`, value])));
const input = {
  type: "object",
  properties: { id: { type: "string" }, lines: { type: "array", items: { type: "string" } } },
};
const write = (idempotency) => ({ input, idempotency: { class: "non_idempotent_write", ...idempotency } });
const from = (source) => ({
  input: { type: "object", properties: { id: { type: "string", "x-from": source } } },
});
const failing = (fields) => ({ errors: { E: { kind: "CONFLICT", message: "No.", ...fields } } });
const others = [
  contract("get_order", { output: input }),
  contract("cancel_order", { idempotency: "idempotent_write" }),
];

test.each([
  [{ aproval: "required" }, "unknown-key", "`approval`"],
  [{ purpose: undefined, purpos: "x" }, "unknown-key", "`purpose`"],
  [{ purpose: undefined }, "missing-key", "Add `purpose`"],
  [{ purpose: " " }, "invalid-value", "not blank"],
  [{ name: 404 }, "invalid-value", "quotes"],
  [{ version: "1" }, "invalid-value", "whole number"],
  [{ version: 0 }, "invalid-value", "from 1 up"],
  [{ approval: true }, "invalid-value", "none, required"],
  [{ parallel: "no" }, "invalid-value", "true or false"],
  [{ useWhen: "Always." }, "invalid-value", "as a list"],
  [{ idempotency: "readonly" }, "invalid-value", "`read_only`"],
  [{ timeout: 10 }, "invalid-value", "10s"],
  [{ timeout: "0s" }, "invalid-value", "1ms"],
  [{ timeout: "999h" }, "invalid-value", "24h"],
  [{ retry: { attempts: 0 } }, "invalid-value", "from 1"],
  [{ output: null }, "invalid-keyword", "schema"],
  [{ ...write({}), retry: { attempts: 2 } }, "unsafe-retry", "twice"],
  [write({ key: [] }), "invalid-value", "not empty"],
  [write({ key: ["id", "id"] }), "invalid-value", "twice"],
  [write({ key: "id", scope: "principal" }), "invalid-value", "a list"],
  [write({ key: ["idd"] }), "unknown-field", "`id`"],
  [{ ...write({ key: ["idd"] }), input: { ...input, additionalProperties: true } }, "unknown-field", "`id`"],
  [write({ key: ["lines.sku"] }), "unknown-field", "`[]`"],
  [write({ key: ["a..b"] }), "invalid-path", "a.b"],
  [write({ scope: "principal" }), "invalid-idempotency", "needs a `key`"],
  [write({ class: "idempotent_write", key: ["id"] }), "invalid-idempotency", "non-idempotent"],
  [write({ class: "read_only", scope: "task" }), "invalid-idempotency", "no effect"],
  [write({ class: "repeatable_write", key: ["id"] }), "invalid-idempotency", "non-idempotent"],
  [write({ class: "repeatable_write", scope: "principal" }), "invalid-idempotency", "no effect"],
  [{ idempotency: "repeatable_write", retry: { attempts: 1 } }, "unsafe-retry", "never retried"],
  [write({ class: "read_only", resend: true }), "invalid-idempotency", "Remove `resend`"],
  [write({ class: "idempotent_write", resend: true }), "invalid-idempotency", "Remove `resend`"],
  [write({ class: "repeatable_write", resend: true }), "invalid-idempotency", "Remove `resend`"],
  [{ ...write({ resend: false }), retry: { attempts: 2 } }, "unsafe-retry", "`resend: true`"],
  [write({ assumed: "yes" }), "invalid-value", "true or false"],
  [write({ statusTool: "cancel_order" }), "invalid-idempotency", "read_only"],
  [write({ statusTool: "get_ordr" }), "unknown-tool", "`get_order`"],
  [{ notFor: [{ case: "x", use: "cancelOrder" }] }, "unknown-tool", "`cancel_order`"],
  [{ dependsOn: [{ tool: ["get_order", "nothing"] }] }, "unknown-tool", "nothing"],
  [{ dependsOn: [{ tool: "get_order", require: true }] }, "unknown-key", "`required`"],
  [{ dependsOn: ["a"] }, "dependency-cycle", "a -> a"],
  [{ output: from("get_order.id").input }, "misplaced-keyword", "input field"],
  [
    { input: { type: "object", properties: { pin: {}, "x-sensitive": true } } },
    "misplaced-keyword",
    "Indent",
  ],
  [from("get_ordr.id"), "unknown-tool", "`get_order`"],
  [from("get_order.line[]"), "unknown-field", "`lines[]`"],
  [failing({ kind: "NOT_AUTHORIZED", repair: "Try." }), "invalid-error", "NOT_AUTHORIZED"],
  [failing({ stop: true, repair: "Try." }), "invalid-error", "stop"],
  [failing({ kind: "NOT_FOUND" }), "invalid-value", "RESOURCE_NOT_FOUND"],
  [
    { errors: { OUTCOME_UNKNOWN: { kind: "CONFLICT", message: "No." } } },
    "invalid-error",
    "nothing was changed",
  ],
  [{ errors: { "no good": { kind: "CONFLICT", message: "No." } } }, "invalid-value", "AMOUNT_TOO_HIGH"],
  [{ input, examples: [{ input: { id: [] } }] }, "invalid-example", "id"],
  [{ output: input, examples: [{ input: {}, output: 1 }] }, "invalid-example", "object"],
  [{ changes: [{ drop: "a" }] }, "invalid-change", "Version 1"],
  [{ version: 2, changes: [{ drop: "a", convert: "b" }] }, "invalid-change", "drop and convert"],
  [{ version: 2, changes: [{ in: "output" }] }, "invalid-change", "none"],
  [{ version: 2, changes: [{ renam: {} }] }, "unknown-key", "`rename`"],
  [{ version: 2, changes: [{ rename: { from: "a[0]", to: "b" } }] }, "invalid-path", "a[]"],
])("%j is one error: %s", async (fields, code, words) => {
  const { tools, diagnostics } = await load(contract("a", fields), ...others);
  expect(diagnostics).toMatchObject([{ code, severity: "error", file: "contracts/0.yaml" }]);
  expect(`${diagnostics[0].message} ${diagnostics[0].remedy}`).toContain(words);
  expect(tools.map(({ name }) => name)).toEqual(["cancel_order", "get_order"]);
});

test("defaults follow the class", async () => {
  const { tools } = await load(
    contract("a"),
    contract("b", write({})),
    contract("c", { ...write({ key: ["lines[]"] }), timeout: "1.5m" }),
  );
  expect(tools.map(({ versions }) => versions[0].policy)).toMatchObject([
    { idempotency: { scope: "task" }, parallel: true, attempts: 3, timeoutMs: 30_000, approval: "none" },
    { idempotency: { scope: "task" }, parallel: false, attempts: 1 },
    { idempotency: { scope: "conversation" }, timeoutMs: 90_000 },
  ]);
});

test("a repeatable write has one attempt, and a write with resend has the usual ones", async () => {
  const { tools, diagnostics } = await load(
    contract("a", write({ class: "repeatable_write", statusTool: "d", assumed: true })),
    contract("b", write({ resend: true, assumed: false })),
    contract("c", { ...write({ resend: true }), retry: { attempts: 5 } }),
    contract("d"),
  );
  expect(diagnostics).toEqual([]);
  const [a, b, c] = tools.map(({ versions }) => versions[0].policy);
  expect(a).toMatchObject({ attempts: 1, parallel: false, idempotency: { statusTool: "d", assumed: true } });
  expect(b.idempotency).toEqual({ class: "non_idempotent_write", scope: "task", resend: true });
  expect([b.attempts, c.attempts]).toEqual([3, 5]);
});

test.each(["call", "conversation", "principal"])(
  "scope: %s on an idempotent write is a warning",
  async (scope) => {
    const { tools, diagnostics } = await load(contract("a", write({ class: "idempotent_write", scope })));
    expect(diagnostics).toMatchObject([{ code: "ineffective-scope", severity: "warning" }]);
    expect(tools[0].versions[0].policy.idempotency).toEqual({ class: "idempotent_write", scope: "task" });
  },
);

test("an unquoted key of a map step is the enum member that it spells", async () => {
  const head = "name: a\nversion: 2\npurpose: x\nidempotency: read_only\ninput: { type: object }\n";
  const { tools } = await load(
    `${head}changes: [{ map: { field: f, values: { 1: a, "2": b, 1.10: c, no: d } } }]`,
  );
  expect(tools[0].versions[0].changes[0].values.map(({ from }) => from)).toEqual([1, "2", "1.10", "no"]);
});

describe("across files", () => {
  const codesOf = async (...contracts) => (await load(...contracts)).diagnostics.map(({ code }) => code);
  const version = (number, fields = {}) => contract("a", { version: number, ...fields });

  test("versions are sorted as numbers, and need not start at 1", async () => {
    const { tools } = await load(version(10), version(9), version(11));
    expect(tools[0].versions.map(({ version }) => version)).toEqual([9, 10, 11]);
  });

  test("gaps, repeats and cycles are errors", async () => {
    expect(await codesOf(version(1), version(3), version(3))).toEqual(["version-gap", "duplicate-version"]);
    const { diagnostics } = await load(
      ...["ab", "bc", "ca"].map(([name, next]) => contract(name, { dependsOn: [next] })),
    );
    expect(diagnostics).toMatchObject([{ message: expect.stringContaining("c -> a -> b -> c") }]);
  });

  test("x-from may name any path of a tool without an output schema", async () => {
    expect(await codesOf(contract("a", from("cancel_order.any.thing")), ...others)).toEqual([]);
  });

  test("a broken file causes no errors elsewhere", async () => {
    const user = contract("b", { ...from("a.id"), dependsOn: ["a"] });
    expect(await codesOf(version(1), "name: a\nversion: 2\ninput: [", version(3), user)).toEqual([
      "invalid-syntax",
    ]);
    const { diagnostics } = await loadFiles({ "contracts/a/v1.yaml": "", "contracts/b.yaml": user });
    expect(diagnostics).toMatchObject([{ code: "empty-file" }]);
  });

  test("all the mistakes of one file are reported together", async () => {
    const fields = {
      ...write({ key: ["nope"] }),
      timeout: "soon",
      dependsOn: [7, "ghost"],
      ...failing({ stop: true, repair: "x" }),
      extra: 1,
    };
    expect((await codesOf(contract("a", fields))).sort()).toEqual([
      "invalid-error",
      "invalid-value",
      "invalid-value",
      "unknown-field",
      "unknown-key",
      "unknown-tool",
    ]);
  });
});

test("no value anywhere in a contract makes loading throw, or fail in silence", async () => {
  const { sources } = await loadFolder();
  const sound = {
    ...sources.open("contracts/refund_payment/v3.yaml").parsed.value,
    notFor: ["x"],
    dependsOn: [],
  };
  const base = JSON.stringify(sound)
    .replace(/"x-from":"[^"]*"|"\$ref":"[^"]*"/g, '"title":"t"')
    .replace(',"statusTool":"get_order"', "");
  const places = (value, place = []) => [
    place,
    ...(typeof value === "object"
      ? Object.entries(value).flatMap(([key, child]) => places(child, [...place, key]))
      : []),
  ];
  const property = fc.asyncProperty(
    fc.constantFrom(...places(JSON.parse(base)).slice(1)),
    fc.jsonValue({ maxDepth: 2 }),
    async (place, value) => {
      const changed = JSON.parse(base);
      place.slice(0, -1).reduce((parent, key) => parent[key], changed)[place.at(-1)] = value;
      const { tools, diagnostics } = await load(changed);
      expect(tools.length).toBe(diagnostics.some(({ severity }) => severity === "error") ? 0 : 1);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
