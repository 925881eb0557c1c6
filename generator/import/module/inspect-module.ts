// The program that `runModule` starts. It is the only part of the import that runs the user's code.
import { realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { importUserModule } from "../../load/user-module.js";
import { describeAgentsTool } from "./describe-agents.js";
import { describeAiTool } from "./describe-ai.js";
import { describeLangChainTool } from "./describe-langchain.js";
import { findTools } from "./find-tools.js";
import type { InspectedTool, Inspection, LoadPackage } from "./inspection.js";

const DESCRIBE = { ai: describeAiTool, langchain: describeLangChainTool, agents: describeAgentsTool };

async function inspect(path: string, importer: string): Promise<Inspection> {
  const namespace = await importUserModule(path);
  const require = createRequire(path);
  const commonJs = require.cache[path];
  const isCommonJs = commonJs !== undefined && commonJs.exports === namespace.default;
  // A package's two builds keep their state apart, so it is loaded the way that the module loads it.
  const load: LoadPackage = async (specifier) =>
    isCommonJs ? require(specifier) : import(import.meta.resolve(specifier, pathToFileURL(path).href));
  const asCommonJs = commonJs?.exports?.__esModule && importer === "commonjs";
  const exports = isCommonJs ? (asCommonJs ? commonJs.exports : { default: commonJs.exports }) : namespace;

  const { found, skipped } = findTools(exports, path);
  const tools: InspectedTool[] = [];
  for (const { tool, ...place } of found) {
    try {
      const description = await DESCRIBE[place.framework](tool as never, load);
      // Here, so that one tool's cycle or bigint does not stop the others.
      tools.push(JSON.parse(JSON.stringify({ ...place, ...description })));
    } catch (thrown) {
      skipped.push({
        name: place.name,
        kind: "tool",
        message: `Its schema could not be read: ${messageOf(thrown).replace(/\.?$/, ".")}`,
        remedy: "Give it a schema that can be written as JSON Schema, or write its contract by hand.",
      });
    }
  }
  return { tools, skipped };
}

function messageOf(thrown: unknown): string {
  return String(Object(thrown).message ?? thrown);
}

// A connection that fails in the background says nothing about the tools.
for (const event of ["uncaughtException", "unhandledRejection"])
  process.on(event, (thrown) => console.error(messageOf(thrown)));

// The module must not take these for its own arguments.
const [path = "", answer = "", importer = ""] = process.argv.splice(2);
const inspection = await inspect(realpathSync(path), importer).catch(
  (thrown): Inspection => ({
    failure: { message: `It threw: ${messageOf(thrown)}`, stack: String(Object(thrown).stack) },
  }),
);
writeFileSync(answer, JSON.stringify(inspection));
process.exit(0);
