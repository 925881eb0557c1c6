import type { JsonObject } from "../../runtime/core/json.js";
import type { Codec } from "../../runtime/core/plan.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import type { WireTool } from "../../runtime/core/wire.js";
import { encode } from "../../runtime/values/encode.js";
import { someSchema } from "../../runtime/values/schema-tree.js";
import { strictOff } from "../../runtime/values/strict-quota.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { warning } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { validatorFor } from "../schema/compile-validator.js";
import { locateChoices } from "./choices.js";
import { composeDescription } from "./description.js";
import type { Dialect, Subset } from "./dialects.js";
import { type LoweredInput, lowerSchema } from "./lower-schema.js";
import { mcpParts } from "./mcp-tool.js";
import { type Measures, measure } from "./measure.js";
import { legalKey, wireToolName } from "./names.js";
import { optionsFor } from "./provider-options.js";
import { wholeInput } from "./whole-schema.js";

const LARGE_ENUM = 250;
const UNLIMITED = Number.POSITIVE_INFINITY;

/** One version of a tool as a provider is shown it. `newestVersionOf` is asked only about `referencedTools`. */
export function lowerTool(
  contract: Contract,
  dialect: Dialect,
  newestVersionOf: (tool: string) => number,
): { wire: WireTool; findings: Finding[] } {
  const { input, examples } = contract;
  const lowered = lowerInput(input, dialect);
  const { schema, codec, notes, measures } = lowered;
  const { strict: asked, options } = optionsFor(contract, dialect.provider);
  const isFlagged = asked ?? dialect.strictFlag;
  const excess =
    asked === false ? undefined : (lowered.excess ?? (isFlagged ? tooComplex(measures, dialect) : undefined));
  const wire: WireTool = {
    name: wireToolName(contract.name, contract.version, dialect),
    description: composeDescription(contract, notes, {
      tool: (name) => wireToolName(name, newestVersionOf(name), dialect),
      field: (name) => legalKey(name, (dialect.subset ?? dialect).propertyName),
    }),
    ...(someSchema(input, input.root, ({ choices }) => choices !== undefined)
      ? locateChoices(schema)
      : { schema }),
  };
  if (codec) wire.codec = codec;
  if (isFlagged || excess) wire.strict = excess === undefined;
  if (asked === false) wire.strict = strictOff(dialect.provider, dialect.strictFlag);
  if (wire.strict && measures && dialect.perRequest) {
    const { optionalFields, unions } = measures;
    wire.quota = { uses: { tools: 1, optionalFields, unions }, limits: dialect.perRequest };
  }
  if (dialect.takesExamples && examples.length > 0) {
    wire.examples = examples.map(
      (example) => encode(codec, validatorFor(input), example.input) as JsonObject,
    );
  }
  if (contract.defer && dialect.toolSearch) wire.defer = true;
  if (options) wire.options = options;
  if (dialect.request) wire.request = dialect.request;
  if (dialect.provider === "mcp") Object.assign(wire, mcpParts(contract));
  if (excess === undefined) return { wire, findings: [] };
  const message = `${contract.name} is not strict for ${dialect.provider}: it has ${excess.has}.`;
  const remedy = `${excess.remedy ?? "Split the tool."} Its calls are validated either way.`;
  return {
    wire,
    findings: [warning("not-strict", { file: contract.file, pointer: "/input" }, message, remedy)],
  };
}

export function codecOf(input: SchemaDocument, dialect: Dialect): Codec | undefined {
  return lowerInput(input, dialect).codec;
}

function lowerInput(
  input: SchemaDocument,
  { subset, propertyName }: Dialect,
): Partial<Fitted> & LoweredInput {
  return subset ? fitOnce(input, subset) : wholeInput(input, propertyName);
}

/** Each optional field and each union multiplies the paths through a schema's grammar. */
function tooComplex(
  measures: Measures | undefined,
  { maxOptionalAndUnions = UNLIMITED }: Dialect,
): Excess | undefined {
  const count = measures ? measures.optionalFields + measures.unions : 0;
  if (count <= maxOptionalAndUnions) return undefined;
  return {
    has: `${count} optional fields and unions, above the limit of ${maxOptionalAndUnions}`,
    remedy: `Take out ${count - maxOptionalAndUnions} of them: drop those that a model never needs, or move them to a tool of their own.`,
  };
}

interface Excess {
  /** Completes "it has ...". */
  has: string;
  remedy?: string;
}

interface Fitted extends LoweredInput {
  measures: Measures;
  /** The limit of strict mode that it breaks. */
  excess: Excess | undefined;
}

const fitted = new WeakMap<SchemaDocument, Map<string, Fitted>>();
const subsetKeys = new WeakMap<Subset, string>();

/** Providers with the same rules share one result. */
function fitOnce(input: SchemaDocument, subset: Subset): Fitted {
  const known = fitted.get(input) ?? new Map<string, Fitted>();
  const key = subsetKeys.get(subset) ?? JSON.stringify(subset);
  subsetKeys.set(subset, key);
  const result = known.get(key) ?? fitLimits(input, subset, UNLIMITED);
  fitted.set(input, known.set(key, result));
  return result;
}

/** Moves the longest enums into descriptions until the schema is within the dialect's limits. */
function fitLimits(input: SchemaDocument, subset: Subset, longestEnum: number): Fitted {
  const lowered = lowerSchema(input, subset, longestEnum);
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
    return fitLimits(input, subset, Math.max(...enums.map(({ values }) => values)) - 1);
  const excess = tooLong
    ? { has: `${characters} characters in its names, above the limit of ${maxCharacters}` }
    : undefined;
  return { ...lowered, measures, excess };
}
