import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { CONTRACT_FORMAT } from "../../generator/load/contract-format.js";
import { isObject } from "../../runtime/core/json.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import { loadFolder } from "../support/contracts.js";
import { EDITOR_SCHEMAS } from "../support/editor-schemas.js";
import { repository } from "../support/project.js";

const { tools, sources, diagnostics } = await loadFolder();
const contracts = tools.flatMap((tool) => tool.versions);
const written = contracts.map(({ file }) => sources.open(file).parsed.value);
const ASSISTANT = join(repository, "example/assistant/contracts");
const assistants = readdirSync(ASSISTANT).map((file) => load(readFileSync(join(ASSISTANT, file), "utf8")));

/** The keys of the format, as paths; with a value, only those that it uses. */
function keysOf(shape, value?, path = "") {
  if (shape.anyOf) return shape.anyOf.flatMap((branch) => keysOf(branch, value, path));
  const inner = shape.items ?? shape.additionalProperties;
  if (isObject(inner)) {
    const members = value === undefined ? [undefined] : typeof value === "object" ? Object.values(value) : [];
    return members.flatMap((member) => keysOf(inner, member, path));
  }
  return Object.entries(shape.properties ?? {})
    .filter(([key]) => value === undefined || (isObject(value) && key in value))
    .flatMap(([key, member]) => [`${path}/${key}`, ...keysOf(member, value?.[key], `${path}/${key}`)]);
}

describe("the example", () => {
  test("loads without a word", () => {
    expect(diagnostics).toEqual([]);
    expect(tools.length).toBeGreaterThanOrEqual(8);
  });

  test("and the assistant use every key of the format, but for those that a tool in good order does without", () => {
    const used = new Set([...written, ...assistants].flatMap((value) => keysOf(CONTRACT_FORMAT, value)));
    expect(keysOf(CONTRACT_FORMAT)).toContain("/errors/stop");
    // The examples have executors.
    const forBackends = /^\/(backend|definition|errors\/status|result\/check)/;
    expect(keysOf(CONTRACT_FORMAT).filter((key) => !used.has(key) && !forBackends.test(key))).toEqual([
      "/formerly",
      "/deprecated",
      "/annotations/title",
      "/annotations/readOnlyHint",
      "/annotations/idempotentHint",
      "/idempotency/assumed",
    ]);
  });

  test("describes every field", () => {
    const bare = [];
    for (const document of contracts.flatMap(({ input, output }) => [input, output])) {
      forEachSchema(document, (schema) => {
        if (schema.kind === "object")
          bare.push(...schema.properties.filter((field) => !field.schema.description));
      });
    }
    expect(bare).toEqual([]);
  });

  test("is plain data, with its defaults filled in", () => {
    expect(JSON.parse(JSON.stringify(tools))).toStrictEqual(tools);
    const refund = tools.find(({ name }) => name === "refund_payment").versions[2];
    expect(refund.policy).toMatchObject({
      idempotency: {
        class: "non_idempotent_write",
        scope: "conversation",
        key: ["payment_id"],
        statusTool: "get_order",
      },
      dependsOn: [
        { tools: ["cancel_order"], required: false },
        { tools: ["verify_customer"], required: true },
      ],
      parallel: false,
      approval: "required",
      timeoutMs: 10_000,
      attempts: 1,
    });
    expect(refund.changes).toEqual([
      { in: "input", step: "map", field: "reason", values: [{ from: "broken", to: "damaged" }] },
      { in: "input", step: "set", field: "destination", value: "original_method" },
      { in: "input", step: "narrow", field: "note" },
      { in: "output", step: "rename", from: "id", to: "refund_id" },
    ]);
  });
});

describe("the schemas for editors", () => {
  // Run with -u to rewrite them.
  test.each(Object.keys(EDITOR_SCHEMAS))("%s.schema.json is up to date", async (name) => {
    const text = `${JSON.stringify(EDITOR_SCHEMAS[name], null, 2)}\n`;
    await expect(text).toMatchFileSnapshot(`../../schemas/${name}.schema.json`);
  });

  const ajv = new Ajv({
    allowUnionTypes: true,
    allowMatchingProperties: true,
    keywords: ["patternErrorMessage"],
  });

  test("accept the example and refuse slips", () => {
    const accepts = ajv.compile(EDITOR_SCHEMAS.contract);
    expect(written.filter((value) => !accepts(value))).toEqual([]);
    for (const slip of [
      { aproval: "required" },
      { timeout: 10 },
      { input: { type: "object", requird: [] } },
    ]) {
      expect(accepts({ ...written[0], ...slip })).toBe(false);
    }
  });

  test("check toolc.yaml", () => {
    const accepts = ajv.compile(EDITOR_SCHEMAS.toolc);
    expect([{ providers: ["openai"] }, { providers: ["open-ai"] }].map((value) => accepts(value))).toEqual([
      true,
      false,
    ]);
  });
});
