import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { getOwn, isObject } from "../../core/json.js";
import type { Tools } from "../../core/tool.js";
import { bundleFiles } from "../../gateway/observe/replay/read-bundle.js";
import type { AnyExecutor } from "../../gateway/tools/catalogue.js";
import type { Sandboxes } from "./sandbox.js";

const EXTENSIONS = ["ts", "mts", "tsx", "js", "mjs"];

/** What a generated test file says of its project. Folders are relative to that file. */
export interface SuiteOptions {
  tools: Tools;
  /** The file's `import.meta.url`. */
  from: string;
  executors: string;
  sandboxes: string;
  replays: string;
  /** The file's own `import`, which can load TypeScript. */
  load(file: string): Promise<Record<string, unknown>>;
}

/** The user's own files. Importing executors may open connections, so that waits until a test needs one. */
export class ProjectFiles {
  readonly #options: SuiteOptions;
  #sandboxModule: Record<string, unknown> = {};
  #executors: Promise<Record<string, unknown> | undefined> | undefined;

  constructor(options: SuiteOptions) {
    this.#options = options;
  }

  path(folder: "executors" | "sandboxes" | "replays"): string {
    return join(dirname(fileURLToPath(this.#options.from)), this.#options[folder]);
  }

  async sandboxes(): Promise<Sandboxes> {
    const module = await this.#load("sandboxes");
    if (!module) return {};
    this.#sandboxModule = module;
    const { sandboxes } = module;
    if (!isObject(sandboxes))
      throw new TypeError(`The index of ${this.path("sandboxes")} must export \`sandboxes\`.`);
    for (const [name, sandbox] of Object.entries(sandboxes)) {
      if (!getOwn(this.#options.tools, name))
        throw new TypeError(`There is a sandbox for ${name}, but no such tool.`);
      if (
        sandbox &&
        !(isObject(sandbox) && typeof sandbox.setUp === "function" && typeof sandbox.snapshot === "function")
      )
        throw new TypeError(`The sandbox of ${name} needs the functions \`setUp\` and \`snapshot\`.`);
    }
    return sandboxes as Sandboxes;
  }

  async executor(name: string): Promise<AnyExecutor> {
    this.#executors ??= this.#sandboxModule.executors
      ? Promise.resolve(this.#sandboxModule)
      : this.#load("executors");
    const executors = (await this.#executors)?.executors;
    const executor = isObject(executors) ? getOwn(executors, name) : undefined;
    if (executor) return executor as AnyExecutor;
    throw new TypeError(
      `No executor of ${name} was found. Export \`executors\` from the index of ${this.path("executors")}, or from that of ${this.path("sandboxes")}.`,
    );
  }

  bundles(): string[] {
    const folder = this.path("replays");
    return existsSync(folder) ? bundleFiles(folder) : [];
  }

  async #load(folder: "executors" | "sandboxes"): Promise<Record<string, unknown> | undefined> {
    const stems = [join(this.path(folder), "index"), this.path(folder)];
    const file = stems
      .flatMap((stem) => EXTENSIONS.map((extension) => `${stem}.${extension}`))
      .find(existsSync);
    return file === undefined ? undefined : this.#options.load(file);
  }
}
