import type { JsonType } from "../../runtime/core/json.js";
import type { Rule, Schema } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import type { Raw } from "./raw.js";
import type { Reader } from "./reader.js";

/** All the raw schemas that apply to one value. The normal form has one node for each such set. */
export interface Conjunction {
  parts: Raw[];
  /**
   * Schemas that apply only under a condition, such as `then`. Rules enforce them; here they only declare
   * their properties, so that closing an object does not refuse what a condition asks for.
   */
  conditional: Raw[];
  setting: Setting;
}

export interface Setting {
  /** Inside a rule: objects stay open, and annotations mean nothing. */
  inRule: boolean;
  /** The one type that the value is already known to have. */
  type?: JsonType;
  /** The root of an input, where an object that lists no properties takes none. */
  isArguments?: true;
}

/** What the code for one type needs from the builder. */
export interface Building {
  readonly reader: Reader;
  readonly findings: Finding[];
  /** False only to test against the JSON Schema suite, which knows nothing of closing. */
  readonly closesObjects: boolean;
  build(raws: Raw[], setting: Setting, conditional?: Raw[]): Schema;
}

/** A rule, or the verdict that it would give for every value. */
export type RuleOrVerdict = Rule | boolean;

/** The parts that one of them includes, itself too: what its `unevaluated` keywords can see. */
export function includedBy(raw: Raw, parts: Raw[]): Raw[] {
  const included = new Set([raw]);
  for (const { keywords, target } of included) {
    const { allOf = [], anyOf = [], oneOf = [] } = keywords;
    for (const next of [target, ...allOf, ...anyOf, ...oneOf])
      if (next && parts.includes(next)) included.add(next);
  }
  return [...included];
}

/** Everything that may come to apply to the same value through these conditions. */
export function conditionalParts(reader: Reader, parts: Raw[], inherited: Raw[]): Raw[] {
  const outcomes = ({ keywords }: Raw): Raw[] => [
    ...(keywords.if ? [keywords.then, keywords.else].filter((raw) => raw !== undefined) : []),
    ...(keywords.dependentSchemas?.values() ?? []),
  ];
  const found = new Set(reader.parts([...inherited, ...parts.flatMap(outcomes)]));
  for (const raw of found) {
    const { anyOf = [], oneOf = [] } = raw.keywords;
    for (const next of reader.parts([...outcomes(raw), ...anyOf, ...oneOf])) found.add(next);
  }
  return [...found];
}

export function strictest(values: number[], pick: (...values: number[]) => number): number | undefined {
  return values.length > 0 ? pick(...values) : undefined;
}

/** The object without its undefined values, so that the normal form is plain data. */
export function defined<T extends object>(object: { [Key in keyof T]: T[Key] | undefined }): T {
  const result: Partial<T> = {};
  for (const key in object) if (object[key] !== undefined) result[key] = object[key];
  return result as T;
}
