import type { JsonObject } from "../../runtime/core/json.js";
import type { Plan, WireShape } from "../../runtime/core/plan.js";
import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import type { Subset } from "./dialects.js";

/** One node as a dialect is shown it. */
export interface Lowered {
  /** Without its description, which `show` adds. */
  schema: JsonObject;
  /** The sentences of its description. */
  notes: string[];
  plan?: Plan | undefined;
  /** What its values look like on the wire. */
  shapes: WireShape[];
  /** How many objects and arrays it nests. */
  depth: number;
}

export interface Site {
  /** How many more objects and arrays may nest here. */
  room: number;
  /** Something above tells an absent field from one that is null, even where null is its default. */
  exact: boolean;
}

/** What the code for one kind of node needs from the pass. */
export interface Lowering {
  readonly document: SchemaDocument;
  readonly subset: Subset;
  lower(schema: Schema, site: Site): Lowered;
  /** Lowers a node to JSON in a string. */
  asText(schema: Schema): Lowered;
  /** A node as JSON Schema, for a description. */
  quote(schema: Schema): string;
}

export function show({ schema, notes }: Lowered): JsonObject {
  if (notes.length === 0) return schema;
  const description = joinSentences(notes);
  // OpenAI refuses anything beside `$ref`.
  return "$ref" in schema ? { anyOf: [schema], description } : { ...schema, description };
}

/** Joins texts, adding a full stop only where another text follows one that lacks it. */
export function joinSentences(texts: readonly string[]): string {
  return texts.reduce((before, text) => {
    const trimmed = before.trimEnd();
    return `${trimmed}${/[.!?:。！？]$|```$/.test(trimmed) ? "" : "."}${trimmed.includes("\n") ? "\n" : " "}${text}`;
  });
}

export function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
}

export function inside(site: Site, levels = 1): Site {
  return { ...site, room: site.room - levels };
}

export function closedObject(properties: [string, JsonObject][], required: string[]): JsonObject {
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required,
    additionalProperties: false,
  };
}

/** Lowers a node as the only key of an object. There must be room for that object. */
export function wrap(lowering: Lowering, key: string, schema: Schema, site: Site, bare?: Lowered): Lowered {
  const value = bare && bare.depth < site.room ? bare : lowering.lower(schema, inside(site));
  return {
    schema: closedObject([[key, show(value)]], [key]),
    notes: [],
    plan: { as: "wrapped", key, ...(value.plan && { value: value.plan }) },
    shapes: [{ type: "object", required: [key], allowed: [key] }],
    depth: value.depth + 1,
  };
}

/** The schema that takes what any of these take. */
export function anyOf(members: JsonObject[], subset: Subset): JsonObject {
  const flat = members.flatMap((member) => {
    const keys = Object.keys(member).join();
    return keys === "anyOf" ? (member.anyOf as JsonObject[]) : [member];
  });
  const distinct = [...new Map(flat.map((member) => [JSON.stringify(member), member])).values()];
  const [first, second] = distinct as [JsonObject, JsonObject?];
  if (!second) return first;
  const isScalar = ["string", "number", "integer", "boolean"].includes(first.type as string) && !first.enum;
  const orNull = distinct.length === 2 && second.type === "null" && !second.description;
  if (subset.typeLists && isScalar && orNull && !first.description)
    return { ...first, type: [first.type as string, "null"] };
  return { anyOf: distinct };
}
