import { type Json, type JsonObject, setOwn } from "../core/json.js";
import type { ArraySchema, ObjectSchema, Rule, Schema } from "../core/schema.js";
import { canonicalJson } from "./canonical.js";
import { type Random, seededRandom } from "./random.js";
import { samplePattern } from "./sample-pattern.js";
import { sampleNumber, sampleString } from "./sample-scalar.js";
import { propertyOf, resolve, rulesOf, schemaOfItem, schemaOfKey, undeclaredSchemas } from "./schema-tree.js";
import type { Validator } from "./validator.js";

/** `minimal` leaves out all that is optional, `full` nothing, and `random` about half. */
export type SampleSize = "minimal" | "random" | "full";

const TRIES = 60;
/** Below this depth, and after this many parts, only what is required is made, so that recursion ends. */
const [OPTIONAL_DEPTH, OPTIONAL_PARTS] = [14, 300];
const MAX_PARTS = 20_000;
const FREE_VALUES: Json[] = [
  1,
  "text",
  "null",
  true,
  null,
  2.5,
  [],
  ["a", 1],
  {},
  { key: "k", value: [null] },
];
const FREE_KEYS = ["name", "value", "key", "a b", "__proto__", "ключ"];

/** A value that the validator accepts, or undefined if none was found. */
export function sampleValue(
  validator: Validator,
  random: Random,
  size: SampleSize = "random",
): Json | undefined {
  for (let attempt = 0; attempt < TRIES; attempt++) {
    // Rules may need what the size asked for leaves out, or refuse what it puts in.
    const tried = attempt < 3 ? size : random.pick<SampleSize>(["minimal", "random", "random", "full"]);
    const value = samplePart(validator, validator.document.root, random, tried);
    if (value !== undefined && validator.accepts(value)) return value;
  }
  return undefined;
}

/** The same small valid value every time, so that the compiler and the suites agree on whether there is one. */
export function knownValue(validator: Validator): Json | undefined {
  return sampleValue(validator, seededRandom(1), "minimal");
}

/** A likely value for one node. Only its limits and shape are certain to hold: rules may still refuse it. */
export function samplePart(
  validator: Validator,
  schema: Schema,
  random: Random,
  size: SampleSize,
): Json | undefined {
  return new Sampler(validator, random, size).draw(schema, 0);
}

class Sampler {
  readonly #validator: Validator;
  readonly #random: Random;
  readonly #size: SampleSize;
  #parts = 0;

  constructor(validator: Validator, random: Random, size: SampleSize) {
    this.#validator = validator;
    this.#random = random;
    this.#size = size;
  }

  draw(node: Schema, depth: number): Json | undefined {
    if (++this.#parts > MAX_PARTS || depth > OPTIONAL_DEPTH * 4) return undefined;
    const random = this.#random;
    const schema = resolve(this.#validator.document, node);
    const listed = rulesOf(schema).find((rule) => rule.rule === "enum");
    if (listed) return structuredClone(random.pick(listed.values));
    const plain = this.#size === "minimal";
    switch (schema.kind) {
      case "never":
        return undefined;
      case "any":
        return plain ? 1 : structuredClone(random.pick(FREE_VALUES));
      case "null":
        return null;
      case "boolean":
        return random.pick(schema.enum ?? [true, false]);
      case "number":
        return sampleNumber(schema, random, plain);
      case "string": {
        const also = rulesOf(schema).flatMap((rule) => (rule.rule === "also" ? rule.schema : []));
        return sampleString({ ...schema, ...random.pick([{}, ...also]), kind: "string" }, random, plain);
      }
      case "array":
        return this.#array(schema, depth + 1);
      case "object":
        return this.#object(schema, depth + 1);
      case "union":
        return this.#branch(schema.branches, depth);
    }
  }

  #wants(depth: number): boolean {
    if (this.#size === "minimal" || depth > OPTIONAL_DEPTH || this.#parts > OPTIONAL_PARTS) return false;
    return this.#size === "full" || this.#random.chance(0.55);
  }

  #branch(branches: Schema[], depth: number): Json | undefined {
    const start = this.#random.integer(0, branches.length - 1);
    const rotated = [...branches.slice(start), ...branches.slice(0, start)];
    const nests = ({ kind }: Schema): number =>
      kind === "ref" ? 2 : Number(kind === "object" || kind === "array");
    const mustEnd = depth > OPTIONAL_DEPTH || this.#parts > OPTIONAL_PARTS;
    for (const branch of mustEnd ? rotated.toSorted((a, b) => nests(a) - nests(b)) : rotated) {
      const value = this.draw(branch, depth);
      if (value !== undefined && (branch.check === undefined || this.#validator.accepts(value, branch.check)))
        return value;
    }
    return undefined;
  }

  #array(schema: ArraySchema, depth: number): Json | undefined {
    const { minItems = 0, maxItems = Number.POSITIVE_INFINITY, prefixItems = [] } = schema;
    const contained = rulesOf(schema).flatMap((rule) =>
      rule.rule === "contains" ? Array<Schema>(rule.min).fill(rule.schema) : [],
    );
    const optional = this.#wants(depth)
      ? prefixItems.length + this.#random.integer(prefixItems.length > 0 ? -1 : 1, 2)
      : 0;
    const length = Math.min(maxItems, Math.max(minItems, contained.length, optional));
    const items: Json[] = [];
    const seen = new Set<string>();
    for (let misses = 0; items.length < length && misses < TRIES; ) {
      const own = schemaOfItem(schema, items.length);
      const wanted = contained[items.length];
      const item =
        misses > 0
          ? samplePart(this.#validator, own, this.#random, "random")
          : this.draw(wanted ? narrowed(own, wanted) : own, depth);
      if (item === undefined) break;
      if (schema.uniqueItems && seen.size === seen.add(canonicalJson(item)).size) misses++;
      else items.push(item);
    }
    return items.length >= minItems ? items : undefined;
  }

  #object(schema: ObjectSchema, depth: number): Json | undefined {
    const { minProperties = 0, maxProperties = Number.POSITIVE_INFINITY } = schema;
    const asked = rulesOf(schema).flatMap((rule) => this.#askedBy(rule));
    const value: JsonObject = {};
    let count = 0;
    const add = (key: string, own: Schema | undefined): boolean => {
      const wanted = asked.flatMap((object) => propertyOf(object, key)?.schema ?? []);
      const part =
        own && !Object.hasOwn(value, key) ? this.draw(wanted.reduce(narrowed, own), depth) : undefined;
      if (part === undefined) return false;
      setOwn(value, key, part);
      count++;
      return true;
    };
    const isNeeded = (name: string): boolean =>
      [schema, ...asked].some((object) => propertyOf(object, name)?.required);
    for (const { name, schema: field } of schema.properties)
      if (isNeeded(name) && !add(name, field)) return undefined;
    for (const { name, schema: field } of schema.properties) {
      if (count < maxProperties && (count < minProperties || this.#wants(depth))) add(name, field);
    }
    const further =
      undeclaredSchemas(schema).length > 0 && this.#wants(depth) ? this.#random.integer(1, 2) : 0;
    const total = Math.min(maxProperties, Math.max(minProperties, count + further));
    for (let tries = total * 3 + 3; count < total && tries > 0; tries--) {
      const key = this.#key(schema, count);
      if (!propertyOf(schema, key)) add(key, schemaOfKey(schema, key));
    }
    return value;
  }

  /** The objects whose demands would meet a rule, on one way through it. */
  #askedBy(rule: Rule): ObjectSchema[] {
    const ways: Schema[][] = [[]];
    if (rule.rule === "also") ways[0] = [rule.schema];
    if (rule.rule === "anyOf" || rule.rule === "oneOf") ways[0] = [this.#random.pick(rule.schemas)];
    if (rule.rule === "if") ways.push([rule.condition, rule.consequent], [rule.alternative]);
    return this.#random.pick(ways).filter((schema) => schema.kind === "object");
  }

  #key(schema: ObjectSchema, index: number): string {
    const names = rulesOf(schema).find((rule) => rule.rule === "propertyNames");
    if (schema.patterns && (!schema.additional || this.#random.chance(0.5))) {
      return samplePattern(this.#random.pick(schema.patterns).pattern, this.#random, 4);
    }
    if (names) return String(samplePart(this.#validator, names.schema, this.#random, "random"));
    return this.#size === "minimal" || index >= FREE_KEYS.length
      ? `key${index}`
      : this.#random.pick(FREE_KEYS);
  }
}

/** Roughly the values that fit both: a rule's limits laid over a scalar's own. */
function narrowed(own: Schema, wanted: Schema): Schema {
  if (own.kind === "any") return wanted;
  const branches = own.kind === "union" ? own.branches : [own];
  const limits = (wanted.kind === "union" ? wanted.branches : [wanted]).find((one) =>
    branches.some(({ kind }) => kind === one.kind),
  );
  if (!limits || !["string", "number", "boolean", "null"].includes(limits.kind)) return own;
  return { ...branches.find(({ kind }) => kind === limits.kind), ...limits } as Schema;
}
