import type {
  ArraySchema,
  NumberSchema,
  ObjectSchema,
  Rule,
  Schema,
  SchemaDocument,
  StringSchema,
} from "../../runtime/core/schema.js";
import type { Problem } from "../../runtime/values/problems.js";
import { type Alternative, enumOf, resolve, rulesOf } from "../../runtime/values/schema-tree.js";
import { areDisjoint } from "../schema/disjoint.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import { patternTerm } from "./pattern-term.js";
import {
  ALWAYS,
  above,
  all,
  among,
  format,
  labelOf,
  later,
  multiple,
  NEVER,
  not,
  ofType,
  oneOfValues,
  part,
  pattern,
  repeats,
  type SizedType,
  size,
  some,
  someItems,
  someKey,
  type Term,
  when,
} from "./terms.js";

/** The formats that say no more than a pattern does. */
const FORMAT_AS_PATTERN = new Map([
  ["uuid", "^[0-9a-fA-F]{8}-(?:[0-9a-fA-F]{4}-){3}[0-9a-fA-F]{12}$"],
  ["password", ""],
  ["binary", ""],
]);

/** A node's own limit or rule that is to be left out of its term. */
export type Waiver = Pick<Problem, "schema" | "keyword" | "rule">;

/** Turns the nodes of one document into terms. */
export class Translator {
  readonly document: SchemaDocument;
  /** The same for documents whose recursive parts are. */
  readonly label: string;
  readonly #pruned: boolean;
  readonly #waivers: readonly Waiver[];
  readonly #terms = new Map<Schema, Term>();

  /** `pruned`: the values that fit once their undeclared keys are dropped, as an output's are. */
  constructor(document: SchemaDocument, pruned = false, waivers: readonly Waiver[] = []) {
    this.document = document;
    this.#pruned = pruned;
    this.#waivers = waivers;
    const definitions = document.definitions && withoutAnnotation(document, "origin").definitions;
    this.label = `${pruned} ${waivers.length} ${labelOf(JSON.stringify(definitions ?? {}))}`;
  }

  term = (schema: Schema): Term => {
    const term =
      this.#terms.get(schema) ??
      this.#translate(this.#waivers.filter((one) => one.schema === schema).reduce(waive, schema));
    this.#terms.set(schema, term);
    return term;
  };

  #translate(schema: Schema): Term {
    if (schema.kind === "ref")
      return later(`${this.label} ${schema.name}`, () => this.term(resolve(this.document, schema)));
    if (schema.kind === "union")
      return schema.exclusive ? this.#exactlyOne(schema.branches) : some(schema.branches.map(this.term));
    if (schema.kind === "any") return ALWAYS;
    if (schema.kind === "never") return NEVER;
    const members = enumOf(schema);
    return all([
      ofType(schema.kind),
      members ? oneOfValues(members) : ALWAYS,
      ...this.#limits(schema),
      ...rulesOf(schema).map((rule) => this.#rule(rule)),
    ]);
  }

  #exactlyOne(branches: Schema[]): Term {
    const rivalsOf = (branch: Schema, index: number): Schema[] =>
      branches.filter((other, at) => at !== index && !areDisjoint(this.document, [branch, other]));
    return some(
      branches.map((branch, index) =>
        all([this.term(branch), ...rivalsOf(branch, index).map(this.term).map(not)]),
      ),
    );
  }

  #limits(schema: Alternative): Term[] {
    if (schema.kind === "number") return numberLimits(schema);
    if (schema.kind === "string") return stringLimits(schema);
    if (schema.kind === "array") return this.#items(schema);
    return schema.kind === "object" ? this.#keys(schema) : [];
  }

  #items({ prefixItems = [], items, minItems, maxItems, uniqueItems }: ArraySchema): Term[] {
    return [
      ...prefixItems.map((item, index) => not(part(index, not(this.term(item))))),
      not(someItems(prefixItems.length, 1, not(this.term(items)))),
      sizeBetween("array", minItems, maxItems),
      uniqueItems ? not(repeats()) : ALWAYS,
    ];
  }

  #keys(schema: ObjectSchema): Term[] {
    const { properties, patterns = [], additional, minProperties, maxProperties } = schema;
    const undeclared = undeclaredNames(schema);
    const matched = patterns.map((entry) => pattern(entry.pattern));
    // Where keys are counted, dropping some may break the limit, so nothing is promised.
    const others = additional ? this.term(additional) : this.#pruned && !minProperties ? ALWAYS : NEVER;
    return [
      ...properties.flatMap(({ name, required, schema: field }) => [
        required ? part(name) : ALWAYS,
        not(part(name, not(this.term(field)))),
      ]),
      ...patterns.map((entry) =>
        not(someKey(all([undeclared, pattern(entry.pattern)]), not(this.term(entry.schema)))),
      ),
      not(someKey(all([undeclared, ...matched.map(not)]), not(others))),
      sizeBetween("object", minProperties, maxProperties),
    ];
  }

  #rule(rule: Rule): Term {
    switch (rule.rule) {
      case "also":
        return this.term(rule.schema);
      case "not":
        return not(this.term(rule.schema));
      case "anyOf":
        return some(rule.schemas.map(this.term));
      case "oneOf":
        return this.#exactlyOne(rule.schemas);
      case "if":
        return when(this.term(rule.condition), this.term(rule.consequent), this.term(rule.alternative));
      case "contains": {
        const atLeast = (count: number): Term => someItems(0, count, this.term(rule.schema));
        return all([atLeast(rule.min), rule.max === undefined ? ALWAYS : not(atLeast(rule.max + 1))]);
      }
      case "propertyNames":
        return not(someKey(not(this.term(rule.schema)), ALWAYS));
      case "enum":
        return oneOfValues(rule.values);
    }
  }
}

function waive(schema: Schema, { keyword, rule }: Waiver): Schema {
  const kept = rule ? { rules: rulesOf(schema).filter((other) => other !== rule) } : { [keyword]: undefined };
  return { ...schema, ...kept };
}

export function undeclaredNames({ properties }: ObjectSchema): Term {
  return not(among(properties.map(({ name }) => name)));
}

function sizeBetween(type: SizedType, least = 0, most?: number): Term {
  return all([size(type, least), most === undefined ? ALWAYS : not(size(type, most + 1))]);
}

function numberLimits(schema: NumberSchema): Term[] {
  const given = (limit: number | undefined, term: (limit: number) => Term): Term =>
    limit === undefined ? ALWAYS : term(limit);
  return [
    schema.integer || schema.format?.startsWith("int") ? multiple(1) : ALWAYS,
    schema.format === "int32" ? all([above(-(2 ** 31), true), not(above(2 ** 31, true))]) : ALWAYS,
    given(schema.multipleOf, multiple),
    given(schema.minimum, (bound) => above(bound, true)),
    given(schema.exclusiveMinimum, (bound) => above(bound, false)),
    given(schema.maximum, (bound) => not(above(bound, false))),
    given(schema.exclusiveMaximum, (bound) => not(above(bound, true))),
  ];
}

function stringLimits({ minLength, maxLength, pattern: source, format: name }: StringSchema): Term[] {
  const asPattern = FORMAT_AS_PATTERN.get(name ?? "");
  return [
    sizeBetween("string", minLength, maxLength),
    ...[source, asPattern].map((text) => (text ? patternTerm(text) : ALWAYS)),
    name && asPattern === undefined ? format(name) : ALWAYS,
  ];
}
