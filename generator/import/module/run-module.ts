import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { findUp } from "../../config/find-up.js";
import { tsconfigFor } from "../../config/tsconfig.js";
import type { Sources } from "../../load/sources.js";
import type { Inspection } from "./inspection.js";

const TIME_LIMIT_MS = 60_000;
const PRINTED_CHARACTERS = 400;

/**
 * Runs a module in a process of its own, and returns the tools that it exports. There it may print, exit or keep
 * a server open without harm to the command. `executorsAreEsm` decides how a CommonJS module's exports are reached.
 */
export async function runModule(
  sources: Sources,
  file: string,
  executorsAreEsm: boolean,
  timeLimitMs = TIME_LIMIT_MS,
): Promise<Inspection> {
  const script = join(
    createRequire(import.meta.url).resolve("toolc/package.json"),
    "../dist/inspect-module.js",
  );
  const folder = mkdtempSync(join(tmpdir(), "toolc-module-"));
  const answer = join(folder, "answer.json");
  const args = [resolve(sources.root, file), answer, executorsAreEsm ? "esm" : "commonjs"];
  const child = spawn(process.execPath, ["--experimental-import-meta-resolve", script, ...args], {
    cwd: sources.root,
    // pnpm sets NODE_PATH, through which the module would find packages that its executors cannot import.
    env: { TSX_TSCONFIG_PATH: tsconfigOf(sources, file), ...process.env, NODE_PATH: "" },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: timeLimitMs,
    killSignal: "SIGKILL",
  });
  const cleanUp = (): void => {
    child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true });
  };
  process.once("exit", cleanUp);
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      printed = (printed + text).slice(-PRINTED_CHARACTERS);
    });
  }
  try {
    // Not "close": a program that the module started may hold the pipes open.
    const [code, signal] = await once(child, "exit");
    if (existsSync(answer)) return JSON.parse(readFileSync(answer, "utf8"));
    const ending = child.killed
      ? `It had not finished loading after ${timeLimitMs / 1000} seconds.`
      : `It ended the process (${signal ?? `exit code ${code}`}) before it had finished loading.`;
    const message = printed.trim() ? `${ending} It last printed: ${printed.trim()}` : ending;
    return { failure: { message, stack: "" } };
  } finally {
    child.stdout.destroy();
    child.stderr.destroy();
    process.off("exit", cleanUp);
    cleanUp();
  }
}

/** The one whose `paths` hold for the module. tsx would look only from the current folder, and follow no references. */
function tsconfigOf(sources: Sources, file: string): string | undefined {
  const [nearest] = findUp(sources, posix.dirname(file), ["tsconfig.json"]);
  return nearest && tsconfigFor(sources, nearest, file, [])?.path;
}
