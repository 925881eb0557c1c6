import type { Executors } from "../generated/index.js";
import type { Context } from "./context.js";
import { readFile } from "./read_file.js";
import { runScript } from "./run_script.js";
import { runShell } from "./run_shell.js";
import { takeScreenshot } from "./take_screenshot.js";
import { writeFile } from "./write_file.js";

// This folder is yours. `toolc generate` only adds a stub and an entry for each new tool.
export const executors: Executors<Context> = {
  read_file: readFile,
  run_script: runScript,
  run_shell: runShell,
  take_screenshot: takeScreenshot,
  write_file: writeFile,
};
