import type { Json, JsonObject } from "../../runtime/core/json.js";
import type { Codec } from "../../runtime/core/plan.js";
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
import type { Dialect } from "./dialects.js";
import { type Excess, lowerInput } from "./lower-input.js";
import { mcpParts } from "./mcp-tool.js";
import type { Measures } from "./measure.js";
import { legalKey, wireToolName } from "./names.js";
import { optionsFor } from "./provider-options.js";

/** The keys around a tool's name, description and schema, in the longest of the providers' forms. */
const ENVELOPE_BYTES = 80;
const UNLIMITED = Number.POSITIVE_INFINITY;

/** One version of a tool as a provider is shown it. `newestVersionOf` is asked only about `referencedTools`. */
export function lowerTool(
  contract: Contract,
  dialect: Dialect,
  newestVersionOf: (tool: string) => number,
): { wire: WireTool; findings: Finding[] } {
  const { input } = contract;
  const examples = shownExamples(contract, dialect);
  const lowered = lowerInput(input, dialect, inputBytesOf(contract, dialect));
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
  if (examples.length > 0)
    wire.examples = examples.map((example) => encode(codec, validatorFor(input), example) as JsonObject);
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

export function codecOf(contract: Contract, dialect: Dialect): Codec | undefined {
  return lowerInput(contract.input, dialect, inputBytesOf(contract, dialect)).codec;
}

/** One with an `ask` is a test, and would give its own answer away. */
function shownExamples({ examples }: Contract, { takesExamples }: Dialect): Json[] {
  return takesExamples ? examples.filter(({ ask }) => ask === undefined).map(({ input }) => input) : [];
}

/** What `definition.maxBytes` leaves for the input. It does not depend on other tools, as their names here do. */
function inputBytesOf(contract: Contract, dialect: Dialect): number | undefined {
  if (contract.maxDefinitionBytes === undefined) return undefined;
  const description = composeDescription(contract, [], { tool: (name) => name, field: (name) => name });
  const examples = shownExamples(contract, dialect);
  const rest = Buffer.byteLength(JSON.stringify([contract.name, description, ...examples]));
  return contract.maxDefinitionBytes - ENVELOPE_BYTES - rest;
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
