import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Third-party test data lives outside the project. Use `describe.runIf(corpus)` for tests that read it. */
export const corpus = process.env.TOOLC_CORPUS;

export const corpusPath = (...parts) => join(corpus, ...parts);

export const readCorpusJson = (...parts) => JSON.parse(readFileSync(corpusPath(...parts), "utf8"));

export const readCorpusLines = (name) =>
  readFileSync(corpusPath(name), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const corpusServers = () =>
  readdirSync(corpusPath("toolsets"))
    .sort()
    .map((file) => ({
      name: file.replace(/\.json$/, ""),
      path: corpusPath("toolsets", file),
      tools: readCorpusJson("toolsets", file).tools,
    }));
