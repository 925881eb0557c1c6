import { rmSync } from "node:fs";
import { join } from "node:path";
import { generate } from "toolc";
import { beforeAll, describe, expect, it } from "vitest";
import { BUNDLER, tsc } from "../support/command.js";
import { EMIT, evaluate, LOAD_ALL, readText } from "../support/generated.js";
import { contract, tempProject } from "../support/project.js";

const HOSTILE = `Matches logs/**/*.gz, runs at */5 \`a\` \${process.exit(9)} {\n}; process.exit(9); /* @internal\u2028// @ts-nocheck\r<b>&"'\\`;
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const string = { type: "string" };
const number = { type: "number" };

const NAMES = [
  ...["import", "class", "index", "context", "executors", "executor", "tools", "toolc", "error", "record"],
  ...[
    "3d_render",
    "con",
    "NUL",
    "__proto__",
    "constructor",
    "a.d",
    "b.test",
    "ns/with space",
    "查询订单",
    "поиск",
  ],
  ...["search", "search_v1", "coder_👩‍💻", "注文・検索"],
];
const ODD_KEYS = [
  "constructor",
  "hasOwnProperty",
  "length",
  "$ref",
  "a-b",
  "1",
  "",
  "[k: string]",
  'q"{',
  "*/",
  "имя",
];

const contracts = [
  ...NAMES.map((name) => contract(name)),
  contract("search", { version: 2, input: object({ query: string }) }),
  contract("hostile", {
    purpose: HOSTILE,
    input: object({
      glob: { ...string, description: HOSTILE, default: HOSTILE },
      mode: { enum: [HOSTILE, "}"] },
    }),
    errors: { BROKEN: { kind: "CONFLICT", message: HOSTILE } },
  }),
  contract("odd_keys", {
    input: object(Object.fromEntries(ODD_KEYS.map((key) => [key, number])), { required: ODD_KEYS }),
  }),
  contract("shapes", {
    input: object(
      {
        mode: { enum: ["a", "b", null], description: "How." },
        limit: { type: "integer", default: 20 },
        tags: { type: "array", items: { enum: ["x", "y"] }, minItems: 1, maxItems: 3 },
        point: {
          type: "array",
          prefixItems: [number, { type: ["string", "null"] }],
          items: false,
          minItems: 1,
        },
        rows: {
          type: "array",
          items: { type: "array", prefixItems: [string], items: { type: ["number", "null"] } },
        },
        mixed: object({ id: string }, { additionalProperties: number }),
        headers: { type: "object", patternProperties: { "^x-": string }, additionalProperties: false },
        free: { type: "object" },
        anything: { description: "Any value.", deprecated: true },
        tree: { $ref: "#/$defs/node" },
        target: {
          oneOf: [
            object({ id: number }, { required: ["id"] }),
            object({ url: string }, { required: ["url"] }),
          ],
        },
      },
      {
        required: ["mode"],
        $defs: { node: object({ children: { type: "array", items: { $ref: "#/$defs/node" } } }) },
      },
    ),
    output: object(
      { id: string, at: { ...string, format: "date" }, count: { ...number, default: 1 } },
      { required: ["id"] },
    ),
    errors: { TOO_MANY: { kind: "INVALID_ARGUMENT", message: "Too many." } },
  }),
  contract("takes", { input: object({ id: { ...string, "x-from": "shapes.id" } }) }),
];

const TYPE_TESTS = `
import type * as g from "./generated/index.js";
import { tools } from "./generated/index.js";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const same = <A, B>(_proof: Same<A, B>): void => {};
type Field<K extends keyof g.ShapesInput> = Required<g.ShapesInput>[K];

same<g.ShapesInput["mode"], "a" | "b" | null>(true);
same<g.ShapesInput["limit"], number>(true);
same<Field<"tags">, ("x" | "y")[]>(true);
same<Field<"point">, [number, (string | null)?]>(true);
same<Field<"rows">, [string?, ...(number | null)[]][]>(true);
same<Field<"headers">, { [key: string]: string }>(true);
same<Field<"free">, { [key: string]: unknown }>(true);
same<Field<"anything">, unknown>(true);
same<Field<"target">, { id: number } | { url: string }>(true);
same<g.ShapesOutput, { id: string | bigint; at?: string; count?: number }>(true);
same<keyof g.OddKeysInput, ${ODD_KEYS.map((key) => JSON.stringify(key)).join(" | ")}>(true);
same<g.SearchInput, { query?: string }>(true);
same<keyof g.SearchInputV1, never>(true);
same<g.SearchOutput, unknown>(true);
same<NonNullable<typeof tools.shapes.types>["errorCode"], "TOO_MANY">(true);
export const mixed: Field<"mixed"> = { id: "a", other: 1 };
export const tree: Field<"tree"> = { children: [{ children: [{}] }] };
// @ts-expect-error
export const badTree: Field<"tree"> = { children: [{ children: [1] }] };
// @ts-expect-error
export const badMixed: Field<"mixed"> = { other: true };

export const narrows: g.ShapesExecutor<{ user: string }> = {
  async run(input, ctx: g.ShapesContext<{ user: string }>) {
    if (!input.tags) ctx.fail("TOO_MANY");
    return { id: input.tags.join(ctx.context.user) };
  },
};
// @ts-expect-error
export const wrongField: g.ShapesExecutor = { run: (input) => ({ id: input.limt }) };
// @ts-expect-error
export const noFields: g.ImportExecutor = { run: (input) => input.anything };
// @ts-expect-error
export const wrongOutput: g.ShapesExecutor = { run: async () => ({ id: 1 }) };
// @ts-expect-error
export const wrongCode: g.ShapesExecutor = { run: (_input, ctx) => ctx.fail("TOO_FEW") };
// @ts-expect-error
export const noCodes: g.ImportExecutor = { run: (_input, ctx) => ctx.fail("TOO_MANY") };
// @ts-expect-error
export const incomplete: g.Executors = { shapes: { run: () => ({ id: 1n }) } };
`;

describe("generated code", () => {
  const files = Object.fromEntries(contracts.map((value, index) => [`contracts/c${index}.yaml`, value]));
  const root = tempProject({ ...files, "type-tests.ts": TYPE_TESTS });
  let errors: string;
  beforeAll(async () => {
    expect((await generate({ root })).diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
    errors = tsc(root, EMIT);
  });

  it("has the right types, and makes a wrong field, output or error code a type error", () => {
    expect(errors).toBe("");
  });

  it("compiles under bundler resolution too", () => {
    expect(tsc(root, BUNDLER)).toBe("");
  });

  it("is laid out for reading", () => {
    expect(readText(root, "generated/tools/shapes.ts")).toContain(`
export type ShapesInput = {
  /** How. */
  mode: "a" | "b" | null;
  /** @default 20 */
  limit: number;
  tags?: ("x" | "y")[];
  point?: [number, (string | null)?];
  rows?: [string?, ...(number | null)[]][];
  mixed?: {
    id?: string;
    [key: string]: number | string | undefined;
  };`);
  });

  it("writes a schema that providers share once, and no origins", () => {
    const text = readText(root, "generated/tools/takes.ts");
    expect(text.match(/schema: openaiSchema\b/g).length).toBeGreaterThan(1);
    expect(text).not.toMatch(/origin/);
  });

  it("keeps a hostile description as text, unchanged", () => {
    const wire = evaluate(root, "return (await tools.hostile.load()).definition.versions[0].wire.mcp");
    expect(wire.schema.properties.glob.description).toContain(HOSTILE);
    expect(wire.schema.properties.mode.enum).toEqual([HOSTILE, "}"]);
  });

  it("serves tools named after reserved words, devices and the like, under their own names", () => {
    expect(evaluate(root, "return Object.keys(tools)")).toEqual(expect.arrayContaining(NAMES));
    expect(evaluate(root, LOAD_ALL)).toBe(contracts.length - 1);
    expect(evaluate(root, "return (await tools.class.load()).definition.versions[0].wire.openai.name")).toBe(
      "class",
    );
    for (const stem of ["con_", "NUL_", "index_", "a_d", "coder____", "注文_検索"])
      expect(readText(root, `executors/${stem}.ts`)).toContain("run(");
  });

  it("keeps odd keys as data", () => {
    const body =
      "return Object.keys((await tools.odd_keys.load()).definition.versions[0].wire.openai.schema.properties)";
    expect(evaluate(root, body).sort()).toEqual(ODD_KEYS.toSorted());
  });

  it("lists the parts of a result that other tools take values from", () => {
    expect(evaluate(root, "return [tools.shapes.sources, tools.takes.sources]")).toEqual([["id"], null]);
  });

  it("has stubs that throw until they are filled in", () => {
    expect(() => evaluate(root, "await executors.shapes.run({}, {})")).toThrow(
      "shapes has not been written yet",
    );
  });

  it("loads no tool's module with the index", () => {
    rmSync(join(root, "out/generated/tools"), { recursive: true });
    expect(evaluate(root, "return tools.search.versions")).toEqual([1, 2]);
  });
});

it("names both contracts whose names would be one identifier", async () => {
  const root = tempProject({
    "contracts/a.yaml": contract("get_user_id"),
    "contracts/b.yaml": contract("get_userId"),
  });
  const { ok, diagnostics } = await generate({ root });
  expect(ok).toBe(false);
  expect(diagnostics).toMatchObject([{ code: "identifier-collision", line: 2 }]);
  expect(diagnostics[0].message).toMatch(/contracts\/a\.yaml.*contracts\/b\.yaml/);
});

it("keeps types small where objects with further keys nest deeply", async () => {
  let input = string;
  for (let level = 0; level < 18; level++) input = object({ inner: input }, { additionalProperties: number });
  const root = tempProject({ "contracts/a.yaml": contract("deep", { input }) });
  expect((await generate({ root })).ok).toBe(true);
  expect(readText(root, "generated/tools/deep.ts").split("export type DeepOutput")[0].length).toBeLessThan(
    30_000,
  );
});
