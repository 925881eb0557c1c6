import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { playDemo } from "./demo.js";

console.log("\nThe model's part is scripted. The gateway, its ledger, the executors and the shop are real.");
const folder = mkdtempSync(join(tmpdir(), "toolc-demo-"));
try {
  await playDemo(folder, console.log);
} finally {
  rmSync(folder, { recursive: true });
}
