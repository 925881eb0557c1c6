import { describe, expect, test } from "vitest";
import { dialectFor } from "../../generator/lower/dialects.js";
import { codecOf, lowerTool } from "../../generator/lower/lower-tool.js";
import { partAt } from "../../runtime/core/json.js";
import { decode } from "../../runtime/values/decode.js";
import { connect, gist, said, serveGateway } from "../adapters/mcp-support.js";
import { compileTools, testGateway } from "../support/gateway.js";
import { loweringFaults, samplesOf, wireOf } from "../support/lowering.js";
import { contract } from "../support/project.js";
import { contractOf, object } from "../support/schemas.js";

const text = { type: "string" };
const named = (...names) => object(Object.fromEntries(names.map((name) => [name, text])));
const keysOf = ({ schema }) => Object.keys(schema.properties);
const LIMITING = ["anthropic", "bedrock", "gemini", "gemini-interactions", "mcp"];

describe.each(LIMITING)("on %s", (provider) => {
  test.each([
    [
      ["Sent", "Sent<", "Sent>"],
      ["Sent", "Sent_lt", "Sent_gt"],
    ],
    [
      ["age >= min", "age_<=", "age!=", "age="],
      ["age_gte_min", "age_lte", "age_ne", "age_eq"],
    ],
    [
      ["+1", "tax %", "$top"],
      ["plus_1", "tax_percent", "_top"],
    ],
    [
      ["Sent<", "Sent_lt"],
      ["Sent_lt_2", "Sent_lt"],
    ],
  ])("%j become %j", (names, keys) => {
    expect(keysOf(wireOf(contractOf(named(...names)), provider))).toEqual(keys);
  });

  test("a renamed field's description has its own name, and no other field's does", () => {
    const input = object({ 日付: { ...text, description: "A day" }, plain: text });
    expect(Object.values(wireOf(contractOf(input), provider).schema.properties)).toEqual([
      { ...text, description: 'A day. Stands for "日付".' },
      text,
    ]);
  });

  test("`propertyName` says which signs stay", () => {
    const dialect = dialectFor(provider, { propertyName: { signs: "<" } });
    const { wire } = lowerTool(contractOf(named("a<", "a>", "a.b")), dialect, () => 1);
    expect(keysOf(wire)).toEqual(["a<", "a_gt", "a_b"]);
  });

  test("run-time choices follow a renamed field", () => {
    const tool = contractOf(object({ "in range": named("Sent<") }));
    tool.input.root.properties[0].schema.properties[0].schema.choices = "the path";
    const { schema, choices } = wireOf(tool, provider);
    expect(choices).toEqual([{ field: "the path", at: ["properties", "in_range", "properties", "Sent_lt"] }]);
    expect(partAt(schema, choices[0].at).type).toBe("string");
  });
});

describe("on MCP", () => {
  const range = named("Sent<", "Sent>");

  test("legal names need no decoding, and `toolc breaking` sees the plan of others", () => {
    expect(wireOf(contractOf(named("a.b", "c-d")), "mcp").codec).toBeUndefined();
    const tool = contractOf(range);
    expect(codecOf(tool, dialectFor("mcp"))).toEqual(wireOf(tool, "mcp").codec);
  });

  test.each([
    [
      "lists, tuples and maps",
      object({
        l: { type: "array", prefixItems: [text, range], items: range },
        m: { type: "object", additionalProperties: range },
      }),
    ],
    ["a union at the root", { anyOf: [object({ "a<": text }, ["a<"]), object({ "a>": range }, ["a>"])] }],
    ["recursion", object({ "and+": { type: "array", items: { $ref: "#" } }, "n<": text })],
    ["a rule", { ...range, oneOf: [{ required: ["Sent<"] }, { required: ["Sent>"] }] }],
    ["a rule about keys", { ...range, propertyNames: { pattern: "[<>]$" } }],
  ])("names are legal and come back in %s", (_, input) => {
    const tool = contractOf(input);
    expect(loweringFaults(tool, samplesOf(tool.input, 20))).toEqual([]);
  });

  test("rules, defaults and examples use the new names", () => {
    const field = { ...range, default: { "Sent<": "x" }, examples: [{ "Sent>": "y" }] };
    const input = object({ "a<": field, b: text }, [], {
      anyOf: [{ required: ["a<"] }, { required: ["b"] }],
    });
    expect(wireOf(contractOf(input), "mcp")).toMatchObject({
      description: expect.stringContaining("at least one of a_lt, b"),
      schema: { properties: { a_lt: { default: { Sent_lt: "x" }, examples: [{ Sent_gt: "y" }] } } },
    });
  });

  test("free-form values, and strings that look like JSON, are left alone", () => {
    const { codec } = wireOf(contractOf(object({ free: {}, either: { anyOf: [text, range] } })), "mcp");
    const sent = { free: { Sent_lt: "1" }, either: '{"Sent_lt":"1"}' };
    expect(decode(codec, sent, 64).value).toEqual(sent);
  });

  test("a client may send the listed name or the one from before, but not both", async () => {
    const tools = await compileTools([contract("list", { input: object({ "in range": range }) })]);
    const { gateway, runs } = testGateway(tools);
    const client = await connect("v2 of 2026", await serveGateway(gateway));
    expect(Object.keys(client.tools[0].inputSchema.properties.in_range.properties)).toEqual([
      "Sent_lt",
      "Sent_gt",
    ]);
    const input = { "in range": { "Sent<": "b", "Sent>": "a" } };
    await client.call("list", { in_range: { Sent_lt: "b", Sent_gt: "a" } });
    await client.call("list", input);
    await client.call("list", { "in range": { Sent_lt: "b", "Sent>": "a" } });
    expect(gist(await client.call("list", { in_range: { Sent_lt: "b", "Sent<": "c" } }))).toBe(
      "INVALID_ARGUMENTS",
    );
    expect(JSON.stringify(said(await client.call("list", { in_range: { Sent_lt: [] } })))).toContain(
      "in_range.Sent_lt",
    );
    expect(runs.map((run) => run.input)).toEqual([input, input, input]);
  });
});
