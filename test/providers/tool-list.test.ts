import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { REQUESTS } from "../../runtime/providers/request.js";
import { overQuota } from "../../runtime/values/strict-quota.js";
import { toolList } from "../../runtime/values/tool-list.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { listed } from "./support.js";

const LIMITS = { tools: 20, optionalFields: 24, unions: 16 };
const costing = (name, optionalFields, unions = 0, write = false, limits = LIMITS) =>
  listed(name, { quota: { uses: { tools: 1, optionalFields, unions }, limits } }, write);

describe("the tools field", () => {
  const schema = { type: "object", properties: {} };
  const named = { name: "a", description: "The a tool." };

  test.each([
    ["openai", { type: "function", ...named, parameters: schema, strict: true }],
    ["openai-chat", { type: "function", function: { ...named, parameters: schema, strict: true } }],
    ["anthropic", { ...named, input_schema: schema, strict: true, input_examples: [{}] }],
    ["gemini", { functionDeclarations: [{ ...named, parametersJsonSchema: schema }] }],
    ["gemini-interactions", { type: "function", ...named, parameters: schema }],
    ["bedrock", { toolSpec: { ...named, inputSchema: { json: schema }, strict: true } }],
    ["mcp", { ...named, inputSchema: schema, outputSchema: schema }],
  ])("has the envelope of %s", (provider, entry) => {
    expect(toolList(provider, [listed("a", { examples: [{}], outputSchema: schema })])).toStrictEqual([
      entry,
    ]);
  });

  test("leaves strict out where the dialect has none, except on Responses", () => {
    const tools = [listed("a", { strict: undefined })];
    expect(toolList("bedrock", tools)[0].toolSpec).not.toHaveProperty("strict");
    expect(toolList("openai", tools)[0].strict).toBe(false);
  });

  test.each(PROVIDERS)("of %s is empty for no tools", (provider) =>
    expect(toolList(provider, [])).toEqual([]),
  );
});

describe("the strict quota", () => {
  test("counts the whole request, and keeps the order", () => {
    const five = ["a", "b", "c", "d", "e"].map((name) => costing(name, 5, 0, name === "e"));
    expect(toolList("anthropic", five).map(({ name, strict }) => `${name} ${strict}`)).toEqual([
      "a true",
      "b true",
      "c true",
      "d false",
      "e true",
    ]);
    expect([...overQuota(five)]).toEqual([[3, { limit: "optionalFields", allowed: 24, needed: 5, left: 4 }]]);
    const many = Array.from({ length: 21 }, (_, index) => costing(`t${index}`, 0));
    expect([...overQuota(many)]).toEqual([[20, { limit: "tools", allowed: 20, needed: 1, left: 0 }]]);
  });

  test("keeps as many writes strict as any choice could, and then as many reads", () => {
    const limits = { tools: 4, optionalFields: 9, unions: 6 };
    const costs = fc.array(fc.tuple(fc.nat(10), fc.nat(5), fc.boolean()), { maxLength: 9 });
    const score = (chosen) => {
      const sum = (at) => chosen.reduce((total, cost) => total + Number(cost[at]), 0);
      return chosen.length <= 4 && sum(0) <= 9 && sum(1) <= 6 ? sum(2) * 100 + chosen.length : -1;
    };
    const property = fc.property(costs, (list) => {
      const misses = overQuota(list.map((cost, index) => costing(`t${index}`, ...cost, limits)));
      const all = Array.from({ length: 2 ** list.length }, (_, mask) =>
        list.filter((_, at) => (mask >> at) & 1),
      );
      expect(score(list.filter((_, at) => !misses.has(at)))).toBe(Math.max(...all.map(score)));
      for (const { needed, left } of misses.values()) expect(needed).toBeGreaterThan(left);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("a request", () => {
  const choiceOf = (request) =>
    request.tool_choice?.type ??
    request.tool_choice ??
    request.config?.toolConfig?.functionCallingConfig.mode ??
    request.generation_config?.tool_choice ??
    request.toolConfig?.toolChoice;
  const choices = (provider, tools) =>
    ["auto", "none", "required"].map((choice) => choiceOf(REQUESTS[provider](tools, choice, [])));

  test.each([
    ["openai", ["auto", "none", "required"]],
    ["openai-chat", ["auto", "none", "required"]],
    ["anthropic", ["auto", "none", "auto"]],
    ["gemini", ["VALIDATED", "NONE", "ANY"]],
    ["gemini-interactions", ["validated", "none", "any"]],
    ["bedrock", [undefined, undefined, undefined]],
  ])("to %s forces only what is safe", (provider, expected) => {
    expect(choices(provider, [listed("a")])).toEqual(expected);
    expect(JSON.stringify(REQUESTS[provider]([listed("a")], "none", []))).toContain("The a tool.");
    expect(REQUESTS[provider]([], "required", [])).toEqual(provider === "gemini" ? { config: {} } : {});
  });

  test("to Gemini is not constrained if one tool is not strict, and has no mode without functions", () => {
    expect(choices("gemini", [listed("a"), listed("b", { strict: false })])).toEqual([
      "AUTO",
      "NONE",
      "AUTO",
    ]);
    const tools = [{ googleSearch: {} }];
    expect(REQUESTS.gemini([], "auto", tools)).toEqual({ config: { tools } });
  });

  test.each(MODEL_PROVIDERS)("to %s may be changed without harm to the next", (provider) => {
    const tools = [listed("a")];
    const extra = [{ type: "search", filters: { domains: ["example.com"] } }];
    const request = () => REQUESTS[provider](tools, "auto", extra);
    const before = JSON.stringify(request());
    const wreck = (value) => {
      for (const key of Object.keys(value)) {
        if (typeof value[key] === "object") wreck(value[key]);
        value[key] = null;
      }
    };
    wreck(request());
    expect(JSON.stringify(request())).toBe(before);
    expect(before).toContain("example.com");
  });
});
