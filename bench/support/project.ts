import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ListedTool } from "./corpus.js";
import { CLI, measureProcess } from "./process.js";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const CACHE = "node_modules/.cache/toolc";
export const TOOLC_OUTPUT = ["generated", "executors", CACHE];

/** Works in an empty ESM project that has this checkout as `toolc`, and removes it afterwards. */
export async function inProject<Result>(work: (root: string) => Result | Promise<Result>): Promise<Result> {
  const root = mkdtempSync(join(tmpdir(), "toolc-bench-"));
  try {
    write(root, "package.json", '{ "type": "module" }');
    link(root, "toolc", REPOSITORY);
    return await work(root);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

export function write(root: string, path: string, text: string): void {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}

export function link(root: string, name: string, target: string): void {
  const path = join(root, "node_modules", name);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path, "junction");
}

export function remove(root: string, paths: string[]): void {
  for (const path of paths) rmSync(join(root, path), { recursive: true, force: true });
}

/** Leaves the list behind as tools.json. */
export function importTools(root: string, tools: ListedTool[]): void {
  write(root, "tools.json", JSON.stringify({ tools }));
  measureProcess(root, [CLI, "import", "tools.json"]);
}

let edits = 0;

/** Gives the first tool a timeout that it has not had before. */
export function editOneContract(root: string): void {
  const folder = readdirSync(join(root, "contracts")).find((name) => !name.startsWith("_"));
  const path = `contracts/${folder}/v1.yaml`;
  const text = readFileSync(join(root, path), "utf8").replace(/^timeout:.*\n/m, "");
  write(root, path, `${text}timeout: ${1000 + ++edits}ms\n`);
}
