import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { breaking, formatMarkdown, generate } from "toolc";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { cli, run, toolc } from "../support/command.js";
import { contract, repository, tempDirectory, tempProject, writeFiles } from "../support/project.js";
import { object } from "../support/schemas.js";
import { commit, filesOf, folderOf, integer, labels, text } from "./support.js";

const refund = (name, more = {}) =>
  contract(name, {
    purpose: "Give money back.",
    idempotency: { class: "non_idempotent_write", key: ["payment"] },
    approval: "required",
    input: object({ payment: text, amount: integer }, ["payment"]),
    ...more,
  });
const other = contract("other");
const side = (contracts, accepted) =>
  folderOf({ ...filesOf([...contracts, other]), ...(accepted && { "toolc.yaml": { accepted } }) });
const compare = (before, after, accepted, spent) =>
  breaking({ root: side(after, accepted), against: side(before, spent) });
const found = async (...sides) => labels((await compare(...sides)).diagnostics);
const FREE = { approval: "none" };
const OTHERWISE = { purpose: "Reimburse a customer.", input: object({ payment: text, cents: integer }) };
const manual = readFileSync(join(repository, "docs/reference/versions.md"), "utf8");
const yamlInManual = (start) => parse(start + manual.split(`\`\`\`yaml\n${start}`)[1].split("```")[0]);
/** The entries that accept every error of a result. */
const acceptanceOf = ({ diagnostics }) =>
  diagnostics.flatMap(({ paste }) => (paste ? { ...parse(paste)[0], reason: "Meant." } : []));

describe("names", () => {
  const [a, b] = [refund("a"), refund("b", { formerly: ["a"] })];
  test.each([
    ["a rename", [a], [b], []],
    ["a second rename", [b], [refund("c", { formerly: ["a", "b"] })], []],
    ["a rename back", [b], [refund("a", { formerly: ["a", "b"] })], []],
    ["a rename that weakens", [a], [{ ...b, ...FREE }], ["error safety-weakened"]],
    ["formerly dropped", [b], [refund("b")], ["error first-name-changed"]],
    ["a bump without formerly", [b], [b, refund("b", { version: 2 })], ["error first-name-changed"]],
    ["formerly added", [a], [refund("a", { formerly: ["z"] })], ["error first-name-changed"]],
    ["only the last name", [b], [refund("c", { formerly: ["b"] })], ["error first-name-changed"]],
    [
      "formerly reordered",
      [refund("c", { formerly: ["a", "b"] })],
      [refund("c", { formerly: ["b", "a"] })],
      ["error first-name-changed"],
    ],
    ["the released name left out", [b], [refund("c", { formerly: ["a"] })], ["error former-name-removed"]],
    ["no formerly", [a], [refund("b")], ["error renamed-without-formerly"]],
    [
      "no formerly, deprecated",
      [{ ...a, deprecated: true }],
      [refund("b")],
      ["error renamed-without-formerly"],
    ],
    [
      "no formerly, reworded",
      [refund("refund", { deprecated: true })],
      [refund("issue_refund", OTHERWISE)],
      ["error renamed-without-formerly"],
    ],
    ["a copy", [a], [a, refund("b")], ["error tool-copied"]],
    ["a reworded copy", [a], [a, refund("b", { purpose: "Reimburse." })], ["error tool-copied"]],
    ["a numbered copy", [a], [a, refund("a_v2", OTHERWISE)], ["error tool-copied"]],
    ["a copy beside a rename", [a], [b, refund("c")], ["error tool-copied"]],
    ["another write", [a], [a, refund("b", OTHERWISE)], []],
    [
      "a copy that claims to read",
      [a],
      [a, refund("b", { idempotency: "read_only", ...FREE })],
      ["error tool-copied"],
    ],
    [
      "another act on the same thing",
      [refund("cancel_order", { purpose: "Cancel an order." })],
      [
        refund("cancel_order", { purpose: "Cancel an order." }),
        refund("approve_order", { purpose: "Approve an order." }),
      ],
      [],
    ],
    [
      "a retired write, and an unrelated one with the same field",
      [
        refund("close_dispute", {
          purpose: "Close the dispute of a payment.",
          input: object({ payment: text }),
          deprecated: true,
        }),
      ],
      [
        refund("send_receipt", {
          purpose: "Send the receipt of a payment.",
          input: object({ payment: text }),
        }),
      ],
      [],
    ],
    [
      "an earlier name that another tool takes",
      [refund("c", { formerly: ["a", "b"] })],
      [refund("c", { formerly: ["a"] }), refund("b", OTHERWISE)],
      ["error former-name-removed"],
    ],
    ["a removal", [a], [], ["error tool-removed"]],
    ["the removal of a deprecated tool", [{ ...a, deprecated: true }], [], []],
    ["a former name that is live", [a], [a, b], ["error former-name-taken"]],
    ["a shared former name", [a], [b, refund("c", { formerly: ["a"] })], ["error former-name-taken"]],
  ])("%s", async (_, before, after, expected) => {
    expect(await found(before, after)).toEqual(expected);
  });

  test("a name that is edited in place, or only in a new version, is found by its file", async () => {
    const released = folderOf({ "contracts/x/v1.yaml": refund("a") });
    const check = async (files) =>
      labels((await breaking({ root: folderOf(files), against: released })).diagnostics);
    expect(await check({ "contracts/x/v1.yaml": refund("b", OTHERWISE) })).toEqual([
      "error renamed-without-formerly",
    ]);
    expect(
      await check({
        "contracts/x/v1.yaml": a,
        "contracts/x/v2.yaml": refund("b", { ...OTHERWISE, version: 2 }),
      }),
    ).toEqual(["error tool-copied"]);
  });

  test("guards that follow a renamed tool are not weakened, and those that do not are told its name", async () => {
    const user = (name) =>
      contract("user", {
        dependsOn: [{ tool: name, required: true }],
        input: object({ id: { ...text, "x-from": `${name}.id` } }),
      });
    const { diagnostics, changes } = await compare([a, user("a")], [b, user("b")]);
    expect(diagnostics).toEqual([]);
    expect(changes).toMatchObject([
      { name: "b", status: "changed", renamedFrom: "a" },
      { name: "user", differences: [{ weight: "wording", text: "It names `a` by its new name, `b`." }] },
    ]);
    const stale = await compare([a, user("a")], [b, user("a")]);
    expect(stale.diagnostics.map(({ remedy }) => remedy)).toEqual(
      Array(2).fill("It has been renamed. Write `b`."),
    );
    const root = folderOf({ ...filesOf([b]), "toolc.yaml": { lint: { sets: { all: ["a"] } } } });
    expect(toolc(root, ["lint"]).stdout).toContain("It has been renamed. Write `b`.");
  });

  test("every version gets its former wire names, and these may not collide", async () => {
    const versions = [refund("c"), refund("c", { version: 2, formerly: ["a", "c", "b"] })];
    const root = tempProject(filesOf([...versions, other]));
    await generate({ root });
    const generated = (name) => readFileSync(join(root, `generated/tools/${name}.ts`), "utf8");
    expect(new Set(generated("c").match(/formerNames: \[.*?\]/g))).toEqual(
      new Set(['formerNames: ["a", "b"]', 'formerNames: ["a_v2", "b_v2"]']),
    );
    expect(generated("other")).not.toContain("formerNames");
    writeFiles(root, filesOf([contract("a_v2")]));
    expect(labels((await generate({ root })).diagnostics)).toEqual(["error wire-name-collision"]);
  });
});

test("an older version may lose its approval, which is not enforced, but not its secrets", async () => {
  const secret = { output: object({ card: { ...text, "x-sensitive": true } }) };
  const [first, second] = [refund("a", secret), refund("a", { ...secret, version: 2 })];
  expect(await found([first, second], [{ ...first, ...FREE }, second])).toEqual([]);
  const { diagnostics, changes } = await compare(
    [first, second],
    [{ ...first, output: object({ card: text }) }, second],
  );
  expect([labels(diagnostics), changes[0].differences[0].weight]).toEqual([
    ["error safety-weakened"],
    "weakened",
  ]);
});

describe("the key of a version that is not the newest", () => {
  const [first, second] = [refund("a"), refund("a", { version: 2 })];
  test.each(["read_only", "repeatable_write"])("cannot be lost by calling it %s", async (idempotency) => {
    expect(await found([first, second], [{ ...first, idempotency }, second])).toEqual([
      "error action-key-changed",
    ]);
  });

  test("cannot be left out of one that is added", async () => {
    const keyless = { idempotency: "repeatable_write" };
    expect(await found([second], [{ ...first, ...keyless }, second])).toEqual(["error safety-weakened"]);
    expect(await found([first], [first, { ...second, ...keyless }, { ...first, version: 3 }])).toEqual([
      "error safety-weakened",
    ]);
  });
});

describe("backends", () => {
  const URL = "https://pay.test/secret";
  const sent = (name, request, more = {}, fields = undefined) =>
    refund(name, { ...more, backend: { name: "api", request, fields } });
  const project = (contracts, api = { url: URL }, more = {}) =>
    folderOf({ ...filesOf(contracts), "toolc.yaml": { backends: { api }, ...more } });
  const check = (against, root) => breaking({ root, against });
  const write = [sent("a", "POST /refunds")];
  const read = [contract("a", { backend: { name: "api", request: "GET /a" } })];

  test.each([
    ["another address of a write", write, { url: `${URL}2` }, ["error safety-weakened"]],
    ["another address of a read", read, { url: `${URL}2` }, ["warning settings-changed"]],
    ["another header", write, { url: URL, headers: { Account: "secret" } }, ["warning settings-changed"]],
    ["a slash at the end", write, { url: `${URL}/` }, []],
    ["a setting of the wrong form", write, { url: URL, headers: "secret" }, ["error invalid-value"]],
  ])("%s is told without its value", async (_, contracts, api, expected) => {
    const result = await check(project(contracts), project(contracts, api));
    expect(labels(result.diagnostics)).toEqual(expected);
    expect(formatMarkdown(result)).not.toContain("secret");
  });

  test("another way to call the server is told", async () => {
    const { diagnostics } = await check(
      project(read),
      project(read, undefined, { serve: { origins: ["a.test"] } }),
    );
    expect(diagnostics.map(({ message }) => message)).toEqual(["`serve` differs in `origins`."]);
  });

  test.each([
    ["an address", (value, more) => project(write, { url: URL + value }, more)],
    ["a query", (value, more) => project([sent("a", `POST /a?mode=secret${value}`)], undefined, more)],
    [
      "a field",
      (value, more) =>
        project([sent("a", "POST /a", {}, { mode: { value: `secret${value}` } })], undefined, more),
    ],
  ])("the value of %s is not shown, and an entry accepts no other", async (_, withValue) => {
    const result = await check(withValue(1), withValue(2));
    expect(formatMarkdown(result) + JSON.stringify(result.changes)).not.toContain("secret");
    expect(result.changes[0].differences[0].weight).toBe("weakened");
    const accepted = acceptanceOf(result);
    expect((await check(withValue(1), withValue(2, { accepted }))).ok).toBe(true);
    expect((await check(withValue(1), withValue(3, { accepted }))).ok).toBe(false);
  });

  const SETTER = { idempotency: "idempotent_write", ...FREE };
  const dispute = sent("refund_dispute", "POST /disputes", { purpose: "Give money back for a dispute." });
  test.each([
    [
      "the same request in other words",
      write,
      [...write, sent("b", "POST /refunds", OTHERWISE)],
      ["error tool-copied"],
    ],
    [
      "the API's next version",
      write,
      [...write, sent("b", "POST /v2/refunds", OTHERWISE)],
      ["error tool-copied"],
    ],
    [
      "one request that sets two things",
      [sent("a", "PUT /a", SETTER)],
      [sent("a", "PUT /a", SETTER), sent("b", "PUT /a", { ...SETTER, ...OTHERWISE })],
      [],
    ],
    [
      "a like tool for another request",
      [sent("refund", "POST /refunds", { deprecated: true })],
      [dispute],
      [],
    ],
    [
      "a rename whose request has moved",
      write,
      [sent("b", "POST /credits")],
      ["error renamed-without-formerly"],
    ],
  ])("look-alikes: %s", async (_, before, after, expected) => {
    expect(labels((await check(project(before), project(after))).diagnostics)).toEqual(expected);
  });
});

test.each(["", "old/"])("a project that moves from the folder '%s' is still compared", async (from) => {
  const files = (folder, more) => ({ [`${folder}contracts/a.yaml`]: refund("a", more) });
  const top = folderOf({ ...files(from), ...files("another/") });
  commit(top);
  const check = async () => labels((await breaking({ root: join(top, "new"), against: "HEAD" })).diagnostics);
  writeFiles(top, files("new/", FREE));
  expect(await check()).toEqual(["warning not-compared"]);
  rmSync(join(top, from, "contracts"), { recursive: true });
  expect(await check()).toEqual(["error safety-weakened"]);
});

test("changes list weakened tools first, then those that break", async () => {
  const field = (a) => ({ input: object({ a }) });
  const { changes } = await compare(
    [
      contract("a"),
      contract("b", field(text)),
      refund("c"),
      contract("gone", { purpose: "Go.", deprecated: true }),
    ],
    [contract("a", { title: "A" }), contract("b", field(integer)), refund("c", FREE), contract("d")],
  );
  expect(
    changes.map(({ name, status, differences }) => `${name} ${status} ${differences[0].weight}`),
  ).toEqual([
    "c changed weakened",
    "b changed breaking",
    "a changed wording",
    "d added change",
    "gone removed change",
  ]);
});

describe("accepted", () => {
  const [before, after] = [[refund("refund")], [refund("refund", FREE)]];
  const { accepted } = yamlInManual("accepted:");

  test("the command fails, and passes once its line is pasted with a reason", () => {
    const root = side(after);
    const check = () => toolc(root, ["breaking", "--against", side(before)]);
    const failed = check();
    expect(failed.status).toBe(1);
    const [line] = failed.stdout.match(/^ +- \{.*/m);
    writeFiles(root, { "toolc.yaml": `accepted:\n${line}\n` });
    expect(check()).toMatchObject({ status: 1, stdout: expect.stringContaining("[invalid-value]") });
    writeFiles(root, { "toolc.yaml": `accepted:\n${line.replace('""', "Checked upstream.")}\n` });
    expect(check()).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Accepted: Checked upstream."),
    });
  });

  test("an entry excuses no other weakening", async () => {
    const both = [refund("refund", { ...FREE, parallel: true })];
    expect((await found(before, both, accepted)).sort()).toEqual([
      "error safety-weakened",
      "warning safety-weakened",
    ]);
    expect(await found(before, [refund("refund", { parallel: true })], accepted)).toEqual([
      "error safety-weakened",
      "warning waiver-unused",
    ]);
  });

  test("an entry for tools that only look alike does not excuse the removal", async () => {
    const sides = [before, [refund("b")]];
    expect((await found(...sides, acceptanceOf(await compare(...sides)))).sort()).toEqual([
      "error tool-removed",
      "warning renamed-without-formerly",
    ]);
  });

  test("an entry for a refused input does not excuse another field's new form", async () => {
    const read = (a, b) => [contract("read", { input: object({ a, b }) })];
    const sides = [read(text, text), read({ ...text, maxLength: 9 }, { type: ["string", "null"] })];
    expect(await found(...sides, acceptanceOf(await compare(...sides)))).toContain("error wire-form-changed");
  });

  test("each field that travels in another form needs an entry of its own", async () => {
    const read = (type) => [contract("read", { input: object({ a: { type }, b: { type } }) })];
    const { diagnostics } = await compare(read("string"), read(["string", "null"]));
    expect(diagnostics.map(({ message }) => message.match(/`(.)` now travels/)[1])).toEqual(["a", "b"]);
  });

  test("an entry in the baseline is used up, until it has a new reason", async () => {
    expect(await found(before, after, accepted, accepted)).toEqual([
      "error safety-weakened",
      "warning waiver-unused",
    ]);
    expect(await found(before, after, [{ ...accepted[0], reason: "Again." }], accepted)).toEqual([
      "warning safety-weakened",
    ]);
  });

  test("an error that generate reports has no line to paste", async () => {
    const next = refund("refund", { version: 2, input: object({ payment: text }, ["payment"]) });
    const { diagnostics } = await compare(before, [...before, next]);
    expect(diagnostics.map(({ code, paste }) => [code, paste])).toEqual([["input-not-carried", undefined]]);
  });
});

describe("the summary for a pull request", () => {
  test("goes from the verdict to what matters least", async () => {
    const read = (a) => contract("read", { input: object({ a }) });
    const result = await compare(
      [refund("refund"), read(text)],
      [refund("refund", { ...FREE, parallel: true, owner: "payments" }), read(integer)],
      yamlInManual("accepted:").accepted,
    );
    const summary = formatMarkdown(result);
    expect(summary.match(/^#.*/gm)).toEqual([
      "## toolc breaking: failed, with 1 weakened safeguard and 1 breaking change",
      "### Weakened safeguards",
      "### Breaking changes",
      "### Accepted",
      "### Other changes",
    ]);
    expect(summary).toMatch(/- `contracts\/read\/v1.yaml:\d+` \(input-refused\)/);
    expect(summary).toContain("Reason: The payment service now asks for approval.");
  });

  test("keeps a contract's text as text", async () => {
    const purpose = "Ask @all <img src=x> [a](b) **b** #12 https://example.com\n# H `` `@x` `";
    const summary = formatMarkdown(
      await compare([contract("a")], [contract("a", { purpose, owner: "`@team" })]),
    );
    const prose = summary
      .slice(summary.indexOf("- "))
      .replace(/`[^`\n]+`/g, "")
      .replace(/\\.|&#96;/g, "");
    expect(prose).toContain("img src=x");
    expect(prose).not.toMatch(/[@<>[*#`]|:\/\//);
  });

  test("fits a comment, and says what it leaves out", async () => {
    const tools = (more) => Array.from({ length: 250 }, (_, index) => refund(`tool${index}`, more));
    const summary = formatMarkdown(await compare(tools(), tools({ ...FREE, parallel: true })));
    expect(summary.length).toBeLessThan(65_536);
    expect(summary).toMatch(/500 weakened safeguards.*Not shown, for lack of room: \d+ more items/s);
  });

  test.skipIf(process.platform === "win32")(
    "the manual's workflow runs on a shallow merge commit",
    async () => {
      const { steps } = yamlInManual("name: Tool contracts").jobs.breaking;
      const origin = folderOf({ ...filesOf([refund("refund")]), "package.json": { type: "module" } });
      const git = (...args) =>
        execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
          cwd: origin,
          stdio: "pipe",
        });
      commit(origin);
      git("checkout", "-b", "change");
      writeFiles(origin, filesOf([refund("refund", FREE)]));
      await generate({ root: origin });
      commit(origin);
      git("checkout", "-");
      git("merge", "--no-ff", "--no-gpg-sign", "-m", "Merge", "change");
      const root = tempDirectory();
      git("clone", `--depth=${steps[0].with["fetch-depth"]}`, `file://${origin}`, root);
      // In place of `npm ci`.
      mkdirSync(join(root, "node_modules/.bin"), { recursive: true });
      writeFiles(root, { "node_modules/toolc.sh": `#!/bin/sh\nexec "${process.execPath}" "${cli}" "$@"\n` });
      execFileSync("chmod", ["+x", join(root, "node_modules/toolc.sh")]);
      symlinkSync("../toolc.sh", join(root, "node_modules/.bin/toolc"));

      const env = { GITHUB_STEP_SUMMARY: join(tempDirectory(), "summary.md"), npm_config_offline: "true" };
      const results = steps
        .filter((step) => step.run?.startsWith("npx"))
        .map((step) => run(root, "bash", ["-e", "-c", step.run], env));
      expect(results.map(({ status }) => status)).toEqual([0, 1, 1]);
      expect(results[1].stdout).toMatch(/^::error file=contracts\/refund\/v1.yaml,.*title=safety-weakened/);
      expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).toContain("failed, with 1 weakened safeguard");
    },
  );
});
