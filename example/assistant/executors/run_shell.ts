import type { RunShellExecutor } from "../generated/index.js";
import { runCommand } from "./_shared.js";
import type { Context } from "./context.js";

export const runShell: RunShellExecutor<Context> = {
  run: ({ command }, ctx) => runCommand(command, ctx),
};
