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

function reachedFrom(file, texts = new Map()) {
  if (texts.has(file)) return texts;
  texts.set(file, readFileSync(file, "utf8"));
  for (const [, path] of texts.get(file).matchAll(/(?:from |import ?\(?)"(\.[^"]+\.js)"/g))
    reachedFrom(join(dirname(file), path), texts);
  return texts;
}

it.each(["runtime", "testing", "postgres", "mcp", "ai"])("keeps the compiler out of toolc/%s", (entry) => {
  const modules = [...reachedFrom(join(dist, `${entry}.js`)).values()].flatMap(modulesIn);
  expect(modules.some((path) => path.startsWith("runtime/"))).toBe(true);
  expect(modules.filter((path) => /^(generator|templates)\//.test(path))).toEqual([]);
  // The second makes up texts for a pattern, in tests and in masks.
  const allowed = ["ajv-formats", "@eslint-community/regexpp"];
  expect([...librariesAmong(modules)].filter((name) => !allowed.includes(name))).toEqual([]);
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
