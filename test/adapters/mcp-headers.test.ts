import { describe, expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object, readSchema } from "../support/schemas.js";
import { CLIENTS, connect, rawResponse, serveGateway } from "./mcp-support.js";

const field = (header, type = "string") => ({ type, "x-mcp-header": header });
const region = field("Region");
const form = (kind, fields) => object({ kind: { const: kind }, ...fields }, ["kind"]);
const input = object({
  region,
  target: { ...object({ shard: field("Shard", "integer") }, ["shard"]), type: ["object", "null"] },
  dry: field("Dry", "boolean"),
});
const tools = await compileTools([
  contract("query", { input, output: object({ region }) }),
  contract("route", { input: { oneOf: [form("a", { region }), form("b", { region })] } }),
]);

test.each(CLIENTS)("the client %s is shown the headers, and its calls pass", async (kind) => {
  const { gateway, runs } = testGateway(tools);
  const { tools: listed, call } = await connect(kind, await serveGateway(gateway));
  expect(listed.map(({ inputSchema }) => inputSchema.properties)).toMatchObject([
    input.properties,
    { region },
  ]);
  expect(listed[0].outputSchema.properties.region).toEqual({ type: "string" });
  const sent = { region: " Köln", target: { shard: 7 }, dry: false };
  await call("query", sent);
  await call("query", { region: null });
  await call("route", { kind: "b", region: "eu" });
  expect(runs.map((run) => run.input)).toEqual([sent, {}, { kind: "b", region: "eu" }]);
});

test.each([
  ["differs", { region: "eu" }, { "mcp-param-region": "us" }],
  ["is missing", { target: { shard: 7 } }, {}],
  ["is not base64 as it claims", { region: "eu" }, { "mcp-param-region": "=?base64?!?=" }],
])("a call whose header %s is refused, even as a gateway's first", async (_, sent, headers) => {
  const { gateway, runs } = testGateway(tools);
  const place = await serveGateway(gateway);
  for (const _ of ["first", "second"]) {
    const response = await rawResponse(place, "u1", { name: "query", arguments: sent }, headers);
    expect([response.status, (await response.json()).error.code]).toEqual([400, -32020]);
  }
  expect(runs).toEqual([]);
});

test("other providers are not shown it", async () => {
  const { open } = testGateway(tools);
  for (const provider of ["openai", "anthropic", "gemini"]) {
    const task = await open(provider, { provider, conversation: provider });
    expect(JSON.stringify(task.request)).not.toContain("x-mcp-header");
  }
});

describe("at build, x-mcp-header is an error", () => {
  const REACH = "reached through `properties` alone";
  test.each([
    ["when empty", object({ a: field("") }), "/properties/a", "cannot be the name"],
    ["with a space", object({ a: field("My Region") }), "/properties/a", "cannot be the name"],
    ["with a line break", object({ a: field("A\n") }), "/properties/a", "cannot be the name"],
    ["when it is no text", object({ a: field(true) }), "/properties/a", "must be text"],
    [
      "twice",
      object({ a: region, b: object({ c: field("REGION") }) }),
      "/properties/b/properties/c",
      "Two fields",
    ],
    ["on a number", object({ a: field("A", "number") }), "/properties/a", "one type"],
    ["on a list", object({ a: field("A", "array") }), "/properties/a", "one type"],
    ["on what may be null", object({ a: field("A", ["string", "null"]) }), "/properties/a", "one type"],
    [
      "on a secret",
      object({ a: { ...object({ region }), "x-sensitive": true } }),
      "/properties/a/properties/region",
      "sensitive",
    ],
    ["on the root", { ...object({}), "x-mcp-header": "A" }, "", REACH],
    ["on items", object({ a: { type: "array", items: region } }), "/properties/a/items", REACH],
    ["on a map's values", { type: "object", additionalProperties: region }, "/additionalProperties", REACH],
    ["in a branch", object({ a: { anyOf: [region, { type: "null" }] } }), "/properties/a/anyOf/0", REACH],
    ["in a recursive schema", object({ region, next: { $ref: "#" } }), "/properties/region", REACH],
    [
      "where forms differ",
      { oneOf: [form("a", { region }), form("b", { region: { type: "integer" } })] },
      "/oneOf/0/properties/region",
      REACH,
    ],
    ["inside a rule", object({ a: { not: region } }), "/properties/a/not", "no effect inside a rule"],
  ])("%s", (_, schema, pointer, message) => {
    expect(readSchema(schema, "input").findings).toMatchObject([
      {
        severity: "error",
        at: { pointer: `${pointer}/x-mcp-header` },
        message: expect.stringContaining(message),
      },
    ]);
  });
});
