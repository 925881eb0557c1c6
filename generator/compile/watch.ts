import { resolve } from "node:path";
import { loadConfig } from "../config/config.js";
import { readConventions } from "../config/conventions.js";
import { discoverContracts } from "../load/discover.js";
import { Sources } from "../load/sources.js";
import { type GenerateOptions, type GenerateResult, generateProject } from "./generate.js";
import { openProject } from "./project.js";
import { stampsOf, untilChanged } from "./until-changed.js";

export interface WatchOptions extends Omit<GenerateOptions, "check"> {
  /** Ends the watch. */
  signal?: AbortSignal;
  onResult(result: GenerateResult): void;
  /** Gets what a build throws, such as a disk's refusal, and the watch goes on. Without it, the watch rejects. */
  onError?(error: unknown): void;
}

/** Generates now, and again whenever a contract, a file that one refers to, or any settings that it reads change. */
export async function watch(options: WatchOptions): Promise<void> {
  const root = resolve(options.root ?? ".");
  let filesRead: string[] = [];
  while (!options.signal?.aborted) {
    const configSources = new Sources(root);
    const { config } = loadConfig(configSources);
    // Only so that the files which it reads are watched.
    readConventions(configSources, config);
    const inputs = (): string[] => [
      ...configSources.filesRead(),
      ...filesRead,
      ...discoverContracts(configSources, config.contracts).files,
    ];
    // Taken before the build, so that an edit during it is not missed.
    const before = stampsOf(root, inputs());
    try {
      const project = openProject({ root });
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
    await untilChanged(root, before, inputs, options.signal);
  }
}
