import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { mcpServer } from "toolc/mcp";
import { describe, expect, test } from "vitest";
import { compileTools, latch, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { CLIENTS, connect, gist, rawCall, said, serveGateway, serveSession } from "./mcp-support.js";

const text = { type: "string" };
const write = { idempotency: "non_idempotent_write" };
const wide = (count) =>
  object(
    Object.fromEntries(
      Array.from({ length: count }, (_, index) => [
        `f${index}`,
        { ...text, description: "Some text. ".repeat(9) },
      ]),
    ),
  );
const order = { purpose: "Look an order up.", tags: ["orders"], attachments: ["text/*"] };
const tools = await compileTools([
  contract("get_order", { ...order, input: object({ id: text }) }),
  contract("get_order", { ...order, version: 2, input: object({ id: text }) }),
  contract("refund", {
    ...write,
    purpose: "Pay an order's money back.",
    tags: ["payments"],
    input: object({ cents: { type: "integer" } }),
  }),
  contract("wipe", { idempotency: "repeatable_write", purpose: "Erase the vault.", tags: ["vault"] }),
  contract("file_ticket", { ...write, input: object({ project: { ...text, "x-choices": true } }) }),
  contract("find_tools", {
    ...write,
    purpose: "Order spanners for the workshop.",
    input: object({ region: { ...text, "x-mcp-header": "Region" } }),
  }),
  contract("get_huge_report", { purpose: "Make a report.", input: wide(200) }),
  ...[1, 2, 3].map((part) => contract(`get_report_${part}`, { purpose: "Make a report.", input: wide(50) })),
]);
const choices = (_, { id }) => ({ "file_ticket.project": [`${id}sproject`] });

async function setUp({ kind = "v2 of 2026", executors, gateway: settings, server, ...client } = {}) {
  const made = testGateway(tools, executors, settings);
  const place = await serveGateway(made.gateway, { search: true, choices, ...server });
  return { ...made, place, ...(await reach(kind, place, client)) };
}

async function reach(kind, place, options) {
  const connection = await connect(kind, place, options);
  const through = (caller) => (name, input) => connection.call(caller, { name, arguments: input });
  const find = async (query) => said(await connection.call("find_tools", { query }));
  return { ...connection, find, read: through("call_read_tool"), write: through("call_write_tool") };
}

const namesOf = (holder) => holder.tools.map(({ name }) => name);

test.each(CLIENTS)("%s finds a tool, and calls it as it is told to", async (kind) => {
  const { tools: listed, find, call, runs } = await setUp({ kind });
  expect(listed.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
    ["find_tools", true],
    ["call_read_tool", true],
    ["call_write_tool", false],
  ]);
  for (const [query, input, expected] of [
    ["looking up orders", '{"id":"o1"}', "call_read_tool"],
    ["money back", { cents: 5 }, "call_write_tool"],
  ]) {
    const [{ name, callWith }] = (await find(query)).tools;
    expect([callWith, gist(await call(callWith, { name, arguments: input }))]).toEqual([expected, "ok"]);
  }
  expect(runs).toMatchObject([
    { tool: "get_order", input: { id: "o1" } },
    { tool: "refund", input: { cents: 5 } },
  ]);
});

test("the three schemas are strict as they are, and the finder says what there is", async () => {
  const { tools: listed } = await setUp();
  for (const { inputSchema } of listed) {
    expect(inputSchema).toMatchObject({
      required: Object.keys(inputSchema.properties),
      additionalProperties: false,
    });
    for (const field of Object.values(inputSchema.properties)) expect(field.type).toBe("string");
  }
  expect(listed[0].description).toMatch(/There are 9 tools, for: report, .*orders, payments, vault/);
});

test("`search` must be a boolean", () => {
  const options = { principal: () => ({ id: "u" }), tools: [], search: "yes" };
  expect(() => mcpServer(testGateway(tools).gateway, options)).toThrow("`search` must be true or false");
});

describe("the finder", () => {
  test("gives the listed definition, of the newest version, under any of a tool's names", async () => {
    const { gateway, find } = await setUp();
    const plain = await connect("v1", await serveGateway(gateway, { choices }));
    const { name, description, inputSchema } = plain.tools.find(({ name }) => name === "get_order_v2");
    for (const query of ["get_order_v2", "get_order", " `getOrder` "])
      expect((await find(query)).tools[0]).toEqual({
        name,
        callWith: "call_read_tool",
        description,
        inputSchema,
      });
  });

  test("sums up what does not fit an answer, and gives it whole when it is named", async () => {
    const { find } = await setUp();
    const found = await find("huge report");
    expect(found.tools[0]).toEqual({ name: "get_huge_report", summary: "Make a report." });
    expect(found.tools.filter((tool) => tool.inputSchema)).toHaveLength(2);
    expect([JSON.stringify(found).length < 17_000, found.note]).toEqual([
      true,
      expect.stringMatching(/its name/),
    ]);
    const named = await find("get_huge_report");
    expect(named.tools.filter((tool) => tool.inputSchema)).toMatchObject([
      { inputSchema: { properties: wide(200).properties } },
    ]);
  });

  test("shows each caller their own choices, and indexes nobody's", async () => {
    const { place } = await setUp({ as: "ann" });
    for (const as of ["ann", "bob"]) {
      const { find, write } = await reach("v1", place, { as });
      expect((await find("ticket")).tools[0].inputSchema.properties.project.enum).toEqual([`${as}sproject`]);
      expect((await find("annsproject")).tools).toEqual([]);
      expect(gist(await write("file_ticket", { project: "annsproject" }))).toBe(
        as === "ann" ? "ok" : "INVALID_ARGUMENTS",
      );
    }
  });

  test("needs a principal and a query, and says what there is when nothing matches", async () => {
    const { place, find, call } = await setUp({ server: { choices: { "file_ticket.project": [] } } });
    const stranger = await reach("v1", place, { as: "" });
    expect((await stranger.find("order")).error.code).toBe("NOT_AUTHORIZED");
    expect(gist(await call("find_tools", { query: 5 }))).toBe("INVALID_ARGUMENTS");
    for (const query of ["", "zebra", "\ud83d", "__proto__"])
      expect(await find(query)).toEqual({ tools: [], note: expect.stringContaining("There are 9 tools") });
  });
});

describe("a selection", () => {
  test("is all that is described, found, suggested or run, though a wider one was indexed first", async () => {
    const { gateway, find, runs } = await setUp();
    expect(namesOf(await find("erase"))).toEqual(["wipe"]);
    const place = await serveGateway(gateway, { search: true, tools: { tags: ["orders"] } });
    const narrow = await reach("v2 of 2026", place);
    const answers = [
      narrow.tools,
      await narrow.find("erase"),
      await narrow.find("wipe"),
      await narrow.find("order"),
    ];
    for (const name of ["wipe", "wipr", "nothing"]) {
      const results = [await narrow.read(name), await narrow.write(name)];
      expect(results.map(gist)).toEqual(["UNKNOWN_TOOL", "UNKNOWN_TOOL"]);
      answers.push(results);
    }
    expect(JSON.stringify(answers)).not.toMatch(/wipe|vault|refund|payments|report/);
    expect(runs).toEqual([]);
  });

  test.each([[[]], [{ tags: [] }]])("of %j has no tools", async (selection) => {
    const { tools: listed, find, write, runs } = await setUp({ server: { tools: selection } });
    expect([listed, (await find("wipe")).tools, gist(await write("wipe")), runs]).toEqual([
      [],
      [],
      "UNKNOWN_TOOL",
      [],
    ]);
  });
});

describe("a call", () => {
  test("of a write through the read caller is refused, and sent to the other", async () => {
    const { read, runs } = await setUp();
    for (const name of ["refund", "wipe"])
      expect(said(await read(name, {})).error.repair).toBe("Send the same call to call_write_tool.");
    expect(said(await read("functions.wipe")).error).toMatchObject({
      code: "UNKNOWN_TOOL",
      suggestion: "wipe",
    });
    expect(gist(await read("call_write_tool", { name: "wipe" }))).toBe("UNKNOWN_TOOL");
    expect(runs).toEqual([]);
  });

  test("with a field beside `arguments` does not run, unless the client's own key is ignored", async () => {
    const { call, ran } = await setUp({ server: { ignoreArguments: ["toolCallId"] } });
    for (const input of [{ name: "wipe", only: "logs" }, { name: 5 }, { name: "" }, {}])
      expect(gist(await call("call_write_tool", input))).toBe("INVALID_ARGUMENTS");
    for (const none of [undefined, null, "", "{}"])
      expect(gist(await call("call_write_tool", { name: "wipe", arguments: none, toolCallId: "1" }))).toBe(
        "ok",
      );
    expect(ran()).toHaveLength(4);
  });

  test("gets the direct call's feedback, result and attachments", async () => {
    const get_order = (input, ctx) => {
      ctx.attach({ mediaType: "text/plain", data: new TextEncoder().encode("Dear sir") });
      return input;
    };
    const { call, read } = await setUp({ executors: { get_order } });
    for (const input of [{ id: "o1" }, { di: "o1" }])
      expect(await read("get_order", JSON.stringify(input))).toEqual(await call("get_order", input));
    expect((await read("get_order", { id: "o1" })).content[1].resource.text).toBe("Dear sir");
    for (const input of ['{"id":"o1"', '{"id":"a","id":"b"}', "[]", 5])
      expect((await read("get_order", input)).isError).toBe(true);
  });

  test("is the same write as text, as an object and directly", async () => {
    const { call, write, runs } = await setUp();
    const results = [
      await write("refund", '{ "cents": 5 }'),
      await write("refund", { cents: 5 }),
      await call("refund", { cents: 5 }),
    ];
    expect([results.map(gist), runs.length]).toEqual([["ok", "ALREADY_DONE", "ALREADY_DONE"], 1]);
  });

  test("reaches a contract that has the finder's name, whose header is not asked of the finder", async () => {
    const { place, find, write, ran } = await setUp();
    expect((await find("spanners")).tools).toMatchObject([
      { name: "find_tools", callWith: "call_write_tool" },
    ]);
    const params = { name: "find_tools", arguments: { query: "spanners", region: "eu" } };
    expect(namesOf(said((await rawCall(place, "u1", params)).result))).toEqual(["find_tools"]);
    expect([gist(await write("find_tools", { region: "eu" })), ran()]).toEqual(["ok", ["find_tools"]]);
  });

  test("reports progress, and is cancelled", async () => {
    const aborted = latch();
    const get_order = (_, ctx) => {
      ctx.signal.addEventListener("abort", aborted.resolve);
      ctx.progress({ progress: 1, message: "Looking" });
      return aborted.promise;
    };
    const { client } = await setUp({ executors: { get_order } });
    const controller = new AbortController();
    const call = client.callTool(
      { name: "call_read_tool", arguments: { name: "get_order", arguments: '{"id":"o1"}' } },
      { signal: controller.signal, onprogress: ({ message }) => message && controller.abort(message) },
    );
    await expect(call).rejects.toThrow("Looking");
    await aborted.promise;
  });
});

describe("an approval", () => {
  const settings = { authorize: () => "ask" };

  test.each(CLIENTS)("is asked of %s about the tool itself", async (kind) => {
    const { gateway, runs } = testGateway(tools, {}, settings);
    const serve = kind === "v2 of 2026" ? serveGateway : serveSession;
    const questions = [];
    const onAsk = ({ message }) => ({
      action: questions.push(message) === 1 ? "accept" : "decline",
      content: {},
    });
    const { write } = await reach(kind, await serve(gateway, { search: true, choices }), { onAsk });
    const results = [await write("refund", '{"cents":5}'), await write("refund", '{"cents":6}')];
    expect(results.map(gist)).toEqual(["ok", "APPROVAL_DENIED"]);
    expect(questions[0]).toMatch(/^Approve this call to refund\?\nPay an order's money back.*"cents": 5/s);
    expect(runs).toMatchObject([{ input: { cents: 5 } }]);
  });

  test("resumes only its own call, once, and never through the read caller", async () => {
    const { place, runs } = await setUp({ gateway: settings });
    const params = (name, cents) => ({
      name,
      arguments: { name: "refund", arguments: `{"cents":${cents}}` },
    });
    const { requestState } = (await rawCall(place, "u1", params("call_write_tool", 5))).result;
    const inputResponses = { approval: { action: "accept", content: {} } };
    const resume = (...args) => rawCall(place, "u1", { ...params(...args), requestState, inputResponses });
    expect((await resume("call_write_tool", 500)).error.code).toBe(-32602);
    expect([gist((await resume("call_read_tool", 5)).result), runs]).toEqual(["INVALID_ARGUMENTS", []]);
    const results = [await resume("call_write_tool", 5), await resume("call_write_tool", 5)];
    expect([results.map(({ result }) => result.isError), runs.length]).toEqual([[undefined, undefined], 1]);
  });
});

test("a client in the same process may change the list that it gets", async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const options = { principal: () => ({ id: "u" }), tools: ["refund"] };
  await mcpServer(testGateway(tools).gateway, options).connect(far);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(near);
  const cents = async () => (await client.listTools()).tools[0].inputSchema.properties.cents;
  (await cents()).type = "string";
  expect((await cents()).type).toBe("integer");
  await client.close();
});
