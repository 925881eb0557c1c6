import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { loadConfig } from "../config/config.js";
import { discoverContracts } from "../load/discover.js";
import { Sources } from "../load/sources.js";
import { type GenerateOptions, type GenerateResult, generateProject } from "./generate.js";
import { openProject } from "./project.js";

const POLL_MS = 200;
/** In a very large project, look less often, so that looking takes at most a twentieth of the time. */
const REST_FACTOR = 20;

export interface WatchOptions extends Omit<GenerateOptions, "check"> {
  /** Ends the watch. */
  signal?: AbortSignal;
  onResult(result: GenerateResult): void;
  /** Gets what a build throws, such as a disk's refusal, and the watch goes on. Without it, the watch rejects. */
  onError?(error: unknown): void;
}

/**
 * Generates now, and again whenever a contract, a file that one refers to, or `toolc.yaml` changes.
 * It polls: file events get lost in containers, on shared drives, and when a folder is replaced.
 */
export async function watch(options: WatchOptions): Promise<void> {
  const root = resolve(options.root ?? ".");
  let filesRead: string[] = [];
  while (!options.signal?.aborted) {
    const configSources = new Sources(root);
    const { contracts } = loadConfig(configSources).config;
    const inputs = (): string[] => [
      ...configSources.filesRead(),
      ...filesRead,
      ...discoverContracts(configSources, contracts).files,
    ];
    // Taken before the build, so that an edit during it is not missed.
    const before = stampsOf(root, inputs());
    try {
      const project = await openProject({ root });
      filesRead = project.sources.filesRead();
      for (const [file, stamp] of stampsOf(
        root,
        filesRead.filter((path) => !before.has(path)),
      ))
        before.set(file, stamp);
      options.onResult(await generateProject(project, options));
    } catch (error) {
      if (!options.onError) throw error;
      options.onError(error);
    }
    await untilChanged(before, () => stampsOf(root, [...before.keys(), ...inputs()]), options.signal);
  }
}

type Stamps = Map<string, string>;

function stampsOf(root: string, files: string[]): Stamps {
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

async function untilChanged(
  before: Stamps,
  look: () => Stamps,
  signal: AbortSignal | undefined,
): Promise<void> {
  for (let rest = POLL_MS; ; ) {
    await setTimeout(rest, undefined, { signal }).catch(() => {});
    const start = performance.now();
    if (signal?.aborted || [...look()].some(([file, stamp]) => before.get(file) !== stamp)) return;
    rest = Math.max(POLL_MS, (performance.now() - start) * REST_FACTOR);
  }
}
