import { cpSync, mkdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { generate, providerTools } from "../../generator/index.js";
import { contract, readFiles, tempDirectory, writeFiles } from "../support/project.js";

const CACHE = ".toolc-cache";
const text = { type: "string" };
const object = (properties) => ({ type: "object", properties });
const fields = (count) =>
  object(Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, text])));
const yaml = (value) => JSON.stringify(value, null, 1);

const find = (more) => contract("find", { output: object({ id: text }), ...more });
const pay = (more) =>
  contract("pay", {
    idempotency: { class: "non_idempotent_write", statusTool: "find" },
    input: object({ id: { ...text, "x-from": "find.id" }, why: { $ref: "_shared.yaml#/Why" } }),
    ...more,
  });
const wide = (count, more) => contract("wide", { input: fields(count), ...more });

/** What each file may hold, the first at the start. `undefined` is no file. */
const STATES = {
  "contracts/find.yaml": [
    find(),
    find({ purpose: "Do one think." }),
    find({ output: object({ id: text, total: { $ref: "_deep.yaml#/Code" } }) }),
    find({ output: object({ key: text }) }),
    find({ idempotency: "idempotent_write" }),
    find({
      input: {
        ...object({ word: { ...text, pattern: "^(?=.*open)(?=.*sesame).{10}$" } }),
        required: ["word"],
      },
    }),
    undefined,
  ],
  "contracts/find-2.yaml": [
    undefined,
    find({ version: 2 }),
    find({ version: 2, timeout: "9s" }),
    find({ version: 2, output: object({ id: text }), changes: [{ convert: "id", in: "output" }] }),
    find(),
  ],
  "contracts/pay.yaml": [
    pay(),
    pay({ errors: { LATE: { kind: "CONFLICT", message: "Too late." } } }),
    pay({ dependsOn: ["wide"], notFor: [{ case: "Looking.", use: "find" }] }),
    pay({ examples: [{ input: { why: "lost" } }] }),
    pay({ input: object({ more: { $ref: "_later.yaml#/More" } }) }),
    pay({ version: 2 }),
  ],
  "contracts/pay-2.yaml": [
    undefined,
    pay({ version: 2 }),
    pay({ version: 2, changes: [{ convert: "why" }] }),
    pay({ version: 2, input: object({ why: { enum: ["lost", "late"] } }), changes: [{ drop: "id" }] }),
  ],
  // Near the limit on optional fields in one request, so the warning moves from tool to tool.
  "contracts/wide.yaml": [
    wide(30),
    `# Moved down.\n\n${yaml(wide(30))}`,
    wide(23),
    wide(2),
    wide(2, { dependsOn: ["pay"] }),
    undefined,
  ],
  "contracts/new/other.yml": [
    undefined,
    contract("other", { input: fields(3) }),
    contract("Wide"),
    contract("find_v2"),
    "name: [",
  ],
  "contracts/_shared.yaml": [
    { Why: { enum: ["lost", "late"] } },
    { Why: { enum: ["cost", "late"] } },
    { Why: { ...text, minimum: 1 } },
    { Why: { $ref: "_deep.yaml#/Code" } },
    'Why: { description: "\ufffd" }',
    Buffer.from('Why: { description: "\xff" }', "latin1"),
    undefined,
  ],
  "contracts/_deep.yaml": [
    { Code: { maxLength: 8, ...text } },
    { Code: { maxLength: 9, ...text } },
    { Code: { type: "integer" } },
    undefined,
  ],
  "contracts/_later.yaml": [{ More: text }, undefined, { More: { type: "number" } }],
  "toolc.yaml": [
    undefined,
    { providers: ["mcp"] },
    { providers: ["anthropic", "openai"] },
    { rules: { openai: { subset: { maxProperties: 5 } } } },
    { generated: "src/generated" },
    { providers: ["nobody"] },
  ],
};

/** Edits of what toolc wrote, the cache included. */
const DAMAGE = [
  () => undefined,
  () => "",
  (before) => `${before}// A note.\n`,
  (before) => before.replace(/[a-z](?=[^a-z]*$)/, "Q"),
  (before) => before.replaceAll("\n", "\r\n"),
  (before) => before.slice(0, before.length >> 1),
  (before) => before.replace("throw new Error(", '_ctx.fail("LATE"); throw new Error('),
];

function put(root, path, content) {
  const file = join(root, path);
  const before = statSync(file, { throwIfNoEntry: false });
  if (content === undefined) return rmSync(file, { force: true });
  writeFiles(root, { [path]: content });
  if (before) utimesSync(file, before.atime, before.mtime);
}

const stateEdit = fc
  .tuple(fc.constantFrom(...Object.keys(STATES)), fc.nat(59))
  .map(([path, choice]) => ({ path, state: choice % STATES[path].length }));
const damageEdit = fc.record({ file: fc.nat(99), damage: fc.nat(DAMAGE.length - 1) });
const step = fc.record({
  edits: fc.array(fc.oneof({ arbitrary: stateEdit, weight: 3 }, { arbitrary: damageEdit, weight: 1 }), {
    minLength: 1,
    maxLength: 2,
  }),
  check: fc.constantFrom(false, false, false, true),
});

const withoutCache = (root) =>
  Object.fromEntries(Object.entries(readFiles(root)).filter(([path]) => !path.startsWith(CACHE)));

it("gives the files and diagnostics of a cold build, whatever was edited", async () => {
  const seen = { built: 0, codes: new Set() };
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 12 }), async (steps) => {
      const [root, cold] = [tempDirectory(), tempDirectory()];
      let sound = Object.fromEntries(Object.keys(STATES).map((path) => [path, 0]));
      const setAll = (states) => {
        for (const [path, state] of Object.entries(states)) put(root, path, STATES[path][state]);
      };
      setAll(sound);
      expect((await generate({ root })).ok).toBe(true);

      for (const { edits, check } of steps) {
        const states = { ...sound };
        for (const { path, state } of edits) if (path) states[path] = state;
        setAll(states);
        for (const { file, damage } of edits.filter(({ path }) => !path)) {
          const written = Object.entries(readFiles(root)).filter(([path]) => !(path in STATES));
          const [path, before] = written[file % written.length];
          put(root, path, DAMAGE[damage](before));
        }
        rmSync(cold, { recursive: true });
        mkdirSync(cold);
        cpSync(root, cold, { recursive: true, filter: (path) => !path.endsWith(CACHE) });

        const provider = "mcp";
        expect(await providerTools({ root, provider })).toEqual(
          await providerTools({ root: cold, provider }),
        );
        const before = readFiles(root);
        const result = await generate({ root, check });
        expect(result).toEqual(await generate({ root: cold, check }));
        expect(withoutCache(root)).toEqual(withoutCache(cold));
        if (check || !result.ok) expect(readFiles(root)).toEqual(before);

        for (const { code } of result.diagnostics) seen.codes.add(code);
        // A mistake is undone in the next step, or few builds would succeed.
        if (result.ok) {
          sound = states;
          seen.built++;
        }
      }
    }),
    { seed: 20270102, numRuns: Number(process.env.CACHE_RUNS ?? 20), endOnFailure: true },
  );
  expect(seen.built).toBeGreaterThan(60);
  expect([...seen.codes]).toEqual(
    expect.arrayContaining(["not-strict", "output-changed", "unknown-field", "unresolved-reference"]),
  );
});
