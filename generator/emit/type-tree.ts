import type { Annotations, ArraySchema, ObjectSchema, Schema } from "../../runtime/core/schema.js";
import { isAlwaysPresent, undeclaredSchemas } from "../../runtime/values/schema-tree.js";
import { literal } from "../print/literal.js";
import { commentLines } from "./comment.js";
import { type AST, printType, type TInterfaceParam } from "./type-printer.js";

export interface TypeContext {
  role: "input" | "output";
  /** The type that stands for each of the document's definitions. */
  definitionNames: Map<string, string>;
  /** How many objects around this one have both declared and further keys. */
  mixedDepth: number;
}

/** An index signature repeats the types of the keys beside it, so each such level doubles the text. */
const MAX_MIXED_DEPTH = 3;

const UNKNOWN: AST = { type: "UNKNOWN" };
const custom = (text: string): AST => ({ type: "CUSTOM_TYPE", params: text });

/** A schema's type, one member a line and not yet indented. */
export function typeText(schema: Schema, context: TypeContext): string {
  return print(treeOf(schema, context));
}

export function docLines(
  { title, description, deprecated, default: value }: Annotations,
  context: TypeContext,
): string[] {
  const text = description?.trim() || title?.trim();
  const lines = text ? commentLines(text) : [];
  if (value !== undefined && context.role === "input") {
    lines.push(`@default ${commentLines(JSON.stringify(value)).join(" ")}`);
  }
  return deprecated ? [...lines, "@deprecated"] : lines;
}

function print(tree: AST): string {
  const text = printType(tree);
  // The library brackets every union, which only an array's item needs.
  return tree.type === "UNION" ? text.slice(1, -1) : text;
}

function treeOf(schema: Schema, context: TypeContext): AST {
  if ("enum" in schema && schema.enum) return unionOf(schema.enum.map((member) => custom(literal(member))));
  switch (schema.kind) {
    case "any":
      return UNKNOWN;
    case "never":
      return { type: "NEVER" };
    case "null":
      return { type: "NULL" };
    case "boolean":
      return { type: "BOOLEAN" };
    case "number":
      return { type: "NUMBER" };
    case "string": {
      // The gateway writes a bigint as its digits, which are no date, address or the like.
      const takesBigint = context.role === "output" && (schema.format ?? "int").includes("int");
      return takesBigint ? unionOf([{ type: "STRING" }, custom("bigint")]) : { type: "STRING" };
    }
    case "array":
      return arrayTree(schema, context);
    case "object":
      return objectTree(schema, context);
    case "union":
      return unionOf(schema.branches.map((branch) => treeOf(branch, context)));
    case "ref":
      return custom(context.definitionNames.get(schema.name) as string);
  }
}

function unionOf(trees: AST[]): AST {
  const members = trees.flatMap((tree) => (tree.type === "UNION" ? tree.params : tree));
  if (members.includes(UNKNOWN)) return UNKNOWN;
  const distinct = [...new Map(members.map((member) => [print(member), member])).values()];
  return distinct.length > 1 ? { type: "UNION", params: distinct } : (distinct[0] ?? { type: "NEVER" });
}

function arrayTree(schema: ArraySchema, context: TypeContext): AST {
  const items = treeOf(schema.items, context);
  if (!schema.prefixItems?.length) return { type: "ARRAY", params: items };

  // Marked optional here: the library would spell out a tuple for each length.
  const params = schema.prefixItems.slice(0, schema.maxItems).map((item, index) => {
    const tree = treeOf(item, context);
    return custom(index < (schema.minItems ?? 0) ? print(tree) : `${printType(tree)}?`);
  });
  const hasRest = items.type !== "NEVER" && (schema.maxItems ?? Number.POSITIVE_INFINITY) > params.length;
  if (hasRest) params.push(custom(`...${print({ type: "ARRAY", params: items })}`));
  return { type: "TUPLE", params, minItems: params.length };
}

function objectTree(schema: ObjectSchema, context: TypeContext): AST {
  const others = undeclaredSchemas(schema);
  if (schema.properties.length === 0 && others.length === 0) {
    // The first has no key to read; the second takes no other value.
    return custom(context.role === "input" ? "Record<never, never>" : "Record<string, never>");
  }

  const isMixed = schema.properties.length > 0 && others.length > 0;
  const inner = isMixed ? { ...context, mixedDepth: context.mixedDepth + 1 } : context;
  const params = schema.properties.map((property) => {
    const { name, required, schema: value } = property;
    const tree = treeOf(value, inner);
    const isRequired = context.role === "input" ? isAlwaysPresent(property) : required === true;
    const comment = docLines(value, context).join("\n");
    const ast = tree.type === "UNION" ? custom(print(tree)) : tree;
    return member(name, { ...ast, comment }, { isRequired });
  });
  if (others.length > 0) {
    const isTooDeep = isMixed && inner.mixedDepth > MAX_MIXED_DEPTH;
    const values = isTooDeep ? UNKNOWN : unionOf(others.map((other) => treeOf(other, inner)));
    params.push(member("[key: string]", values, { isRequired: true, isIndexSignature: true }));
  }
  return { type: "INTERFACE", params, superTypes: [] };
}

function member(keyName: string, ast: AST, flags: Partial<TInterfaceParam>): TInterfaceParam {
  return {
    keyName,
    ast,
    isRequired: false,
    isIndexSignature: false,
    isPatternProperty: false,
    isUnreachableDefinition: false,
    ...flags,
  };
}
