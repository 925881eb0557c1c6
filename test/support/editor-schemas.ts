import { CONFIG_FORMAT } from "../../generator/config/config.js";
import { CASES_FORMAT } from "../../generator/eval/case-format.js";
import { CONTRACT_FORMAT } from "../../generator/load/contract-format.js";
import { KEYWORDS, TYPE_NAMES } from "../../generator/schema/keywords.js";
import { FORMAT_NAMES } from "../../runtime/values/formats.js";

// Builds the files in schemas/ from the tables that toolc itself checks with. Draft-07 is what editors read best.

const schema = { $ref: "#/definitions/schema" };
const names = { type: "array", items: { type: "string" } };
const oneOrMore = (item) => ({ anyOf: [item, { type: "array", items: item, minItems: 1 }] });

const SHAPES = {
  schema,
  schemas: { type: "array", items: schema, minItems: 1 },
  "schema-map": { type: "object", additionalProperties: schema },
  types: oneOrMore({ type: "string", enum: TYPE_NAMES }),
  names,
  "names-map": { type: "object", additionalProperties: names },
  list: { type: "array" },
  value: {},
  text: { type: "string" },
  flag: { type: "boolean" },
  number: { type: "number" },
  positive: { type: "number", exclusiveMinimum: 0 },
  count: { type: "integer", minimum: 0 },
  pattern: { type: "string" },
  format: { type: "string", enum: FORMAT_NAMES },
  sources: oneOrMore({ type: "string" }),
};

const DESCRIPTIONS = {
  $ref: "Another schema: ../_shared.yaml#/Name in a file of the project, or #/$defs/Name in this schema.",
  $defs: "Schemas for $ref, by name.",
  allOf: "The value fits all of these; they are merged.",
  anyOf: "The value fits at least one of these.",
  oneOf: "The value fits exactly one of these.",
  type: 'The type, or a list of them such as [string, "null"].',
  enum: "The only values allowed.",
  const: "The only value allowed.",
  format: "A named form that the value is checked against.",
  pattern: "A JavaScript regular expression that the text must match; anchor it with ^ and $.",
  items: "The schema of the items, after any prefixItems.",
  prefixItems: "The schemas of a tuple's first items.",
  properties: "The fields. An object that lists any refuses other keys, unless it sets additionalProperties.",
  additionalProperties: "The schema of keys that are not listed: the values of a map.",
  required: "The fields that must be present. Each must be listed under properties.",
  description: "What the model reads about this value. Give its meaning and its unit.",
  default: "The value that the executor gets when this is left out.",
  examples: "Values that fit this schema.",
  "x-choices": "The values of this string come from gateway.task({ choices }), and are enforced as an enum.",
  "x-from":
    "The value must have come from this tool's result, as in get_order.payments[].id. A list names several.",
  "x-sensitive": "This value, and all below it, is never quoted in errors or events.",
};

const keywords = Object.fromEntries(
  [...KEYWORDS].map(([name, { holds }]) => [name, { description: DESCRIPTIONS[name], ...SHAPES[holds] }]),
);

const $schema = "http://json-schema.org/draft-07/schema#";

export const EDITOR_SCHEMAS = {
  contract: {
    $schema,
    title: "toolc contract",
    ...CONTRACT_FORMAT,
    definitions: {
      schema: {
        type: ["object", "boolean"],
        properties: keywords,
        patternProperties: { "^x-": {} },
        additionalProperties: false,
      },
    },
  },
  eval: { $schema, title: "toolc eval cases", ...CASES_FORMAT },
  toolc: { $schema, title: "toolc.yaml", ...CONFIG_FORMAT },
};
