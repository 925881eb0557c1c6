import { posix } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { type EmittedFile, ownershipMark } from "../emit/file.js";
import { foldCase } from "../ir/check-versions.js";
import { type FileChange, kindOf } from "./change.js";

/** Compares what was emitted with what the generated folder holds. A file in the way is an error. */
export function planOutput(
  folder: string,
  files: EmittedFile[],
  existing: Map<string, string>,
  isOwn = (path: string, text: string): boolean => text.includes(ownershipMark(path)),
): { changes: FileChange[]; diagnostics: Diagnostic[] } {
  const emitted = new Map(files.map(({ path, text }) => [path, text]));
  const wanted = new Set(files.map(({ path }) => foldCase(path)));
  const changes: FileChange[] = [];
  const diagnostics: Diagnostic[] = [];

  // Leftovers go first: after a change of letter case, the old name and the new may be one file.
  for (const [path, before] of existing) {
    const isOurs = isOwn(path, before);
    if (isOurs && !emitted.has(path)) changes.push({ folder, path, before });
    if (!isOurs && before !== "" && wanted.has(foldCase(path))) diagnostics.push(inTheWay(folder, path));
  }
  for (const [path, after] of emitted) {
    const before = existing.get(path);
    if (before === undefined || asEmitted(before) !== asEmitted(after))
      changes.push({ folder, path, before, after });
  }
  return { changes, diagnostics };
}

/** Git may check files out with CRLF. */
export function asEmitted(text: string): string {
  return text.includes("\r") ? text.replaceAll("\r\n", "\n") : text;
}

function inTheWay(folder: string, path: string): Diagnostic {
  return fileError(folder, path, {
    code: "output-in-the-way",
    message: "Generated code belongs here, but toolc did not write this file.",
    remedy: "Move or delete the file, or give the output another folder in toolc.yaml.",
  });
}

const STALE = {
  missing: { code: "output-missing", message: "This file is missing." },
  changed: { code: "output-changed", message: "This file is out of date, or was changed by hand." },
  leftover: { code: "output-leftover", message: "This file is left over: no contract gives it any more." },
};

/** What `--check` says of a change that it did not make. */
export function reportChange(change: FileChange): Diagnostic {
  const remedy = "Run `toolc generate`, and commit the result.";
  return fileError(change.folder, change.path, { ...STALE[kindOf(change)], remedy });
}

function fileError(
  folder: string,
  path: string,
  statement: Pick<Diagnostic, "code" | "message" | "remedy">,
): Diagnostic {
  return {
    ...statement,
    severity: "error",
    file: posix.join(folder, path),
    line: 1,
    column: 1,
    sourceLine: "",
  };
}
