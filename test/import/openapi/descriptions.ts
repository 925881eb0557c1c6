import { readdirSync } from "node:fs";
import { corpusPath } from "../../support/corpus.js";

/** The path of each real description. One in many files has a folder, and is the file there that is named for its API. */
export const corpusDescriptions = () =>
  readdirSync(corpusPath("openapi"), { withFileTypes: true }).map((entry) => {
    const path = corpusPath("openapi", entry.name);
    if (!entry.isDirectory()) return path;
    return `${path}/${readdirSync(path).find((name) => name.toLowerCase().startsWith(entry.name))}`;
  });
