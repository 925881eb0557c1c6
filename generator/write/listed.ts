import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { type EmittedFile, emitFile, ownershipMark } from "../emit/file.js";
import type { FileChange } from "./change.js";
import { asEmitted, planOutput } from "./plan.js";

/** Not every format has comments in which a file could say whose it is, so a folder has a list of toolc's. */
const LIST = ".toolc-files";

/** Whether it stays inside its folder, and has only one spelling. */
export function isPlainPath(path: string): boolean {
  return (
    path !== LIST && !/[\\:\p{Cc}]|^#/u.test(path) && path.split("/").every((step) => !/^\.{0,2}$/.test(step))
  );
}

/** A list that was merged or edited may name a folder, or what can be no file. */
function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** The changes to a folder that toolc shares with the user. It reads only the files that it has to do with. */
export function planListed(
  root: string,
  folder: string,
  files: readonly EmittedFile[],
): { changes: FileChange[]; diagnostics: Diagnostic[] } {
  const read = (path: string): string | undefined => {
    const file = join(root, folder, path);
    return statSync(file, { throwIfNoEntry: false }) && readFileSync(file, "utf8");
  };
  const listed = new Set(
    asEmitted(read(LIST) ?? "")
      .split("\n")
      .filter((path) => isPlainPath(path) && isFile(join(root, folder, path))),
  );
  const own = files.filter(({ once }) => !once);
  const texts = new Map(own.map(({ path, text }) => [path, text]));
  const stubs = files.filter(({ once }) => once);
  for (const { path } of stubs) listed.delete(path);

  const existing = new Map<string, string>();
  for (const path of new Set([LIST, ...listed, ...texts.keys()])) {
    const text = read(path);
    if (text !== undefined) existing.set(path, text);
  }
  const list = emitFile(
    LIST,
    [...texts.keys()]
      .sort()
      .map((path) => `${path}\n`)
      .join(""),
    "#",
  );
  const isOurs = (path: string, text: string): boolean =>
    path === LIST || listed.has(path) || text.includes(ownershipMark(path)) || text === texts.get(path);
  const { changes, diagnostics } = planOutput(folder, [...own, list], existing, isOurs);
  const missing = stubs.filter(({ path }) => read(path) === undefined);
  return {
    changes: [
      ...changes,
      ...missing.map(({ path, text }) => ({ folder, path, after: text, role: "executor" as const })),
    ],
    diagnostics,
  };
}
