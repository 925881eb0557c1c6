// `npm run bench [name...]` runs bench/<name>.ts, or all of them, each in a process of its own.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { installIfNeeded } from "../scripts/npm.js";

const directory = fileURLToPath(new URL(".", import.meta.url));
const available = readdirSync(directory)
  .filter((file) => file.endsWith(".ts"))
  .map((file) => file.slice(0, -".ts".length));
const asked = process.argv.slice(2);

const unknown = asked.find((name) => !available.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". There are: ${available.join(", ")}.`);
  process.exit(2);
}

installIfNeeded(directory);
console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of asked.length > 0 ? asked : available) {
  console.log(`\n# ${name}`);
  const args = ["--expose-gc", "--import", "tsx", `${name}.ts`];
  const { status } = spawnSync(process.execPath, args, { cwd: directory, stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
