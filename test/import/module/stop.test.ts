import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { isRunning } from "../../mcp-backend/support.js";
import { cli } from "../../support/command.js";
import { tempProject } from "../../support/project.js";

const PATIENT = { timeout: 30_000 };
const HANGS = `import { writeFileSync } from "node:fs";
writeFileSync("pid", String(process.pid));
await new Promise(() => setInterval(() => {}, 1000));`;

test.each([
  ["a module", ["hangs.js"]],
  ["a server", ["--backend", "s", "--", process.execPath, "hangs.js"]],
])("an import that is stopped ends %s that it has started", async (_, args) => {
  const cwd = tempProject({ "hangs.js": HANGS });
  const child = spawn(process.execPath, [cli, "import", ...args], { cwd, stdio: "ignore" });
  const pid = await vi.waitFor(
    () => Number.parseInt(/\d+/.exec(readFileSync(join(cwd, "pid"), "utf8"))[0], 10),
    PATIENT,
  );
  child.kill();
  await once(child, "exit");
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), PATIENT);
});
