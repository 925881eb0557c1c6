import { type Json, type JsonObject, pointerTo, setOwn } from "../core/json.js";
import type { ArraySchema, ObjectSchema, Rule, Schema, SchemaDocument, UnionSchema } from "../core/schema.js";
import { limitsOf } from "./describe.js";
import { enumOf, isDecidedByType, rulesOf } from "./schema-tree.js";

export type JsonSchema = JsonObject | boolean;

export interface JsonSchemaOptions {
  /** Whether to write titles, descriptions, defaults and examples. Default: true. */
  annotations?: boolean;
  /** Writes draft 7, which cannot count what a list contains, in place of 2020-12. */
  draft7?: boolean;
  /** Writes a node in another way; answering undefined leaves it to the standard one. */
  node?(schema: Schema): JsonSchema | undefined;
  /** Further annotations for a node. */
  extra?(schema: Schema): JsonObject | undefined;
  /** Rewrites each rule. Rule number n is always `allOf[n]`. */
  rule?(written: JsonObject): JsonObject;
}

/** Writes the normal form as JSON Schema 2020-12, with the definitions that it uses under `$defs`. */
export function toJsonSchema(document: SchemaDocument, options: JsonSchemaOptions = {}): JsonObject {
  const writer = new Writer(options);
  const root = writer.write(document.root);
  const definitions: JsonObject = {};
  for (const name of writer.used)
    setOwn(definitions, name, writer.write(document.definitions?.[name] as Schema));
  const whole = root === true ? {} : root || { not: {} };
  return writer.used.size > 0 ? { ...whole, [writer.shelf]: definitions } : whole;
}

/** Whether a union is written, with its annotations, as one schema that has a list of types. */
export function isListOfTypes(union: UnionSchema): boolean {
  // Clients pass schemas on to providers, some of which refuse a list of types beside an enum.
  return isDecidedByType(union) && !union.branches.some((branch) => branch.description || "enum" in branch);
}

class Writer {
  readonly used = new Set<string>();
  readonly shelf: string;
  readonly #options: JsonSchemaOptions;

  constructor(options: JsonSchemaOptions) {
    this.#options = options;
    this.shelf = options.draft7 ? "definitions" : "$defs";
  }

  write = (schema: Schema): JsonSchema => {
    const written = this.#options.node?.(schema) ?? this.#shape(schema);
    if (written === false || this.#options.annotations === false) return written;
    const { title, description, deprecated, default: fallback, examples } = schema;
    const annotations = Object.entries({ title, description, deprecated, default: fallback, examples });
    return {
      ...(written as JsonObject),
      ...(Object.fromEntries(annotations.filter(([, value]) => value !== undefined)) as JsonObject),
      ...this.#options.extra?.(schema),
    };
  };

  #shape(schema: Schema): JsonSchema {
    if (schema.kind === "any") return {};
    if (schema.kind === "never") return false;
    if (schema.kind === "union") return this.#union(schema);
    if (schema.kind === "ref") {
      this.used.add(schema.name);
      return { $ref: pointerTo(`#/${this.shelf}`, schema.name) };
    }
    const written: JsonObject = {
      type: schema.kind === "number" && schema.integer ? "integer" : schema.kind,
    };
    if ("enum" in schema && schema.enum) written.enum = schema.enum;
    if (schema.kind === "object") this.#addKeys(schema, written);
    if (schema.kind === "array") this.#addItems(schema, written);
    for (const [keyword, value] of limitsOf(schema)) written[keyword] = value;
    const rules = rulesOf(schema).map((rule) => this.#rule(rule));
    if (rules.length > 0) written.allOf = rules.map((rule) => this.#options.rule?.(rule) ?? rule);
    return written;
  }

  #union(union: UnionSchema): JsonObject {
    const branches = union.branches.map(this.write);
    const isMerged = this.#options.annotations === false ? isDecidedByType(union) : isListOfTypes(union);
    if (!isMerged) return { [union.exclusive ? "oneOf" : "anyOf"]: branches };
    const merged: JsonObject = Object.assign({}, ...branches);
    merged.type = branches.map((branch) => (branch as JsonObject).type as Json);
    if (merged.enum) merged.enum = union.branches.flatMap((branch) => enumOf(branch) ?? []);
    return merged;
  }

  #addKeys(schema: ObjectSchema, written: JsonObject): void {
    const { properties, patterns, additional } = schema;
    if (properties.length > 0 || !additional) {
      written.properties = Object.fromEntries(
        properties.map(({ name, schema: field }) => [name, this.write(field)]),
      );
    }
    const required = properties.filter((property) => property.required).map(({ name }) => name);
    if (required.length > 0) written.required = required;
    if (patterns) {
      written.patternProperties = Object.fromEntries(
        patterns.map((entry) => [entry.pattern, this.write(entry.schema)]),
      );
    }
    const others = additional ? this.write(additional) : false;
    written.additionalProperties = others && Object.keys(others).length === 0 ? true : others;
  }

  #addItems(schema: ArraySchema, written: JsonObject): void {
    const isOldTuple = this.#options.draft7 && schema.prefixItems;
    if (schema.prefixItems)
      written[isOldTuple ? "items" : "prefixItems"] = schema.prefixItems.map(this.write);
    written[isOldTuple ? "additionalItems" : "items"] = this.write(schema.items);
  }

  #rule(rule: Rule): JsonObject {
    switch (rule.rule) {
      case "also":
        return { allOf: [this.write(rule.schema)] };
      case "not":
      case "propertyNames":
        return { [rule.rule]: this.write(rule.schema) };
      case "anyOf":
      case "oneOf":
        return { [rule.rule]: rule.schemas.map(this.write) };
      case "if":
        return {
          if: this.write(rule.condition),
          then: this.write(rule.consequent),
          else: this.write(rule.alternative),
        };
      case "contains": {
        if (this.#options.draft7) return rule.min > 0 ? { contains: this.write(rule.schema) } : {};
        const most: JsonObject = rule.max === undefined ? {} : { maxContains: rule.max };
        return { contains: this.write(rule.schema), minContains: rule.min, ...most };
      }
      case "enum":
        return { enum: rule.values };
    }
  }
}
