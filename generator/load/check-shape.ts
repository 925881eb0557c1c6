import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  jsonType,
  pointerKeys,
  setOwn,
} from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { nearest } from "../../runtime/values/nearest.js";
import { formatPlace } from "../../runtime/values/path.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, onKey, suggest } from "../diagnostics/finding.js";
import { readPlain } from "./build-value.js";

/** The part of JSON Schema in which toolc's own formats are written, for editors and for `checkShape` alike. */
export interface Shape {
  description?: string;
  type?: string | string[];
  enum?: readonly Json[];
  /** Branches differ in type. */
  anyOf?: Shape[];
  properties?: Record<string, Shape>;
  /** Each pattern is `^` and a prefix. */
  patternProperties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: Shape | boolean;
  propertyNames?: Shape;
  minProperties?: number;
  items?: Shape;
  minItems?: number;
  uniqueItems?: boolean;
  pattern?: string;
  /** Completes "... must be". Editors show it too. */
  patternErrorMessage?: string;
  minimum?: number;
  maximum?: number;
  default?: Json;
  examples?: Json[];
  /** For editors only: what it refers to is checked by another stage. */
  $ref?: string;
}

const NOUNS: Record<string, string> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  null: "null",
};

/**
 * Reports all that is wrong with a value, and returns what is right: a wrong key is left out, a wrong item
 * leaves a hole, and a mapping without a required key is itself wrong, unless it is the whole file.
 */
export function checkShape(shape: Shape, value: Json, at: Origin, findings: Finding[]): unknown {
  const chosen = shape.anyOf ? shape.anyOf.find((branch) => hasType(branch, value)) : shape;
  if (!chosen || !hasType(chosen, value) || !fits(chosen, value)) {
    findings.push(wrongValue(chosen ?? shape, value, at));
    return undefined;
  }
  if (Array.isArray(value)) return checkItems(chosen, value, at, findings);
  return isObject(value) && chosen.type ? checkMembers(chosen, value, at, findings) : value;
}

function hasType({ type }: Shape, value: Json): boolean {
  if (type === undefined) return true;
  return [type]
    .flat()
    .some((name) => (name === "integer" ? Number.isSafeInteger(value) : name === jsonType(value)));
}

function fits(shape: Shape, value: Json): boolean {
  if (shape.enum) return shape.enum.includes(value);
  if (typeof value === "string")
    return shape.pattern === undefined || new RegExp(shape.pattern, "u").test(value);
  if (typeof value === "number")
    return value >= (shape.minimum ?? value) && value <= (shape.maximum ?? value);
  if (Array.isArray(value)) return value.length >= (shape.minItems ?? 0);
  return !isObject(value) || Object.keys(value).length >= (shape.minProperties ?? 0);
}

function checkItems({ items, uniqueItems }: Shape, list: Json[], at: Origin, findings: Finding[]): unknown[] {
  if (!items) return list;
  const seen = new Set<Json>();
  return list.map((item, index) => {
    if (uniqueItems && seen.has(item)) {
      findings.push(
        error("invalid-value", below(at, index), `${nameOf(at)} lists ${show(item)} twice.`, "Remove one."),
      );
      return undefined;
    }
    seen.add(item);
    return checkShape(items, item, below(at, index), findings);
  });
}

function checkMembers(shape: Shape, object: JsonObject, at: Origin, findings: Finding[]): unknown {
  const {
    properties = {},
    patternProperties = {},
    required = [],
    additionalProperties = true,
    propertyNames,
  } = shape;
  const known = Object.keys(properties);
  const sound: Record<string, unknown> = {};
  const misspelt = new Set<string | undefined>();
  for (const [key, value] of Object.entries(object)) {
    const member =
      getOwn(properties, key) ??
      Object.entries(patternProperties).find(([pattern]) => new RegExp(pattern, "u").test(key))?.[1] ??
      additionalProperties;
    if (member === false) {
      misspelt.add(nearest(key, known));
      findings.push(unknownKey(key, value, shape, at));
    } else if (propertyNames && !fits(propertyNames, key)) {
      const remedy = suggest(
        key,
        (propertyNames.enum ?? []).map(String),
        `It must be ${expected(propertyNames)}.`,
      );
      findings.push(
        onKey(error("invalid-value", below(at, key), `\`${key}\` cannot be a key of ${nameOf(at)}.`, remedy)),
      );
    } else {
      const checked = member === true ? value : checkShape(member, value, below(at, key), findings);
      if (checked !== undefined) setOwn(sound, key, checked);
    }
  }
  for (const key of required) {
    if (Object.hasOwn(object, key) || misspelt.has(key)) continue;
    const remedy = `Add \`${key}\`. ${properties[key]?.description ?? ""}`.trimEnd();
    findings.push(onKey(error("missing-key", at, `${nameOf(at)} has no \`${key}\`.`, remedy)));
  }
  return at.pointer === "" || required.every((key) => Object.hasOwn(sound, key)) ? sound : undefined;
}

function unknownKey(key: string, value: Json, shape: Shape, at: Origin): Finding {
  const known = Object.keys(shape.properties ?? {});
  const own = Object.keys(shape.patternProperties ?? {}).map(
    (start) => ` Your own must start with ${start.slice(1)}.`,
  );
  let remedy = suggest(key, known, `The keys here are ${known.join(", ")}.${own.join("")}`);
  if (key.includes("\u00a0")) remedy = "It holds no-break spaces: type ordinary ones.";
  else if (value === null && key.includes(" "))
    remedy = "Inside `{ }`, a comma ends the text before it: put that text in quotes.";
  const where = at.pointer === "" ? "" : ` in ${nameOf(at)}`;
  return onKey(error("unknown-key", below(at, key), `Unknown key \`${key}\`${where}.`, remedy));
}

function wrongValue(shape: Shape, value: Json, at: Origin): Finding {
  const message = `${nameOf(at)} must be ${expected(shape)}, but is ${show(value)}.`;
  return error("invalid-value", at, message, remedyFor(shape, value));
}

function remedyFor(shape: Shape, value: Json): string {
  const example = shape.examples ? `For example: ${JSON.stringify(shape.examples[0])}.` : undefined;
  const otherwise = example ?? shape.description ?? `Write ${expected(shape)}.`;
  if (typeof value === "string" && shape.type === "array")
    return "Write it as a list, with `- ` before each item.";
  if (shape.type === "object" && shape.required?.length && !isObject(value))
    return `Write { ${shape.required.map((key) => `${key}: ...`).join(", ")} }.`;
  if (typeof value === "string" && shape.type !== "string" && hasType(shape, readPlain(value)))
    return "Remove the quotes.";
  if (typeof value === "string") return suggest(value, (shape.enum ?? []).map(String), otherwise);
  if (value === null || shape.enum || example || shape.type !== "string") return otherwise;
  return isObject(value) ? "Put text that holds `: ` in quotes." : "If this is text, put it in quotes.";
}

function expected(shape: Shape): string {
  if (shape.anyOf) return shape.anyOf.map(expected).join(" or ");
  if (shape.enum?.length === 1) return String(shape.enum[0]);
  if (shape.enum) return `one of ${shape.enum.join(", ")}`;
  if (shape.patternErrorMessage) return shape.patternErrorMessage;
  const noun = [shape.type ?? []]
    .flat()
    .map((type) => NOUNS[type])
    .join(" or ");
  if (shape.minItems || shape.minProperties) return `${noun} that is not empty`;
  if (shape.minimum === undefined) return noun;
  return `${noun} from ${shape.minimum}${shape.maximum === undefined ? " up" : ` to ${shape.maximum}`}`;
}

function show(value: Json): string {
  if (typeof value === "string")
    return JSON.stringify(value.length > 60 ? `${value.slice(0, 57)}...` : value);
  if (typeof value !== "object") return typeof value === "number" ? `the number ${value}` : String(value);
  return value === null || Object.keys(value).length === 0 ? "empty" : (NOUNS[jsonType(value)] as string);
}

function nameOf({ pointer }: Origin): string {
  if (pointer === "") return "This file";
  return `\`${formatPlace(pointerKeys(pointer).map((key) => (/^\d+$/.test(key) ? Number(key) : key)))}\``;
}
