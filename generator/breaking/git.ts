import { isUtf8 } from "node:buffer";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UsageError } from "../diagnostics/usage-error.js";

interface Entry {
  path: string;
  id: string;
  isLink: boolean;
}

const ENTRY = /^(\d+) blob (\w+)\t(.*)$/s;
/** No contract is read from these, and git's own checkout would refuse most of them. */
const UNSAFE_PATH = /(^|[/\\])(\.\.?|\.git|node_modules)([/\\]|$)/i;

function git(root: string, args: string[], input?: string): { output: Buffer; failure?: string } {
  const { status, stdout, stderr, error } = spawnSync("git", args, {
    cwd: root,
    input,
    maxBuffer: 2 ** 31 - 1,
  });
  if (error) return { output: Buffer.alloc(0), failure: `git cannot be run (${error.message})` };
  return status === 0
    ? { output: stdout }
    : { output: stdout, failure: String(stderr).trim().split("\n")[0] };
}

function read(root: string, args: string[], input?: string): Buffer {
  const { output, failure } = git(root, args, input);
  if (failure !== undefined) throw new UsageError(`git cannot read the baseline: ${failure}`);
  return output;
}

/** The object that a revision names, or what git says against it: nothing, if there is just no such name. */
export function resolveRevision(root: string, revision: string): { id: string } | { failure: string } {
  const { output, failure } = git(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", revision]);
  const id = String(output).trim();
  return failure === undefined && /^\w+$/.test(id) ? { id } : { failure: failure ?? "" };
}

/** The folder of the repository that had one of these files of the project at a commit, and has it no longer. */
export function formerFolder(root: string, id: string, files: readonly string[]): string | undefined {
  const top = join(root, String(read(root, ["rev-parse", "--show-cdup"])).trim());
  const own = new Set(files);
  for (const path of String(read(root, ["ls-tree", "-r", "-z", "--name-only", "--full-tree", id])).split(
    "\0",
  )) {
    const parts = path.split("/");
    const depth = parts.findIndex((_, index) => own.has(parts.slice(index).join("/")));
    if (depth >= 0 && !existsSync(join(top, path))) return parts.slice(0, depth).join("/");
  }
  return undefined;
}

/**
 * The files that contracts can be made of, as they were in `root` at a commit or, with `isProjectTree`, as they
 * are in that very tree. It answers their texts, and writes into an empty `folder` what only a disk can hold.
 */
export function exportContracts(
  root: string,
  id: string,
  isProjectTree: boolean,
  folder: string,
): Map<string, string> {
  const listing = read(root, ["ls-tree", "-r", "-z", ...(isProjectTree ? ["--full-tree"] : []), id]);
  const entries = String(listing)
    .split("\0")
    .flatMap((line): Entry[] => {
      const [, mode, id = "", path] = ENTRY.exec(line) ?? [];
      return path === undefined || UNSAFE_PATH.test(path) ? [] : [{ path, id, isLink: mode === "120000" }];
    });
  const files = readBlobs(
    root,
    entries.filter(({ path, isLink }) => isLink || /\.ya?ml$/i.test(path)),
  );
  // A project's other JSON can be large, so it is read only if something may lead to it.
  if (files.some(({ bytes, isLink }) => (isLink ? /\.json$/i : /\$ref[^,}]*?\.json/i).test(String(bytes))))
    files.push(
      ...readBlobs(
        root,
        entries.filter(({ path, isLink }) => !isLink && /\.json$/i.test(path)),
      ),
    );

  // A link may lead to any of the others. Bytes that are no text get their error from the loader.
  const hasLinks = files.some(({ isLink }) => isLink);
  const texts = new Map<string, string>();
  const onDisk: typeof files = [];
  for (const file of files) {
    if (hasLinks || !isUtf8(file.bytes)) onDisk.push(file);
    else texts.set(file.path, new TextDecoder().decode(file.bytes));
  }
  for (const { path } of onDisk) mkdirSync(join(folder, dirname(path)), { recursive: true });
  // Links come last, so that nothing is written through one.
  for (const { path, bytes, isLink } of onDisk) if (!isLink) writeFileSync(join(folder, path), bytes);
  for (const { path, bytes, isLink } of onDisk) if (isLink) symlinkSync(bytes, join(folder, path));
  return texts;
}

function readBlobs(root: string, entries: Entry[]): (Entry & { bytes: Buffer })[] {
  const output = read(
    root,
    ["cat-file", "--batch=%(objectsize)"],
    entries.map(({ id }) => `${id}\n`).join(""),
  );
  let offset = 0;
  return entries.map((entry) => {
    const start = output.indexOf("\n", offset) + 1;
    const size = Number(output.toString("latin1", offset, start));
    if (Number.isNaN(size))
      throw new UsageError(`git lacks the content of ${entry.path} in the baseline. Fetch it first.`);
    offset = start + size + 1;
    return { ...entry, bytes: output.subarray(start, start + size) };
  });
}
