import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import "../support/command.js";
import { readFiles, repository } from "../support/project.js";

const dist = join(repository, "dist");

/** The bundler heads each module's code with its path. */
const modulesIn = (text) => [...text.matchAll(/^\/\/#region (.*)$/gm)].map(([, path]) => path);
const librariesAmong = (paths) =>
  new Set(paths.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));

const ANY_IMPORT = /(?:from |import ?\(?)"(\.[^"]+\.js)"/g;
const STATIC_IMPORT = /(?:from|import) "(\.[^"]+\.js)"/g;

function reachedFrom(file, imports = ANY_IMPORT, texts = new Map()) {
  if (texts.has(file)) return texts;
  texts.set(file, readFileSync(file, "utf8"));
  for (const [, path] of texts.get(file).matchAll(imports))
    reachedFrom(join(dirname(file), path), imports, texts);
  return texts;
}

it.each([
  "runtime",
  "testing",
  "ledger",
  "postgres",
  "host",
  "mcp",
  "ai",
  "agents",
  "langchain",
  "http",
  "mcp-client",
])("keeps the compiler out of toolc/%s", (entry) => {
  const modules = [...reachedFrom(join(dist, `${entry}.js`)).values()].flatMap(modulesIn);
  expect(modules.some((path) => path.startsWith("runtime/"))).toBe(true);
  expect(modules.filter((path) => /^(generator|templates)\//.test(path))).toEqual([]);
  // The second parses patterns.
  const allowed = [
    "ajv-formats",
    "@eslint-community/regexpp",
    ...(entry === "mcp" ? ["minisearch", "stemmer"] : []),
  ];
  expect([...librariesAmong(modules)].filter((name) => !allowed.includes(name))).toEqual([]);
});

it("loads no bundled library but the parser of patterns when toolc/runtime is imported", () => {
  const modules = [...reachedFrom(join(dist, "runtime.js"), STATIC_IMPORT).values()].flatMap(modulesIn);
  expect(modules).toContain("runtime/gateway/gateway.ts");
  expect([...librariesAmong(modules)]).toEqual(["@eslint-community/regexpp"]);
});

it("loads the code that prunes only for a gateway that prunes", () => {
  const reached = (imports) =>
    [...reachedFrom(join(dist, "runtime.js"), imports).values()].flatMap(modulesIn);
  expect(reached(ANY_IMPORT)).toContain("runtime/ledger/prune.ts");
  expect(reached(STATIC_IMPORT)).not.toContain("runtime/ledger/prune.ts");
});

it("leaves no `require` in the package, which is ES modules", () => {
  const scripts = Object.entries(readFiles(dist)).filter(([path]) => path.endsWith(".js"));
  expect(scripts.filter(([, text]) => /[=,(] ?require\("/.test(text)).map(([path]) => path)).toEqual([]);
});

it("ships the licence of each library that it bundles", () => {
  const files = readFiles(dist);
  const scripts = Object.keys(files).filter((path) => path.endsWith(".js"));
  const libraries = librariesAmong(scripts.flatMap((path) => modulesIn(files[path])));
  expect([...libraries]).toEqual(
    expect.arrayContaining(["ajv", "handlebars", "json-schema-to-typescript", "yargs"]),
  );
  for (const name of libraries) expect(files["THIRD-PARTY-NOTICES.txt"]).toContain(`\n${name} `);
  expect(files["THIRD-PARTY-NOTICES.txt"]).toContain("Permission is hereby granted");
});
