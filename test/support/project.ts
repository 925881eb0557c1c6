import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

const made = [];
afterAll(() => {
  for (const directory of made) rmSync(directory, { recursive: true, force: true });
});

/** An empty folder, removed when the test file ends. */
export function tempDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "toolc-")));
  made.push(directory);
  return directory;
}

/** Writes `{ path: content }`. Content that is not text or bytes is written as JSON, which is YAML too. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/**
 * Every file under a folder, as `{ path: text }`. Links are not followed, as a recursive `readdirSync`
 * does on newer Nodes: a `tempProject` links to this checkout.
 */
export function readFiles(root) {
  const entries = readdirSync(root, { withFileTypes: true }).flatMap((entry) => {
    const path = join(root, entry.name);
    if (entry.isFile()) return [[entry.name, readFileSync(path, "utf8")]];
    if (!entry.isDirectory()) return [];
    return Object.entries(readFiles(path)).map(([inner, text]) => [`${entry.name}/${inner}`, text]);
  });
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A user's ESM project, with this checkout linked in as `toolc`, and any other `packages` of ours. */
export function tempProject(files = {}, packages = []) {
  const root = tempDirectory();
  writeFiles(root, { "package.json": { type: "module" }, ...files });
  for (const name of ["toolc", "@types/node", ...packages]) {
    const link = join(root, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(name === "toolc" ? repository : join(repository, "node_modules", name), link, "junction");
  }
  return root;
}

/** A small valid contract, for `tempProject({ "contracts/a.yaml": contract("a") })`. */
export const contract = (name, fields = {}) => ({
  name,
  version: 1,
  purpose: "Do one thing.",
  idempotency: "read_only",
  input: { type: "object" },
  ...fields,
});
