import { childOf, isObject, type Json, type JsonObject } from "../../../runtime/core/json.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { KEYWORDS } from "../../schema/keywords.js";
import type { Keywords, Located } from "../tool-list.js";
import { type Description, member, members, referenceOf } from "./description.js";

/** All the schemas that describe one value, as one: itself, what it refers to, and its `allOf`. */
export interface Merged {
  /** The later ones have the last word. */
  parts: Located<JsonObject>[];
  /** The parts that a `$ref` named. */
  named: Located[];
  /** The parts that say what the value is, and do not only describe it or lead to others. */
  telling: Json[];
  /** The same for the same telling parts. */
  key: string;
  /** All but those below. */
  keywords: Keywords;
  fields: Map<string, Located[]>;
  required: Set<string>;
  items: Located[];
  /** What `additionalProperties` says, where that is not `false`. */
  others: Located[];
  /** The parts that have `oneOf` or `anyOf`, each with that list. */
  unions: { holder: Located; list: Located }[];
  /** A reference that cannot be followed. */
  fault?: Finding;
  refusesAll?: true;
}

const LOWER_BOUND = /^min(imum|Length|Items|Properties)$/;
const UPPER_BOUND = /^max(imum|Length|Items|Properties)$/;

export class Merger {
  private readonly ids = new Map<Json, number>();
  private readonly known = new Map<string, Merged>();

  constructor(readonly description: Description) {}

  merge(schemas: readonly Located[]): Merged {
    const key = this.keyOf(schemas.map(({ value }) => value));
    const merged = this.known.get(key) ?? this.build(schemas);
    this.known.set(key, merged);
    return merged;
  }

  private keyOf(values: readonly Json[]): string {
    for (const value of values) if (!this.ids.has(value)) this.ids.set(value, this.ids.size);
    return values.map((value) => this.ids.get(value)).join();
  }

  private build(schemas: readonly Located[]): Merged {
    const merged: Merged = { parts: [], named: [], telling: [], key: "", keywords: new Map(), fields: new Map(), required: new Set(), items: [], others: [], unions: [] };
    const seen = new Set<Json>();
    // A stack of its own, since a chain of references may be of any length.
    for (const pending = [...schemas]; pending.length > 0; ) {
      const { value, at } = pending.pop() as Located;
      if (value === false) merged.refusesAll = true;
      if (!isObject(value) || seen.has(value)) continue;
      seen.add(value);
      merged.parts.push({ value, at });
      const reference = referenceOf({ value, at });
      const target = reference && this.description.target(reference);
      if (target && "code" in target) merged.fault = target;
      else if (target) {
        merged.named.push(target);
        pending.push(target);
      }
      pending.push(...members(member({ value, at }, "allOf")).map(([, part]) => part));
    }
    for (const part of merged.parts.reverse()) add(merged, part);
    merged.telling = merged.parts.map(({ value }) => value).filter(tells);
    merged.key = this.keyOf(merged.telling);
    return merged;
  }
}

function tells(schema: JsonObject): boolean {
  return Object.keys(schema).some(
    (name) => name !== "$ref" && name !== "allOf" && (KEYWORDS.get(name)?.about ?? "note") !== "note",
  );
}

function add(merged: Merged, part: Located<JsonObject>): void {
  const { keywords, fields, required } = merged;
  for (const [name, value] of Object.entries(part.value)) {
    const held = member(part, name) ?? { value, at: part.at };
    if (name === "properties") {
      for (const [field, schema] of members(held)) {
        fields.set(field, [...(fields.get(field) ?? []), schema]);
        if (childOf(schema.value, "required") === true) required.add(field);
      }
    } else if (name === "required") {
      if (Array.isArray(value)) for (const field of value) required.add(String(field));
    } else if (name === "items" && isObject(value)) merged.items.push(held);
    else if (name === "additionalProperties" && (value === true || isObject(value))) merged.others.push(held);
    else if ((name === "oneOf" || name === "anyOf") && Array.isArray(value)) {
      if (value.length > 0) merged.unions.push({ holder: part, list: held });
    } else if (name !== "$ref" && name !== "allOf") {
      const earlier = keywords.get(name);
      keywords.set(name, earlier ? { value: both(name, earlier.value, value), at: held.at } : held);
    }
  }
}

/** Where two parts cannot both hold, the later is what its author meant. */
function both(name: string, earlier: Json, later: Json): Json {
  if (typeof earlier === "number" && typeof later === "number") {
    if (LOWER_BOUND.test(name)) return Math.max(earlier, later);
    if (UPPER_BOUND.test(name)) return Math.min(earlier, later);
  }
  if (name !== "enum" || !Array.isArray(earlier) || !Array.isArray(later)) return later;
  const common = later.filter((value) => earlier.includes(value));
  return common.length > 0 ? common : later;
}

export function said({ keywords }: Merged, name: string): Json | undefined {
  return keywords.get(name)?.value;
}

/** Its type other than null, as written or as its keywords imply. */
export function typeOf(merged: Merged): Json | undefined {
  const written = [said(merged, "type") ?? []].flat().find((type) => type !== "null");
  if (written !== undefined) return written;
  if (merged.fields.size > 0 || merged.others.length > 0) return "object";
  return merged.items.length > 0 ? "array" : undefined;
}

/** The values that it allows, where it lists them. */
export function listedValues(merged: Merged): Json[] | undefined {
  const [only, listed] = [said(merged, "const"), said(merged, "enum")];
  return only !== undefined ? [only] : Array.isArray(listed) ? listed : undefined;
}
