import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { indexFilesOf } from "../../core/index-files.js";
import { getOwn, isObject } from "../../core/json.js";
import type { Tools } from "../../core/tool.js";
import { bundleFiles } from "../../gateway/observe/replay/read-bundle.js";
import type { AnyExecutor } from "../../gateway/tools/catalogue.js";
import type { Sandbox } from "./sandbox.js";
import { Untried } from "./subject.js";

/** What a generated test file says of its project. Folders are relative to that file. */
export interface SuiteOptions {
  tools: Tools;
  /** The file's path. */
  from: string;
  /** Absent with `executors: false`. */
  executors?: string;
  sandboxes: string;
  replays: string;
  /** The file's own `import`, which can load TypeScript. */
  load(file: string): Promise<Record<string, unknown>>;
}

/** The user's own files. Importing executors may open connections, so that waits until a test needs one. */
export class ProjectFiles {
  readonly #options: SuiteOptions;
  #executors: Promise<Record<string, unknown> | undefined> | undefined;

  constructor(options: SuiteOptions) {
    this.#options = options;
  }

  path(folder: "executors" | "sandboxes" | "replays"): string {
    return join(dirname(this.#options.from), this.#options[folder] ?? "");
  }

  /** By tool, those that have been filled in. */
  async sandboxes(): Promise<Map<string, Sandbox>> {
    const module = await this.#load("sandboxes");
    if (!module) return new Map();
    const { sandboxes } = module;
    if (!isObject(sandboxes))
      throw new TypeError(`The index of ${this.path("sandboxes")} must export \`sandboxes\`.`);
    const filled = Object.entries(sandboxes).filter(
      ([, sandbox]) => sandbox && !(isObject(sandbox) && sandbox.todo),
    );
    for (const [name, sandbox] of filled) {
      if (!getOwn(this.#options.tools, name))
        throw new TypeError(`There is a sandbox for ${name}, but no such tool.`);
      if (
        !(isObject(sandbox) && typeof sandbox.setUp === "function" && typeof sandbox.snapshot === "function")
      )
        throw new TypeError(`The sandbox of ${name} needs the functions \`setUp\` and \`snapshot\`.`);
    }
    return new Map(filled as [string, Sandbox][]);
  }

  /** One with a `run`. */
  async runnable(name: string): Promise<AnyExecutor> {
    const hasRun = typeof Object(await this.#find(name)).run === "function";
    if (getOwn(this.#options.tools, name)?.backend && !hasRun)
      throw new Untried(`${name} is carried out by its backend, which the generated tests never call`);
    return this.executor(name);
  }

  async #find(name: string): Promise<unknown> {
    this.#executors ??= this.#load("sandboxes").then((module) =>
      module?.executors ? module : this.#load("executors"),
    );
    const executors = (await this.#executors)?.executors;
    return isObject(executors) ? getOwn(executors, name) : undefined;
  }

  /** With a backend, it may hold only converters. */
  async executor(name: string): Promise<AnyExecutor> {
    const executor = await this.#find(name);
    if (executor) return executor as AnyExecutor;
    if (this.#options.executors === undefined)
      throw new Untried(
        `the executor of ${name} is kept elsewhere, and the index of the sandboxes does not export it among \`executors\``,
      );
    throw new TypeError(
      `No executor of ${name} was found. Export \`executors\` from the index of ${this.path("executors")}, or from that of ${this.path("sandboxes")}.`,
    );
  }

  bundles(): string[] {
    const folder = this.path("replays");
    return existsSync(folder) ? bundleFiles(folder) : [];
  }

  /** A folder's index as the test file would import it: a relative path suits both `import` and `require`. */
  index(folder: "executors" | "sandboxes"): string | undefined {
    const path = this.#options[folder];
    if (path === undefined) return undefined;
    return indexFilesOf(path).find((file) => existsSync(join(dirname(this.#options.from), file)));
  }

  async #load(folder: "executors" | "sandboxes"): Promise<Record<string, unknown> | undefined> {
    const file = this.index(folder);
    return file === undefined ? undefined : this.#options.load(file);
  }
}
