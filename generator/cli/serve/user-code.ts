import { existsSync, readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isObject } from "../../../runtime/core/json.js";
import type { GatewayOptions } from "../../../runtime/gateway/api/index.js";
import type { McpServerOptions } from "../../../runtime/mcp/options.js";
import { nearest } from "../../../runtime/values/nearest.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { importUserModule } from "../../load/user-module.js";

const ENDINGS = ["ts", "mts", "cts", "js", "mjs", "cjs"];
const CODE_FILE = new RegExp(`\\.(${ENDINGS.join("|")})$`);

/** The index that `generate` writes where every tool has a backend. Loading it would only cost time. */
const EMPTY_INDEX = /^(\s|\/\/.*\n|import type [^;]*;)*export const executors(: [\w<>]+)? = \{\s*\};\s*$/;

/** What `serve.ts` may export. */
export type Hooks = Partial<
  Pick<GatewayOptions, "authorize" | "executors" | "onEvent" | "onError" | "describeError"> &
    Pick<McpServerOptions, "context" | "choices">
>;

const isFunction = (value: unknown): boolean => typeof value === "function";
const HOOKS: Record<keyof Hooks, [kind: string, fits: (value: unknown) => boolean]> = {
  authorize: ["a function", isFunction],
  context: ["a function", isFunction],
  choices: ["a function or an object", (value) => isFunction(value) || isObject(value)],
  executors: ["an object", isObject],
  onEvent: ["a function", isFunction],
  onError: ["a function", isFunction],
  describeError: ["a function", isFunction],
};

/** The exports of `serve.ts`, if there is one. Any slip stops the start, since it might allow every call. */
export async function loadHooks(): Promise<Hooks> {
  const files = readdirSync(".").filter((name) => name.replace(CODE_FILE, "/").toLowerCase() === "serve/");
  const [file, other] = files;
  if (file === undefined) return {};
  if (other) throw new UsageError(`There is both a ${file} and a ${other}. Keep one of them.`);
  const exported = await exportsOf(file);
  const names = Object.keys(HOOKS);
  const known = `It may export: ${names.join(", ")}.`;
  if (Object.keys(exported).length === 0) throw new UsageError(`${file} exports nothing. ${known}`);
  for (const [name, value] of Object.entries(exported)) {
    if (!names.includes(name)) {
      const meant = nearest(name, names);
      const remedy = meant ? `Did you mean \`${meant}\`?` : known;
      throw new UsageError(`${file} exports \`${name}\`, which toolc serve does not know. ${remedy}`);
    }
    const [kind, fits] = HOOKS[name as keyof Hooks];
    if (!fits(value)) throw new UsageError(`${file} must export \`${name}\` as ${kind}.`);
  }
  return exported;
}

/** What the folder's index exports as `executors`. */
export async function loadExecutors(folder: string | false): Promise<GatewayOptions["executors"]> {
  if (!folder || !existsSync(folder)) return {};
  const index = ENDINGS.map((ending) => `${folder}/index.${ending}`).find((file) => existsSync(file));
  if (!index && !readdirSync(folder).some((name) => CODE_FILE.test(name))) return {};
  if (index && EMPTY_INDEX.test(readFileSync(index, "utf8").replaceAll("\r", ""))) return {};
  const executors = index && (await exportsOf(index)).executors;
  if (isObject(executors)) return executors as GatewayOptions["executors"];
  // To go on without them would skip the `check` of a tool that has a backend.
  throw new UsageError(
    `${index ?? `${folder}/index.ts`} must export the object \`executors\`. Run \`toolc generate\` to write it, or export \`executors\` from serve.ts.`,
  );
}

async function exportsOf(file: string): Promise<Record<string, unknown>> {
  const module = await importUserModule(resolve(file)).catch((error) => {
    if (/^(ERR_)?MODULE_NOT_FOUND$/.test(error?.code))
      throw new UsageError(
        `${file} could not be loaded. ${error.message}\nInstall it in the project, or correct the import.`,
      );
    // It is the user's own code, and no call has reached it yet.
    throw new UsageError(`${file} could not be loaded:\n${error?.stack ?? error}`);
  });
  return flatten(module);
}

/** A CommonJS module has its exports under `default`, and so has one with `export default { ... }`. */
function flatten(module: Record<string, unknown>): Record<string, unknown> {
  const { default: inner, __esModule: _, "module.exports": __, ...named } = module;
  if (isObject(inner)) return { ...flatten(inner), ...named };
  return "default" in module ? { ...named, default: inner } : named;
}
