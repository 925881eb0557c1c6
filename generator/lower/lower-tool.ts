import type { JsonObject } from "../../runtime/core/json.js";
import type { Codec } from "../../runtime/core/plan.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import type { WireTool } from "../../runtime/core/wire.js";
import { encode } from "../../runtime/values/encode.js";
import { someSchema } from "../../runtime/values/schema-tree.js";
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
import { legalName, wireToolName } from "./names.js";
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
  const { schema, codec, notes, measures, excess }: Partial<Fitted> & LoweredInput = dialect.subset
    ? fitOnce(input, dialect.subset)
    : wholeInput(input);
  const wire: WireTool = {
    name: wireToolName(contract.name, contract.version, dialect),
    description: composeDescription(contract, notes, {
      tool: (name) => wireToolName(name, newestVersionOf(name), dialect),
      field: (name) => legalName(name, dialect.subset?.propertyName),
    }),
    ...(someSchema(input, input.root, ({ choices }) => choices !== undefined)
      ? locateChoices(schema)
      : { schema }),
  };
  if (codec) wire.codec = codec;
  if (dialect.strictFlag || excess) wire.strict = excess === undefined;
  if (wire.strict && measures && dialect.perRequest) {
    const { optionalFields, unions } = measures;
    wire.quota = { uses: { tools: 1, optionalFields, unions }, limits: dialect.perRequest };
  }
  if (dialect.takesExamples && examples.length > 0) {
    wire.examples = examples.map(
      (example) => encode(codec, validatorFor(input), example.input) as JsonObject,
    );
  }
  if (dialect.provider === "mcp") Object.assign(wire, mcpParts(contract));
  if (excess === undefined) return { wire, findings: [] };
  const message = `${contract.name} is not strict for ${dialect.provider}: it has ${excess}.`;
  const remedy = "Split the tool. Its calls are validated either way.";
  return {
    wire,
    findings: [warning("not-strict", { file: contract.file, pointer: "/input" }, message, remedy)],
  };
}

export function codecOf(input: SchemaDocument, { subset }: Dialect): Codec | undefined {
  return subset && fitOnce(input, subset).codec;
}

interface Fitted extends LoweredInput {
  measures: Measures;
  /** The limit of strict mode that it breaks. */
  excess: string | undefined;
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
    return { ...lowered, measures, excess: `${properties} properties, above the limit of ${maxProperties}` };

  const tooLong =
    characters > maxCharacters ||
    enums.reduce((sum, { values }) => sum + values, 0) > maxEnumValues ||
    enums.some(
      (one) => one.values > LARGE_ENUM && one.characters > (subset.maxLargeEnumCharacters ?? UNLIMITED),
    );
  if (tooLong && enums.length > 0)
    return fitLimits(input, subset, Math.max(...enums.map(({ values }) => values)) - 1);
  const excess = tooLong
    ? `${characters} characters in its names, above the limit of ${maxCharacters}`
    : undefined;
  return { ...lowered, measures, excess };
}
