import { isObject, type Json, type JsonObject } from "../../../runtime/core/json.js";
import { nameRepeats, type Part, type Use } from "./repeats.js";

/** Below this, two references and a name save nothing. */
const MIN_BYTES = 120;
/** What is said of one field, and not of its type. */
const ANNOTATIONS = ["title", "description", "deprecated", "default", "examples"];

interface Shape extends Part<Shape> {
  id: number;
  bytes: number;
  schema: JsonObject;
}

/**
 * Moves the parts that a lowered schema repeats to `$defs`. It takes the same values as before, so decoding
 * does not change. `bareReferences` is for a dialect that allows nothing beside `$ref`.
 */
export function shareRepeats(root: JsonObject, bareReferences: boolean): JsonObject {
  const shapes = new Map<string, Shape>();
  const sites = new Map<JsonObject, { shape: Shape; said: JsonObject }>();

  const read = (node: JsonObject): Shape => {
    const { schema, said } = split(node);
    const uses: Use<Shape>[] = [];
    const key = JSON.stringify(
      mapSubschemas(schema, (child, field) => {
        const part = read(child);
        uses.push({ part, field });
        return [part.id, sites.get(child)?.said ?? {}];
      }),
    );
    const bytes = uses.reduce((sum, { part }) => sum + part.bytes, key.length);
    // A list of a shared part, or that part or null, is hardly longer than a reference.
    const isWrapper =
      !schema.properties && uses.filter(({ part }) => part.schema.type !== "null").length === 1;
    const isWorthNaming = bytes >= MIN_BYTES && !isWrapper;
    const shape = shapes.get(key) ?? { id: shapes.size, bytes, schema, uses, isWorthNaming };
    shapes.set(key, shape);
    sites.set(node, { shape, said });
    return shape;
  };

  const names = nameRepeats([{ part: read(root) }], new Set(Object.keys(root.$defs ?? {})));
  if (names.size === 0) return root;
  const write = (node: JsonObject): JsonObject => {
    const { shape, said } = sites.get(node) as { shape: Shape; said: JsonObject };
    if (!names.has(shape)) return mapSubschemas(node, write);
    const reference = { $ref: `#/$defs/${names.get(shape)}` };
    return {
      ...(bareReferences && Object.keys(said).length > 0 ? { anyOf: [reference] } : reference),
      ...said,
    };
  };
  const written = mapSubschemas(root, write);
  const shared = [...names].map(([{ schema }, name]) => [name, mapSubschemas(schema, write)]);
  return { ...written, $defs: { ...(written.$defs as JsonObject), ...Object.fromEntries(shared) } };
}

/** A plain scalar's prose is all that it has to share, so that stays with it. */
function split(node: JsonObject): { schema: JsonObject; said: JsonObject } {
  const hasBulk = ["properties", "items", "anyOf", "oneOf", "enum"].some((keyword) => keyword in node);
  if (!hasBulk) return { schema: node, said: {} };
  const [schema, said]: [JsonObject, JsonObject] = [{}, {}];
  for (const [keyword, value] of Object.entries(node))
    (ANNOTATIONS.includes(keyword) ? said : schema)[keyword] = value;
  return { schema, said };
}

function mapSubschemas(node: JsonObject, change: (child: JsonObject, field?: string) => Json): JsonObject {
  const changed = (child: Json, field?: string): Json => (isObject(child) ? change(child, field) : child);
  const copy = { ...node };
  for (const keyword of ["properties", "$defs"]) {
    const named = node[keyword];
    if (isObject(named))
      copy[keyword] = Object.fromEntries(
        Object.entries(named).map(([name, child]) => [name, changed(child, name)]),
      );
  }
  for (const keyword of ["anyOf", "oneOf", "prefixItems", "items", "additionalProperties"]) {
    const value = node[keyword];
    if (value !== undefined)
      copy[keyword] = Array.isArray(value) ? value.map((child) => changed(child)) : changed(value);
  }
  return copy;
}
