import { isObject, type Json } from "../../runtime/core/json.js";
import type { Origin, Source } from "../../runtime/core/schema.js";
import { FORMAT_NAMES } from "../../runtime/values/formats.js";
import { nearest } from "../../runtime/values/nearest.js";
import { formatPath, parsePath } from "../../runtime/values/path.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, onKey, suggest } from "../diagnostics/finding.js";
import { checkPattern } from "./check-pattern.js";
import { type Holds, isKnownFormat, KEYWORDS, TYPE_NAMES } from "./keywords.js";

const isText = (value: Json): value is string => typeof value === "string";
const isNames = (value: Json): boolean => Array.isArray(value) && value.every(isText);
const isOneOrMore = (value: Json): boolean =>
  isText(value) || (isNames(value) && (value as Json[]).length > 0);

const SHAPES: Record<Holds, [test: (value: Json) => boolean, expected: string]> = {
  schema: [(value) => isObject(value) || typeof value === "boolean", "a schema"],
  schemas: [(value) => Array.isArray(value) && value.length > 0, "a list of one or more schemas"],
  "schema-map": [(value) => isObject(value), "a map from names to schemas"],
  types: [isOneOrMore, "a type's name or a list of them"],
  names: [isNames, "a list of property names"],
  "names-map": [(value) => isObject(value) && Object.values(value).every(isNames), "a map of lists of names"],
  list: [Array.isArray, "a list"],
  value: [() => true, "a value"],
  text: [isText, "text"],
  flag: [(value) => typeof value === "boolean", "true or false"],
  number: [(value) => typeof value === "number", "a number"],
  positive: [(value) => typeof value === "number" && value > 0, "a number above 0"],
  count: [(value) => Number.isInteger(value) && (value as number) >= 0, "a whole number, 0 or more"],
  pattern: [isText, "a regular expression"],
  format: [isText, "a format's name"],
  sources: [isOneOrMore, "a tool and a path, such as get_order.payments[].id, or a list of them"],
};

/** What to write in place of keywords from older drafts, OpenAPI and habit. */
const REPLACEMENTS = new Map([
  ["nullable", 'Add "null" to the type, as in type: [string, "null"].'],
  ["optional", "Remove it: a property is optional unless its object lists it under required."],
  ["example", "Write examples, with a list."],
  ["additionalItems", "Write items for these, and prefixItems for the first ones."],
  ["dependencies", "Write dependentRequired for names, or dependentSchemas for schemas."],
  ["discriminator", "Remove it: give each branch a required property with a const."],
  ["sensitive", "Write x-sensitive."],
  ["$dynamicRef", "Write $ref: toolc does not resolve dynamic references."],
  ["$dynamicAnchor", "Write $anchor: toolc does not resolve dynamic references."],
]);

/** The fault in one keyword of a schema, if it has one. `at` is the keyword's value. */
export function checkKeyword(name: string, value: Json, at: Origin): Finding | undefined {
  const keyword = KEYWORDS.get(name);
  if (!keyword) return checkUnknown(name, value, at);
  const [fits, expected] = SHAPES[keyword.holds];
  if (!fits(value))
    return error("invalid-keyword", at, `${name} must be ${expected}.`, remedyFor(name, value, expected));
  if (name === "x-mcp-header") return checkHeaderName(value as string, at);
  switch (keyword.holds) {
    case "types":
      return checkTypes(value, at);
    case "pattern":
      return checkPattern(value as string, at);
    case "format":
      return checkFormat(value as string, at);
    case "sources":
      return checkSources(value, at);
    default:
      return undefined;
  }
}

function checkUnknown(name: string, value: Json, at: Origin): Finding | undefined {
  // Other people's extensions pass, but a slip in one of ours would switch a safeguard off.
  if (name.startsWith("x-") && !nearest(name, ["x-choices", "x-from", "x-sensitive"])) return undefined;
  const otherwise =
    value === null
      ? "Inside { }, a comma ends a text: put text that holds one in quotes."
      : "Remove it, or move it under properties if it is a field. Your own keywords must start with x-.";
  const remedy = REPLACEMENTS.get(name) ?? suggest(name, KEYWORDS.keys(), otherwise);
  return onKey(error("unknown-keyword", at, `${JSON.stringify(name)} is not a schema keyword.`, remedy));
}

function remedyFor(name: string, value: Json, expected: string): string {
  if (name === "type" && [value].flat().includes(null))
    return 'Put "null" in quotes: without them YAML reads no value.';
  if (name === "items" && Array.isArray(value)) return "Write prefixItems for a tuple.";
  if (name === "required" && typeof value === "boolean")
    return "List required names on the object, beside properties.";
  if (name.startsWith("exclusive") && typeof value === "boolean")
    return `Give the bound itself, as in ${name}: 0.`;
  if (name === "$ref" && value === null)
    return "Put the reference in quotes: YAML reads # as the start of a comment.";
  const wantsText =
    expected === "text" || name === "pattern" || (name === "required" && Array.isArray(value));
  return wantsText && value !== null ? "Put the text in quotes." : `Write ${expected}.`;
}

function checkTypes(value: Json, at: Origin): Finding | undefined {
  const unknown = ([value].flat() as string[]).find((type) => !TYPE_NAMES.some((known) => known === type));
  if (unknown === undefined) return undefined;
  const remedy = suggest(unknown, TYPE_NAMES, `Use one of ${TYPE_NAMES.join(", ")}.`);
  return error("invalid-keyword", at, `${JSON.stringify(unknown)} is not a type.`, remedy);
}

function checkFormat(format: string, at: Origin): Finding | undefined {
  if (isKnownFormat(format)) return undefined;
  const remedy = suggest(format, FORMAT_NAMES, "Use a pattern, or say it in the description.");
  return error("unknown-format", at, `toolc cannot check the format ${JSON.stringify(format)}.`, remedy);
}

/** A token, as RFC 9110 defines it. */
function checkHeaderName(header: string, at: Origin): Finding | undefined {
  if (/^[\w!#$%&'*+.^`|~-]+$/.test(header)) return undefined;
  const remedy = "Use ASCII letters, digits and hyphens, as in Region or Tenant-Id.";
  return error(
    "invalid-keyword",
    at,
    `${JSON.stringify(header)} cannot be the name of an HTTP header.`,
    remedy,
  );
}

function checkSources(value: Json, at: Origin): Finding | undefined {
  const malformed = ([value].flat() as string[]).find((text) => !parseSource(text));
  if (malformed === undefined) return undefined;
  const remedy = "Write the tool's name and then a path into its output, as in get_order.payments[].id.";
  return error("invalid-keyword", at, `${JSON.stringify(malformed)} does not name a tool's result.`, remedy);
}

/** Reads one `x-from`. A tool whose name has dots is written in double quotes, like any such key. */
export function parseSource(text: string): Source | undefined {
  const [tool, ...steps] = parsePath(text) ?? [];
  return typeof tool === "object" ? { tool: tool.key, path: formatPath(steps) } : undefined;
}
