import { childOf, isObject, type Json, type JsonObject, type Place, pointerKeys } from "../core/json.js";
import type { ObjectSchema, Rule, Schema, SchemaDocument, UnionSchema } from "../core/schema.js";
import type { CheckError } from "../core/validator.js";
import { likelyBranches } from "./likely-branches.js";
import {
  alternatives,
  enumOf,
  isDecidedByType,
  propertyOf,
  resolve,
  rulesOf,
  schemaOfItem,
  schemaOfKey,
  someSchema,
  tagsOf,
} from "./schema-tree.js";
import type { Validator } from "./validator.js";

/** One wrong field. */
export interface Problem {
  /** For `required` and `additionalProperties`, this ends with the missing or undeclared key. */
  place: Place;
  /**
   * The JSON Schema keyword that failed, or: `rule` (see `rule`), `never` (no value is allowed here), `anyOf`
   * (fits none of several branches that are equally likely), `oneOf` (fits more than one).
   */
  keyword: string;
  /** What is acceptable at `place`. For `additionalProperties`, the object that lacks the key. */
  schema: Schema;
  /** Absent for `required`. */
  value?: Json;
  rule?: Rule;
  /** At, under or around an `x-sensitive` node, in any branch of a union on the way. */
  sensitive: boolean;
  /** The innermost choice between objects on the way, and the branch that the value was taken to mean. */
  meant?: { place: Place; union: UnionSchema; branch: ObjectSchema };
}

type Position = Omit<Problem, "keyword" | "rule" | "value"> & { value: Json };

/** How many breaches of one rule of a schema are looked into, where the rest need only be counted. */
const MAX_ALIKE = 1000;

/**
 * Every wrong field, once each. Where a union fails, only the faults of the branch that was meant. With
 * `onRepeat`, a rule that is broken very many times is reported there from then on.
 */
export function findProblems(validator: Validator, value: Json, onRepeat?: () => void): Problem[] {
  const search = new Search(validator, onRepeat);
  search.inCheck({ schema: validator.document.root, value, place: [], sensitive: false });
  return search.problems;
}

class Search {
  readonly problems: Problem[] = [];
  readonly #validator: Validator;
  readonly #document: SchemaDocument;
  readonly #holdsSensitive = new Map<Schema, boolean>();
  readonly #breaches = new Map<string, number>();
  readonly #onRepeat: (() => void) | undefined;

  constructor(validator: Validator, onRepeat: (() => void) | undefined) {
    this.#onRepeat = onRepeat;
    this.#validator = validator;
    this.#document = validator.document;
  }

  inCheck(start: Position): void {
    const reported = new Set<string>();
    for (const error of this.#validator.errorsOf(start.value, start.schema.check as number)) {
      // A value of the wrong type often breaks its enum too; the first fault says all that is acceptable.
      const [keyword, pointer] = error;
      const id = ["required", "additionalProperties", "not"].includes(keyword) ? null : pointer;
      if (id !== null && reported.has(id)) continue;
      if (id !== null) reported.add(id);
      if (this.#isRepeat(start.schema, error)) continue;
      const position = pointerKeys(pointer).reduce((at, key) => this.#enter(at, key), start);
      this.#explain(position, error);
    }
  }

  #isRepeat({ check }: Schema, [keyword, , site, key]: CheckError): boolean {
    if (!this.#onRepeat) return false;
    const rule = `${check} ${site} ${keyword === "required" && key}`;
    const count = this.#breaches.get(rule) ?? 0;
    if (count < MAX_ALIKE) this.#breaches.set(rule, count + 1);
    else this.#onRepeat();
    return count >= MAX_ALIKE;
  }

  #branchByType({ schema, value }: Position): Schema {
    const decided = schema.kind === "union" && isDecidedByType(schema);
    return (decided && this.#validator.branchOf(schema, value)) || schema;
  }

  #enter(at: Position, key: string): Position {
    const parent = this.#branchByType(at);
    const isItem = parent.kind === "array";
    const schema = isItem ? schemaOfItem(parent, Number(key)) : schemaOfKey(parent as ObjectSchema, key);
    return {
      ...at,
      schema: schema ?? parent,
      value: childOf(at.value, key) as Json,
      place: [...at.place, isItem ? Number(key) : key],
      sensitive: at.sensitive || at.schema.sensitive === true || parent.sensitive === true,
    };
  }

  #explain(at: Position, [keyword, , , key]: CheckError): void {
    const { schema } = at;
    if (keyword === "required" || keyword === "additionalProperties") {
      this.#report(this.#enter(at, String(key)), keyword);
    } else if (schema.kind === "ref") {
      this.inCheck({
        ...at,
        schema: resolve(this.#document, schema),
        sensitive: at.sensitive || !!schema.sensitive,
      });
    } else if (schema.kind === "union" && !isDecidedByType(schema)) {
      this.#inUnion(at, schema);
    } else if (keyword === "not") {
      this.#report(at, "rule", rulesOf(schema)[Number(key)]);
    } else if (keyword === "type" || schema.kind === "never") {
      this.#report(at, schema.kind === "never" ? "never" : "type");
    } else {
      const sensitive = at.sensitive || !!schema.sensitive;
      this.#report(
        { ...at, sensitive, schema: this.#branchByType(at) },
        keyword === "items" ? "maxItems" : keyword,
      );
    }
  }

  #inUnion(at: Position, union: UnionSchema): void {
    const inner = { ...at, sensitive: at.sensitive || this.#mayBeSensitive(union) };
    const candidates = likelyBranches(this.#document, union, at.value);
    const [best] = candidates;
    const forms = candidates.flatMap((branch) => alternatives(this.#document, branch));
    const tag = isObject(at.value) ? sharedTag(forms) : undefined;
    const named = tag && childOf(at.value, tag.key);

    if (!best) {
      this.#report(at, "type");
    } else if (this.#validator.branchOf(union, at.value)) {
      this.#report(at, "oneOf");
    } else if (candidates.length === 1) {
      this.inCheck({ ...inner, schema: best });
    } else if (typeof at.value !== "object") {
      const members = forms.map(enumOf);
      if (members.includes(undefined)) this.#report(at, "anyOf");
      else this.#report({ ...inner, schema: enumSchema(members.flat() as Json[]) }, "enum");
    } else if (tag && !tag.values.includes(named as Json)) {
      const field = { place: [...at.place, tag.key], value: named as Json, schema: enumSchema(tag.values) };
      this.#report({ ...inner, ...field }, named === undefined ? "required" : "enum");
      this.#besideTag(inner, union, candidates, tag.key);
    } else {
      const branch = resolve(this.#document, best);
      const meant = branch.kind === "object" && { meant: { place: at.place, union, branch } };
      this.inCheck({ ...inner, ...meant, schema: best });
    }
  }

  /** Where the other keys leave only one branch, its faults are reported too, which saves the model a turn. */
  #besideTag(at: Position, union: UnionSchema, candidates: Schema[], tagKey: string): void {
    const keys = Object.keys(at.value as JsonObject);
    const [only, another] = candidates.filter((candidate) => {
      const form = resolve(this.#document, candidate);
      return form.kind === "object" && keys.every((key) => propertyOf(form, key));
    });
    if (!only || another) return;
    const branch = resolve(this.#document, only) as ObjectSchema;
    const start = this.problems.length;
    this.inCheck({ ...at, meant: { place: at.place, union, branch }, schema: only });
    for (const problem of this.problems.splice(start)) {
      if (problem.place[at.place.length] !== tagKey) this.problems.push(problem);
    }
  }

  #report(at: Position, keyword: string, rule?: Rule): void {
    const sensitive = at.sensitive || this.#mayBeSensitive(at.schema);
    this.problems.push({ ...at, keyword, sensitive, ...(rule && { rule }) });
  }

  #mayBeSensitive(schema: Schema): boolean {
    const holds =
      this.#holdsSensitive.get(schema) ?? someSchema(this.#document, schema, (node) => !!node.sensitive);
    this.#holdsSensitive.set(schema, holds);
    return holds;
  }
}

/** The field by which all of these objects name their variant, with every value that it takes. */
function sharedTag(forms: Schema[]): { key: string; values: Json[] } | undefined {
  const tags = forms.flatMap((form) => (form.kind === "object" ? [tagsOf(form)] : []));
  for (const { key, values: first } of tags[0] ?? []) {
    const lists = tags.map((own) => own.find((tag) => tag.key === key)?.values);
    if (lists.includes(undefined)) continue;
    const values = [...new Set(lists.flat() as Json[])];
    if (values.length > first.length) return { key, values };
  }
  return undefined;
}

function enumSchema(members: Json[]): Schema {
  const types = [...new Set(members.map((member) => (member === null ? "null" : typeof member)))];
  const branches = types.map((kind) => {
    const ofType = members.filter((member) => typeof member === kind);
    return (kind === "null" ? { kind } : { kind, enum: [...new Set(ofType)] }) as Schema;
  });
  return branches.length === 1 ? (branches[0] as Schema) : { kind: "union", branches };
}
