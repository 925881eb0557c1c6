import { symlinkSync, truncateSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { loadFiles, loadFolder } from "../support/contracts.js";
import { contract, tempDirectory, writeFiles } from "../support/project.js";

function project(files, links = {}) {
  const root = join(tempDirectory(), "my project #1");
  writeFiles(root, files);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
  return root;
}
const namesIn = async (root) => {
  const { tools, diagnostics } = await loadFolder(root);
  return [...tools.map(({ name }) => name), ...diagnostics.map(({ code, file }) => `${code} ${file}`)];
};
const TEXT =
  "name: a\nversion: 1\npurpose: |\n  Größe\n  ändern\nidempotency: read_only\ninput: { type: object }\n";
const referring = (name, $ref) => contract(name, { input: { type: "object", properties: { f: { $ref } } } });

describe("finding contracts", () => {
  test("shared, hidden and backup files are passed over", async () => {
    const junk = [
      "_s.yaml",
      "_s/x.yaml",
      ".#a.yaml",
      ".git/x.yaml",
      "a.yaml~",
      "#a.yaml#",
      "a.yaml.bak",
      "README.md",
    ];
    const files = Object.fromEntries(junk.map((name) => [`contracts/${name}`, "["]));
    const root = project({
      ...files,
      "contracts/x/y/a.yml": contract("a"),
      "contracts/B.YAML": contract("b"),
    });
    expect(await namesIn(root)).toEqual(["a", "b"]);
  });

  test("links are followed once, and never out of the project", async () => {
    const root = project(
      {
        "contracts/a/v1.yaml": contract("a"),
        "more/b.yaml": contract("b"),
        "ci.yaml": "on: push",
        "../out/c.yaml": contract("c"),
      },
      {
        "contracts/a/loop": "..",
        "contracts/top": "..",
        "contracts/self": "self",
        "contracts/a/latest.yaml": "v1.yaml",
        "contracts/more": "../more",
        "contracts/out": "../../out",
        "contracts/gone.yaml": "nothing",
      },
    );
    expect(await namesIn(root)).toEqual([
      "a",
      "b",
      "outside-project contracts",
      "unreadable-file contracts/gone.yaml",
    ]);
  });

  test.each([{ "contracts/a.yaml": TEXT }, { "toolc.yml": "contracts: specs" }])(
    "a folder inside a project is told of its root: %j",
    async (files) => {
      const root = project({ ...files, "src/deep/a.ts": "", "other/toolc.yaml": "" });
      const remedyIn = async (folder) => (await loadFolder(join(root, folder))).diagnostics[0].remedy;
      expect(await remedyIn("src/deep")).toBe(`Run toolc in the project's root, ${root}.`);
      expect(await remedyIn("other")).toContain("toolc init");
    },
  );

  test("a project without any is told how to start", async () => {
    expect((await loadFolder(project({ "notes.txt": "" }))).diagnostics).toMatchObject([
      { code: "no-contracts", remedy: expect.stringContaining("toolc init") },
    ]);
  });
});

describe("bytes", () => {
  test("a BOM and CRLF change nothing", async () => {
    const load = async (text) => (await loadFolder(project({ "contracts/a.yaml": text }))).tools;
    const clean = await load(TEXT);
    expect(clean[0].versions[0].purpose).toBe("Größe\nändern\n");
    expect(await load(`\ufeff${TEXT.replaceAll("\n", "\r\n")}`)).toEqual(clean);
  });

  test.each([
    ["latin1", TEXT, 4],
    ["utf16le", `\ufeff${TEXT}`, 1],
    ["utf16le", "name: a", 1],
  ])("%s is refused", async (encoding, text, line) => {
    const { diagnostics } = await loadFolder(project({ "contracts/a.yaml": Buffer.from(text, encoding) }));
    expect(diagnostics).toMatchObject([{ code: "not-utf-8", line }]);
  });

  test("a huge file is refused unread", async () => {
    const root = project({ "contracts/a.yaml": "" });
    truncateSync(join(root, "contracts/a.yaml"), 17 * 2 ** 20);
    expect(await namesIn(root)).toEqual(["file-too-large contracts/a.yaml"]);
  });
});

describe("$ref across files", () => {
  const chain = {
    "contracts/a/v1.yaml": referring("a", "../_my%20types.yaml#/Id"),
    "contracts/_my types.yaml": "Id: { $ref: ../lib/id.json }",
    "lib/id.json": { type: "string", maxLength: 7 },
  };

  test("follows a chain, and counts its files as read", async () => {
    const { tools, sources } = await loadFolder(project(chain));
    expect(tools[0].versions[0].input.root.properties[0].schema).toMatchObject({
      kind: "string",
      maxLength: 7,
    });
    expect(sources.filesRead()).toEqual(expect.arrayContaining(Object.keys(chain)));
  });

  test.each([
    ["Id: [", "invalid-syntax"],
    ["Id: { type: strin }", "invalid-keyword"],
    ["Id: { enum: [1.10] }", "ambiguous-value"],
  ])("a mistake in a shared file is reported once: %s", async (text, code) => {
    const files = {
      "contracts/_s.yaml": text,
      "contracts/a.yaml": referring("a", "_s.yaml#/Id"),
      "contracts/b.yaml": referring("b", "_s.yaml#/Id"),
    };
    expect(await namesIn(project(files))).toEqual([`${code} contracts/_s.yaml`]);
  });

  test.each([
    "../../out.yaml",
    "_link.yaml",
    "_missing.yaml",
    "../.env",
    "../contracts",
    "http://[",
    "%zz",
    "%00.yaml",
  ])("%s is refused", async (reference) => {
    const files = {
      "contracts/a.yaml": referring("a", reference),
      "../out.yaml": "type: string",
      ".env": "type: string",
    };
    const root = project(files, { "contracts/_link.yaml": "../../out.yaml" });
    expect(await namesIn(root)).toEqual(["unresolved-reference contracts/a.yaml"]);
  });

  test("a URL is refused without a request", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(`{ "maxLength": ${++requests} }`));
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    const root = project({
      "contracts/a.yaml": referring("a", `http://127.0.0.1:${server.address().port}/s.json`),
    });
    expect([await namesIn(root), requests]).toEqual([["unresolved-reference contracts/a.yaml"], 0]);
    server.close();
  });
});

describe("toolc.yaml", () => {
  const load = (settings) => loadFiles({ "toolc.yaml": settings, "contracts/a.yaml": contract("a") });

  test("may be empty", async () => {
    const { config, diagnostics } = await load("# nothing yet\n");
    expect(diagnostics).toEqual([]);
    expect(config).toEqual({
      contracts: "contracts",
      executors: "executors",
      generated: "generated",
      sandboxes: "sandboxes",
      replays: "replays",
      tests: true,
      providers: PROVIDERS,
      rules: {},
      lint: {},
      backends: {},
      serve: {},
      python: {},
      emitters: [],
      accepted: [],
    });
  });

  test("moves the folders and picks providers, as .yml too", async () => {
    const settings = "contracts: ./api\\tools/\ngenerated: src/gen\nproviders: [mcp, openai]";
    const { config, tools } = await loadFiles({ "toolc.yml": settings, "api/tools/a.yaml": contract("a") });
    expect(config).toMatchObject({
      contracts: "api/tools",
      generated: "src/gen",
      providers: ["openai", "mcp"],
    });
    expect(tools).toHaveLength(1);
  });

  test.each([
    ["provider: [openai]", "unknown-key", "`providers`"],
    ["providers: [antropic]", "invalid-value", "`anthropic`"],
    ["providers: []", "invalid-value", "not empty"],
    ["rules: { opnai: {} }", "invalid-value", "`openai`"],
    ["rules: { openai: { nonsense: 1 } }", "unknown-key", "The keys here"],
    ["generated: ../elsewhere", "invalid-folder", "inside the project"],
    ["generated: .", "invalid-folder", "inside the project"],
    ["generated: Contracts", "invalid-folder", "of its own"],
    ["generated: src\nexecutors: src/run", "invalid-folder", "of its own"],
    ["- a", "invalid-value", "a mapping"],
  ])("%j is an error", async (settings, code, words) => {
    const { diagnostics } = await load(settings);
    expect(diagnostics).toMatchObject([{ code, file: "toolc.yaml" }]);
    expect(diagnostics[0].message + diagnostics[0].remedy).toContain(words);
  });
});

test.each([
  "Toolc.YAML",
  ".toolc.yaml",
  "toolc.json",
  "toolc.config.ts",
  ".toolcrc",
  "toolc.yaml.txt",
  "contracts/b/v1.json",
  "contracts/b.yaml.txt",
])("%s is not passed over in silence", async (file) => {
  const root = tempDirectory();
  writeFiles(root, { [file]: "{}", "toolc.ts": "", "contracts/a.yaml": contract("a") });
  expect((await loadFolder(root)).diagnostics).toMatchObject([{ code: "file-not-read", file }]);
});

test("a JSON file among the contracts is named, unless a $ref uses it or it is the folder's own", async () => {
  const root = tempDirectory();
  writeFiles(root, {
    "contracts/a.yaml": contract("a", { input: { $ref: "shared/outer.json" } }),
    "contracts/shared/outer.json": { $ref: "inner.json" },
    "contracts/shared/inner.json": { type: "object" },
    "contracts/package.json": { name: "contracts", version: "1.0.0" },
    "contracts/_data.json": [],
    "contracts/j.json": contract("j"),
  });
  expect((await loadFolder(root)).diagnostics).toMatchObject([
    { code: "file-not-read", severity: "warning", file: "contracts/j.json" },
  ]);
});

test.each([
  ["contracts/a.yaml", "name: a\n<<<<<<< HEAD\nversion: 1\n=======\nversion: 2\n>>>>>>> main\n", 2],
  ["contracts/a.yaml", "name: a\r\npurpose: |\r\n  One.\r\n=======\r\n  Two.\r\n", 4],
  ["contracts/a.yaml", "name: a\n>>>>>>> 1a2b3c (fix: a)\n", 2],
  ["toolc.yaml", "<<<<<<< ours\ntests: true\n||||||| base\n=======\ntests: false\n>>>>>>> theirs\n", 1],
  ["contracts/_s.json", '{\n<<<<<<< HEAD\n"type": "object"\n=======\n>>>>>>> main\n}', 2],
])("a merge marker in %s is named: %j", async (file, text, line) => {
  const root = tempDirectory();
  const sound = {
    "contracts/a.yaml": contract("a", { input: { $ref: "_s.json" } }),
    "contracts/_s.json": { type: "object" },
  };
  writeFiles(root, { ...sound, [file]: text });
  expect((await loadFolder(root)).diagnostics).toMatchObject([{ code: "merge-conflict", file, line }]);
});

test("text may quote a merge marker", async () => {
  const root = tempDirectory();
  const text =
    "name: a\nversion: 1\nidempotency: read_only\ninput: { type: object }\npurpose: |\n  Finds\n  <<<<<<< HEAD\n  =======\n";
  writeFiles(root, { "contracts/a.yaml": text });
  expect((await loadFolder(root)).diagnostics).toEqual([]);
});
