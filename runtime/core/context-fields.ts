import { type Binding, FROM_CONTEXT } from "./backend.js";
import { type JsonObject, setOwn } from "./json.js";

/** The fields that a backend is sent from `context`, each with its path there. */
export function contextFields(binding: Binding | undefined): [field: string, path: string][] {
  return Object.entries(binding?.fields ?? {}).flatMap(([field, { from }]): [string, string][] =>
    from?.startsWith(FROM_CONTEXT) ? [[field, from.slice(FROM_CONTEXT.length)]] : [],
  );
}

/** Their values. Undefined if there are no such fields. Throws if one has no value. */
export function contextValues(binding: Binding, context: unknown): JsonObject | undefined {
  let values: JsonObject | undefined;
  for (const [field, path] of contextFields(binding)) {
    const value = path.split(".").reduce((part, key) => Object(part)[key], context);
    const isGiven =
      typeof value === "boolean" || Number.isFinite(value) || (typeof value === "string" && value !== "");
    if (!isGiven)
      throw new TypeError(
        `The field ${field} comes from context.${path}, which must be text, a number or a boolean.`,
      );
    values ??= {};
    setOwn(values, field, value as string | number | boolean);
  }
  return values;
}
