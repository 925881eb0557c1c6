import { scriptedResponse } from "toolc/testing";
import { describe, expect, it } from "vitest";
import { brief, compileTools, send, testGateway, told } from "../support/gateway.js";
import { object } from "../support/schemas.js";
import { MODEL_PROVIDERS } from "./forms.js";

const [string, integer, number] = [{ type: "string" }, { type: "integer" }, { type: "number" }];
const all = (properties) => object(properties, Object.keys(properties));
const tool = (name, properties, more = {}) => ({
  name,
  version: 1,
  purpose: "Does one thing.",
  idempotency: "non_idempotent_write",
  input: all(properties),
  ...more,
});

const tools = await compileTools([
  tool("set_price", { cents: integer, label: string }),
  tool("plan_route", {
    stops: { type: "array", items: all({ place: all({ lat: number, lon: number }) }) },
  }),
  tool("save_text", { zip: string, snippet: string, word: string }),
  tool("order_boxes", { count: integer }),
  tool("by_number", { order_id: integer }),
  tool("by_text", { order_id: string }),
  tool("open_order", {}, { output: all({ id: string }) }),
]);

describe.each(MODEL_PROVIDERS)("through %s", (provider) => {
  async function deliver(name, args, executors = {}) {
    const { open, runs, events } = testGateway(tools, executors);
    const task = await open("t1", { provider });
    const response = scriptedResponse(provider, { calls: [{ name, arguments: args }] });
    const [call] = (await task.handle(response)).calls;
    return { call, inputs: runs.map(({ input }) => input), events, task, response };
  }

  it("null never becomes zero or empty text", async () => {
    const args = Object.freeze({ cents: null, label: null });
    const { call, inputs } = await deliver("set_price", args);
    expect(told(call).issues).toMatchObject([
      { path: "cents", problem: "must not be null" },
      { path: "label", problem: "must not be null" },
    ]);
    expect([call.error.class, inputs]).toEqual(["schema", []]);
  });

  it("JSON text inside an item is decoded, validated and recorded", async () => {
    const good = await deliver("plan_route", { stops: [{ place: '{"lat":1,"lon":2}' }] });
    expect(good.inputs).toEqual([{ stops: [{ place: { lat: 1, lon: 2 } }] }]);
    expect(good.events[0].converted).toEqual(["stops[].place"]);
    expect(JSON.stringify(good.response)).toMatch(/place\\*":\\*"\{/);

    const bad = await deliver("plan_route", { stops: [{ place: '{"lat":1}' }] });
    expect([told(bad.call).issues[0].path, bad.inputs]).toEqual(["stops[0].place.lon", []]);
  });

  it("strings that look like JSON stay strings", async () => {
    const args = { zip: "90210", snippet: '{"a":1}', word: "null" };
    const { inputs, events } = await deliver("save_text", args);
    expect([inputs, events[0].converted]).toEqual([[args], undefined]);
  });

  it('only "12" is read as an integer', async () => {
    expect((await deliver("order_boxes", { count: "12" })).inputs).toEqual([{ count: 12 }]);
    for (const count of ["12 boxes", "", "0x10", "1.5"]) {
      const { call, inputs } = await deliver("order_boxes", { count });
      expect([told(call).issues, inputs]).toMatchObject([[{ path: "count", expected: "an integer" }], []]);
    }
  });

  it.each([
    ["by_text", /as a string, in quotes/],
    ["by_number", /cannot take a larger one/],
  ])("a 19-digit id for %s never runs rounded", async (name, advice) => {
    const { call, inputs } = await deliver(name, '{"order_id":7205759403792793611}');
    expect(told(call).issues).toMatchObject([{ path: "order_id", expected: expect.stringMatching(advice) }]);
    expect(inputs).toEqual([]);
    expect(call.result).not.toContain("7205759403792794000");
  });

  it("a 64-bit id keeps its digits, also when replayed", async () => {
    const { call, task, response, inputs } = await deliver(
      "open_order",
      {},
      { open_order: () => ({ id: 18014398509481985n }) },
    );
    const [again] = (await task.handle(response)).calls;
    expect([call.result, again.result]).toEqual(Array(2).fill('{"id":"18014398509481985"}'));
    expect([brief(again), inputs.length]).toEqual(["succeeded replayed", 1]);
  });
});

it("the caller's own object is neither changed nor handed on", async () => {
  const { open, runs } = testGateway(tools, { order_boxes: (input) => ({ left: input.count-- }) });
  const args = { count: "12" };
  await send(await open(), "order_boxes", args);
  expect([args, runs[0].input]).toEqual([{ count: "12" }, { count: 11 }]);
});
