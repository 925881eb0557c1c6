import { FROM_CONTEXT } from "../../../runtime/core/backend.js";
import { contextFields, contextValues } from "../../../runtime/core/context-fields.js";
import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../../../runtime/core/json.js";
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

/** The paths that these tools take from the context, and that it has no value for. */
export function lackingIn(
  context: JsonObject,
  tools: readonly PlainTool[],
): { tool: string; path: string }[] {
  return tools.flatMap(({ entry: { name }, policy }) =>
    contextFields(policy.backend).flatMap(([field, path]) => {
      try {
        contextValues({ name, fields: { [field]: { from: FROM_CONTEXT + path } } }, context);
        return [];
      } catch {
        return { tool: name, path };
      }
    }),
  );
}
