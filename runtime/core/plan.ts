import type { Json, JsonType } from "./json.js";

/** How the arguments that a provider's schema asks for map to the contract's own, in both directions. */
export interface Codec {
  plan: Plan;
  /** The targets of `ref` plans. */
  definitions?: Record<string, Plan>;
}

/** Wherever a plan is optional, leaving it out means that the value travels unchanged. */
export type Plan =
  | { as: "json" }
  | { as: "list"; prefix?: (Plan | null)[]; items?: Plan }
  | { as: "pairs"; values?: Plan }
  | ObjectPlan
  /** An array that travels as an object: `keys` hold its first items, and `rest` a list of the others. */
  | { as: "tuple"; keys: string[]; rest?: string; object?: Plan }
  /** A value that travels as the only key of an object. */
  | { as: "wrapped"; key: string; value?: Plan }
  | { as: "union"; cases: UnionCase[] }
  | { as: "ref"; name: string };

export interface ObjectPlan {
  as: "object";
  /** The fields that change; every declared field where there is `extra` or `others`. */
  fields: FieldPlan[];
  /** Undeclared keys travel as a list of pairs under this key. */
  extra?: { key: string; values?: Plan };
  /** Undeclared keys stay in place, and their values change like this. */
  others?: Plan;
}

export interface FieldPlan {
  name: string;
  wire?: string;
  /** On the wire, `null` stands for a field that is left out. */
  nullIsAbsent?: true;
  plan?: Plan;
}

export interface UnionCase {
  /** Picks the case when encoding: the validator to pass, or else the value's type. */
  when: number | JsonType;
  /** Picks the case when decoding. */
  wire: WireShape;
  plan?: Plan;
}

export interface WireShape {
  type: JsonType;
  required?: string[];
  /** Absent where any key may appear. */
  allowed?: string[];
  /** Required keys with the only values that they take. */
  tags?: { key: string; values: Json[] }[];
}
