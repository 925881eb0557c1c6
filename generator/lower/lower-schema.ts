import { isObject, type Json, type JsonObject, pointerTo } from "../../runtime/core/json.js";
import type { Codec, Plan } from "../../runtime/core/plan.js";
import type {
  ArraySchema,
  ObjectSchema,
  RefSchema,
  Schema,
  SchemaDocument,
  UnionSchema,
} from "../../runtime/core/schema.js";
import { describeEnum, limitsOf } from "../../runtime/values/describe.js";
import { encode } from "../../runtime/values/encode.js";
import { alternatives, isFreeForm, resolve, rulesOf } from "../../runtime/values/schema-tree.js";
import { toJsonSchema } from "../../runtime/values/to-json-schema.js";
import { validatorFor } from "../schema/compile-validator.js";
import { choiceMark } from "./choices.js";
import { isFolded } from "./compact/abridge.js";
import type { Subset } from "./dialects.js";
import { addLimits } from "./limits.js";
import { lowerList, lowerTuple, tupleAsObject } from "./lower-array.js";
import { type Layout, layOut, lowerObject } from "./lower-object.js";
import { lowerUnion } from "./lower-union.js";
import { joinSentences, type Lowered, type Lowering, type Site, sentence, show, wrap } from "./lowered.js";
import { takeName } from "./names.js";

/** How many recursive definitions are written out in place for a dialect that has no recursion. */
const MAX_UNROLLED = 128;
/** The same for those inside one another, whose number grows with the ways round their cycles. */
const MAX_UNROLLED_WITHIN = 8;

export interface LoweredInput {
  schema: JsonObject;
  codec?: Codec;
  /** What the root asks beyond its fields. It goes into the tool's description, which every model reads. */
  notes: string[];
}

/**
 * Lowers `shown`, which is `input` or its abridged form, to a dialect. An enum longer than `longestEnum` is listed
 * in its description.
 */
export function lowerSchema(
  shown: SchemaDocument,
  input: SchemaDocument,
  subset: Subset,
  longestEnum: number,
): LoweredInput {
  const hopeful = new Pass(shown, input, subset, longestEnum, false);
  const lowered = hopeful.root();
  return hopeful.definitionsChange() ? new Pass(shown, input, subset, longestEnum, true).root() : lowered;
}

interface Definition {
  source: string;
  exact: boolean;
  name: string;
  /** Absent while it is being lowered. */
  lowered?: Lowered;
}

class Pass implements Lowering {
  readonly document: SchemaDocument;
  readonly subset: Subset;
  readonly #input: SchemaDocument;
  readonly #longestEnum: number;
  /** Whether references get a plan: that cannot be known while their target is being lowered. */
  readonly #planReferences: boolean;
  readonly #definitions: Definition[] = [];
  readonly #definitionNames = new Set<string>();
  readonly #unrolling: string[] = [];
  /** What JSON in strings refers to. It is said once, however many fields refer to it. */
  readonly #textDefinitions = new Set<string>();
  #unrolled = 0;
  #unrolledWithin = 0;
  /** The room of the outermost definition that is being lowered. */
  #definitionRoom: number | undefined;

  constructor(
    document: SchemaDocument,
    input: SchemaDocument,
    subset: Subset,
    longestEnum: number,
    planReferences: boolean,
  ) {
    this.document = document;
    this.#input = input;
    this.subset = subset;
    this.#longestEnum = longestEnum;
    this.#planReferences = planReferences;
  }

  root(): LoweredInput {
    const { root } = this.document;
    const site = { room: this.subset.maxDepth ?? Number.POSITIVE_INFINITY, exact: false };
    const { schema, notes, plan } =
      root.kind === "object"
        ? lowerObject(this, root, within(root, site), layOut(root, this.subset, true))
        : wrap(this, "input", root, site);
    const said = [root.kind === "object" && root.description, this.#describeTextDefinitions()];
    if (said.some(Boolean)) schema.description = joinSentences(said.filter(Boolean) as string[]);
    const used = this.#usedBy(schema);
    if (used.length > 0)
      schema.$defs = Object.fromEntries(used.map(({ name, lowered }) => [name, show(lowered as Lowered)]));
    return { schema, notes, ...(plan && { codec: this.#codec(plan, used) }) };
  }

  definitionsChange(): boolean {
    return this.#definitions.some(({ lowered }) => lowered?.plan);
  }

  lower(schema: Schema, site: Site): Lowered {
    const lowered = this.#shape(schema, site);
    return lowered.plan?.as === "json" ? lowered : this.#annotate(lowered, schema);
  }

  asText(schema: Schema): Lowered {
    const { title: _, description: __, default: ___, examples: ____, ...bare } = schema;
    let note = "Any JSON value, written out as a string: text keeps its double quotes.";
    if (isFolded(schema)) {
      note = "Send its JSON in a string.";
    } else if (isFreeForm(schema) && limitsOf(schema).length + rulesOf(schema).length === 0) {
      note = "A JSON object, written out as a string.";
    } else if (
      !alternatives(this.document, schema).some(({ kind }) => kind === "any") ||
      "exclusive" in schema
    ) {
      note = `JSON, written out as a string, that fits ${this.quote(bare)}.`;
    }
    const text: Lowered = {
      schema: { type: "string" },
      notes: [note],
      plan: { as: "json" },
      shapes: [{ type: "string" }],
      depth: 0,
    };
    return this.#annotate(text, schema);
  }

  quote(schema: Schema): string {
    const node = (part: Schema): JsonObject | undefined => {
      if (part.kind !== "ref") return undefined;
      this.#textDefinitions.add(part.name);
      return { $ref: `#${part.name}` };
    };
    return JSON.stringify(toJsonSchema({ root: schema }, { node }));
  }

  #describeTextDefinitions(): string | undefined {
    const lines: string[] = [];
    // Quoting one definition adds those that it refers to.
    for (const name of this.#textDefinitions)
      lines.push(`#${name} is ${this.quote(resolve(this.document, { kind: "ref", name }))}`);
    return lines.length > 0 ? ["The schemas that descriptions refer to:", ...lines].join("\n") : undefined;
  }

  #canUnroll({ name }: RefSchema): boolean {
    if (this.#unrolling.length === 0) return this.#unrolled < MAX_UNROLLED;
    return !this.#unrolling.includes(name) && this.#unrolledWithin < MAX_UNROLLED_WITHIN;
  }

  /** A choice among recursive forms is one JSON text, which is plainer than a tagged text for each form. */
  #recursAsWhole({ branches }: UnionSchema): boolean {
    const references = branches.filter((branch) => branch.kind === "ref");
    if (this.subset.recursion || references.length < 2) return false;
    return this.#unrolling.length > 0 || this.#unrolled + references.length > MAX_UNROLLED;
  }

  #shape(schema: Schema, site: Site): Lowered {
    if (schema.kind === "any" || schema.kind === "never") return this.asText(schema);
    if (schema.kind === "union")
      return this.#recursAsWhole(schema) ? this.asText(schema) : lowerUnion(this, schema, site);
    const target = resolve(this.document, schema);
    if (target.kind !== "object" && target.kind !== "array") return this.#scalar(schema);

    const isTuple = target.kind === "array" && target.prefixItems !== undefined && !this.subset.tuples;
    const object = target.kind === "object" ? target : isTuple ? tupleAsObject(target) : undefined;
    const layout = object && layOut(object, this.subset);
    const levels = isTuple ? 2 : (layout?.levels ?? 1);
    if (site.room < levels || (isFreeForm(target) && !this.subset.maps)) return this.asText(schema);
    return schema.kind === "ref"
      ? this.#reference(schema, target, site, layout)
      : this.#container(target, site, layout);
  }

  #container(schema: ObjectSchema | ArraySchema, outer: Site, layout: Layout | undefined): Lowered {
    const site = within(schema, outer);
    if (!layout) return lowerList(this, schema as ArraySchema, site);
    return schema.kind === "object"
      ? lowerObject(this, schema, site, layout)
      : lowerTuple(this, schema, site, layout);
  }

  #scalar(schema: Schema): Lowered {
    const type = schema.kind as "string" | "number" | "boolean" | "null";
    const lowered: Lowered = {
      schema: { type: "integer" in schema ? "integer" : type },
      notes: [],
      shapes: [{ type }],
      depth: 0,
    };
    if ("enum" in schema && schema.enum) {
      const isSent =
        schema.enum.length <= this.#longestEnum && (type !== "boolean" || this.subset.booleanEnums);
      if (isSent) lowered.schema.enum = schema.enum;
      else lowered.notes.push(sentence(`must be ${describeEnum(schema.enum)}`));
    }
    Object.assign(lowered.schema, choiceMark(schema));
    return addLimits(lowered, schema, this.subset);
  }

  #reference(
    schema: RefSchema,
    target: ObjectSchema | ArraySchema,
    site: Site,
    layout: Layout | undefined,
  ): Lowered {
    if (!this.subset.recursion) {
      if (!this.#canUnroll(schema)) return this.asText(schema);
      if (this.#unrolling.length > 0) this.#unrolledWithin++;
      else this.#unrolled++;
      this.#unrolling.push(schema.name);
      const lowered = this.#container(target, site, layout);
      this.#unrolling.pop();
      return lowered;
    }
    // Definitions lie side by side, so one that is reached from another has as much room as that had.
    const outerRoom = this.#definitionRoom;
    const room = outerRoom ?? site.room;
    let definition = this.#definitions.find(
      ({ source, exact, lowered }) =>
        source === schema.name && exact === site.exact && (lowered?.depth ?? 0) <= room,
    );
    if (!definition) {
      definition = {
        source: schema.name,
        exact: site.exact,
        name: takeName(schema.name, this.#definitionNames),
      };
      this.#definitions.push(definition);
      this.#definitionRoom = room;
      definition.lowered = this.#container(target, { ...site, room }, layout);
      this.#definitionRoom = outerRoom;
    }
    return {
      schema: { $ref: pointerTo("#/$defs", definition.name) },
      notes: [],
      plan: this.#planReferences ? { as: "ref", name: definition.name } : undefined,
      shapes: [layout?.shape ?? { type: "array" }],
      depth: outerRoom === undefined ? (definition.lowered?.depth ?? 0) : 0,
    };
  }

  #annotate(lowered: Lowered, schema: Schema): Lowered {
    const said = schema.description || schema.title;
    const notes = said ? [said, ...lowered.notes] : [...lowered.notes];
    const validator = {
      accepts: (value: Json, check?: number) => validatorFor(this.#input).accepts(value, check),
    };
    const sent = (value: Json): Json =>
      encode(lowered.plan && this.#codec(lowered.plan, this.#definitions), validator, value);
    let written = lowered.schema;
    if (schema.deprecated) notes.push("Deprecated.");
    if (schema.examples?.length)
      notes.push(`For example ${schema.examples.map((value) => JSON.stringify(sent(value))).join(" or ")}.`);
    if (schema.default !== undefined && schema.default !== null) {
      if (this.subset.defaults && !("$ref" in written))
        written = { ...written, default: sent(schema.default) };
      else notes.push(`Default: ${JSON.stringify(sent(schema.default))}.`);
    }
    return { ...lowered, schema: written, notes };
  }

  #codec(plan: Plan, definitions: Definition[]): Codec {
    const plans = definitions.flatMap(({ name, lowered }) => (lowered?.plan ? [[name, lowered.plan]] : []));
    return plans.length > 0 ? { plan, definitions: Object.fromEntries(plans) } : { plan };
  }

  /** A node that is lowered again with less room leaves definitions behind that nothing refers to. */
  #usedBy(schema: JsonObject): Definition[] {
    const used = new Set<Definition>();
    const byReference = new Map<Json | undefined, Definition>(
      this.#definitions.map((definition) => [pointerTo("#/$defs", definition.name), definition]),
    );
    const search = (value: Json): void => {
      if (typeof value !== "object" || value === null) return;
      const found = isObject(value) && byReference.get(value.$ref);
      if (found) used.add(found);
      Object.values(value).forEach(search);
    };
    if (byReference.size > 0) search(schema);
    for (const { lowered } of used) search(lowered?.schema ?? null);
    return [...used];
  }
}

/** Rules, counts of keys and comparisons of items all see the difference between null and absence. */
function within(schema: ObjectSchema | ArraySchema, site: Site): Site {
  const counts =
    schema.kind === "object" ? (schema.minProperties ?? schema.maxProperties) : schema.uniqueItems;
  return schema.rules || counts !== undefined ? { ...site, exact: true } : site;
}
