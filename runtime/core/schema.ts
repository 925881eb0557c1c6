import type { Json } from "./json.js";

/**
 * The normal form of JSON Schema. References are inlined unless they recurse, `allOf` is merged, shared
 * keywords are pushed into union branches, and every node has one type.
 */
export interface SchemaDocument {
  root: Schema;
  /** The targets of `ref` nodes. */
  definitions?: Record<string, ObjectSchema | ArraySchema>;
  /** In a value of more characters than this, its patterns might backtrack for long. Absent: it has none. */
  quickLength?: number;
}

export type Schema =
  | AnySchema
  | NeverSchema
  | NullSchema
  | BooleanSchema
  | NumberSchema
  | StringSchema
  | ArraySchema
  | ObjectSchema
  | UnionSchema
  | RefSchema;

/** Where something was written: a project-relative file with `/` separators, and a JSON pointer into it. */
export interface Origin {
  file: string;
  pointer: string;
}

export interface Annotations {
  title?: string;
  description?: string;
  deprecated?: true;
  default?: Json;
  examples?: Json[];
  /** `x-sensitive`: covers everything below this node too. */
  sensitive?: true;
  /** `x-from`: the results, any one of which must have held this value. */
  from?: Source[];
  /** `x-choices`: the field's path, under which a task gives its values. */
  choices?: string;
  /** `x-mcp-header`: over HTTP, MCP clients repeat the value in the header `Mcp-Param-` and this name. */
  header?: string;
  /** For the compiler's diagnostics; left out of generated code. */
  origin?: Origin;
}

export interface Source {
  tool: string;
  /** Into the tool's output, in the path grammar. */
  path: string;
}

interface Node extends Annotations {
  /** The index of this node's own validator. Set on the root, definitions, and branches that need a test. */
  check?: number;
  /** The index of the validator to run again after defaults. Set only where one could break this node's rules. */
  recheck?: number;
}

interface Typed extends Node {
  rules?: Rule[];
}

export interface AnySchema extends Node {
  kind: "any";
}

export interface NeverSchema extends Node {
  kind: "never";
}

export interface NullSchema extends Typed {
  kind: "null";
}

export interface BooleanSchema extends Typed {
  kind: "boolean";
  enum?: boolean[];
}

export interface NumberSchema extends Typed {
  kind: "number";
  integer?: true;
  enum?: number[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  format?: string;
}

export interface StringSchema extends Typed {
  kind: "string";
  enum?: string[];
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
}

export interface ArraySchema extends Typed {
  kind: "array";
  prefixItems?: Schema[];
  /** The items after `prefixItems`. */
  items: Schema;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: true;
}

export interface ObjectSchema extends Typed {
  kind: "object";
  properties: Property[];
  /** For undeclared keys only: a pattern that matches a declared key is merged into that property. */
  patterns?: { pattern: string; schema: Schema }[];
  /** For keys that are neither declared nor matched. Absent: the object is closed. */
  additional?: Schema;
  minProperties?: number;
  maxProperties?: number;
}

export interface Property {
  name: string;
  required?: true;
  /** Its default is not applied to every value, since it could break a rule. */
  withholdable?: true;
  schema: Schema;
}

/** Branches are themselves unions only where one of the two is exclusive. */
export interface UnionSchema extends Node {
  kind: "union";
  branches: Schema[];
  /** `oneOf` whose branches may overlap: a value must fit exactly one. */
  exclusive?: true;
}

export interface RefSchema extends Node {
  kind: "ref";
  name: string;
}

/** A further condition that does not change a value's shape. Objects inside a rule are never closed. */
export type Rule =
  | { rule: "also"; schema: Schema }
  | { rule: "not"; schema: Schema }
  | { rule: "anyOf" | "oneOf"; schemas: Schema[] }
  | { rule: "if"; condition: Schema; consequent: Schema; alternative: Schema }
  | { rule: "contains"; schema: Schema; min: number; max?: number }
  | { rule: "propertyNames"; schema: Schema }
  | { rule: "enum"; values: Json[] };
