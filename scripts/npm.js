import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Installs a package's dependencies, unless each is there in the version that its lock file names. */
export function installIfNeeded(directory) {
  const { packages } = readJson(directory, "package-lock.json");
  const isInstalled = (name) => {
    const path = `node_modules/${name}`;
    if (!existsSync(join(directory, path, "package.json"))) return false;
    return readJson(directory, path, "package.json").version === packages[path].version;
  };
  if (Object.keys({ ...packages[""].dependencies, ...packages[""].devDependencies }).every(isInstalled))
    return;

  console.error("Installing dependencies...");
  // A shell, because npm is a batch file on Windows.
  const command = "npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error";
  const { status } = spawnSync(command, { cwd: directory, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
