import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { playAssistant } from "./demo.js";

const [program, ...flags] = process.argv.slice(2);
console.log("The model's part is scripted. The gateway, the files and the commands are real.");
const root = mkdtempSync(join(tmpdir(), "toolc-assistant-"));
try {
  await playAssistant({ root, browser: program ? [program, ...flags] : undefined }, console.log);
} finally {
  rmSync(root, { recursive: true });
}
