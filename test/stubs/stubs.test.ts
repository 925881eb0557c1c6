import { rmSync } from "node:fs";
import { join } from "node:path";
import { generate } from "toolc";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { reconcile } from "../../generator/stubs/reconcile.js";
import { tsc } from "../support/command.js";
import { readText } from "../support/generated.js";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";

vi.mock("../../generator/stubs/reconcile.js", { spy: true });
beforeEach(() => vi.clearAllMocks());

const errors = (...codes) => ({
  errors: Object.fromEntries(codes.map((code) => [code, { kind: "CONFLICT", message: "No." }])),
});
const executors = (root) => readFiles(join(root, "executors"));

const FILLED = `import type { GetOrderContext, GetOrderExecutor } from "../generated/index.js";

export const getOrder: GetOrderExecutor = {
  run(_input, ctx: GetOrderContext) {
    // Once this was ctx.fail("OLD").
    ctx.fail("LOCKED");
  },
};
`;

/** A project with one tool, whose executors are then replaced by `files`, if there are any. */
async function project(files = undefined) {
  const root = tempProject({ "contracts/get_order.yaml": contract("get_order", errors("LOCKED")) });
  await generate({ root });
  if (files) rmSync(join(root, "executors"), { recursive: true });
  writeFiles(join(root, "executors"), files ?? {});
  return root;
}

async function addTool(root, name = "pay_out") {
  writeFiles(root, { [`contracts/${name}.yaml`]: contract(name) });
  const { diagnostics } = await generate({ root });
  expect((await generate({ root })).changes).toEqual([]);
  return diagnostics;
}

it("parses nothing on a first run, nor on one that does not concern the executors", async () => {
  const root = await project();
  writeFiles(root, {
    "executors/get_order.ts": FILLED.replace(/ *\/\/.*\n/, ""),
    "contracts/get_order.yaml": contract("get_order", { purpose: "Changed.", ...errors("LOCKED", "NEW") }),
  });
  const before = executors(root);
  await generate({ root });
  expect(executors(root)).toEqual(before);
  expect(reconcile).not.toHaveBeenCalled();
  await addTool(root);
  expect(reconcile).toHaveBeenCalledOnce();
});

describe("a new tool", () => {
  const IMPORT = 'import { getOrder } from "./get_order.js";';
  const ADDED = 'import { payOut } from "./pay_out.js";';

  it.each([
    [
      "comments and no trailing comma",
      `${IMPORT} // Ours.\nexport const executors = {\n\tget_order: getOrder // Why.\n\t// Last word.\n};\n`,
      `${IMPORT} // Ours.\n${ADDED}\nexport const executors = {\n\tget_order: getOrder, // Why.\n\t// Last word.\n\tpay_out: payOut,\n};\n`,
    ],
    [
      "another style, CRLF and a BOM",
      "\ufeffimport { getOrder } from './get_order'\r\nexport const executors = Object.freeze({ 'get_order': getOrder } as const)\r\n",
      "\ufeffimport { getOrder } from './get_order'\r\nimport { payOut } from './pay_out'\r\nexport const executors = Object.freeze({ 'get_order': getOrder, pay_out: payOut } as const)\r\n",
    ],
    [
      "its name already in use",
      `${IMPORT}\nconst payOut = 1;\nconst all = { get_order: getOrder };\nexport { all as executors };\n`,
      `${IMPORT}\nimport { payOut as payOut_ } from "./pay_out.js";\nconst payOut = 1;\nconst all = { get_order: getOrder, pay_out: payOut_ };\nexport { all as executors };\n`,
    ],
    [
      "a factory and a wrapper",
      `${IMPORT}\nexport function make(db): Executors {\n  return traced({ db }, {\n    get_order: getOrder,\n  });\n}\n`,
      `${IMPORT}\n${ADDED}\nexport function make(db): Executors {\n  return traced({ db }, {\n    get_order: getOrder,\n    pay_out: payOut,\n  });\n}\n`,
    ],
    [
      "keys that cannot be read",
      "export const executors = {\n  ...fromElsewhere(),\n};\n",
      `${ADDED}\nexport const executors = {\n  ...fromElsewhere(),\n  pay_out: payOut,\n};\n`,
    ],
  ])("is added to an index with %s", async (_, before, after) => {
    const root = await project({ "index.ts": before, "get_order.ts": FILLED });
    expect(await addTool(root)).toEqual([]);
    expect(executors(root)).toEqual({
      "index.ts": after,
      "get_order.ts": FILLED,
      "pay_out.ts": expect.any(String),
    });
  });

  it("fits in where the executors, their list and the context type have all moved", async () => {
    const root = await project({
      "index.ts": 'export { executors } from "./wiring/all.js";\n',
      "wiring/all.ts": `import type { Executors } from "../../generated/index.js";
import type { App } from "../../app.js";
import { orders } from "../orders/index.js";
export const executors = { ...orders } satisfies Executors<App>;\n`,
      "orders/index.ts":
        'import { getOrder } from "./get.js";\nexport const orders = { get_order: getOrder };\n',
      "orders/get.ts": FILLED.replace("../", "../../"),
    });
    writeFiles(root, {
      "app.ts": "export interface App { user: string }",
      "sandboxes/index.ts": "export {};",
    });
    expect(await addTool(root)).toEqual([]);
    expect(executors(root)).not.toHaveProperty(["get_order.ts"]);
    expect(readText(root, "executors/pay_out.ts")).toContain(
      'import type { App as Context } from "../app.js";',
    );
    expect(tsc(root)).toBe("");
  });

  it("steps around a file of its name that is no executor", async () => {
    const root = await project();
    writeFiles(root, { "executors/db.ts": "export const db = new Map();\n" });
    expect(await addTool(root, "db")).toEqual([]);
    expect(readText(root, "executors/db.ts")).toBe("export const db = new Map();\n");
    expect(readText(root, "executors/index.ts")).toContain('import { db } from "./db_.js";');
  });

  it.each([
    ["has no object to add it to", "export const executors = build({ db });\n"],
    ["does not parse", "export const executors = {\n  get_order: { run() {} },\n"],
  ])("gets a stub and a warning where the index %s", async (_, index) => {
    const root = await project({ "index.ts": index });
    expect(await addTool(root)).toMatchObject([
      { code: "executor-not-listed", file: "contracts/pay_out.yaml" },
    ]);
    expect(executors(root)).toEqual({ "index.ts": index, "pay_out.ts": expect.any(String) });
  });

  it("is reported by check, which adds nothing", async () => {
    const root = await project();
    const before = executors(root);
    writeFiles(root, { "contracts/b.yaml": contract("b") });
    const { diagnostics } = await generate({ root, check: true });
    expect(diagnostics.map(({ file }) => file)).toEqual(
      expect.arrayContaining(["executors/b.ts", "executors/index.ts"]),
    );
    expect(executors(root)).toEqual(before);
  });
});

it.each(["get_order.ts", "index.ts"])("writes a deleted %s again", async (file) => {
  const root = await project();
  const before = executors(root);
  rmSync(join(root, "executors", file));
  await generate({ root });
  expect(executors(root)).toEqual(before);
});

it("puts back an entry that was lost", async () => {
  const root = await project();
  const before = executors(root);
  writeFiles(root, { "executors/index.ts": before["index.ts"].replace("  get_order: getOrder,\n", "") });
  await generate({ root });
  expect(executors(root)).toEqual(before);
});

it("leaves the executors alone when the generated folder is made anew", async () => {
  const files = { "index.ts": "export const executors = { ...fromElsewhere() };\n" };
  const root = await project(files);
  rmSync(join(root, "generated"), { recursive: true });
  expect((await generate({ root })).diagnostics).toEqual([]);
  expect(executors(root)).toEqual(files);
});

it("keeps reporting an executor whose tool is gone, and keeps its code", async () => {
  const root = await project();
  await addTool(root);
  const before = executors(root);
  rmSync(join(root, "contracts/pay_out.yaml"));
  for (const _run of [1, 2]) {
    expect(await generate({ root })).toMatchObject({
      ok: true,
      diagnostics: [
        { code: "executor-without-tool", file: "executors/index.ts", sourceLine: "  pay_out: payOut," },
        { code: "executor-without-tool", file: "executors/pay_out.ts", line: 1 },
      ],
    });
  }
  expect(executors(root)).toEqual(before);
});

it("reports an error code that is no longer declared, but none in a comment", async () => {
  const root = await project();
  writeFiles(root, {
    "executors/get_order.ts": FILLED,
    "contracts/get_order.yaml": contract("get_order", errors("LOCKED_")),
  });
  expect((await generate({ root })).diagnostics).toMatchObject([
    {
      code: "undeclared-error-code",
      file: "executors/get_order.ts",
      line: 6,
      column: 14,
      remedy: expect.stringContaining("LOCKED_"),
    },
  ]);
  expect(readText(root, "executors/get_order.ts")).toBe(FILLED);
});

it("follows folders that toolc.yaml moves", async () => {
  const root = tempProject({
    "toolc.yaml": { generated: "src/gen", executors: "src/app/tools" },
    "contracts/a.yaml": contract("a"),
  });
  await generate({ root });
  expect(await addTool(root)).toEqual([]);
  expect(readText(root, "src/app/tools/pay_out.ts")).toContain('from "../../gen/index.js"');
  expect(readText(root, "src/app/tools/index.ts")).toContain("pay_out: payOut,");
});
