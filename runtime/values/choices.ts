import { isObject, type Json, type JsonObject, type Place } from "../core/json.js";
import type { WireTool } from "../core/wire.js";

/** OpenAI's limits for one schema, which are the only ones that a provider states. */
const MAX_ENUM_VALUES = 1000;
const LARGE_ENUM = { values: 250, characters: 15_000 };

/** A tool with the values of its `x-choices` fields written in: as an enum where that is allowed, or else in words. */
export function withChoices(
  wire: WireTool,
  valuesOf: (field: string) => readonly string[] | undefined,
): WireTool {
  let { schema } = wire;
  let room = MAX_ENUM_VALUES - countEnumValues(schema);
  for (const { field, at } of wire.choices ?? []) {
    const values = valuesOf(field);
    if (!values) continue;
    const isEnum = values.length > 0 && values.length < room && !isTooLong(values);
    if (isEnum) room -= values.length + 1;
    schema = changedAt(schema, at, (node) =>
      isEnum ? withEnum(node, values) : withSentence(node, values),
    ) as JsonObject;
  }
  // Anthropic refuses a request with an example that the schema does not allow.
  return { ...wire, schema, examples: undefined };
}

function withEnum(node: JsonObject, values: readonly string[]): JsonObject {
  const { type, ...rest } = node;
  if (!Array.isArray(type)) return { ...node, enum: [...values] };
  // Some providers refuse a list of types beside an enum.
  const { title, description, default: fallback, ...limits } = rest;
  const annotations = JSON.parse(JSON.stringify({ title, description, default: fallback }));
  return { anyOf: [{ type: "string", ...limits, enum: [...values] }, { type: "null" }], ...annotations };
}

function withSentence(node: JsonObject, values: readonly string[]): JsonObject {
  const sentence =
    values.length > 0
      ? `Must be one of: ${JSON.stringify(values).slice(1, -1)}.`
      : "No value is available for this.";
  return { ...node, description: node.description ? `${node.description}\n${sentence}` : sentence };
}

function isTooLong(values: readonly string[]): boolean {
  return values.length > LARGE_ENUM.values && values.join("").length > LARGE_ENUM.characters;
}

function countEnumValues(value: Json): number {
  if (typeof value !== "object" || value === null) return 0;
  const own = isObject(value) && Array.isArray(value.enum) ? value.enum.length : 0;
  return Object.values(value).reduce((sum: number, part) => sum + countEnumValues(part), own);
}

function changedAt(value: Json, [key, ...rest]: Place, change: (node: JsonObject) => JsonObject): Json {
  if (key === undefined) return change(value as JsonObject);
  if (Array.isArray(value))
    return value.with(Number(key), changedAt(value[Number(key)] as Json, rest, change));
  const object = value as JsonObject;
  return { ...object, [key]: changedAt(object[key] as Json, rest, change) };
}
