import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { breaking } from "toolc";
import { describe, expect, test } from "vitest";
import { run, toolc } from "../support/command.js";
import { contract, readFiles, tempDirectory, writeFiles } from "../support/project.js";
import { object } from "../support/schemas.js";
import { commit, filesOf, folderOf, integer, labels, list, rename, text, versionsOf } from "./support.js";

const finder = contract("find", { output: object({ id: text, other: text }) });
const filesWith = (versions) => filesOf([...versionsOf(...[versions].flat()), finder]);
const against = async (before, after) =>
  (await breaking({ root: folderOf(filesWith(after)), against: folderOf(filesWith(before)) })).diagnostics;

const input = (properties, required) => ({ input: object(properties, required) });
const write = (more = {}, properties = { a: text, b: text }) => ({
  idempotency: { class: "non_idempotent_write", ...more },
  ...input(properties),
});
const guarded = (more) => input({ a: { ...text, ...more } });
const branch = (kind, n) => object({ kind: { const: kind }, n: { ...integer, default: n } }, ["kind"]);
const untagged = (n, more, required) => object({ n: { ...integer, default: n }, ...more }, required);
const LATE = { errors: { LATE: { kind: "CONFLICT", message: "Too late." } } };

describe("an edit in place", () => {
  test.each([
    ["wording", guarded({ description: "A." }), { ...guarded({ description: "B." }), purpose: "Other." }],
    ["a new optional field", write(), write({}, { a: text, b: text, c: list(text) })],
    [
      "a new default with no key",
      write({}, { a: text }),
      write({}, { a: text, b: { ...text, default: "x" } }),
    ],
    [
      "a new default outside the key",
      write({ key: ["a"] }),
      write({ key: ["a"] }, { a: text, b: text, c: { ...text, default: "x" } }),
    ],
    ["a field that is no longer required", input({ a: text }, ["a"]), input({ a: text })],
    ["a wider field", input({ a: { enum: ["x"] } }), input({ a: text })],
    [
      "an object that is opened",
      input({ a: object({ b: text }) }),
      input({ a: object({ b: text }, [], { additionalProperties: true }) }),
    ],
    [
      "a new branch with its own default",
      input({ a: { oneOf: [branch("x", 1), branch("y", 2)] } }),
      input({ a: { oneOf: [branch("z", 3), branch("y", 2), branch("x", 1)] } }),
    ],
    [
      "a repeatable write that becomes non-idempotent",
      write({ class: "repeatable_write" }),
      write({ scope: "call" }),
    ],
    [
      "an idempotent write that owns up to needing its key",
      { ...write({}), idempotency: "idempotent_write" },
      write({ resend: true }),
    ],
    ["resend taken away", write({ resend: true }), write({})],
    ["an assumed class confirmed", write({ assumed: true }), write({})],
    [
      "more safety",
      guarded(),
      { ...guarded({ "x-sensitive": true, "x-from": "find.id" }), ...LATE, approval: "required" },
    ],
    [
      "a new field in the result",
      { output: object({ a: text }) },
      { output: object({ a: text, b: text }, ["b"]) },
    ],
    [
      "a new version with sound steps",
      guarded({ "x-sensitive": true }),
      [
        guarded({ "x-sensitive": true }),
        { ...input({ b: { ...text, "x-sensitive": true } }), changes: [rename("a", "b")] },
      ],
    ],
  ])("is clean: %s", async (_, before, after) => {
    expect(await against(before, after)).toEqual([]);
  });

  test.each([
    [
      "a changed default",
      guarded({ default: "x" }),
      guarded({ default: "y" }),
      "error default-changed",
      '"x" and is now "y"',
    ],
    ["an added default", guarded(), guarded({ default: "y" }), "error default-changed", "was none"],
    [
      "one branch's default",
      input({ a: { oneOf: [branch("x", 1), branch("y", 2)] } }),
      input({ a: { oneOf: [branch("x", 2), branch("y", 2)] } }),
      "error default-changed",
      "`a.n`",
    ],
    [
      "overlapping branches in another order",
      input({ a: { anyOf: [untagged(1), untagged(2, { b: text })] } }),
      input({ a: { anyOf: [untagged(2, { b: text }), untagged(1)] } }),
      "error default-changed",
      "`a.n` was 1 and is now 2",
    ],
    [
      "an untagged branch that takes its neighbour's default",
      input({
        a: { anyOf: [untagged(1, { b: text }, ["b"]), untagged(1, { c: text }, ["c"]), untagged(2)] },
      }),
      input({
        a: { anyOf: [untagged(1, { b: text }, ["b"]), untagged(2, { c: text }, ["c"]), untagged(2)] },
      }),
      "error default-changed",
      "`a.n` was 1 and is now 2",
    ],
    [
      "a keyed write that becomes a read",
      write({ key: ["a"] }),
      input({ a: text, b: text }),
      "error safety-weakened",
      "every repeat",
    ],
    [
      "null, which meant absent",
      guarded(),
      guarded({ type: ["string", "null"] }),
      "error wire-form-changed",
      "`a` now travels in another form for openai",
    ],
    [
      "a value that becomes JSON text",
      input({ a: text }, ["a"]),
      input({ a: {} }, ["a"]),
      "error wire-form-changed",
      "`a`",
    ],
    [
      "a wire name that moves",
      input({ "a b": text }),
      input({ "a b": text, a_b: text }),
      "error wire-form-changed",
      "another form",
    ],
    ["another key", write({ key: ["a"] }), write({ key: ["a", "b"] }), "error action-key-changed", "[a, b]"],
    [
      "another scope",
      write(),
      write({ scope: "conversation" }),
      "error action-key-changed",
      "within the conversation",
    ],
    [
      "a new default inside a key field",
      write({ key: ["a"] }, { a: { type: "object", properties: { x: text } } }),
      write({ key: ["a"] }, { a: { type: "object", properties: { x: text, b: { ...text, default: "x" } } } }),
      "error action-key-changed",
      "`a.b`",
    ],
    ["a removed newest version", [{}, {}], {}, "error newest-version-removed", "Version 2"],
    ["a removed old version", [{}, {}], { version: 2 }, "warning old-version-removed", "TOOL_RETIRED"],
    [
      "a weaker class",
      { idempotency: "non_idempotent_write" },
      { idempotency: "read_only" },
      "error safety-weakened",
      "every repeat",
    ],
    [
      "a looser rule that lets a withheld default in",
      { input: object({ a: text, b: { ...text, default: "x" } }, [], { not: { required: ["a", "b"] } }) },
      input({ a: text, b: { ...text, default: "x" } }),
      "error default-changed",
      "`b` was none",
    ],
    ["resend", write({}), write({ resend: true }), "error safety-weakened", "`resend` is new"],
    [
      "a keyed write that becomes repeatable",
      write({ key: ["a"] }),
      write({ class: "repeatable_write" }),
      "error safety-weakened",
      "every repeat",
    ],
    [
      "a repeatable write that becomes idempotent",
      { idempotency: "repeatable_write" },
      { idempotency: "idempotent_write" },
      "error safety-weakened",
      "retried",
    ],
    [
      "an idempotent write that becomes repeatable",
      { idempotency: "idempotent_write" },
      { idempotency: "repeatable_write" },
      "error safety-weakened",
      "no longer blocks",
    ],
    [
      "no approval in a new version",
      { approval: "required" },
      [{ approval: "required" }, {}],
      "error safety-weakened",
      "any version",
    ],
    [
      "no required dependency",
      { dependsOn: [{ tool: "find", required: true }] },
      { dependsOn: ["find"] },
      "error safety-weakened",
      "find",
    ],
    ["no x-from", guarded({ "x-from": "find.id" }), guarded(), "error safety-weakened", "make its value up"],
    [
      "a wider x-from",
      guarded({ "x-from": "find.id" }),
      guarded({ "x-from": ["find.id", "find.other"] }),
      "error safety-weakened",
      "find.other",
    ],
    [
      "a secret that a rename exposes",
      guarded({ "x-sensitive": true }),
      [guarded({ "x-sensitive": true }), { ...input({ b: text }), changes: [rename("a", "b")] }],
      "error safety-weakened",
      "`b`",
    ],
    ["a removed error", LATE, {}, "warning error-code-removed", "LATE"],
    [
      "a result's field gone",
      { output: object({ a: text, b: text }, ["a"]) },
      { output: object({ b: text }) },
      "warning output-schema-changed",
      "`a` is gone",
    ],
    [
      "a result's new member",
      { output: object({ a: { enum: [1] } }) },
      { output: object({ a: { enum: [1, 2] } }) },
      "warning output-schema-changed",
      '{"a":2}',
    ],
    [
      "other steps",
      ...["x", "y"].map((value) => [{}, { ...guarded(), changes: [{ set: { field: "a", value } }] }]),
      "warning steps-changed",
      "older versions",
    ],
  ])("is reported without a witness: %s", async (_, before, after, label, words) => {
    const diagnostics = await against(before, after);
    expect([labels(diagnostics), diagnostics[0]?.witness]).toEqual([[label], undefined]);
    expect(diagnostics[0].message).toContain(words);
  });

  test("a new version whose steps are unsound is an error with a witness", async () => {
    expect(await against(guarded(), [guarded(), input({ b: text })])).toMatchObject([
      { code: "input-not-carried", witness: { a: "a" } },
    ]);
  });
});

const PAY = `name: pay
version: 1
purpose: Pay.
idempotency: read_only
input:
  type: object
  properties:
    reason: { $ref: "../_shared.json#/Reason" }
    cents: { type: integer, maximum: 100 }
`;
const RELEASED = {
  "contracts/pay/v1.yaml": PAY,
  "contracts/_shared.json": { Reason: { enum: ["late", "lost"] } },
};
const NARROWER = { "contracts/_shared.json": { Reason: { enum: ["late"] } } };
const json = (cwd, revision) => {
  const { status, stdout } = toolc(cwd, ["breaking", `--against=${revision}`, "--format", "json"]);
  return [status, JSON.parse(stdout)];
};

describe("the command", () => {
  test("shows a witness through a shared $ref, from a subfolder of a repository, and writes nothing", () => {
    const repository = tempDirectory();
    const root = join(repository, "services/a shop");
    writeFiles(root, RELEASED);
    writeFiles(repository, { "contracts/other.yaml": contract("other") });
    commit(repository);
    expect(toolc(root, ["breaking", "--against", "HEAD"])).toMatchObject({
      status: 0,
      stdout: "Compared 1 released tool: nothing breaks.\n",
    });

    writeFiles(root, { ...NARROWER, "contracts/pay/v1.yaml": PAY.replace("100", "99") });
    const before = readFiles(repository);
    const refused = { code: "input-refused", severity: "error", file: "contracts/pay/v1.yaml" };
    expect(json(root, "HEAD")).toMatchObject([
      1,
      [
        { ...refused, line: 8, witness: { reason: "lost" } },
        { ...refused, line: 9, column: 38, witness: { cents: 100 } },
      ],
    ]);
    expect(toolc(root, ["breaking", "--against", "HEAD"]).stdout).toMatch(
      /For example: \{"reason":"lost"\}\n.*toolc bump pay/,
    );
    expect(readFiles(repository)).toEqual(before);
  });

  test("follows a folder of contracts that moved, a project that moved, and links", () => {
    const repository = folderOf({
      "old/real/pay/v1.yaml": PAY,
      "old/real/_shared.json": RELEASED["contracts/_shared.json"],
    });
    symlinkSync("real", join(repository, "old/contracts"));
    commit(repository);
    const root = join(repository, "new");
    mkdirSync(root);
    renameSync(join(repository, "old/real"), join(root, "tools"));
    writeFiles(root, {
      "toolc.yaml": "contracts: tools\n",
      "tools/_shared.json": NARROWER["contracts/_shared.json"],
    });
    expect(json(root, "HEAD")).toMatchObject([0, [{ code: "not-compared", severity: "warning" }]]);
    expect(json(root, "HEAD:old")).toMatchObject([
      1,
      [{ file: "tools/pay/v1.yaml", witness: { reason: "lost" } }],
    ]);
  });

  test("reads a released file with a BOM and CRLF as a clean one", () => {
    const root = folderOf({ ...RELEASED, "contracts/pay/v1.yaml": `\ufeff${PAY.replaceAll("\n", "\r\n")}` });
    commit(root);
    writeFiles(root, RELEASED);
    expect(json(root, "HEAD")).toEqual([0, []]);
  });

  test("reports a removed tool where it was, but not one that merely has a mistake", () => {
    const root = folderOf(filesWith({}));
    commit(root);
    writeFiles(root, { "contracts/find/v1.yaml": "name: find\nversion: [" });
    rmSync(join(root, "contracts/act"), { recursive: true });
    expect(json(root, "HEAD")).toMatchObject([
      1,
      [{ code: "tool-removed", file: "contracts/act/v1.yaml", line: 2 }, { code: "invalid-syntax" }],
    ]);
  });

  test("compares what it can of a baseline that does not compile, and says what it cannot", () => {
    const baseline = folderOf({ ...RELEASED, "contracts/bad.yaml": contract("bad", { timeout: "soon" }) });
    expect(json(folderOf({ ...RELEASED, ...NARROWER }), baseline)).toMatchObject([
      1,
      [
        { code: "not-compared", severity: "error", message: expect.stringContaining("bad was not compared") },
        { code: "input-refused" },
      ],
    ]);
  });

  test("refuses a baseline that is not one, and takes no revision for an option", () => {
    const root = folderOf({ ...RELEASED, "both/contracts/a.yaml": contract("a") });
    commit(root);
    run(root, "git", ["tag", "both"]);
    const before = readFiles(root);
    for (const [revision, words] of [
      ["--output=written", "neither a folder nor a git revision"],
      ["--all", "neither"],
      ["HEAD; touch written", "neither"],
      ["^HEAD", "neither"],
      ["contracts", "a project's root"],
      ["both", "both a folder and a git revision"],
    ]) {
      const { status, stderr } = toolc(root, ["breaking", `--against=${revision}`]);
      expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
    }
    expect(readFiles(root)).toEqual(before);
  });

  test("starts as many git processes for forty tools as for one", () => {
    const counts = [1, 40].map((length) => {
      const root = folderOf(filesOf(Array.from({ length }, (_, index) => contract(`t${index}`))));
      commit(root);
      const log = tempDirectory();
      toolc(root, ["breaking", "--against", "HEAD"], { GIT_TRACE: join(log, "trace") });
      return readFiles(log).trace.match(/built-in/g).length;
    });
    expect(counts).toEqual([3, 3]);
  });
});
