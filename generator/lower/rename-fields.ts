import type { Json } from "../../runtime/core/json.js";
import type { Codec, FieldPlan, Plan, UnionCase } from "../../runtime/core/plan.js";
import type { ArraySchema, ObjectSchema, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { describeRule } from "../../runtime/values/describe.js";
import { encode } from "../../runtime/values/encode.js";
import {
  alternatives,
  forEachSchema,
  rulesOf,
  schemaOfItem,
  schemaOfKey,
  someSchema,
  undeclaredSchemas,
} from "../../runtime/values/schema-tree.js";
import { mapChildren } from "../schema/map-schema.js";
import type { NameRule } from "./dialects.js";
import { joinSentences, sentence } from "./lowered.js";
import { originalNameNote, wireKeys } from "./names.js";

interface Renamed {
  document: SchemaDocument;
  codec?: Codec;
  keyOf(name: string): string;
}

/**
 * Gives legal names to the fields of `shown`, which takes the values of `input`, and changes nothing else of
 * their form. A new name means one field throughout the input, so decoding need not tell a union's branches apart.
 */
export function renameFields(
  shown: SchemaDocument,
  input: SchemaDocument,
  rule: NameRule | undefined,
): Renamed {
  const names = new Set<string>();
  forEachSchema(input, (schema) => {
    if (schema.kind === "object") for (const { name } of schema.properties) names.add(name);
  });
  const keys = wireKeys([...names], rule);
  const keyOf = (name: string): string => keys.get(name) ?? name;
  if ([...names].every((name) => keyOf(name) === name)) return { document: shown, keyOf };

  const planner = new Planner(input, keyOf);
  const codec = planner.codec(input.root);
  const rename = (schema: Schema): Schema => {
    if (!planner.changes(schema)) return schema;
    // Every case of these plans is picked by type, so no validator is asked.
    const sent = (value: Json): Json => encode(planner.codec(schema), { accepts: () => false }, value);
    // A rule may speak of keys at any depth, so it is put into words, and `oneOf` may not count on it.
    const notes = rulesOf(schema).map((one) => sentence(describeRule(one, keyOf)));
    const bare = { ...schema };
    if ("rules" in bare) delete bare.rules;
    if (bare.kind === "union") delete bare.exclusive;
    const copy = withNotes(mapChildren(bare, rename), notes);
    if (copy.default !== undefined) copy.default = sent(copy.default);
    if (copy.examples) copy.examples = copy.examples.map(sent);
    if (copy.kind === "object") {
      copy.properties = copy.properties.map(({ name, schema: field, ...rest }) => ({
        ...rest,
        name: keyOf(name),
        schema: withNotes(field, keyOf(name) === name ? [] : [originalNameNote(name)]),
      }));
    }
    return copy;
  };
  const definitions = Object.entries(shown.definitions ?? {}).map(([name, schema]) => [name, rename(schema)]);
  return {
    document: { root: rename(shown.root), definitions: Object.fromEntries(definitions) },
    codec,
    keyOf,
  };
}

function withNotes(schema: Schema, notes: string[]): Schema {
  if (notes.length === 0) return schema;
  return {
    ...schema,
    description: joinSentences(schema.description ? [schema.description, ...notes] : notes),
  };
}

/** Plans each place in a value from all the schemas that may apply there. */
class Planner {
  readonly #document: SchemaDocument;
  readonly #keyOf: (name: string) => string;
  readonly #recursive: Set<Schema>;
  readonly #ids = new Map<Schema, number>();
  /** By the ids of a place's schemas. Null while it is being planned. */
  readonly #definitions = new Map<string, Plan | null>();

  constructor(document: SchemaDocument, keyOf: (name: string) => string) {
    this.#document = document;
    this.#keyOf = keyOf;
    this.#recursive = new Set(Object.values(document.definitions ?? {}));
  }

  changes(start: Schema): boolean {
    return someSchema(
      this.#document,
      start,
      (schema) =>
        schema.kind === "object" && schema.properties.some(({ name }) => this.#keyOf(name) !== name),
    );
  }

  /** For a schema that changes. */
  codec(schema: Schema): Codec {
    const plan = this.#plan([schema]) as Plan;
    const definitions = Object.fromEntries(this.#definitions) as Record<string, Plan>;
    return this.#definitions.size > 0 ? { plan, definitions } : { plan };
  }

  #plan(schemas: Schema[]): Plan | undefined {
    const forms = [...new Set(schemas.flatMap((schema) => alternatives(this.#document, schema)))];
    if (!forms.some((form) => this.changes(form))) return undefined;
    if (!forms.some((form) => this.#recursive.has(form))) return this.#byType(forms);
    for (const form of forms) if (!this.#ids.has(form)) this.#ids.set(form, this.#ids.size);
    const name = forms
      .map((form) => this.#ids.get(form))
      .sort()
      .join();
    if (!this.#definitions.has(name)) {
      this.#definitions.set(name, null);
      this.#definitions.set(name, this.#byType(forms));
    }
    return { as: "ref", name };
  }

  #byType(forms: Schema[]): Plan {
    const free = forms.filter(({ kind }) => kind === "any");
    const plans = {
      object: this.#object(
        forms.filter((form) => form.kind === "object"),
        free,
      ),
      array: this.#list(
        forms.filter((form) => form.kind === "array"),
        free,
      ),
    };
    const cases = (["object", "array"] as const).flatMap((type): UnionCase[] =>
      plans[type] ? [{ when: type, wire: { type }, plan: plans[type] }] : [],
    );
    // Without a case of its own, a string that looks like JSON would be read as such.
    if (free.length > 0 || forms.some(({ kind }) => kind === "string"))
      cases.push({ when: "string", wire: { type: "string" } });
    return cases.length === 1 ? (cases[0]?.plan as Plan) : { as: "union", cases };
  }

  #object(objects: ObjectSchema[], free: Schema[]): Plan | undefined {
    const others = this.#plan([...objects.flatMap(undeclaredSchemas), ...free]);
    const names = new Set(objects.flatMap(({ properties }) => properties.map(({ name }) => name)));
    const fields = [...names].flatMap((name): FieldPlan[] => {
      const wire = this.#keyOf(name);
      const plan = this.#plan([...objects.flatMap((object) => schemaOfKey(object, name) ?? []), ...free]);
      return wire !== name || plan || others
        ? [{ name, ...(wire !== name && { wire }), ...(plan && { plan }) }]
        : [];
    });
    return fields.length > 0 || others ? { as: "object", fields, ...(others && { others }) } : undefined;
  }

  #list(arrays: ArraySchema[], free: Schema[]): Plan | undefined {
    const planAt = (index: number): Plan | undefined =>
      this.#plan([...arrays.map((array) => schemaOfItem(array, index)), ...free]);
    const length = Math.max(0, ...arrays.map(({ prefixItems = [] }) => prefixItems.length));
    const prefix = Array.from({ length }, (_, index) => planAt(index) ?? null);
    const items = planAt(length);
    if (!items && !prefix.some(Boolean)) return undefined;
    return { as: "list", ...(length > 0 && { prefix }), ...(items && { items }) };
  }
}
