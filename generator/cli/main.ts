#!/usr/bin/env node
import { EXIT } from "./command.js";
import { describeFailure } from "./failure.js";
import { runCommand } from "./parser.js";

// A reader such as `head` may close the pipe early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  process.exitCode = await runCommand(process.argv.slice(2));
} catch (error) {
  console.error(describeFailure(error));
  process.exitCode = EXIT.failure;
}
