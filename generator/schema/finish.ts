import type {
  ArraySchema,
  ObjectSchema,
  Origin,
  Schema,
  SchemaDocument,
  UnionSchema,
} from "../../runtime/core/schema.js";
import { enumOf, rulesOf } from "../../runtime/values/schema-tree.js";
import { quickLengthOf } from "./backtracking.js";
import { defined, strictest } from "./conjunction.js";
import { areDisjoint } from "./disjoint.js";
import { LimitExceeded, MAX_SCHEMA_DEPTH, MAX_SCHEMA_NODES } from "./limits.js";
import { mapChildren } from "./map-schema.js";
import { markWithholdable } from "./withholdable.js";

type Definition = ObjectSchema | ArraySchema;

/** Makes a bounded tree of built nodes, tidies its unions, and numbers the nodes that need a validator. */
export function finish(top: Schema, built: ReadonlyMap<string, Definition>, at: Origin): SchemaDocument {
  const unfinished = { root: top, definitions: Object.fromEntries(built) };
  const used = new Set<string>();
  const quickLengths = new Set<number | undefined>();
  let size = 0;
  const tidy = (schema: Schema, depth: number): Schema => {
    if (++size > MAX_SCHEMA_NODES) throw new LimitExceeded("nodes", at);
    if (depth > MAX_SCHEMA_DEPTH) throw new LimitExceeded("depth", at);
    quickLengths.add(quickLengthOf(schema));
    if (schema.kind === "ref") used.add(schema.name);
    const copy = mapChildren(schema, (child) => tidy(child, depth + 1));
    return copy.kind === "union" ? tidyUnion(unfinished, copy) : copy;
  };

  const root = tidy(top.kind === "ref" ? inline(top, built.get(top.name) as Definition) : top, 0);
  const definitions: [string, Definition][] = [];
  for (const name of used) definitions.push([name, tidy(built.get(name) as Definition, 0) as Definition]);

  let checks = 0;
  const number = (schema: Schema): Schema => {
    if (schema.kind === "union" && !typeDecides(schema))
      for (const branch of schema.branches) branch.check = checks++;
    mapChildren(schema, number);
    return schema;
  };
  const tops = [root, ...definitions.map(([, schema]) => schema)];
  for (const schema of tops) schema.check = checks++;
  tops.forEach(number);
  const document = defined<SchemaDocument>({
    root,
    definitions: used.size > 0 ? Object.fromEntries(definitions) : undefined,
    quickLength: strictest(
      [...quickLengths].filter((length) => length !== undefined),
      Math.min,
    ),
  });
  for (const schema of markWithholdable(document)) schema.recheck = schema.check ?? checks++;
  return document;
}

function inline({ kind: _, name: __, ...annotations }: Schema & { kind: "ref" }, target: Definition): Schema {
  return { ...target, ...annotations };
}

function tidyUnion(document: SchemaDocument, union: UnionSchema): Schema {
  const { kind: _, branches: all, exclusive, ...annotations } = liftDefault(union);
  if (exclusive && !areDisjoint(document, all))
    return { ...annotations, kind: "union", branches: all, exclusive };
  const branches = joinEnums(all.flatMap(flatten));
  const [first] = branches as [Schema];
  return branches.length === 1 ? { ...first, ...annotations } : { kind: "union", branches, ...annotations };
}

/**
 * An absent field has no branch, so a branch's default is never applied. That of a value which may also be null
 * is the field's; any other is dropped, so that no model is promised it.
 */
function liftDefault(union: UnionSchema): UnionSchema {
  if (union.branches.every((branch) => branch.default === undefined)) return union;
  const [only, another] = union.branches.filter(({ kind }) => kind !== "null");
  const branches = union.branches.map(({ default: _, ...branch }) => branch);
  return { ...defined({ default: another ? undefined : only?.default }), ...union, branches };
}

function flatten(branch: Schema): Schema[] {
  if (branch.kind !== "union" || branch.exclusive) return [branch];
  const { sensitive, from, choices, header, description } = branch;
  return branch.branches.map((inner, index) => ({
    ...defined({ sensitive, from, choices, header, description: index === 0 ? description : undefined }),
    ...inner,
  }));
}

/** Joins branches that are only listed values of one type, and drops repeats of a bare type. */
function joinEnums(branches: Schema[]): Schema[] {
  const joined: Schema[] = [];
  const plain = new Map<string, Schema>();
  for (const branch of branches) {
    const { kind, origin: _, title: __, enum: members, ...rest } = branch as Schema & { enum?: never[] };
    const key = `${kind} ${members !== undefined} ${"integer" in rest}`;
    const earlier = plain.get(key);
    if (Object.keys(rest).some((name) => name !== "integer")) {
      joined.push(branch);
    } else if (!earlier) {
      plain.set(key, branch);
      joined.push(branch);
    } else if (members) {
      delete earlier.title;
      Object.assign(earlier, { enum: [...new Set([...(enumOf(earlier) ?? []), ...members])] });
    }
  }
  return joined;
}

/** Whether the branches can be written as one schema with a list of types. */
function typeDecides({ branches, exclusive }: UnionSchema): boolean {
  const kinds = new Set(branches.map(({ kind }) => kind));
  if (exclusive || kinds.size < branches.length || kinds.has("any") || kinds.has("ref") || kinds.has("union"))
    return false;
  if (branches.some((branch) => rulesOf(branch).length > 0)) return false;
  if (branches.filter((branch) => "format" in branch).length > 1) return false;
  return !branches.some((branch) => "enum" in branch) || branches.every(enumOf);
}
