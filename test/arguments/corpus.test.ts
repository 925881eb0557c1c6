import { join } from "node:path";
import { generate } from "toolc";
import { createGateway, memoryLedger } from "toolc/runtime";
import { encodeCall, scriptedResponse } from "toolc/testing";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { importTools } from "../support/contracts.js";
import { corpus, readCorpusLines } from "../support/corpus.js";
import { tempProject } from "../support/project.js";
import { MODEL_PROVIDERS } from "./forms.js";

const OF_ANOTHER_TYPE = { string: 5, integer: "several", number: "several", boolean: 2, array: 5, object: 5 };
const MAX_LENGTH = 5000;

/** The corpus has no length limits, so each string parameter gets a generous one. */
function limited({ properties = {}, ...schema }) {
  const limit = (field) =>
    field.type === "string" && !field.enum ? { maxLength: MAX_LENGTH, ...field } : field;
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, limit(field)])),
  };
}

/** What an executor got, without the keys that were not sent and hold their schema's default. */
function withoutDefaults(got, sent, schema = {}) {
  if (Array.isArray(got)) return got.map((item, index) => withoutDefaults(item, sent?.[index], schema.items));
  if (typeof got !== "object" || got === null) return got;
  const isDefault = (key) =>
    !Object.hasOwn(sent, key) &&
    JSON.stringify(got[key]) === JSON.stringify(schema.properties?.[key]?.default);
  const kept = Object.keys(got).filter((key) => !isDefault(key));
  return Object.fromEntries(
    kept.map((key) => [key, withoutDefaults(got[key], sent[key], schema.properties?.[key])]),
  );
}

/** One copy of the arguments for each way of going wrong that applies to them. */
function corruptions({ schema, args }) {
  const find = (test) => Object.keys(args).find((key) => test(schema.properties[key] ?? {}, key, args[key]));
  const ways = {
    missing: [find((_, key) => schema.required?.includes(key)), undefined],
    extra: ["surplus_field", 1],
    mistyped: [
      find(({ type }) => type in OF_ANOTHER_TYPE),
      (key) => OF_ANOTHER_TYPE[schema.properties[key].type],
    ],
    "out of its enum": [find((field) => field.enum && field.type === "string"), "no such member"],
    "too long": [find((field) => field.maxLength), "x".repeat(MAX_LENGTH + 1)],
    quoted: [find(({ type }) => ["integer", "number", "boolean"].includes(type)), (key) => String(args[key])],
  };
  return Object.entries(ways).flatMap(([way, [key, value]]) => {
    if (key === undefined) return [];
    const { [key]: _, ...rest } = args;
    return [
      {
        way,
        key,
        args:
          value === undefined ? rest : { ...rest, [key]: typeof value === "function" ? value(key) : value },
      },
    ];
  });
}

describe.runIf(corpus)("real calls", () => {
  const calls = [];
  let gateway = null;
  let inputs = [];
  let serial = 0;

  beforeAll(async () => {
    const list = new Map();
    for (const { id, tool, arguments: args, valid } of readCorpusLines("calls.jsonl")) {
      const key = JSON.stringify(tool.inputSchema);
      const entry = {
        ...tool,
        name: `tool_${list.size}`,
        inputSchema: limited(tool.inputSchema),
        annotations: { readOnlyHint: true },
      };
      if (!valid) continue;
      if (!list.has(key)) list.set(key, entry);
      calls.push({ id, name: list.get(key).name, schema: entry.inputSchema, args });
    }
    const root = tempProject(Object.fromEntries((await importTools([...list.values()])).files));
    const { diagnostics } = await generate({ root });
    expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
    const { tools } = await import(join(root, "generated/index.ts"));
    const executors = Object.fromEntries(
      Object.keys(tools).map((name) => [name, { run: (input) => inputs.push(input) }]),
    );
    gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: memoryLedger() });
  });
  afterAll(() => gateway.close());

  async function deliver(provider, name, args) {
    inputs = [];
    const task = await gateway.task({
      provider,
      conversation: `c${++serial}`,
      id: "t",
      principal: { id: "u" },
      tools: [name],
    });
    const { calls } = await task.handle(
      scriptedResponse(provider, { calls: [encodeCall(task, name, args)] }),
    );
    return calls[0];
  }

  it.each(MODEL_PROVIDERS)("reach their executors through %s with the value meant", async (provider) => {
    expect(calls.length).toBeGreaterThan(900);
    for (const { id, name, schema, args } of calls) {
      const { result } = await deliver(provider, name, args);
      expect
        .soft(
          inputs.map((input) => withoutDefaults(input, args, schema)),
          `${id} ${result}`,
        )
        .toEqual([args]);
    }
  });

  it.each(MODEL_PROVIDERS)("are refused through %s when corrupted, by the field's name", async (provider) => {
    const tried = {};
    for (const call of calls) {
      for (const { way, key, args } of corruptions(call)) {
        const { result } = await deliver(provider, call.name, args);
        const label = `${call.id} ${way} ${result}`;
        tried[way] = (tried[way] ?? 0) + 1;
        if (way === "quoted") {
          expect
            .soft(
              inputs.map((input) => input[key]),
              label,
            )
            .toEqual([call.args[key]]);
        } else {
          const paths = JSON.parse(result).error?.issues.map(({ path }) => path);
          expect.soft({ inputs, paths }, label).toEqual({ inputs: [], paths: [key] });
        }
      }
    }
    expect(Object.values(tried).filter((count) => count > 100)).toHaveLength(6);
  });
});
