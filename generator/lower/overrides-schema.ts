import type { JsonObject } from "../../runtime/core/json.js";
import { LIMIT_KEYWORDS } from "../../runtime/values/describe.js";

const flag = (description: string): JsonObject => ({ type: "boolean", description });
const count = (description: string, minimum = 0): JsonObject => ({ type: "integer", minimum, description });
const closed = (description: string, properties: JsonObject): JsonObject => ({
  type: "object",
  description,
  properties,
  additionalProperties: false,
});
const nameRule = (description: string): JsonObject =>
  closed(description, {
    signs: { type: "string", description: "Signs allowed beside ASCII letters, digits and _." },
    startsWithLetter: flag("The first character must be a letter or _."),
    maxLength: count("The most characters.", 16),
  });

export const DIALECT_OVERRIDES_SCHEMA: JsonObject = closed(
  "Changes to what toolc assumes that this provider accepts.",
  {
    toolName: nameRule("What a tool's name may be."),
    propertyName: nameRule("What a property's name may be."),
    strictFlag: flag("Send each tool with a strict flag. Off for Bedrock, where some models refuse it."),
    perRequest: closed("Limits on the strict tools of one request, summed.", {
      tools: count("Strict tools."),
      optionalFields: count("Optional properties."),
      unions: count("Uses of anyOf or a list of types."),
    }),
    maxOptionalAndUnions: count("The most optional properties and unions, together, in one strict schema."),
    forcedChoice: flag(
      "A task's policy may force a call through the tool choice. Set to false for DeepSeek in thinking mode.",
    ),
    errorFlag: flag("Flag a failed call's result. Set to false for Bedrock models that refuse `status`."),
    maxTools: count("The most tools in one request.", 1),
    serverToolsFlag: flag(
      "Send includeServerSideToolInvocations with Gemini's own tools. Set to false for Vertex AI.",
    ),
    toolSearch: flag("Set to false for models without tool search: `defer` is then ignored."),
    takesExamples: flag("Send the contract's examples, where the provider has a field for them."),
    optionalFields: flag("A property may be left out of required."),
    maps: flag("additionalProperties may be true or a schema."),
    tuples: flag("prefixItems is accepted."),
    recursion: flag("A $ref may lead back to itself."),
    typeLists: flag("type may be a list."),
    booleanEnums: flag("An enum may hold true or false."),
    defaults: flag("The default keyword is accepted."),
    keywords: {
      type: "array",
      items: { type: "string", enum: [...LIMIT_KEYWORDS] },
      description: "The limits that are sent as keywords. The others go into descriptions.",
    },
    formats: {
      type: "array",
      items: { type: "string" },
      description: "The formats that are sent as a keyword.",
    },
    patterns: {
      type: "string",
      enum: ["simple", "regular", "plain"],
      description:
        "regular: no lookaround, word boundaries or backreferences. simple: nor lazy or large counts. plain: anchored, and in the forms that llama.cpp reads.",
    },
    maxMinItems: count("The largest minItems that is accepted."),
    maxDepth: count("The most nested objects and arrays, the root included.", 3),
    maxProperties: count("The most properties in one strict schema."),
    maxEnumValues: count("The most enum values in one schema."),
    maxCharacters: count(
      "The most characters in one schema's property names, definition names and enum values.",
    ),
    maxLargeEnumCharacters: count("The most characters in one enum of more than 250 values."),
  },
);
