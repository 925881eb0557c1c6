import { asUuid, type Environment, FROM_UUID } from "../../core/backend.js";
import type { ToolPolicy } from "../../core/contract.js";
import type { ConverterName, Executor } from "../../core/executor.js";
import { checkGeneratedFormat } from "../../core/generated-format.js";
import { getOwn, isObject, type Json } from "../../core/json.js";
import type { Tool, Tools, ToolVersion } from "../../core/tool.js";
import type { Counted } from "../../ledger/counters.js";
import { digest } from "../../ledger/keys.js";
import type { ShownTool } from "../../ledger/records.js";
import { type PathStep, stepsOf } from "../../values/path.js";
import { forEachSchema } from "../../values/schema-tree.js";
import { createValidator, type Validator } from "../../values/validator.js";
import { Backends, backendExecutor } from "./backends.js";

export type AnyExecutor = Executor<unknown, unknown, string>;

export interface LoadedVersion {
  contract: ToolVersion;
  input: Validator;
  output: Validator | undefined;
  key: PathStep[][] | undefined;
}

/** A tool that is ready to be called. */
export interface LoadedTool {
  name: string;
  /** What the ledger knows it by. */
  firstName: string;
  policy: ToolPolicy;
  writes: boolean;
  executor: AnyExecutor;
  /** Oldest first. */
  versions: readonly LoadedVersion[];
  newest: LoadedVersion;
  /** Whether the newest input has an `x-from`. */
  needsSources: boolean;
  /** The parts of its output that some `x-from` names. */
  sources: readonly { path: string; steps: PathStep[] }[];
}

/** The tools of one gateway, each loaded when it is first called. */
export class Catalogue {
  readonly tools: ReadonlyMap<string, Tool>;
  /** The fields with `x-choices`, by the name that their values are given under, each with its tool. */
  readonly choices = new Map<string, string>();
  readonly backends: Backends;
  readonly #executors: Readonly<Record<string, AnyExecutor>>;
  readonly #loaded = new Map<string, LoadedTool>();
  /** Today's names, by former ones. */
  readonly #renamed = new Map<string, string>();

  constructor(
    tools: Tools,
    executors: Readonly<Record<string, AnyExecutor>> = {},
    env: Environment = process.env,
  ) {
    this.tools = new Map(Object.values(tools).map((tool) => [tool.name, tool]));
    this.#executors = executors;
    for (const tool of this.tools.values()) {
      checkGeneratedFormat(tool);
      for (const former of tool.formerly ?? []) this.#renamed.set(former, tool.name);
      for (const field of tool.choices ?? []) this.choices.set(choiceName(tool.name, field), tool.name);
    }
    const withoutRun = [...this.tools.values()].filter(
      ({ name }) => typeof getOwn(executors, name)?.run !== "function",
    );
    const missing = withoutRun.filter(({ backend }) => !backend).map(({ name }) => name);
    if (missing.length > 0) {
      throw new TypeError(
        `executors has no \`run\` for ${missing.join(", ")}. \`toolc generate\` writes the stubs.`,
      );
    }
    this.backends = new Backends(env);
    // Now, so that a missing variable stops the start, and not a call.
    for (const { backend } of withoutRun) if (backend) this.backends.open(backend);
    for (const { name, converters = [] } of this.tools.values()) {
      const absent = converters.find((converter) => !converterOf(getOwn(executors, name) ?? {}, converter));
      if (absent) {
        throw new TypeError(
          `The executor of ${name} has no function \`${absent.join(".")}\`, which a \`convert\` step needs. \`toolc generate\` writes its stub.`,
        );
      }
    }
  }

  /** The name that the ledger knows a tool by. */
  firstName(name: string): string {
    return this.tools.get(name)?.formerly?.[0] ?? name;
  }

  /** Today's name for any that a tool has had. */
  currentName(name: string): string {
    return this.#renamed.get(name) ?? name;
  }

  /** What a version's calls are counted under. Without a provider, nothing was shown, so this process's contract stands. */
  counted({
    tool: name,
    version,
    hash,
    wire,
  }: Pick<ShownTool, "tool" | "version"> & Partial<ShownTool>): Counted {
    const loaded = wire ? undefined : this.loaded(name);
    return {
      tool: this.firstName(name),
      name,
      version,
      hash: loaded ? versionOf(loaded, version)?.contract.hash : hash,
    };
  }

  loaded(name: string): LoadedTool | undefined {
    return this.#loaded.get(name);
  }

  /** Undefined for a tool that this process does not have. */
  async load(name: string): Promise<LoadedTool | undefined> {
    const tool = this.tools.get(name);
    if (!tool || this.#loaded.has(name)) return this.loaded(name);
    const { definition } = await tool.load();
    const { validators } = await definition.loadValidators();
    if (this.#loaded.has(name)) return this.loaded(name);
    const versions = definition.versions.map((contract, index): LoadedVersion => {
      const { input, output } = validators[index] as (typeof validators)[number];
      return {
        contract,
        input: createValidator(contract.input, input),
        output: contract.output && output && createValidator(contract.output, output),
        key: contract.key?.map(stepsOf),
      };
    });
    const newest = versions.at(-1) as LoadedVersion;
    let needsSources = false;
    forEachSchema(newest.contract.input, (schema) => {
      needsSources ||= schema.from !== undefined;
    });
    this.#loaded.set(name, {
      name,
      firstName: this.firstName(name),
      policy: definition.policy,
      writes: definition.policy.idempotency.class !== "read_only",
      executor: this.#executorOf(tool, definition.policy),
      versions,
      newest,
      needsSources,
      sources: (tool.sources ?? []).map((path) => ({ path, steps: stepsOf(path) })),
    });
    return this.loaded(name);
  }

  #executorOf(tool: Tool, policy: ToolPolicy): AnyExecutor {
    const { name, backend } = tool;
    const own = getOwn(this.#executors, name);
    if (typeof own?.run === "function" || !backend || !policy.backend) return own as AnyExecutor;
    const bound = { ...policy, backend: policy.backend, version: newestOf(tool) };
    return backendExecutor(this.backends.open(backend), bound, own);
  }
}

/** A new idempotency key, in the form that the tool's backend takes. The ledger and `reconcile` get that very form. */
export function idempotencyKeyOf({ policy }: LoadedTool, seed: string): string {
  const key = digest("key", seed);
  return Object.values(policy.backend?.fields ?? {}).some(({ from }) => from === FROM_UUID)
    ? asUuid(key)
    : key;
}

export function choiceName(tool: string, field: string): string {
  return `${tool}.${field}`;
}

export function newestOf(tool: Tool): number {
  return tool.versions.at(-1) as number;
}

export function versionOf({ versions }: LoadedTool, version: number): LoadedVersion | undefined {
  return versions.find(({ contract }) => contract.version === version);
}

export function converterOf(
  executor: object,
  [group, version, field]: ConverterName,
): ((value: Json, whole: Json) => unknown) | undefined {
  const versions: unknown = Reflect.get(executor, group);
  const fields = isObject(versions) ? versions[version] : undefined;
  const converter = isObject(fields) ? getOwn(fields, field) : undefined;
  return typeof converter === "function" ? converter.bind(fields) : undefined;
}
