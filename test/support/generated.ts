import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./command.js";
import { writeFiles } from "./project.js";

export const readText = (root, path) => readFileSync(join(root, path), "utf8");

/** tsc options under which `evaluate` finds the project's JavaScript. */
export const EMIT = { noEmit: false, outDir: "out", rootDir: "." };

/** Runs the body of an async function under plain Node, with `tools` and `executors` as tsc built them. */
export function evaluate(root, body) {
  const script = `
    import { tools } from "./out/generated/index.js";
    import { executors } from "./out/executors/index.js";
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  writeFiles(root, { "evaluate.js": script });
  const { status, stdout, stderr } = run(root, process.execPath, [
    "--disallow-code-generation-from-strings",
    "evaluate.js",
  ]);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** A body for `evaluate`: loads every tool and its validators, and answers how many there are. */
export const LOAD_ALL = `
  for (const tool of Object.values(tools)) {
    const { definition } = await tool.load();
    const { validators } = await definition.loadValidators();
    if (definition.name !== tool.name || validators.length !== tool.versions.length) throw new Error(tool.name);
    if (typeof executors[tool.name].run !== "function") throw new Error(tool.name);
  }
  return Object.keys(tools).length;`;
