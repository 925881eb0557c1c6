#!/usr/bin/env node
import module from "node:module";
import { UsageError } from "../diagnostics/usage-error.js";
import { EXIT } from "./command.js";
import { describeFailure } from "./failure.js";

// From Node 22 on, what V8 compiles of toolc is kept in the temporary folder, and `--check` is to write nothing.
if (!process.argv.includes("--check")) module.enableCompileCache?.();

// A reader such as `head` may close the pipe early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  const { runCommand } = await import("./parser.js");
  process.exitCode = await runCommand(process.argv.slice(2));
} catch (error) {
  // For an option without its value, yargs throws past the parser's `fail`.
  const isUsage = error instanceof Error && error.name === "YError";
  console.error(describeFailure(isUsage ? new UsageError(error.message) : error));
  process.exitCode = EXIT.failure;
}
