import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { load } from "js-yaml";
import { generate } from "toolc";
import { createGateway, memoryLedger } from "toolc/runtime";
import { toolc } from "../../support/command.js";
import { readText } from "../../support/generated.js";
import { tempProject } from "../../support/project.js";

export const PACKAGES = [
  "ai",
  "zod",
  "@langchain/core",
  "@langchain/langgraph",
  "@openai/agents",
  "@openai/agents-core",
];

/** Runs the real command on a new project. */
export function imported(files, { module = "tools.ts", args = [], packages = PACKAGES } = {}) {
  const root = tempProject(files, packages);
  const again = (...more) => {
    const { status, stdout, stderr } = toolc(root, ["import", module, "--format", "json", ...args, ...more]);
    return { status, stderr, diagnostics: JSON.parse(stdout) };
  };
  const result = again();
  return {
    root,
    ...result,
    again,
    contract: (folder) => load(readText(root, `contracts/${folder}/v1.yaml`)),
    /** All that was reported of a tool, as one text. */
    said: (name) =>
      result.diagnostics
        .filter(({ message }) => message.startsWith(`${name} `))
        .map(({ severity, code, message }) => `${severity} ${code}: ${message}`)
        .join("\n"),
  };
}

/** Generates the project, and makes calls through a gateway with its own executors. */
export async function connect(root) {
  const { diagnostics, ok } = await generate({ root });
  if (!ok) throw new Error(JSON.stringify(diagnostics));
  const open = (path) => import(pathToFileURL(join(root, path)).href);
  const [{ tools }, { executors }] = await Promise.all([
    open("generated/index.ts"),
    open("executors/index.ts"),
  ]);
  return async (tool, input, context = {}) => {
    const errors = [];
    const progress = [];
    const gateway = createGateway({
      tools,
      executors,
      authorize: () => "allow",
      ledger: memoryLedger(),
      onError: (error) => errors.push(error),
    });
    const seen = [];
    const task = await gateway.task({
      provider: "openai",
      conversation: "c1",
      id: "t1",
      principal: { id: "me" },
      context: { seen, ...context },
    });
    const call = await task.call(
      { id: "call_1", name: tool, arguments: JSON.stringify(input) },
      { onProgress: (step) => progress.push(step) },
    );
    return { ...call, seen, errors, progress };
  };
}
