import type { Json } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { TypeName } from "./keywords.js";

/** One JSON Schema as it was written, holding only keywords that passed their checks. */
export interface Raw {
  id: number;
  origin: Origin;
  keywords: RawKeywords;
  /** The schema `false`. */
  refusesAll?: true;
  /** What `#` means here. */
  resource: Resource;
  /** What `$ref` leads to, once it has been followed. */
  target?: Raw | null;
}

export interface Resource {
  origin: Origin;
  uri: string;
  anchors: Map<string, Raw>;
}

export interface RawKeywords {
  $ref?: string;
  allOf?: Raw[];
  anyOf?: Raw[];
  oneOf?: Raw[];
  type?: TypeName | TypeName[];
  enum?: Json[];
  const?: Json;
  format?: string;
  not?: Raw;
  if?: Raw;
  then?: Raw;
  else?: Raw;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  items?: Raw;
  prefixItems?: Raw[];
  unevaluatedItems?: Raw;
  contains?: Raw;
  minContains?: number;
  maxContains?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  properties?: Map<string, Raw>;
  patternProperties?: Map<string, Raw>;
  additionalProperties?: Raw;
  unevaluatedProperties?: Raw;
  propertyNames?: Raw;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Map<string, Raw>;
  minProperties?: number;
  maxProperties?: number;
  title?: string;
  description?: string;
  default?: Json;
  examples?: Json[];
  deprecated?: boolean;
  "x-choices"?: boolean;
  "x-from"?: string | string[];
  "x-mcp-header"?: string;
  "x-sensitive"?: boolean;
}

/** One keyword's values in those of the schemas that have it. */
export function valuesOf<Name extends keyof RawKeywords>(
  parts: readonly Raw[],
  name: Name,
): Exclude<RawKeywords[Name], undefined>[] {
  const values: Exclude<RawKeywords[Name], undefined>[] = [];
  for (const { keywords } of parts) {
    if (keywords[name] !== undefined) values.push(keywords[name] as Exclude<RawKeywords[Name], undefined>);
  }
  return values;
}
