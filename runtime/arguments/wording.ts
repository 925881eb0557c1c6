import type { Issue } from "../core/issue.js";
import { isObject, type Json, jsonType, type Place } from "../core/json.js";
import type { ObjectSchema, SchemaDocument } from "../core/schema.js";
import { describeRule, listOf } from "../values/describe.js";
import { nearest } from "../values/nearest.js";
import { formatPlace } from "../values/path.js";
import type { Problem } from "../values/problems.js";
import { alternatives, enumOf, tagsOf } from "../values/schema-tree.js";
import { lengthOf } from "../values/validator.js";
import { describeShown, wireName } from "./expected.js";
import { encodingHint } from "./format-hint.js";
import { adviceOnDigits, TOO_MANY_DIGITS } from "./large-numbers.js";
import { sensitivityAt } from "./sensitivity.js";
import type { ModelView } from "./view.js";

const WORDS: Record<string, string> = {
  required: "missing",
  enum: "not an allowed value",
  const: "not an allowed value",
  minimum: "too small",
  exclusiveMinimum: "too small",
  maximum: "too large",
  exclusiveMaximum: "too large",
  multipleOf: "not a whole multiple",
  format: "wrong format",
  pattern: "wrong format",
  minLength: "too short",
  maxLength: "too long",
  minItems: "too few items",
  maxItems: "too many items",
  uniqueItems: "has an item twice",
  minProperties: "too few keys",
  maxProperties: "too many keys",
  rule: "breaks a rule",
  never: "not allowed here",
  anyOf: "fits none of the allowed forms",
  oneOf: "fits more than one form, and must fit exactly one",
};

const LONG_INTEGER = /^-?[1-9]\d{15,}$/;

/** A problem as the model is to read it: what is wrong, what would pass, and what it probably meant. */
export function wordProblem(view: ModelView, problem: Problem, document = view.form.version.input): Issue {
  const { keyword, place } = problem;
  const issue =
    keyword === "additionalProperties" ? unknownKey(view, problem) : wrongValue(view, problem, document);
  const { inText } = view.siteOf(place);
  if (problem.meant) issue.problem += ` (${branchMeant(view, problem.meant)})`;
  if (inText) issue.problem += ", inside the JSON text";
  return issue;
}

function wrongValue(view: ModelView, problem: Problem, document: SchemaDocument): Issue {
  const { keyword, place, schema, rule, value } = problem;
  const path = view.pathOf(place);
  const forms = alternatives(document, schema);
  if (keyword === "type" && typeof value === "string" && LONG_INTEGER.test(value)) {
    const expected = adviceOnDigits(forms);
    if (expected) return { path, problem: TOO_MANY_DIGITS, expected };
  }
  const { plan, nullIsAbsent } = view.siteOf(place);
  const orAbsent = nullIsAbsent ? "; or null to leave it out" : "";
  let expected = "leave it out";
  if (rule) expected = describeRule(rule, (name) => wireName(plan, name));
  else if (keyword !== "never")
    expected = describeShown({ document, codec: view.form.wire?.codec }, schema, plan) + orAbsent;

  const quoted = problem.sensitive && value !== null ? {} : view.quote(place);
  const members = forms.flatMap((form) => enumOf(form) ?? []).filter((member) => typeof member === "string");
  const hint = hintFor(problem);
  // A suggestion would give a secret away as well as quoting it would.
  const suggestion =
    typeof quoted.received === "string" &&
    (hint && quoted.received === value ? hint.encoded : nearest(quoted.received, members));
  return {
    path,
    problem: whatIsWrong(problem) + (hint ? `: ${hint.advice}` : ""),
    expected,
    ...quoted,
    ...(suggestion && !rule && { suggestion }),
  };
}

function hintFor({ keyword, schema, value }: Problem): ReturnType<typeof encodingHint> {
  const format = keyword === "format" && schema.kind === "string" && schema.format;
  return format && typeof value === "string" ? encodingHint(format, value) : undefined;
}

function whatIsWrong({ keyword, value = null, sensitive }: Problem): string {
  if (keyword === "type") return value === null ? "must not be null" : `wrong type: got ${typeName(value)}`;
  const words = WORDS[keyword] ?? "not valid";
  // A model cannot count what it wrote.
  if (keyword === "maxLength" && !sensitive) return `${words}: got ${lengthOf(value as string)} characters`;
  return keyword === "maxItems" ? `${words}: got ${(value as Json[]).length}` : words;
}

/** For a value that a step has rewritten. Its bounds are in other terms, but which one it broke still helps. */
export function noLongerAccepted({ keyword }: Problem): string {
  const words = WORDS[keyword];
  return `this value is no longer accepted${words ? ` (converted for the current version: ${words})` : ""}`;
}

function typeName(value: Json): string {
  if (typeof value === "number" && !Number.isInteger(value)) return "a fraction";
  return `${typeof value === "object" ? "an" : "a"} ${jsonType(value)}`;
}

function unknownKey(view: ModelView, { place, schema }: Problem): Issue {
  const parent = place.slice(0, -1);
  const object = view.valueAt(parent);
  const { plan } = view.siteOf(parent);
  const { properties, patterns = [] } = schema as ObjectSchema;
  const names = properties.filter((property) => property.schema.kind !== "never").map(({ name }) => name);
  const absent = names.filter((name) => !(isObject(object) && Object.hasOwn(object, name)));
  const key = String(place.at(-1));
  const suggestion = likelyKey(
    key,
    absent.map((name) => wireName(plan, name)),
  );
  const allowed = [
    ...names.map((name) => wireName(plan, name)),
    ...patterns.map(({ pattern }) => `keys matching /${pattern}/`),
  ];
  const expected = allowed.length > 0 ? `only ${allowed.join(", ")}` : "no keys";
  return { path: view.pathOf(place), problem: "unknown key", expected, ...(suggestion && { suggestion }) };
}

/** A near spelling, or else the only key that contains this one or is contained in it: `amount_cents` for `amount`. */
function likelyKey(key: string, candidates: string[]): string | undefined {
  const written = key.toLowerCase();
  const [only, another] = candidates.filter((candidate) => {
    const name = candidate.toLowerCase();
    return Math.min(name.length, written.length) > 3 && (name.includes(written) || written.includes(name));
  });
  return nearest(key, candidates) ?? (another ? undefined : only);
}

function branchMeant(view: ModelView, { place, branch }: { place: Place; branch: ObjectSchema }): string {
  const { plan } = view.siteOf(place);
  const tags = tagsOf(branch).sort((a, b) => a.values.length - b.values.length);
  for (const { key, values } of tags) {
    const given = view.valueAt([...place, key]) as Json;
    if (!values.includes(given) || sensitivityAt(view.form, [...place, key]) !== "none") continue;
    return `when ${formatPlace([wireName(plan, key)])} is ${JSON.stringify(given)}`;
  }
  const required = branch.properties.filter((property) => property.required);
  const names = (required.length > 0 ? required : branch.properties).map(({ name }) => wireName(plan, name));
  return `in the form with ${listOf(names.slice(0, 4), "and") || "no keys"}`;
}
