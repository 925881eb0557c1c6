import { childOf, isObject, type Json, type JsonObject } from "../../../runtime/core/json.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { KEYWORDS } from "../../schema/keywords.js";
import { asText } from "../as-text.js";
import type { Keywords, Located } from "../tool-list.js";
import { type Description, member, members, referenceOf } from "./description.js";

/** All the schemas that describe one value, as one: itself, what it refers to, and its `allOf`. */
export interface Merged {
  /** The later ones have the last word. */
  parts: Located<JsonObject>[];
  /** The parts that a `$ref` named. */
  named: Located[];
  /** The same wherever the same parts say what the value is, whatever else describes it or leads to them. */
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

const UNIONS = ["oneOf", "anyOf"];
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
    const merged: Merged = {
      parts: [],
      named: [],

      key: "",
      keywords: new Map(),
      fields: new Map(),
      required: new Set(),
      items: [],
      others: [],
      unions: [],
    };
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
      for (const [, part] of members(member({ value, at }, "allOf"))) pending.push(part);
      for (const name of UNIONS) pending.push(...besideNull(member({ value, at }, name)));
    }
    for (const part of merged.parts.reverse()) add(merged, part, this.description);
    merged.key = this.keyOf(merged.parts.filter(tells).map(({ value }) => value));
    return merged;
  }
}

/** The other branch of a union with null, which is no choice of shape. Empty for any other union. */
function besideNull(union: Located | undefined): Located[] {
  if (!Array.isArray(union?.value) || union.value.length !== 2) return [];
  const others = members(union).filter(([, { value }]) => childOf(value, "type") !== "null");
  return others.length === 1 ? others.map(([, branch]) => branch) : [];
}

function tells(part: Located<JsonObject>): boolean {
  return Object.keys(part.value).some((name) => {
    if (UNIONS.includes(name)) return besideNull(member(part, name)).length === 0;
    return name !== "$ref" && name !== "allOf" && (KEYWORDS.get(name)?.about ?? "note") !== "note";
  });
}

function add(merged: Merged, part: Located<JsonObject>, description: Description): void {
  const { keywords, fields, required } = merged;
  for (const [name, value] of Object.entries(part.value)) {
    const held = member(part, name) ?? { value, at: part.at };
    if (name === "properties") {
      // The whole map may be a reference, though the standard has no such thing.
      const reference = referenceOf(held);
      const map = reference ? description.target(reference) : held;
      if ("code" in map) merged.fault = map;
      for (const [field, schema] of "code" in map ? [] : members(map)) {
        fields.set(field, [...(fields.get(field) ?? []), schema]);
        if (childOf(schema.value, "required") === true) required.add(field);
      }
    } else if (name === "required") {
      if (Array.isArray(value)) for (const field of value) required.add(asText(field));
    } else if (name === "items" && isObject(value)) merged.items.push(held);
    else if (name === "additionalProperties" && (value === true || isObject(value))) merged.others.push(held);
    else if (Array.isArray(value) && value.length === 0) continue;
    else if (UNIONS.includes(name) && Array.isArray(value)) {
      if (besideNull(held).length > 0) keywords.set("nullable", { value: true, at: held.at });
      else merged.unions.push({ holder: part, list: held });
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
  const allowed = new Set(earlier);
  const common = later.filter((value) => allowed.has(value));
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
