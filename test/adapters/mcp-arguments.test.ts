import { mcpServer } from "toolc/mcp";
import { describe, expect, test } from "vitest";
import { compileTools, send, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { CLIENTS, connect, gist, said, serveGateway } from "./mcp-support.js";

const string = { type: "string" };
const shape = (kind, fields, required = []) =>
  object({ kind: { const: kind }, ...fields }, ["kind", ...required]);
const tools = await compileTools([
  contract("scrape", {
    input: object(
      {
        url: string,
        wait_ms: { type: "integer", default: 100 },
        proxy: { type: ["string", "null"], default: "auto" },
        screen: object({ width: { type: "integer" }, mode: { enum: ["full", "top"] } }, ["width"]),
        steps: { type: "array", items: object({ click: string, next: { $ref: "#/properties/steps" } }) },
        headers: { type: "object", additionalProperties: string },
        tags: { type: "array", items: string },
      },
      ["url"],
    ),
  }),
  contract("draw", {
    input: {
      oneOf: [
        shape("dot", { size: { type: "integer" }, colour: string }),
        shape("line", { length: { type: "integer" }, style: { const: "dashed" } }, ["length"]),
      ],
    },
  }),
  contract("trace_call", { input: object({ toolCallId: string }) }),
  contract("post", { idempotency: "non_idempotent_write", input: object({ text: string, topic: string }) }),
]);

describe.each(CLIENTS)("the client %s", (kind) => {
  async function setUp(options) {
    const parts = testGateway(tools);
    const { call } = await connect(kind, await serveGateway(parts.gateway, options));
    /** The input that ran, or else the paths that were refused. */
    const outcome = async (name, input) => {
      const result = await call(name, input);
      return result.isError ? said(result).error.issues.map(({ path }) => path) : parts.runs.at(-1).input;
    };
    return { ...parts, call, outcome };
  }

  test("may send null for an option that is unset, at any depth", async () => {
    const { outcome, events } = await setUp();
    const sent = {
      url: "u",
      wait_ms: null,
      proxy: null,
      screen: { width: "5", mode: null },
      steps: [{ click: null, next: [{ click: "a", next: null }] }],
      headers: null,
    };
    expect(await outcome("scrape", sent)).toEqual({
      url: "u",
      wait_ms: 100,
      proxy: null,
      screen: { width: 5 },
      steps: [{ next: [{ click: "a" }] }],
    });
    expect(events[0].converted).toEqual(expect.arrayContaining(["wait_ms", "screen.mode", "steps[].click"]));
  });

  test("may send null for no arguments", async () => {
    const { outcome } = await setUp();
    expect([await outcome("trace_call", null), await outcome("scrape", null)]).toEqual([{}, ["url"]]);
  });

  test("may send null for the fields of a union's other forms", async () => {
    const { outcome } = await setUp();
    const unset = { size: null, colour: null, length: null, style: null };
    expect(await outcome("draw", { ...unset, kind: "dot" })).toEqual({ kind: "dot" });
    expect(await outcome("draw", { ...unset, kind: "line", length: 2 })).toEqual({ kind: "line", length: 2 });
    expect(await outcome("draw", { ...unset, kind: "line" })).toEqual(["length"]);
  });

  test("is refused a null for a required field, an unknown key, a map's value or a list's item", async () => {
    const { outcome, runs } = await setUp();
    const sent = {
      url: null,
      wait_ms: null,
      screen: { width: null },
      headers: { a: null },
      tags: [null],
      proxi: null,
    };
    expect((await outcome("scrape", sent)).sort()).toEqual([
      "headers.a",
      "proxi",
      "screen.width",
      "tags[0]",
      "url",
    ]);
    expect(runs).toEqual([]);
  });

  test("has the ignored keys dropped, except by a tool that declares them", async () => {
    expect(await (await setUp()).outcome("post", { toolCallId: "c1" })).toEqual(["toolCallId"]);
    const { outcome } = await setUp({ ignoreArguments: ["toolCallId", "constructor"] });
    expect(await outcome("post", { text: "a", toolCallId: "c1", constructor: 1 })).toEqual({ text: "a" });
    expect(await outcome("trace_call", { toolCallId: "c1" })).toEqual({ toolCallId: "c1" });
    expect(await outcome("post", { sessionId: "s", toolCallId: "c1" })).toEqual(["sessionId"]);
  });

  test("cannot make a write new with a null or an ignored key", async () => {
    const { call, runs } = await setUp({ ignoreArguments: ["toolCallId"] });
    await call("post", { text: "a", toolCallId: "c1" });
    expect(gist(await call("post", { text: "a", topic: null, toolCallId: "c2" }))).toBe("ALREADY_DONE");
    expect(runs).toHaveLength(1);
  });
});

test("a model that is called directly is still told of a null that is not allowed", async () => {
  const task = await testGateway(tools).open();
  const { error } = await send(task, "scrape", { url: "u", wait_ms: null });
  expect(error.issues).toMatchObject([{ path: "wait_ms", problem: "must not be null" }]);
});

test.each(["toolCallId", [""], [1], null])("ignoreArguments: %j is refused", (ignoreArguments) => {
  const make = () =>
    mcpServer(testGateway(tools).gateway, { principal: () => ({ id: "u" }), ignoreArguments });
  expect(make).toThrow("`ignoreArguments` must be a list of keys");
});
