import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { generate, watch } from "toolc";
import { describe, expect, test, vi } from "vitest";
import { run, toolc, tsc } from "../support/command.js";
import { contract, readFiles, tempDirectory, tempProject, writeFiles } from "../support/project.js";

const PING = { "toolc.yaml": { providers: ["mcp"] }, "contracts/ping.yaml": contract("ping") };
const options = (compilerOptions, rest = {}) => ({ compilerOptions, ...rest });
const BUNDLER = options({ module: "esnext", moduleResolution: "bundler" });
const NEXT = options({ ...BUNDLER.compilerOptions, jsx: "preserve", noEmit: true });
const CHECKED = options({ ...BUNDLER.compilerOptions, noEmit: true });
const using = (name, rest = {}) => ({ "package.json": { devDependencies: { [name]: "1" }, ...rest } });
const ESM = { type: "module" };
const NODE = options({ module: "nodenext" });

function project(files) {
  const root = tempDirectory();
  writeFiles(root, { ...PING, ...files });
  return root;
}

/** The distinct endings of the relative imports in a folder's TypeScript. */
function endingsIn(folder) {
  const texts = Object.entries(readFiles(folder)).filter(([path]) => path.endsWith(".ts"));
  const imports = texts.flatMap(([, text]) => [
    ...text.matchAll(/(?:from |import\(|require\()["']\.\.?\/.*?(\.[jt]s)?["']/g),
  ]);
  return [...new Set(imports.map(([, ending]) => ending ?? ""))];
}

describe("imports", () => {
  test.each([
    ["no settings", ".js", {}],
    ["nodenext", ".js", { "tsconfig.json": NODE }],
    ["any letter case", ".js", { "tsconfig.json": options({ module: "NodeNext" }) }],
    ["a bundler", ".js", { "tsconfig.json": BUNDLER, "package.json": ESM }],
    ["a tsconfig that only checks", ".js", { "tsconfig.json": CHECKED, "package.json": ESM }],
    ["create-next-app's settings", "", { "tsconfig.json": NEXT }],
    ["Next's plugin", "", { "tsconfig.json": options({ plugins: [{ name: "next" }] }) }],
    ["a dependency on next", "", { "tsconfig.json": BUNDLER, ...using("next") }],
    ["Expo", "", { "tsconfig.json": CHECKED, ...using("expo") }],
    ["a library with JSX", ".js", { "tsconfig.json": NEXT, "tsconfig.build.json": {}, "package.json": ESM }],
    ["ts-node", "", { "tsconfig.json": options({ module: "CommonJS" }), ...using("ts-node") }],
    ["jest with no tsconfig", "", using("jest")],
    [
      "jest and an outDir",
      "",
      { "tsconfig.json": options({ module: "esnext", outDir: "dist" }), ...using("jest") },
    ],
    ["jest beside ES modules that Node runs", ".js", { "tsconfig.json": BUNDLER, ...using("jest", ESM) }],
    ["jest that maps .js", ".js", using("jest", { jest: { moduleNameMapper: { "^(\\..*)\\.js$": "$1" } } })],
    [
      "node --test, where .ts is allowed",
      ".ts",
      {
        "tsconfig.json": options({ ...CHECKED.compilerOptions, allowImportingTsExtensions: true }),
        "package.json": { ...ESM, scripts: { test: "node --test" } },
      },
    ],
    ["module: preserve", ".js", { "tsconfig.json": options({ module: "preserve" }) }],
    ["CommonJS", ".js", { "tsconfig.json": options({ module: "CommonJS", outDir: "dist" }) }],
    [
      "ES modules that tsc writes",
      ".js",
      { "tsconfig.json": options({ ...BUNDLER.compilerOptions, outDir: "dist" }) },
    ],
    [
      "Node's own TypeScript",
      ".ts",
      { "tsconfig.json": options({ module: "node20", allowImportingTsExtensions: true }) },
    ],
    ["rewritten extensions", ".ts", { "tsconfig.json": options({ rewriteRelativeImportExtensions: true }) }],
    [
      "nodenext under jest",
      "",
      { "tsconfig.json": NODE, "package.json": { devDependencies: { jest: "30" } } },
    ],
    ["deno.json", ".ts", { "deno.json": {}, "tsconfig.json": BUNDLER }],
    ["deno.jsonc", ".ts", { "deno.jsonc": "// Nothing yet.\n{}" }],
    ["an empty file", ".js", { "tsconfig.json": "" }],
    [
      "a BOM, comments and trailing commas",
      ".js",
      {
        "tsconfig.json":
          '\ufeff// Ours.\r\n{ "compilerOptions": { /* "module": "esnext", */ "module": "node16", }, }',
      },
    ],
    [
      "a list of bases, of which the last wins",
      ".js",
      {
        "tsconfig.json": { extends: ["./a", "./b.json"] },
        "a.json": options({ module: "esnext" }),
        "b.json": NODE,
      },
    ],
    [
      "a base in a package",
      ".js",
      {
        "tsconfig.json": { extends: "@acme/base/node.json" },
        "node_modules/@acme/base/package.json": {},
        "node_modules/@acme/base/node.json": NODE,
      },
    ],
    [
      "the referenced project that includes them",
      ".js",
      {
        "tsconfig.json": { files: [], references: [{ path: "./web" }, { path: "./tsconfig.node.json" }] },
        "web/tsconfig.json": { ...BUNDLER, references: [{ path: ".." }] },
        "tsconfig.node.json": { ...NODE, include: ["generated", "executors"] },
      },
    ],
    [
      "a solution that includes them nowhere",
      ".js",
      {
        "tsconfig.json": { files: [], references: [{ path: "./app.json" }] },
        "app.json": { ...NODE, include: ["src"] },
      },
    ],
    [
      "importExtension, even beside a broken tsconfig",
      ".ts",
      { "toolc.yaml": { importExtension: "ts" }, "tsconfig.json": "{" },
    ],
  ])("suit %s", async (_, ending, files) => {
    const root = project(files);
    expect((await generate({ root })).diagnostics).toEqual([]);
    expect(endingsIn(root)).toEqual([ending]);
  });

  test("are loaded in the same way whatever importExtension says", async () => {
    const root = project({
      "toolc.yaml": { importExtension: "js" },
      "tsconfig.json": NODE,
      ...using("jest"),
    });
    await generate({ root });
    expect(readFileSync(join(root, "generated/index.ts"), "utf8")).toContain('require("./tools/ping.js")');
  });

  test("follow the nearest settings above each folder, even outside the project", async () => {
    const outer = tempDirectory();
    const root = join(outer, "tools");
    writeFiles(outer, { "tsconfig.json": NEXT });
    writeFiles(root, { ...PING, "toolc.yaml": { executors: "api/executors" }, "api/tsconfig.json": NODE });
    await generate({ root });
    expect([endingsIn(join(root, "generated")), endingsIn(join(root, "api"))]).toEqual([[""], [".js"]]);
  });

  test.each([
    [
      "bad syntax",
      { "tsconfig.json": '{\n"compilerOptions": {}\n"files": [] }' },
      "tsconfig.json",
      3,
      "comma expected",
    ],
    [
      "bad syntax in a base",
      { "tsconfig.json": { extends: "./base" }, "base.json": "{\n oops }" },
      "base.json",
      2,
      "invalid symbol",
    ],
    [
      "a missing base",
      { "tsconfig.json": { files: [], extends: "@acme/base" } },
      "tsconfig.json",
      3,
      "@acme/base",
    ],
    [
      "a missing base after a sound one",
      { "tsconfig.json": { extends: ["./gone", "./a"] }, "a.json": { extends: "./b" }, "b.json": {} },
      "tsconfig.json",
      3,
      "./gone",
    ],
    ["a circle", { "tsconfig.json": { extends: "./tsconfig.json" } }, "tsconfig.json", 2, "Circularity"],
    [
      "a value of the wrong type",
      { "tsconfig.json": options({ module: 1 }) },
      "tsconfig.json",
      3,
      "`compilerOptions.module`",
    ],
    ["a reference with no path", { "tsconfig.json": { references: ["./a"] } }, "tsconfig.json", 3, "`path`"],
    [
      "a misspelt value",
      { "tsconfig.json": options({ module: "nodenext " }) },
      "tsconfig.json",
      3,
      "`module`",
    ],
  ])("are not guessed from a tsconfig with %s", async (_, files, file, line, words) => {
    const root = project(files);
    expect((await generate({ root })).diagnostics).toMatchObject([
      { code: "invalid-tsconfig", file, line, message: expect.stringContaining(words) },
    ]);
    expect(existsSync(join(root, "generated"))).toBe(false);
  });
});

describe("a change of tsconfig", () => {
  test("is seen through the cache, and changes only the executors' own specifiers", async () => {
    const root = project({ "tsconfig.json": NODE, "contracts/gone.yaml": contract("gone") });
    await generate({ root });
    const helper = (a, b) =>
      `\ufeffimport { ping } from '../ping${a}';\r\nimport "../../db.js";\r\n// from "../ping.js"\r\nexport const later = () => import("${b}");\r\n`;
    writeFiles(root, {
      "executors/shared/index.ts": helper(".js", "../context.js"),
      "tsconfig.json": NEXT,
      "contracts/pong.yaml": contract("pong"),
    });
    rmSync(join(root, "executors/gone.ts"));
    const stale = (await generate({ root, check: true })).diagnostics.map(({ file }) => file);
    expect(stale).toEqual(expect.arrayContaining(["generated/index.ts", "executors/ping.ts"]));

    expect((await generate({ root })).diagnostics).toMatchObject([
      {
        code: "imports-rewritten",
        message: expect.stringMatching(/no extension, because .*Next\.js/),
        remedy: expect.stringContaining("importExtension"),
      },
    ]);
    const fresh = project({
      "tsconfig.json": NEXT,
      "contracts/gone.yaml": contract("gone"),
      "contracts/pong.yaml": contract("pong"),
    });
    await generate({ root: fresh });
    expect(readFiles(join(root, "generated"))).toEqual(readFiles(join(fresh, "generated")));
    expect(readFiles(join(root, "executors"))).toEqual({
      ...readFiles(join(fresh, "executors")),
      "shared/index.ts": helper("", "../context"),
    });
    expect((await generate({ root, check: true })).changes).toEqual([]);
  });

  test("points no import at another file", async () => {
    const root = project({ "tsconfig.json": NODE });
    await generate({ root });
    const kept = ["./lib.js", "./both.mjs", "./both.js", "./two.mjs", "./two.tsx"]
      .map((path) => `import "${path}";\n`)
      .join("");
    const others = [
      "lib.js",
      "lib/index.ts",
      "both.mjs",
      "both.js",
      "both.ts",
      "two.ts",
      "two.mts",
      "two.tsx",
    ];
    writeFiles(root, {
      ...Object.fromEntries(others.map((path) => [`executors/${path}`, ""])),
      "executors/mix.ts": `${kept}import "./two.js";`,
      "tsconfig.json": NEXT,
    });
    await generate({ root });
    expect(readFileSync(join(root, "executors/mix.ts"), "utf8")).toBe(`${kept}import "./two";`);
  });

  test("is seen by a watch, also in a base that was missing", async () => {
    const root = project({ "tsconfig.json": { extends: "./base.json" } });
    const stop = new AbortController();
    const results = [];
    const watching = watch({ root, signal: stop.signal, onResult: ({ ok }) => results.push(ok) });
    await vi.waitFor(() => expect(results).toEqual([false]), 60_000);
    for (const [base, ending] of [
      [NODE, ".js"],
      [NEXT, ""],
    ]) {
      writeFiles(root, { "base.json": base });
      await vi.waitFor(() => expect(endingsIn(root)).toEqual([ending]), 60_000);
    }
    stop.abort();
    await watching;
  });
});

test("CommonJS output compiles and runs", () => {
  const commonJs = { module: "commonjs", verbatimModuleSyntax: false, noEmit: false, outDir: "out" };
  const root = tempProject({ ...PING, "package.json": {}, "tsconfig.json": options(commonJs) });
  toolc(root, ["generate"]);
  expect(tsc(root, commonJs)).toBe("");
  const script = `require("toolc/runtime").inputSchema(require("./out/generated").tools.ping).then((s) => console.log(s.description))`;
  expect(run(root, process.execPath, ["-e", script]).stdout).toContain("Do one thing.");
});

describe("monorepos", () => {
  test("`executors: false` writes none", async () => {
    const root = project({ "toolc.yaml": { executors: false } });
    const { changes } = await generate({ root });
    expect(new Set(changes.map(({ role }) => role))).toEqual(new Set(["generated"]));
    expect(existsSync(join(root, "executors"))).toBe(false);
  });

  test("`generatedPackage` takes the place of the path, in old executors and new", async () => {
    const root = project({});
    await generate({ root });
    writeFiles(root, {
      "toolc.yaml": { generatedPackage: "@acme/tools" },
      "contracts/pong.yaml": contract("pong"),
    });
    await generate({ root });
    const texts = Object.values(readFiles(join(root, "executors"))).join();
    expect(texts.match(/from "@acme\/tools"/g)).toHaveLength(3);
    expect(texts).not.toContain("../");

    rmSync(join(root, "contracts/pong.yaml"));
    const { diagnostics } = await generate({ root });
    expect(diagnostics.map(({ file }) => file)).toEqual(["executors/index.ts", "executors/pong.ts"]);
  });

  test.each([
    { executors: true },
    { generatedPackage: "../tools" },
    { importExtension: ".js" },
    { tests: "mocha" },
  ])("%j is refused", async (settings) => {
    const { diagnostics } = await generate({ root: project({ "toolc.yaml": settings }) });
    expect(diagnostics).toMatchObject([{ code: "invalid-value", file: "toolc.yaml", line: 2 }]);
  });
});

describe("the runner", () => {
  test.each([
    ["vitest", {}],
    ["@jest/globals", { "package.json": { devDependencies: { jest: "30" } } }],
    ["vitest", { "package.json": { devDependencies: { jest: "30", vitest: "4" } } }],
    ["node:test", { "package.json": { scripts: { test: "tsx --test" } } }],
    ["@jest/globals", { "package.json": { devDependencies: { jest: "30" } }, "generated/package.json": {} }],
    ["node:test", { "package.json": { devDependencies: { jest: "30" } }, "toolc.yaml": { tests: "node" } }],
  ])("is %s with %j", async (runner, files) => {
    const root = project(files);
    await generate({ root });
    expect(readFileSync(join(root, "generated/contracts.test.ts"), "utf8")).toContain(
      `test } from "${runner}"`,
    );
  });

  test.each([
    ["ts-jest", true],
    ["ts-jest/presets/default-esm", false],
  ])("can be jest with the preset %s, in any environment", async (preset, requires) => {
    const root = project(using("jest", { jest: { preset } }));
    await generate({ root });
    const file = join(root, "generated/contracts.test.ts");
    const text = readFileSync(file, "utf8");
    expect(text).toMatch(/^\/\*\* @jest-environment node \*\/\n/);
    expect(/require\(|__filename/.test(text)).toBe(requires);

    writeFiles(root, { "toolc.yaml": { tests: false } });
    await generate({ root });
    expect(existsSync(file)).toBe(false);
  });

  test.each(["module", "commonjs"])("can be node:test, through tsx, in a package of type %s", (type) => {
    const root = tempProject(
      {
        ...PING,
        "package.json": { type },
        "toolc.yaml": { tests: "node", providers: ["mcp"], executors: false },
        "sandboxes/index.ts": `
          export const executors = { ping: { run: (_, ctx) => ctx.context.push(1) } };
          export const sandboxes = { ping: { setUp: () => [], snapshot: (world) => world, succeeds: [{ input: {} }] } };`,
      },
      ["tsx"],
    );
    toolc(root, ["generate"]);
    const args = ["--import", "tsx", "--test", "--test-reporter=tap", "generated/contracts.test.ts"];
    const { stdout } = run(root, process.execPath, args);
    expect(stdout).toMatch(/ {2}ok \d+ - succeeds, with an output/);
    expect(stdout).toMatch(/not ok \d+ - changes nothing, as it is read-only/);
  });
});
