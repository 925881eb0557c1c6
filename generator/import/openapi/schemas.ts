import {
  childOf,
  isObject,
  type Json,
  type JsonObject,
  pointerKeys,
  setOwn,
} from "../../../runtime/core/json.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { below, placeIn } from "../../diagnostics/finding.js";
import { LimitExceeded, MAX_BUILD_DEPTH, MAX_SCHEMA_NODES } from "../../schema/limits.js";
import type { Located } from "../tool-list.js";
import { Unimportable } from "./description.js";
import { choicesOf, plainKeywords, type Role } from "./keywords.js";
import { listedValues, type Merged, type Merger, said } from "./merge.js";
import { Outline } from "./outline.js";
import { rulesOf } from "./rules.js";
import { isSecret } from "./secrets.js";
import { type Branch, schemaName, type Unions } from "./unions.js";

/** A longer list of values is worth a file, if it is used more than once. */
const MOST_INLINE_VALUES = 12;
/** What a reference says of its own use. */
const OF_A_USE = ["description", "deprecated", "nullable", "x-nullable"];

interface Definition {
  $ref: string;
  holder: JsonObject;
  name: string;
  /** What it was made from. */
  basis: Merged;
}

/**
 * A description's schemas as those of inputs or of outputs, ready for `convertSchema`. Those that are used in
 * several places become definitions, which are made once for all tools.
 */
export class Schemas {
  private readonly outline: Outline;
  private readonly definitions: JsonObject[] = [];
  private readonly defined = new Map<string, Definition>();
  /** By key, the bases of the schemas around the current one, up to the nearest that is shared: there any cycle ends. */
  private unfinished = new Map<string, Merged>();
  private readonly sources = new WeakMap<JsonObject, Merged>();
  private readonly faults = new WeakMap<JsonObject, Finding>();
  /** How many schemas the document in the making has. */
  private made = 0;
  private nesting = 0;

  constructor(
    readonly merger: Merger,
    readonly unions: Unions,
    private readonly role: Role,
  ) {
    this.outline = new Outline(merger, unions);
  }

  /** A schema with all that it refers to. */
  document(schema: JsonObject): JsonObject {
    this.made = 0;
    return Object.assign(schema, { definitions: this.definitions });
  }

  output(schemas: Located[]): JsonObject {
    return this.schema(schemas, this.outline.depthFor(this.merger.merge(schemas)));
  }

  /** Whether a field never travels in this direction. */
  hides(field: Located[]): boolean {
    return said(this.merger.merge(field), this.role === "input" ? "readOnly" : "writeOnly") === true;
  }

  field(name: string, schemas: Located[], siblings: Iterable<string>, depth = Infinity): JsonObject {
    const schema = this.schema(schemas, depth);
    if (!isSecret(name, this.merger.merge(schemas), siblings)) return schema;
    delete schema.examples;
    return Object.assign(schema, { "x-sensitive": true });
  }

  schema(schemas: Located[], levels = Infinity): JsonObject {
    const merged = this.merger.merge(schemas);
    if (merged.fault) return this.failed(merged.fault);
    if (merged.refusesAll) return { not: {} };
    const limit = this.nesting > MAX_BUILD_DEPTH ? "chain" : ++this.made > MAX_SCHEMA_NODES && "nodes";
    if (limit) {
      // What is half made, or refers to that, must not reach the next tool.
      this.defined.clear();
      this.unfinished.clear();
      this.made = this.nesting = 0;
      throw new Unimportable(
        new LimitExceeded(limit, schemas[0]?.at ?? placeIn(this.merger.description.file)).finding,
      );
    }
    const isWhole = levels === Infinity || !this.outline.extent(merged, levels).isCut;
    const depth = isWhole ? Infinity : levels;
    const key = `${merged.key}@${depth}`;
    const shared = depth > 0 ? this.sharedOf(merged) : undefined;
    const basis = this.unfinished.get(key) ?? (shared ? this.merger.merge([shared]) : merged);
    const origin = shared ?? merged.named[0] ?? merged.parts.at(-1);
    const isStarted = this.defined.has(key) || this.unfinished.has(key);
    if (origin && (shared || isStarted)) this.define(key, origin, basis, depth);
    if (!isStarted) {
      const around = this.unfinished;
      this.unfinished = shared ? new Map() : around.set(key, basis);
      this.nesting++;
      const built = this.build(basis, depth);
      this.nesting--;
      around.delete(key);
      this.unfinished = around;
      const definition = this.defined.get(key);
      if (!definition) return built;
      definition.holder[definition.name] = built;
    }
    return this.reference(this.defined.get(key) as Definition, merged);
  }

  /** Gives a finding about a part of a `document` its place in the description. */
  relocate(finding: Finding, document: JsonObject, fallback: Located): Finding {
    let located = { ...finding, at: fallback.at };
    let value: Json | undefined = document;
    for (const key of [...pointerKeys(finding.at.pointer), ""]) {
      if (isObject(value)) {
        const fault = this.faults.get(value);
        if (fault) return fault;
        const merged = this.sources.get(value);
        const part = merged?.parts.findLast((part) => Object.hasOwn(part.value, key));
        const at = part ? below(part.at, key) : merged?.parts.at(-1)?.at;
        if (at) located = { ...finding, at };
      }
      value = childOf(value, key);
    }
    return located;
  }

  /** The schema that says all there is to say of a value, if it is used elsewhere too and is worth a name. */
  private sharedOf(merged: Merged): Located | undefined {
    const { fields, unions, named, key } = merged;
    const values = listedValues(merged) ?? choicesOf(merged);
    const isLarge = values
      ? values.length > MOST_INLINE_VALUES
      : fields.size + unions.length > 0 ||
        [merged.items, merged.others].some((inner) => this.merger.merge(inner).fields.size > 0);
    if (!isLarge) return undefined;
    return named.findLast(
      (target) => this.merger.description.usesOf(target.value) > 1 && this.merger.merge([target]).key === key,
    );
  }

  private define(key: string, origin: Located, basis: Merged, depth: number): void {
    if (this.defined.has(key)) return;
    const stem = schemaName(origin)
      .replace(/[^A-Za-z\d]+/g, "_")
      .replace(/^(?![A-Za-z])|^(?=(con|prn|aux|nul|com\d|lpt\d|anyOf)$)/i, "schema_")
      .slice(0, 80);
    const name = depth === Infinity ? stem : `${stem}_depth${depth}`;
    const holder = {};
    this.defined.set(key, {
      $ref: `#/definitions/${this.definitions.push(holder) - 1}/${name}`,
      holder,
      name,
      basis,
    });
  }

  private reference({ $ref, basis }: Definition, use: Merged): JsonObject {
    const schema: JsonObject = { $ref };
    const [own, theirs] = [use, basis].map((merged) => plainKeywords(merged, this.role));
    for (const name of OF_A_USE) {
      const value = own?.get(name)?.value;
      if (value !== undefined && value !== theirs?.get(name)?.value) schema[name] = value;
    }
    this.sources.set(schema, use);
    return schema;
  }

  private failed(fault: Finding): JsonObject {
    const schema = { $ref: "#/definitions/none" };
    this.faults.set(schema, fault);
    return schema;
  }

  private build(merged: Merged, depth: number): JsonObject {
    const schema: JsonObject = {};
    this.sources.set(schema, merged);
    for (const [name, { value }] of plainKeywords(merged, this.role)) schema[name] = value;
    if (depth === 0 && merged.fields.size > 0)
      return this.outline.holdsSecret(merged) ? Object.assign(schema, { "x-sensitive": true }) : schema;
    this.addFields(schema, merged, depth);
    if (merged.items.length > 0) schema.items = this.schema(merged.items, depth);
    if (this.role === "input")
      addAll(
        schema,
        rulesOf(merged, (part) => this.schema([part])),
      );
    const subtypes = this.role === "input" ? this.unions.subtypesOf(merged) : [];
    if (subtypes.length > 0)
      return { anyOf: [...subtypes.map((branch) => this.branch(branch, depth)), schema] };
    // Branches often overlap, where the API takes a value that `oneOf` would refuse.
    const choices = (choicesOf(merged) ? [] : this.unions.of(merged)).map((branches) => {
      const distinct = new Map(
        branches.map((branch) => this.branch(branch, depth)).map((one) => [JSON.stringify(one), one]),
      );
      return { anyOf: [...distinct.values()] };
    });
    return addAll(schema, choices);
  }

  private branch({ schemas, tag }: Branch, depth: number): JsonObject {
    const schema = this.schema(schemas, depth);
    if (!tag || this.role === "output" || this.hides(this.merger.merge(schemas).fields.get(tag.name) ?? []))
      return schema;
    schema.required = [...new Set([...((schema.required ?? []) as string[]), tag.name])];
    if (!tag.values) return schema;
    const properties = isObject(schema.properties) ? schema.properties : {};
    setOwn(properties, tag.name, { ...(childOf(properties, tag.name) as JsonObject), enum: tag.values });
    return Object.assign(schema, { properties });
  }

  private addFields(schema: JsonObject, merged: Merged, depth: number): void {
    const { fields, others } = merged;
    const shown = [...fields].filter(([, field]) => !this.hides(field));
    if (shown.length > 0)
      schema.properties = Object.fromEntries(
        shown.map(([name, field]) => [name, this.field(name, field, fields.keys(), depth - 1)]),
      );
    const required = [...merged.required].filter((name) => {
      const field = fields.get(name);
      return field ? !this.hides(field) : this.role === "input";
    });
    if (required.length > 0) schema.required = required;
    if (others.length > 0) {
      const other = this.schema(others, depth);
      schema.additionalProperties = Object.keys(other).length > 0 ? other : true;
    } else if (this.role === "input" && shown.length === 0 && merged.unions.length === 0 && fields.size > 0)
      schema.additionalProperties = false;
  }
}

/** Adds groups of keywords, under `allOf` where the schema has one of them already. */
function addAll(schema: JsonObject, groups: readonly JsonObject[]): JsonObject {
  for (const group of groups) {
    if (Object.keys(group).some((name) => name in schema))
      schema.allOf = [...((schema.allOf ?? []) as Json[]), group];
    else Object.assign(schema, group);
  }
  return schema;
}
