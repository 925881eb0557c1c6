import { type FSWatcher, statSync, watch } from "node:fs";
import { join, posix } from "node:path";
import { setTimeout } from "node:timers/promises";

const POLL_MS = 200;
/** In a very large project, look less often, so that looking takes at most a twentieth of the time. */
const REST_FACTOR = 20;
/** An editor saves in several steps. */
const SETTLE_MS = 20;
/** A system has only so many watches, and the user's editor needs some. */
const MAX_WATCHED_FOLDERS = 2000;

export type Stamps = Map<string, string>;

export function stampsOf(root: string, files: string[]): Stamps {
  return new Map([...new Set(files)].map((file) => [file, stampOf(join(root, file))]));
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return "unreadable";
  }
}

/**
 * Waits until a file of `before` differs, or `inputs` lists a new one. It polls, since file events get lost in
 * containers, on shared drives, and when a folder is replaced. An event only makes it look sooner.
 */
export async function untilChanged(
  root: string,
  before: Stamps,
  inputs: () => string[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const differs = (file: string): boolean => before.get(file) !== stampOf(join(root, file));
  const reported = new Set<string>();
  let nap = new AbortController();
  const wake = (): void => nap.abort();
  const watchers = watchFolders(root, [...before.keys()], (file) => {
    reported.add(file);
    wake();
  });
  signal?.addEventListener("abort", wake);
  try {
    for (let rest = POLL_MS; !signal?.aborted; nap = new AbortController()) {
      await setTimeout(rest, undefined, { signal: nap.signal }).catch(() => setTimeout(SETTLE_MS));
      const start = performance.now();
      if ([...reported].some((file) => before.has(file) && differs(file))) return;
      if ([...before.keys()].some(differs) || inputs().some((file) => !before.has(file))) return;
      reported.clear();
      rest = Math.max(POLL_MS, (performance.now() - start) * REST_FACTOR);
    }
  } finally {
    signal?.removeEventListener("abort", wake);
    for (const watcher of watchers) watcher.close();
  }
}

/** Reports YAML and JSON files beside these. A folder that cannot be watched is left to the polling. */
function watchFolders(root: string, files: string[], report: (file: string) => void): FSWatcher[] {
  const folders = [...new Set(files.map(posix.dirname))].slice(0, MAX_WATCHED_FOLDERS);
  return folders.flatMap((folder) => {
    try {
      return watch(join(root, folder), (_event, name) => {
        if (name && /\.(ya?ml|json)$/i.test(name)) report(posix.join(folder, name));
      }).on("error", () => {});
    } catch {
      return [];
    }
  });
}
