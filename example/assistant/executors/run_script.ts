import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { RunScriptContext, RunScriptExecutor } from "../generated/index.js";
import { runCommand } from "./_shared.js";
import type { Context } from "./context.js";

export async function scriptsOf({ root }: Context): Promise<Record<string, string>> {
  return JSON.parse(await readFile(join(root, "package.json"), "utf8")).scripts ?? {};
}

export const runScript: RunScriptExecutor<Context> = {
  async run({ script }, ctx: RunScriptContext<Context>) {
    const command = (await scriptsOf(ctx.context))[script];
    return command
      ? runCommand(command, ctx)
      : { exit_code: 1, log: "package.json no longer has this script." };
  },
};
