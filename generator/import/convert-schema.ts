import { unescape as percentDecode } from "node:querystring";
import {
  childOf,
  isObject,
  type Json,
  type JsonObject,
  partAt,
  pointerKeys,
  pointerTo,
  setOwn,
} from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, warning } from "../diagnostics/finding.js";
import { checkEffect } from "../schema/check-effect.js";
import { checkKeyword } from "../schema/check-keyword.js";
import { KEYWORDS } from "../schema/keywords.js";
import { keysAsText } from "./map-keys.js";
import { closeTogether, partsOf, waive } from "./merged-objects.js";
import { allowNull, modernise, take } from "./older-forms.js";
import { dropped } from "./repair.js";
import { isGeneratedTitle, tidy } from "./tidy.js";
import type { Keywords, Located } from "./tool-list.js";

type Role = "input" | "output";

export interface Converted {
  schema: Json;
  /** Where each schema in the result was written. */
  origins: WeakMap<JsonObject, Origin>;
  findings: Finding[];
}

/** These mean nothing once references are rewritten. Definitions come back as they are referred to. */
const NOISE = [
  "$schema",
  "$id",
  "id",
  "$anchor",
  "$defs",
  "definitions",
  "components",
  "propertyOrdering",
  "optional",
  "discriminator",
];
/** A definition, field or item that no rule or union lies around. */
const OWN_PLACE = /^(\/(\$defs|properties)\/[^/]*|\/items|\/additionalProperties)+$/;
/** Without one of these, a schema would describe something else. */
const ESSENTIAL = new Set([
  "type",
  "$ref",
  "$dynamicRef",
  "$recursiveRef",
  "properties",
  "allOf",
  "anyOf",
  "oneOf",
]);

/** A listed schema as JSON Schema 2020-12 that is complete in itself, without the keywords that cannot stand. */
export function convertSchema(root: Located, role: Role): Converted {
  return new Converter(root, role).convert();
}

class Converter {
  private readonly origins = new WeakMap<JsonObject, Origin>();
  private readonly findings: Finding[] = [];
  /** From a pointer into the list to the pointer of the same schema in the result. */
  private readonly moved = new Map<string, string>();
  private readonly references: { schema: JsonObject; reference: Located<string> }[] = [];
  private readonly definitions: JsonObject = {};
  /** Those that describe a value, and do not test it. */
  private readonly describing: JsonObject[] = [];

  constructor(
    private readonly root: Located,
    private readonly role: Role,
  ) {}

  convert(): Converted {
    const schema = this.schema(this.root, "");
    // Converting a definition adds to this list.
    for (const { schema: holder, reference } of this.references) holder.$ref = this.rewrite(reference);
    if (isObject(schema) && Object.keys(this.definitions).length > 0) schema.$defs = this.definitions;
    for (const one of this.describing) this.mendObject(partsOf(one, schema), schema);
    return { schema, origins: this.origins, findings: this.findings };
  }

  /** OpenAPI uses one schema both ways: `required` does not bind a `readOnly` input or a `writeOnly` output. */
  private mendObject(parts: JsonObject[], root: Json): void {
    const { role } = this;
    closeTogether(parts);
    const flag = role === "input" ? "readOnly" : "writeOnly";
    for (const { name, part } of waive(flag, parts, root)) {
      const message = `\`${name}\` is ${flag}, so the contract's ${role} does not require it.`;
      const remedy = `If it must be there, as with Zod's .readonly(), add it to \`required\`. If it never is, remove the field.`;
      const at = below(this.origins.get(part) as Origin, "required");
      this.findings.push(warning("optional-on-import", at, message, remedy));
    }
  }

  private schema({ value, at }: Located, pointer: string): Json {
    this.moved.set(at.pointer, pointer);
    if (!isObject(value)) return value;
    const keywords = modernise({ value, at });
    this.requireDiscriminator(keywords);
    const keys = keywords.get("propertyNames");
    if (keys) keys.value = keysAsText(keys.value, (to) => findTarget(this.root, to, at)?.value) ?? keys.value;
    for (const name of NOISE) keywords.delete(name);
    if (isGeneratedTitle(keywords.get("title")?.value, pointer)) keywords.delete("title");
    if (OWN_PLACE.test(pointer)) impliedType(keywords);
    if (pointer === "" && this.role === "input") objectType(keywords, at);
    const nullable = take(keywords, "nullable")?.value === true && pointer !== "";
    const schema = this.keywords(keywords, at, pointer);
    if (!nullable || allowNull(schema)) return tidy(schema, pointer);
    // What lies below is about to move, so references to it get copies.
    for (const [from, to] of this.moved) if (to.startsWith(`${pointer}/`)) this.moved.delete(from);
    const union: JsonObject = { anyOf: [tidy(schema, pointer), { type: "null" }] };
    for (const name of ["description", "default"].filter((name) => name in schema)) {
      union[name] = schema[name] as Json;
      delete schema[name];
    }
    this.origins.set(union, at);
    return tidy(union, pointer);
  }

  /** A discriminator must be sent, but pydantic leaves one that has a default out of each branch's `required`. */
  private requireDiscriminator(keywords: Keywords): void {
    const discriminator = keywords.get("discriminator");
    const name = childOf(discriminator?.value, "propertyName");
    const branches = (keywords.get("oneOf") ?? keywords.get("anyOf"))?.value;
    if (!discriminator || typeof name !== "string" || !Array.isArray(branches) || keywords.has("required"))
      return;
    const targets = branches.map((branch) => {
      const reference = childOf(branch, "$ref");
      return typeof reference === "string"
        ? findTarget(this.root, reference, discriminator.at)?.value
        : branch;
    });
    const declares = (target?: Json): boolean => childOf(childOf(target, "properties"), name) !== undefined;
    const requires = (target?: Json): boolean => [childOf(target, "required")].flat().includes(name);
    if (targets.every(declares) && !targets.every(requires))
      keywords.set("required", { value: [name], at: discriminator.at });
  }

  private keywords(keywords: Keywords, at: Origin, pointer: string): JsonObject {
    const schema: JsonObject = {};
    this.origins.set(schema, at);
    if (!isInTest(pointer)) this.describing.push(schema);
    requireFlagged(keywords, at);
    const written = Object.fromEntries([...keywords].map(([name, held]) => [name, held.value]));
    for (const [name, held] of keywords) {
      // Another tool's results cannot be vouched for from here.
      const fault =
        name === "x-from"
          ? error("invalid-keyword", held.at, "It names another tool.", "")
          : checkKeyword(name, held.value, held.at);
      const useless = fault ? undefined : checkEffect(name, written, held.at);
      if (fault) this.findings.push(ESSENTIAL.has(name) ? fault : dropped(name, fault));
      else if (useless) this.findings.push(dropped(name, useless));
      else if (KEYWORDS.has(name)) schema[name] = this.held(name, held, pointerTo(pointer, name));
    }
    const reference = keywords.get("$ref") as Located<string>;
    if ("$ref" in schema) this.references.push({ schema, reference });
    return schema;
  }

  private held(name: string, { value, at }: Located, pointer: string): Json {
    const part = (key: string | number): Json =>
      this.schema({ value: childOf(value, key) as Json, at: below(at, key) }, pointerTo(pointer, key));
    switch (KEYWORDS.get(name)?.holds) {
      case "schema":
        return this.schema({ value, at }, pointer);
      case "schemas":
        return (value as Json[]).map((_, index) => part(index));
      case "schema-map":
        return Object.fromEntries(Object.keys(value as JsonObject).map((key) => [key, part(key)]));
      default:
        return structuredClone(value);
    }
  }

  private rewrite({ value: reference, at }: Located<string>): string {
    const target = findTarget(this.root, reference, at);
    if (!target) {
      const message = `The reference ${reference} leads to nothing in this tool's schema.`;
      this.findings.push(error("unresolved-reference", at, message, "Put what it refers to under `$defs`."));
      return reference;
    }
    let pointer = this.moved.get(target.at.pointer);
    // The branches of a union may have been folded into a list of types.
    if (pointer === undefined || /\/anyOf\/\d+$/.test(pointer)) {
      const base = pointerKeys(target.at.pointer).findLast((key) => !/^(\d+|anyOf)$/.test(key)) as string;
      let name = base;
      for (let number = 2; Object.hasOwn(this.definitions, name); number++) name = `${base}${number}`;
      pointer = pointerTo("/$defs", name);
      setOwn(this.definitions, name, this.schema(target, pointer));
    }
    return `#${pointer.replaceAll("%", "%25")}`;
  }
}

/** OpenAPI documents often leave the type to be understood, and a model would then be offered all six. */
function impliedType(keywords: Keywords): void {
  if (["type", "enum", "const", "$ref", "allOf", "anyOf", "oneOf"].some((name) => keywords.has(name))) return;
  const [fields, items] = [keywords.get("properties"), keywords.get("items")];
  if (fields && !items) keywords.set("type", { value: "object", at: fields.at });
  if (items && !fields) keywords.set("type", { value: "array", at: items.at });
}

/** Below these keywords, `required` and closing say nothing of what is sent. A field may have such a name. */
function isInTest(pointer: string): boolean {
  return /\/(not|if|contains)(\/|$)/.test(pointer.replace(/\/(properties|\$defs)\/[^/]*/g, ""));
}

/** Arguments are an object, though Go's pointer to a struct may be null, and Rust's struct of no fields is. */
function objectType(keywords: Keywords, at: Origin): void {
  const type = keywords.get("type");
  const names = [type?.value].flat();
  const isBare = !["type", "$ref", "allOf", "anyOf", "oneOf"].some((name) => keywords.has(name));
  if (isBare || names.includes("object") || type?.value === "null")
    keywords.set("type", { value: "object", at: type?.at ?? at });
}

/** Draft-03, and many lists written by hand, say `required: true` on the property itself. */
function requireFlagged(keywords: Keywords, at: Origin): void {
  if (typeof keywords.get("required")?.value === "boolean") keywords.delete("required");
  const properties = keywords.get("properties")?.value;
  const flagged = Object.keys(isObject(properties) ? properties : {}).filter(
    (name) => childOf(childOf(properties, name), "required") === true,
  );
  const listed = keywords.get("required") ?? { value: [], at };
  if (Array.isArray(listed.value) && listed.value.length + flagged.length > 0)
    keywords.set("required", { value: [...new Set([...listed.value, ...flagged])], at: listed.at });
}

/** Spring AI and others put a parameter's schema in place whole, so its references start from there. */
export function findTarget(root: Located, reference: string, from: Origin): Located | undefined {
  const keys = pointerKeys(from.pointer.slice(root.at.pointer.length));
  let target = findFrom(root, reference);
  while (!target && keys.length > 0 && reference.startsWith("#/")) {
    const value = partAt(root.value, keys);
    if (isObject(value)) target = findFrom({ value, at: below(root.at, ...keys) }, reference);
    keys.pop();
  }
  return target;
}

function findFrom(root: Located, reference: string): Located | undefined {
  const [address = "", ...rest] = reference.split("#");
  const fragment = percentDecode(rest.join("#"));
  const base =
    address === ""
      ? root
      : findNamed(root, (schema) =>
          [schema.$id, schema.id].some((id) => id === address || id === `${address}#`),
        );
  if (!base || fragment === "") return base;
  if (!fragment.startsWith("/")) {
    return findNamed(
      base,
      (schema) => schema.$anchor === fragment || [schema.$id, schema.id].includes(`#${fragment}`),
    );
  }
  const keys = pointerKeys(fragment);
  const value = partAt(base.value, keys);
  return isObject(value) || typeof value === "boolean" ? { value, at: below(base.at, ...keys) } : undefined;
}

function findNamed({ value, at }: Located, isNamed: (schema: JsonObject) => boolean): Located | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (isObject(value) && isNamed(value)) return { value, at };
  for (const [key, child] of Object.entries(value)) {
    const found = findNamed({ value: child, at: below(at, key) }, isNamed);
    if (found) return found;
  }
  return undefined;
}
