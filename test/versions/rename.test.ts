import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { breaking, checkImports, generate, importTools, rename } from "toolc";
import { expect, test } from "vitest";
import { toolc, tsc } from "../support/command.js";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";
import { object } from "../support/schemas.js";
import { filesOf, folderOf, labels, text } from "./support.js";

const REST = "version: 1\npurpose: Pay.\nidempotency: read_only\ninput: { type: object }\n";
const renamed = async (files, tool = "pay", to = "send") => {
  const root = folderOf(files);
  expect((await rename({ root, tool, to })).ok).toBe(true);
  return readFiles(root);
};

test.each([
  ["a comment", "# Top\nname: pay # Why\n", "# Top\nname: send # Why\nformerly: [pay]\n"],
  ["quotes", "name: 'pay'\n", "name: 'send'\nformerly: [pay]\n"],
  ["a block", "name: >-\n  pay\n", "name: send\nformerly: [pay]\n"],
  ["an anchor", "name: &n pay\ntitle: *n\n", "name: &n send\nformerly: [pay]\ntitle: pay\n"],
  ["a flow list", "name: pay\nformerly: [a] # Old\n", "name: send\nformerly: [a, pay] # Old\n"],
  ["an empty list", "name: pay\nformerly: []\n", "name: send\nformerly: [pay]\n"],
  ["a block list", "name: pay\nformerly:\n  - a # Old\n", "name: send\nformerly:\n  - a # Old\n  - pay\n"],
  ["a name of its own", "name: pay\nformerly: [send]\n", "name: send\nformerly: [send, pay]\n"],
  [
    "an MCP backend",
    "name: pay\nbackend: { name: shop }\n",
    "name: send\nformerly: [pay]\nbackend: { name: shop, tool: pay }\n",
  ],
])("only the names change in a contract with %s", async (_, before, after) => {
  const saved = (head) => `\ufeff${(head + REST).replaceAll("\n", "\r\n")}`;
  expect(await renamed({ "contracts/pay.yml": saved(before) })).toEqual({
    "contracts/send.yml": saved(after),
  });
});

test("JSON stays JSON, and any name is written as text", async () => {
  const files = await renamed(filesOf([contract("pay")]), "pay", "支払い: #1");
  expect(JSON.parse(Object.values(files)[0])).toEqual(contract("支払い: #1", { formerly: ["pay"] }));
});

test("mentions, references and settings follow the tool, and nothing breaks", async () => {
  const project = (name, formerly) => ({
    [`contracts/${name}/_id.yaml`]: "type: string\n",
    [`contracts/${name}/notes.txt`]: "Kept.",
    [`contracts/${name}/v1.yaml`]: `name: ${name}\n${REST}`,
    [`contracts/${name}/v2.yaml`]: `name: ${name}\n${formerly}${REST.replace("1", "2")}output: { type: object, properties: { id: { $ref: _id.yaml } } }\n`,
    "contracts/_shared.yaml": `Id: { $ref: ${name}/_id.yaml, x-from: [${name}.id] }\n`,
    "contracts/use.yaml": `name: use
version: 1
purpose: Use.
notFor: [{ case: Paying., use: ${name} }]
idempotency: { class: idempotent_write, statusTool: ${name} }
dependsOn: [{ tool: [${name}], required: true }]
input: { type: object, properties: { pay: { $ref: "_shared.yaml#/Id" } } }
`,
    "toolc.yaml": `lint:\n  sets: { all: [use, ${name}] }\n  overrides: [{ paths: [contracts/${name}], rules: {} }]\n`,
  });
  const files = await renamed(project("pay", ""));
  expect(files).toEqual(project("send", "formerly: [pay]\n"));
  expect(
    (await breaking({ root: folderOf(files), against: folderOf(project("pay", "")) })).diagnostics,
  ).toEqual([]);
});

test.each([
  ["another tool's name", "other", /another tool's name/],
  ["another tool's former name", "earlier", /former name of other/],
  ["a name that collides in code", "Other", /cannot be called/],
  ["no name", " ", /cannot be called.*`name`/],
  ["a file in the way", "taken", /in the way/],
])("%s is refused, and nothing is written", async (_, to, words) => {
  const tools = [contract("pay"), contract("other", { formerly: ["earlier"] })];
  const root = folderOf({ ...filesOf(tools), "contracts/taken/notes.txt": "" });
  const before = readFiles(root);
  await expect(rename({ root, tool: "pay", to })).rejects.toThrow(words);
  expect(readFiles(root)).toEqual(before);
});

test("a write that fails puts the folder back", async () => {
  const blocker = { [`contracts/pay/.toolc-staging-${process.pid}`]: "" };
  const root = folderOf({ ...filesOf([contract("pay")]), ...blocker });
  const before = readFiles(root);
  await expect(rename({ root, tool: "pay", to: "send" })).rejects.toThrow(/EEXIST/);
  expect(readFiles(root)).toEqual(before);
});

test("the project type-checks with its own executor, and what is left is named", async () => {
  const tools = [contract("pay", { input: object({ id: text }) }), contract("pay_status")];
  const root = tempProject({ ...filesOf(tools), "toolc.yaml": { tests: false } });
  await generate({ root });
  writeFiles(root, {
    "executors/pay.ts": `import type { PayExecutor, PayInput as In } from "../generated/index.js";
export const pay: PayExecutor = { run: async (input: In) => ({ paid: input.id ?? "" }) };
`,
    "sandboxes/index.ts": `import type { Sandboxes } from "toolc/testing";
import type { Tools } from "../generated/index.js";
const more = { pay: { setUp: () => 1, snapshot: () => 1 } };
export const sandboxes: Sandboxes<Tools, number> = { ...more };
`,
    "types.ts": 'export type { PayInput, PayStatusInput } from "./generated/index.js";\n',
    "app.ts": `import type * as all from "./generated/index.js";
import { type Tools, tools } from "./generated/index.js";
import type { PayInput } from "./types.js";
export const used: [Tools["pay"], PayInput, all.PayInput] = [tools.pay, {}, {}];
export const authorize = ({ tool }: { tool: string }) => tool !== "pay";
export const known = { pay: 1 };
`,
  });
  const { status, stdout } = toolc(root, ["rename", "pay", "send_money"]);
  expect([status, stdout.match(/^\S+(?=:\d+: warning \[old-name-left)/gm)]).toEqual([
    0,
    ["app.ts:5", "app.ts:6"],
  ]);
  const { diagnostics, changes } = await generate({ root });
  expect([diagnostics, changes.filter(({ role }) => role === "executor")]).toEqual([[], []]);
  const files = readFiles(root);
  expect(files["executors/index.ts"]).toContain("send_money: pay,");
  expect(files["sandboxes/index.ts"]).toContain("{ send_money: {");
  expect(tsc(root)).toBe("");
});

test.each([
  ["optional access", "tools?.pay;", "tools?.send;"],
  ["destructuring", "const { pay, pay: p } = tools;", "const { send: pay, send: p } = tools;"],
  [
    "an import type",
    'type A = import("./generated/tools/pay.js").PayInput;',
    'type A = import("./generated/tools/send.js").SendInput;',
  ],
  [
    "a type of its own with the new name",
    'import type { PayInput } from "./generated/index.js"; type SendInput = PayInput[];',
    'import type { SendInput as PayInput } from "./generated/index.js"; type SendInput = PayInput[];',
  ],
])("code with %s keeps its meaning", async (_, before, after) => {
  const code = (line) => `import { tools } from "./generated/index.js";\n${line}\n`;
  const files = await renamed({ ...filesOf([contract("pay")]), "app.ts": code(before) });
  expect(files["app.ts"]).toBe(code(after));
});

test("a file that cannot be edited safely is left as it is, and named", async () => {
  const root = folderOf({ ...filesOf([contract("pay")]), "use.ts": "const { pay } = gateway.tools;" });
  const bytes = Buffer.from('import type { PayInput } from "./generated/index.js"; // café', "latin1");
  writeFileSync(join(root, "old.ts"), bytes);
  const { diagnostics } = await rename({ root, tool: "pay", to: "send" });
  expect(diagnostics.map(({ file, message }) => [file, message])).toEqual([
    ["old.ts", expect.stringContaining("not UTF-8")],
    ["use.ts", "This still says pay."],
  ]);
  expect(readFileSync(join(root, "old.ts"))).toEqual(bytes);
});

test("a tool that is renamed by hand gets no stub in place of its executor", async () => {
  const root = tempProject({ "contracts/a.yaml": contract("pay") });
  await generate({ root });
  writeFiles(root, { "contracts/a.yaml": contract("send", { formerly: ["pay"] }) });
  const { diagnostics, changes } = await generate({ root });
  expect(labels(diagnostics)).toContain("warning executor-not-listed");
  expect(changes.filter(({ role }) => role === "executor")).toEqual([]);
});

test("an imported tool is still compared with its source, and is not imported again", async () => {
  const list = (required) => [
    { name: "pay", description: "Pay.", input_schema: object({ id: text }, required) },
  ];
  const root = folderOf({ "tools.json": list([]) });
  await importTools({ root, file: "tools.json" });
  await rename({ root, tool: "pay", to: "send" });
  expect((await importTools({ root, file: "tools.json" })).written).toEqual([]);
  writeFiles(root, { "tools.json": list(["id"]) });
  expect(await checkImports({ root })).toMatchObject({ ok: false, tools: ["send"] });
});
