import type { JsonObject } from "../../runtime/core/json.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import { someSchema } from "../../runtime/values/schema-tree.js";
import type { Abridged } from "./compact/abridge.js";
import { compact } from "./compact/compact.js";
import { shareRepeats } from "./compact/share.js";
import type { Dialect, NameRule, Subset } from "./dialects.js";
import { type LoweredInput, lowerSchema } from "./lower-schema.js";
import { joinSentences } from "./lowered.js";
import { type Measures, measure } from "./measure.js";
import { wholeInput, wholeSchema } from "./whole-schema.js";

const LARGE_ENUM = 250;
const UNLIMITED = Number.POSITIVE_INFINITY;

export interface Excess {
  /** Completes "it has ...". */
  has: string;
  remedy?: string;
}

export interface Fitted extends LoweredInput {
  /** Absent where the dialect has all of JSON Schema. */
  measures?: Measures;
  /** The limit of strict mode that it breaks. */
  excess?: Excess | undefined;
}

const fitted = new WeakMap<SchemaDocument, Map<string, Fitted>>();
const subsetKeys = new WeakMap<Subset, string>();

/** An input as a dialect is shown it, as near to `maxBytes` as it can be. Providers with the same rules share one result. */
export function lowerInput(
  input: SchemaDocument,
  { subset, propertyName }: Dialect,
  maxBytes?: number,
): Fitted {
  if (!subset) return lowerWhole(input, propertyName, maxBytes);
  const rules = subsetKeys.get(subset) ?? JSON.stringify({ ...subset, patterns: undefined });
  subsetKeys.set(subset, rules);
  const hasPattern = someSchema(input, input.root, (schema) => "pattern" in schema);
  const key = `${maxBytes} ${hasPattern && subset.patterns} ${rules}`;
  const known = fitted.get(input) ?? new Map<string, Fitted>();
  const result = known.get(key) ?? lowerToSubset(input, subset, maxBytes);
  fitted.set(input, known.set(key, result));
  return result;
}

function lowerWhole(
  input: SchemaDocument,
  names: NameRule | undefined,
  maxBytes: number | undefined,
): Fitted {
  const { document, ...rest } = wholeInput(input, names);
  return compact(document, maxBytes, {
    hasOpenObjects: true,
    lower: (abridged) => ({
      ...rest,
      schema: abridged
        ? withLegend(shareRepeats(wholeSchema(abridged.document), false), abridged)
        : wholeSchema(document),
    }),
  });
}

function lowerToSubset(input: SchemaDocument, subset: Subset, maxBytes: number | undefined): Fitted {
  const lower = (abridged: Abridged | undefined, longestEnum: number): LoweredInput => {
    const lowered = lowerSchema(abridged?.document ?? input, input, subset, longestEnum);
    if (!abridged) return lowered;
    // A dialect without recursion is sent no references at all.
    const schema = subset.recursion ? shareRepeats(lowered.schema, true) : lowered.schema;
    return { ...lowered, schema: withLegend(schema, abridged) };
  };
  return compact(input, maxBytes, {
    hasOpenObjects: subset.maps,
    lower: (abridged) => fitLimits((longestEnum) => lower(abridged, longestEnum), subset, UNLIMITED),
  });
}

function withLegend(schema: JsonObject, { legend }: Abridged): JsonObject {
  if (!legend) return schema;
  return {
    ...schema,
    description: schema.description ? joinSentences([schema.description as string, legend]) : legend,
  };
}

/** Moves the longest enums into descriptions until the schema is within the dialect's limits. */
function fitLimits(
  lower: (longestEnum: number) => LoweredInput,
  subset: Subset,
  longestEnum: number,
): Fitted {
  const lowered = lower(longestEnum);
  const measures = measure(lowered.schema);
  const { properties, characters, enums } = measures;
  const { maxProperties = UNLIMITED, maxEnumValues = UNLIMITED, maxCharacters = UNLIMITED } = subset;
  if (properties > maxProperties)
    return {
      ...lowered,
      measures,
      excess: { has: `${properties} properties, above the limit of ${maxProperties}` },
    };

  const tooLong =
    characters > maxCharacters ||
    enums.reduce((sum, { values }) => sum + values, 0) > maxEnumValues ||
    enums.some(
      (one) => one.values > LARGE_ENUM && one.characters > (subset.maxLargeEnumCharacters ?? UNLIMITED),
    );
  if (tooLong && enums.length > 0)
    return fitLimits(lower, subset, Math.max(...enums.map(({ values }) => values)) - 1);
  const excess = tooLong
    ? { has: `${characters} characters in its names, above the limit of ${maxCharacters}` }
    : undefined;
  return { ...lowered, measures, excess };
}
