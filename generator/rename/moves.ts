import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import type { Project } from "../compile/project.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { namesOf } from "../emit/names.js";
import { folderFor } from "../import/destination.js";
import type { ToolContracts } from "../ir/contract.js";

/** A file or a folder, and where it goes. Both are relative to the project's root. */
export interface Move {
  from: string;
  to: string;
}

/** The tool's folder and files, where they are named after it. Files come first, and move within their folder. */
export function planMoves({ sources, config, files }: Project, tool: ToolContracts, name: string): Move[] {
  const olds = [tool.name, namesOf(tool.name).stem];
  const wanted = /^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u.test(name) ? name : folderFor(name, new Set());
  const own = tool.versions.map(({ file }) => file);
  const ofFiles = own.flatMap((from) => {
    const base = posix.basename(from);
    const old = olds.find(
      (one) => base.startsWith(one) && /^([._-]v\d+)?\.ya?ml$/i.test(base.slice(one.length)),
    );
    return old ? { from, to: posix.join(posix.dirname(from), wanted + base.slice(old.length)) } : [];
  });
  const ofFolders = [...new Set(own.map(posix.dirname))]
    .filter((folder) => folder !== config.contracts && olds.includes(posix.basename(folder)))
    .filter((folder) => files.every((one) => one.name === tool.name || !one.file.startsWith(`${folder}/`)))
    .map((from) => ({ from, to: posix.join(posix.dirname(from), wanted) }));
  const moves = [...ofFiles, ...ofFolders].filter(({ from, to }) => from !== to);
  for (const { from, to } of moves) {
    const [source, target] = [from, to].map((path) =>
      lstatSync(join(sources.root, path), { throwIfNoEntry: false }),
    );
    // On a disk that ignores case, the two may be one.
    if (target && target.ino !== source?.ino)
      throw new UsageError(`${to} is in the way, so nothing was written. Move or delete it.`);
  }
  return moves;
}

export function movedPath(path: string, moves: readonly Move[]): string {
  return moves.reduce(
    (current, { from, to }) =>
      `${current}/`.startsWith(`${from}/`) ? to + current.slice(from.length) : current,
    path,
  );
}
