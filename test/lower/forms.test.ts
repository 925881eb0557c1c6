import { describe, expect, test } from "vitest";
import { checkToolSet, reportNotStrict } from "../../generator/lower/check-set.js";
import { DIALECTS, dialectFor } from "../../generator/lower/dialects.js";
import { lowerTool } from "../../generator/lower/lower-tool.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { decode, wireSites } from "../../runtime/values/decode.js";
import { describeRule } from "../../runtime/values/describe.js";
import { encode } from "../../runtime/values/encode.js";
import { findProblems } from "../../runtime/values/problems.js";
import { toolList } from "../../runtime/values/tool-list.js";
import { faultsOfAnthropicRequest, faultsOfTool } from "../support/dialect-checker.js";
import { loweringFaults, wireOf } from "../support/lowering.js";
import { contractOf, object } from "../support/schemas.js";

const [text, integer] = [{ type: "string" }, { type: "integer" }];
const only = (schema) => object({ x: schema }, ["x"]);
const sent = (contract, provider, value) =>
  encode(wireOf(contract, provider).codec, validatorFor(contract.input), value);
const received = (contract, provider, wire) => decode(wireOf(contract, provider).codec, wire, 64);
const fields = (count, prefix = "f") =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${prefix}${n}`, text]));
const tree = {
  ...only({ $ref: "#/$defs/Node" }),
  $defs: { Node: object({ n: integer, next: { $ref: "#/$defs/Node" } }, ["n"]) },
};

test.each([
  [
    "a map",
    "anthropic",
    only({ type: "object", additionalProperties: text }),
    { x: { a: "b" } },
    { x: [{ key: "a", value: "b" }] },
  ],
  [
    "a map, where there are maps",
    "gemini",
    only({ type: "object", additionalProperties: text }),
    { x: { a: "b" } },
    { x: { a: "b" } },
  ],
  [
    "further keys",
    "openai",
    object({ a: text }, ["a"], { additionalProperties: integer }),
    { a: "", b: 1 },
    { a: "", other_keys: [{ key: "b", value: 1 }] },
  ],
  [
    "patterned keys",
    "openai",
    only({ type: "object", patternProperties: { "^a": integer }, additionalProperties: false }),
    { x: { ab: 1 } },
    { x: [{ key: "ab", value: 1 }] },
  ],
  ["a free-form object", "openai", only({ type: "object" }), { x: { a: [1] } }, { x: '{"a":[1]}' }],
  [
    "a string beside one",
    "openai",
    only({ type: ["string", "object"] }),
    { x: {} },
    { x: { as_json: "{}" } },
  ],
  ["the string itself", "openai", only({ type: ["string", "object"] }), { x: "{}" }, { x: "{}" }],
  [
    "a tuple",
    "openai",
    only({ type: "array", prefixItems: [text, integer], items: false, minItems: 1 }),
    { x: ["a"] },
    { x: { item_1: "a", item_2: null } },
  ],
  [
    "a union at the root",
    "bedrock",
    { oneOf: [only(text), object({ y: text }, ["y"])] },
    { y: "" },
    { input: { y: "" } },
  ],
  [
    "a union at the root, for MCP",
    "mcp",
    { oneOf: [only(text), object({ y: text }, ["y"])] },
    { y: "" },
    { y: "" },
  ],
  ["recursion", "anthropic", tree, { x: { n: 1, next: { n: 2 } } }, { x: { n: 1, next: '{"n":2}' } }],
  [
    "recursion, where there is recursion",
    "openai",
    tree,
    { x: { n: 1, next: { n: 2 } } },
    { x: { n: 1, next: { n: 2, next: null } } },
  ],
  [
    "illegal names",
    "anthropic",
    object({ $top: text, _top: text }),
    { $top: "a", _top: "b" },
    { _top_2: "a", _top: "b" },
  ],
  [
    "a null whose default is null",
    "openai",
    object({ x: { type: ["string", "null"], default: null } }),
    { x: "a" },
    { x: "a" },
  ],
])("%s, for %s", (_, provider, input, value, wire) => {
  const contract = contractOf(input);
  expect(sent(contract, provider, value)).toEqual(wire);
  expect(loweringFaults(contract, [value])).toEqual([]);
});

describe("field cases", () => {
  test("at least one of two fields is a plain object, a sentence and a check", () => {
    const anyOf = [{ required: ["label"] }, { required: ["seats"] }];
    const contract = contractOf(
      object({ room_id: text, label: text, seats: integer }, ["room_id"], { anyOf }),
    );
    for (const provider of PROVIDERS) {
      const wire = wireOf(contract, provider);
      expect(faultsOfTool(provider, wire)).toEqual([]);
      expect(Object.keys(wire.schema.properties)).toEqual(["room_id", "label", "seats"]);
      expect(wire.description).toContain("Give at least one of label, seats.");
    }
    const problems = findProblems(validatorFor(contract.input), { room_id: "r1" });
    expect(problems.map(({ rule }) => describeRule(rule))).toEqual(["give at least one of label, seats"]);
  });

  test("a numeric enum reaches the executor as a number, and no other number does", () => {
    const contract = contractOf(object({ speed: { type: "integer", enum: [1, 3, 5] } }, ["speed"]));
    const [{ functionDeclarations }] = toolList("gemini", [
      { wire: wireOf(contract, "gemini"), write: true },
    ]);
    expect(functionDeclarations[0].parameters).toBeUndefined();
    expect(functionDeclarations[0].parametersJsonSchema.properties.speed.enum).toEqual([1, 3, 5]);
    expect(received(contract, "gemini", { speed: 3 }).value).toEqual({ speed: 3 });
    expect(validatorFor(contract.input).accepts({ speed: 2 })).toBe(false);
  });

  test.each([
    [5, object(fields(5)), "optional fields"],
    [21, only(text), "strict tools"],
  ])("of %i tools that are strict alone, one read gives way and is named", (count, input, limit) => {
    const tools = Array.from({ length: count }, (_, n) => ({
      file: `t${n}.yaml`,
      wire: wireOf(contractOf(input, { name: `t${n}` }), "anthropic"),
      write: n > 0,
    }));
    const request = toolList("anthropic", tools);
    expect(faultsOfAnthropicRequest(request)).toEqual([]);
    expect(request.filter(({ strict }) => !strict).map(({ name }) => name)).toEqual(["t0"]);
    expect(reportNotStrict([{ provider: "anthropic", tools }]).map(({ message }) => message)).toEqual([
      expect.stringMatching(`${limit}.*: t0`),
    ]);
  });

  test("fields named like keywords survive", () => {
    const names = ["title", "type", "format", "pattern", "default", "$ref", "properties", "description"];
    const contract = contractOf(object(Object.fromEntries(names.map((name) => [name, text])), names));
    for (const provider of PROVIDERS) {
      const { schema } = wireOf(contract, provider);
      expect(schema.required).toEqual(Object.keys(schema.properties));
      expect(schema.required).toHaveLength(names.length);
      expect(schema.required.slice(0, 5)).toEqual(names.slice(0, 5));
    }
  });

  test("wire names are legal and one to one, or the build names both contracts", () => {
    const named = (name, version = 1) => ({
      name,
      versions: [contractOf(only(text), { name, version, file: `${name}.yaml` })],
    });
    const apart = [`${"n".repeat(69)}a`, `${"n".repeat(69)}b`, "查询", "删除", "9lives"].map((name) =>
      named(name),
    );
    expect(checkToolSet(apart, Object.values(DIALECTS))).toEqual([]);
    expect(apart.flatMap(({ versions }) => loweringFaults(versions[0], []))).toEqual([]);
    for (const pair of [
      [named("crm.note.add"), named("crm_note_add")],
      [named("hold", 2), named("hold_v2")],
    ]) {
      const [finding, ...others] = checkToolSet(pair, Object.values(DIALECTS));
      expect(others).toEqual([]);
      for (const { name } of pair) expect(`${finding.at.file} ${finding.message}`).toContain(`${name}.yaml`);
    }
  });

  test("strict is explicit, and null leaves an optional field out", () => {
    const contract = contractOf(
      object({ depot: text, after: { type: "string", format: "date" } }, ["depot"]),
    );
    const [tool] = toolList("openai", [{ wire: wireOf(contract, "openai"), write: false }]);
    expect(tool).toMatchObject({
      strict: true,
      parameters: { required: ["depot", "after"], properties: { after: { type: ["string", "null"] } } },
    });
    expect(received(contract, "openai", { depot: "D4", after: null }).value).toStrictEqual({ depot: "D4" });
  });

  test("leaving, clearing and setting a field stay apart", () => {
    const contract = contractOf(
      object({ id: text, note: text, due: { type: ["string", "null"], format: "date" } }, ["id"]),
    );
    const intents = [
      { id: "t", note: "n" },
      { id: "t", due: null },
      { id: "t", due: "2027-03-01" },
    ];
    expect(intents.map((value) => sent(contract, "openai", value).due)).toEqual([
      null,
      { value: null },
      { value: "2027-03-01" },
    ]);
    for (const provider of PROVIDERS) {
      expect(
        intents.map((value) => received(contract, provider, sent(contract, provider, value)).value),
      ).toStrictEqual(intents);
    }
  });

  test("a map is rebuilt, and a repeated key refused", () => {
    const contract = contractOf(
      object({ labels: { type: "object", additionalProperties: text } }, ["labels"]),
    );
    const labels = [
      { key: "tier", value: "web" },
      { key: "__proto__", value: "b" },
    ];
    expect(JSON.stringify(received(contract, "openai", { labels }).value)).toBe(
      '{"labels":{"tier":"web","__proto__":"b"}}',
    );
    expect(received(contract, "openai", { labels: [...labels, labels[0]] }).faults).toMatchObject([
      { reason: "repeated-key", place: ["labels", 2, "key"] },
    ]);
  });
});

describe("limits", () => {
  test("an enum too long for OpenAI moves into the description, and the tool stays strict", () => {
    const members = Array.from({ length: 1200 }, (_, n) => `m${n}`);
    const contract = contractOf(
      object({ long: { enum: members }, short: { enum: ["a", "b"] } }, ["long", "short"]),
    );
    const { long, short } = wireOf(contract, "openai").schema.properties;
    expect([long.enum, short.enum]).toEqual([undefined, ["a", "b"]]);
    expect(long.description).toContain('"m1199"');
    expect(loweringFaults(contract, [{ long: "m7", short: "a" }])).toEqual([]);
  });

  test("a tool with too many properties is not strict, and the warning says why", () => {
    const { wire, findings } = lowerTool(contractOf(object(fields(5001))), DIALECTS.openai, () => 1);
    expect(wire.strict).toBe(false);
    expect(findings).toMatchObject([
      { code: "not-strict", message: expect.stringContaining("5001 properties") },
    ]);
  });

  test("overrides change the rules", () => {
    const contract = contractOf(only({ type: "integer", minimum: 1 }));
    const lower = (provider, overrides) => lowerTool(contract, dialectFor(provider, overrides), () => 1).wire;
    expect(lower("openai", { keywords: [] }).schema.properties.x).toEqual({
      type: "integer",
      description: "At least 1.",
    });
    expect(lower("bedrock", { strictFlag: false })).not.toHaveProperty("strict");
    expect(lower("anthropic", { perRequest: { tools: 5 } }).quota.limits).toEqual({
      tools: 5,
      optionalFields: 24,
      unions: 16,
    });
  });
});

test("the description names other tools as the provider knows them, and examples are sent encoded", () => {
  const contract = contractOf(object({ id: { ...text, "x-from": "orders.id" }, meta: { type: "object" } }), {
    useWhen: ["It is paid.", "It is late."],
    notFor: [{ case: "An unpaid order.", use: "orders.cancel" }, { case: "Gifts." }],
    doesNotReturn: "A date.",
    examples: [{ input: { meta: { a: 1 } } }],
  });
  contract.policy.dependsOn = [{ tools: ["verify", "login"], required: true }];
  expect(wireOf(contract, "anthropic")).toMatchObject({
    description: [
      "Does one thing.",
      "Use when: It is paid; It is late.",
      "Not for: An unpaid order (use orders_cancel); Gifts.",
      "Does not return: A date.",
      "Needs a successful call first to: verify or login.",
      "Take id from a result of orders.",
    ].join("\n"),
    examples: [{ meta: '{"a":1}' }],
  });
  expect(lowerTool(contract, DIALECTS.mcp, () => 2).wire.description).toContain("(use orders.cancel_v2)");
});

test("a place in the input is traced to where the model wrote it", () => {
  const values = object({ $n: { type: ["integer", "null"] } });
  const contract = contractOf(only({ type: "object", additionalProperties: values }));
  const trace = (provider) =>
    wireSites(wireOf(contract, provider).codec, sent(contract, provider, { x: { k: { $n: 1 } } }), 64);
  expect(trace("openai")(["x", "k", "$n"]).place).toEqual(["x", 0, "value", "$n", "value"]);
  expect(trace("anthropic")(["x", "k", "$n"]).place).toEqual(["x", 0, "value", "_n"]);
});

test("the checker refuses what providers refuse", () => {
  const schema = object({
    a: { type: "string", format: "uri" },
    "b c": { type: "object" },
    d: { type: "integer", minimum: 1 },
  });
  const faults = (provider) => faultsOfTool(provider, { name: "a.b", description: "x", schema }).join("; ");
  expect(faults("openai")).toMatch(/tool name.*open object.*optional property.*format uri/);
  expect(faults("anthropic")).toMatch(/property name b c.*keyword minimum/);
});

test("the not-strict warning is short, and shared by providers with the same limits", () => {
  const requests = ["openai", "anthropic", "bedrock"].map((provider) => ({
    provider,
    tools: Array.from({ length: 200 }, (_, n) => ({
      file: `t${n}.yaml`,
      wire: lowerTool(
        contractOf(only(text), { name: `t${n}` }),
        dialectFor(provider, { strictFlag: true }),
        () => 1,
      ).wire,
      write: false,
    })),
  }));
  expect(reportNotStrict(requests).map(({ message }) => message)).toEqual([
    expect.stringMatching(/^A request to anthropic or bedrock .* and 168 more\.$/),
  ]);
});

test("limits that refuse nothing are not shown", () => {
  const safe = { ...integer, minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };
  const contract = contractOf(object({ n: safe, s: { ...text, format: "password" } }));
  expect(wireOf(contract, "anthropic").schema.properties).toEqual({ n: integer, s: text });
});

test.each([
  [{ ...text, pattern: "^[a-z$^]+$|^\\[\\$$" }, true],
  [{ ...text, pattern: "\\bid\\b" }, false],
  [{ ...text, pattern: "^[^]+$" }, false],
  [{ ...text, pattern: "^[[a]+$" }, false],
  [{ ...text, pattern: "^(^a)*$" }, false],
  [{ type: "number", multipleOf: 0.01 }, true],
  [{ type: "number", multipleOf: 0.0006573 }, false],
  [{ type: "number", maximum: 3.4028235e38 }, false],
])("%j is a keyword only if a grammar can hold it: %s", (field, isSent) => {
  const { x } = wireOf(contractOf(only(field)), "openai").schema.properties;
  expect(x).toEqual(isSent ? field : { type: field.type, description: expect.any(String) });
});

test("any value or null is described as any value", () => {
  const { schema } = wireOf(contractOf(only({ anyOf: [{}, { type: "null" }] })), "openai");
  expect(schema.properties.x.description).toMatch(/^Any JSON value/);
});
