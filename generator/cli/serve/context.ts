import { FROM_CONTEXT } from "../../../runtime/core/backend.js";
import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../../../runtime/core/json.js";
import { contextValues } from "../../../runtime/gateway/tools/backends.js";
import type { PlainTool } from "../../compile/live-tool.js";
import { UsageError } from "../../diagnostics/usage-error.js";

/** `under` with these values. A dot in a name leads into an object, as it does in a contract's `from`. */
export function withValues(under: JsonObject, values: Iterable<[path: string, value: Json]>): JsonObject {
  const context = structuredClone(under);
  const set = (object: JsonObject, [key = "", ...rest]: string[], value: Json): void => {
    const present = getOwn(object, key);
    const inner = isObject(present) ? present : {};
    if (rest.length > 0) set(inner, rest, value);
    else if (isObject(value)) for (const [name, part] of Object.entries(value)) set(inner, [name], part);
    setOwn(object, key, rest.length > 0 || isObject(value) ? inner : value);
  };
  for (const [path, value] of values) set(context, path.split("."), value);
  return context;
}

export function parseContext(pairs: readonly string[]): JsonObject {
  const values = pairs.map((pair): [string, string] => {
    const [, path, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!path || !value)
      throw new UsageError("--context takes name=value, such as --context account_id=acc_7.");
    return [path, value];
  });
  return withValues({}, values);
}

/** The first path that one of these tools takes from the context, and that this context has no value for. */
export function findLacking(
  tools: readonly PlainTool[],
  context: JsonObject,
): { tool: string; path: string } | undefined {
  for (const { entry, policy } of tools) {
    for (const [field, binding] of Object.entries(policy.backend?.fields ?? {})) {
      try {
        contextValues({ name: entry.name, fields: { [field]: binding } }, context);
      } catch {
        return { tool: entry.name, path: String(binding.from).slice(FROM_CONTEXT.length) };
      }
    }
  }
  return undefined;
}
