import { isObject } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import { PROVIDERS } from "../../core/wire.js";
import { nearest } from "../../values/nearest.js";
import type { GatewayOptions } from "./gateway.js";
import type { TaskOptions, ToolCall } from "./task.js";

// Without types, a slip in an option would quietly switch a safeguard off.

const GATEWAY_OPTIONS = [
  "tools",
  "executors",
  "authorize",
  "ledger",
  "onEvent",
  "onError",
  "describeError",
  "replays",
  "budget",
  "limits",
  "env",
  "prune",
];
const TASK_OPTIONS = [
  "conversation",
  "id",
  "principal",
  "provider",
  "context",
  "signal",
  "tools",
  "newTools",
  "choices",
  "extraTools",
  "strict",
  "policy",
  "known",
  "budget",
  "restart",
  "trace",
];
/** Where providers and frameworks keep a call's arguments. */
const ARGUMENT_ALIASES = ["input", "args", "parameters", "params"];

export function checkGatewayOptions(options: GatewayOptions): void {
  checkOptionNames("createGateway", options, GATEWAY_OPTIONS);
  if (typeof options.authorize !== "function") {
    throw new TypeError('createGateway needs `authorize`: a function that returns "allow", "deny" or "ask".');
  }
  if (typeof options.ledger?.commit !== "function") {
    throw new TypeError(
      "createGateway needs `ledger`: sqliteLedger(path), postgresLedger(url) or memoryLedger().",
    );
  }
  const { tools, executors } = options;
  if (!tools || !Object.values(tools).every((tool) => typeof tool?.load === "function")) {
    throw new TypeError('createGateway needs `tools`: import { tools } from "../generated/index.js".');
  }
  if (!executors && !Object.values(tools).some(({ backend }) => backend)) {
    throw new TypeError(
      'createGateway needs `executors`: import { executors } from "../executors/index.js".',
    );
  }
  for (const name of ["onEvent", "onError", "describeError"] as const) {
    if (options[name] && typeof options[name] !== "function")
      throw new TypeError(`${name} must be a function.`);
  }
  if (options.replays && typeof options.replays !== "string" && typeof options.replays !== "function")
    throw new TypeError("`replays` must be the path of a folder, or a function that takes a bundle.");
}

/** Returns the names of the tools that the task is limited to, if it is. */
export function checkTaskOptions(
  options: TaskOptions,
  allTools: ReadonlyMap<string, Tool>,
): readonly string[] | undefined {
  checkOptionNames("gateway.task", options, TASK_OPTIONS);
  const { conversation, id, principal, provider, extraTools, signal, policy = "auto" } = options;
  for (const [name, value] of [
    ["conversation", conversation],
    ["id", id],
    ["principal.id", principal?.id],
    ["restart", options.restart ?? id],
  ]) {
    if (typeof value !== "string" || value === "")
      throw new TypeError(`A task's ${name} must be a string that is not empty.`);
  }
  if (provider !== undefined && !PROVIDERS.includes(provider)) {
    throw new TypeError(`There is no provider "${provider}". There are: ${PROVIDERS.join(", ")}.`);
  }
  if (policy !== "auto" && policy !== "none" && !Array.isArray(policy?.require)) {
    throw new TypeError('A task\'s policy must be "auto", "none" or { require: [names] }.');
  }
  const tools = options.tools && selectTools(options.tools, allTools);
  if (extraTools && !Array.isArray(extraTools)) throw new TypeError("A task's `extraTools` must be a list.");
  for (const name of ["strict", "newTools"] as const)
    if (typeof (options[name] ?? true) !== "boolean")
      throw new TypeError(`A task's \`${name}\` must be true or false.`);
  if (signal && typeof signal.aborted !== "boolean") {
    throw new TypeError("A task's `signal` must be an AbortSignal, such as `controller.signal`.");
  }
  if (isObject(options.trace))
    checkOptionNames("A task's `trace`", options.trace, ["id", "model", "promptVersion"]);
  const { known = [] } = options;
  const bySource =
    isObject(known) && !(Symbol.iterator in known) && Object.values(known).every(Array.isArray);
  if (!Array.isArray(known) && !bySource) {
    throw new TypeError("A task's `known` must be a list of values, or an object of such lists by source.");
  }
  const required = typeof policy === "object" ? policy.require : [];
  selectTools(required, allTools);
  const left = required.find((name) => tools && !tools.includes(name));
  if (left) throw new TypeError(`The policy requires ${left}, which is not among the task's tools.`);
  return tools;
}

/** The names of the selected tools. Throws for a name or a tag that no tool has. */
export function selectTools(
  selection: NonNullable<TaskOptions["tools"]>,
  allTools: ReadonlyMap<string, Tool>,
): readonly string[] {
  if (Array.isArray(selection)) {
    for (const name of selection) {
      if (allTools.has(name)) continue;
      const renamed = [...allTools.values()].find(({ formerly }) => formerly?.includes(name));
      const meant = renamed?.name ?? nearest(name, allTools.keys());
      throw new TypeError(`There is no tool "${name}".${meant ? ` Did you mean "${meant}"?` : ""}`);
    }
    return selection;
  }
  const { tags } = selection as { tags: unknown };
  if (!Array.isArray(tags))
    throw new TypeError("A task's `tools` must be a list of names, or { tags: [...] }.");
  checkOptionNames("A task's `tools`", selection, ["tags"]);
  const tools = [...allTools.values()];
  const known = new Set(tools.flatMap((tool) => tool.tags ?? []));
  for (const tag of tags) {
    if (known.has(tag)) continue;
    const meant = nearest(String(tag), known);
    throw new TypeError(`No tool has the tag "${tag}".${meant ? ` Did you mean "${meant}"?` : ""}`);
  }
  return tools.filter((tool) => tool.tags?.some((tag) => tags.includes(tag))).map(({ name }) => name);
}

export function checkToolCall(call: ToolCall): void {
  if (typeof call?.id !== "string" || call.id === "" || typeof call.name !== "string") {
    throw new TypeError("task.call needs a `name`, and an `id` that is unique in the task.");
  }
  // Taken for a call without arguments, it would run if none of them is required.
  const alias = call.arguments === undefined && ARGUMENT_ALIASES.find((key) => key in call);
  if (alias) throw new TypeError(`task.call takes a call's arguments as \`arguments\`, not as \`${alias}\`.`);
}

export function checkOptionNames(taker: string, options: unknown, names: readonly string[]): void {
  if (!isObject(options)) throw new TypeError(`${taker} needs an object of options: ${names.join(", ")}.`);
  const unknown = Object.keys(options).find((key) => !names.includes(key));
  if (unknown === undefined) return;
  const meant = nearest(unknown, names);
  const remedy = meant ? `Did you mean \`${meant}\`?` : `It has: ${names.join(", ")}.`;
  throw new TypeError(`${taker} has no option \`${unknown}\`. ${remedy}`);
}
