import type { ObjectSchema, Schema } from "../../../runtime/core/schema.js";
import { listOf } from "../../../runtime/values/describe.js";
import { type Alternative, alternatives, isFreeForm, tagsOf } from "../../../runtime/values/schema-tree.js";
import type { Field } from "../model.js";
import { eachField, eachTool, onDefinition, onName, onWords, type Rule } from "../rule.js";
import { NEGATION, PLACEHOLDER } from "../text/vocabulary.js";
import { leadUpTo, named, phrases, quote, wordSet } from "../text/words.js";

const JSON_TYPES = 6;
/** Objects within objects, the input itself included. */
const MAX_DEPTH = 3;
const ANY_VALUE = phrases("any (?:valid )?(?:JSON|type|value), of any (?:kind|shape)");

function isUntyped({ tool }: Field, schema: Schema): boolean {
  const kinds = new Set(alternatives(tool.contract.input, schema).map(({ kind }) => kind));
  return kinds.has("any") || kinds.size === JSON_TYPES;
}

/** False for a field that the importer made up, because `required` named it. */
function isWritten({ tool, schema }: Field): boolean {
  return !tool.listed || tool.places.written(tool.places.use(schema)) !== undefined;
}

export const missingType: Rule = {
  name: "missing-type",
  reason: 'With no type, a model guesses between 5, "5" and [5], and the validator passes them all.',
  wrong: "quantity: { description: Number of pieces. }",
  right: "quantity: { type: integer, description: Number of pieces. }",
  check: eachField((field) => {
    const { form, name, schema, description } = field;
    const hasUntypedItems = form?.kind === "array" && isUntyped(field, form.items) && !form.prefixItems;
    if (
      (!isUntyped(field, schema) && !hasUntypedItems) ||
      ANY_VALUE.test(description.english) ||
      !isWritten(field)
    )
      return undefined;
    return hasUntypedItems
      ? {
          ...onDefinition(field),
          message: `The items of \`${name}\` have no type.`,
          remedy: "Add `items`, such as `items: { type: string }`.",
        }
      : {
          ...onDefinition(field),
          message: `\`${name}\` has no type, so any JSON value passes.`,
          remedy: "Add a `type`, such as `type: string`.",
        };
  }),
};

function isUndescribed(field: Field): boolean {
  const { description, schema, form, parent, name, tool } = field;
  if (PLACEHOLDER.test(description.text)) return true;
  if (description.text || schema.title || (form && "enum" in form && form.enum?.length === 1)) return false;
  // An object speaks through its fields.
  if (
    field.leaf?.kind === "object" &&
    field.leaf.properties.length > 0 &&
    field.leaf.properties.every(({ schema }) => schema.description) &&
    tool.listed
  )
    return false;
  const told = parent ? parent.description.text : tool.purpose.text;
  const isTold = parent ? told.includes(name) : told.includes(`\`${name}\``) || told.includes(`${name}:`);
  return !isTold && isWritten(field);
}

export const missingFieldDescription: Rule = {
  name: "missing-field-description",
  reason: "A field's name alone seldom says what belongs in it, or where the value comes from.",
  wrong: "reference: { type: string }",
  right: "reference: { type: string, description: The code on the customer's receipt. }",
  check: eachTool((tool) => {
    const fields = tool.fields.filter(isUndescribed);
    const remedy = "Add a `description` that says what the value means and where it comes from.";
    const [first] = fields;
    if (!first || !tool.listed)
      return fields.map((field) => ({
        ...onDefinition(field),
        message: `\`${field.name}\` has no description.`,
        remedy,
      }));
    const paths = [...new Set(fields.map(({ path }) => path))];
    return {
      ...onName(first),
      message: `${named(paths)} ${paths.length > 1 ? "have" : "has"} no description.`,
      remedy,
    };
  }),
};

/** A field that carries somebody else's data may be of several types on purpose. */
const CARRIERS = wordSet("value default data");

function unrelatedForms(field: Field): string[] {
  const { forms, tool } = field;
  const itemsOf = (form: Alternative): Alternative[] =>
    form.kind === "array" ? alternatives(tool.contract.input, form.items) : [form];
  // One or a list of the same, and a keyword or a checked spelling beside a number, are one form.
  const isKeyword = (form: Alternative): boolean =>
    form.kind === "string" && Boolean(form.enum ?? form.pattern);
  const singles = forms.flatMap(itemsOf).filter(({ kind }) => kind !== "null" && kind !== "any");
  const kinds = new Set(
    singles
      .filter((form) => !isKeyword(form) || singles.some(({ kind }) => kind === "object"))
      .map(({ kind }) => kind),
  );
  if (forms.length < 2 || kinds.size < 2) return [];
  return [
    ...new Set(
      forms.map(({ kind }) => (kind === "array" ? "a list" : kind === "object" ? "an object" : `a ${kind}`)),
    ),
  ];
}

function isUntagged({ forms }: Field): boolean {
  const objects = forms.filter(
    (form): form is ObjectSchema => form.kind === "object" && form.properties.length > 0,
  );
  const names = objects.flatMap(({ properties }) => properties.map(({ name }) => name));
  // A single required key is a tag of sorts.
  const isKeyed = ({ properties }: ObjectSchema): boolean =>
    properties.length === 1 && properties[0]?.required === true;
  const isMarked = (object: ObjectSchema): boolean => tagsOf(object).length > 0 || isKeyed(object);
  return objects.length > 1 && !objects.every(isMarked) && new Set(names).size === names.length;
}

export const mixedUnion: Rule = {
  name: "mixed-union",
  reason: "A field that takes unrelated forms makes the model choose one, with nothing to say which.",
  wrong: "discount: { type: [string, number], description: A coupon code or an amount in cents. }",
  right:
    "coupon_code: { type: string, description: A coupon's code. }\ndiscount_cents: { type: integer, description: Amount off. }",
  check: eachField((field) => {
    if (field.forms.length < 2 || isUntyped(field, field.schema) || CARRIERS.has(field.words.at(-1) ?? ""))
      return undefined;
    const forms = unrelatedForms(field);
    if (forms.length < 2 && !isUntagged(field)) return undefined;
    return {
      ...onDefinition(field),
      message: `\`${field.name}\` may be ${forms.length > 1 ? listOf(forms, "or") : "any of several unrelated objects, with no tag that tells them apart"}.`,
      remedy:
        "Keep one form, give each form a field of its own, or make them objects with a required `kind`.",
    };
  }),
};

const JSON_TEXT =
  phrases(`JSON[- ](?:\\w+ )?(?:string|text|encoded|formatted|serialized|serialised|object|array|list|blob|document|payload|dict\\w*|map|body|representation)s?,
  (?:stringified|stringify)(?: JSON)?, seriali[sz]ed (?:object|array|list|map), (?:object|array|list)(?: \\w+){0,3} (?:encoded|seriali[sz]ed) (?:as|to|in|into) (?:a )?(?:string|text), (?:pass|send|give|provide|write) JSON, (?:serialized|serialised|encoded|escaped|valid|raw)(?: (?:as|in|to|into))?(?: an?)? JSON, json\\.dumps,
  (?:as|in|of|containing|holding)(?: an?)? JSON, ^JSON (?:with|of|for|containing|holding|that|describing)`);
const JSON_SAMPLE = /\{\s*\\?["']\w+\\?["']\s*:/;
/** Text that may happen to be JSON, or that is about JSON. */
const NOT_JSON =
  phrases(`(?:yaml|xml|csv|html|markdown|text|string)(?:,| or| and|/) ?(?:in )?json, json(?:,| or| and|/) ?(?:an? )?(?:yaml|xml|csv|html|markdown|plain|text),
  json ?(?:path|pointer), (?:path|url) (?:to|of), (?:on|of|into|from|within|against) the json, (?:return|output|respon|sav)\\w* .{0,30}(?:as|in) json`);

export const jsonInString: Rule = {
  name: "json-in-string",
  reason: "JSON inside a string must be escaped twice, and no schema checks it.",
  wrong: "filter: { type: string, description: A JSON object with the status to look for. }",
  right: `
    filter:
      type: object
      description: What to look for.
      properties:
        status: { type: string, enum: [open, closed], description: State of the ticket. }`,
  check: eachField((field) => {
    const { leaf, description, name, words, tool } = field;
    if (
      leaf?.kind !== "string" ||
      leaf.enum ||
      ["path", "file", "url", "format", "filename"].includes(words.at(-1) ?? "")
    )
      return undefined;
    const remedy = "Declare it as an object or an array, with its fields in the schema.";
    const text = description.english;
    const match = JSON_TEXT.exec(text) ?? JSON_SAMPLE.exec(text);
    if (match && !NOT_JSON.test(text) && !NEGATION.test(leadUpTo(text, match.index)))
      return {
        ...onWords(description, match[0]),
        message: `\`${name}\` is a string that holds JSON: ${quote(match[0])}.`,
        remedy,
      };
    const isDeclared = (): boolean =>
      tool.places.written(tool.places.use(field.schema), "contentMediaType") === "application/json";
    return words.includes("json") || isDeclared()
      ? { ...onName(field), message: `\`${name}\` is a string that holds JSON.`, remedy }
      : undefined;
  }),
};

/** The keys are set by something that the schema cannot know. */
const OPEN_BY_NATURE = phrases(
  "depend(?:s|ing|ent), var(?:y|ies), DSL, schema, specific, user-defined, syntax, patch, overrid\\w+, pass(?:ed)? (?:on |through )?to, forwarded, accepts",
);

export const freeFormObject: Rule = {
  name: "free-form-object",
  reason: "A model invents the keys of an object that lists none, and most strict modes cannot hold one.",
  wrong: "options: { type: object, description: Options for the parcel. }",
  right: `
    options:
      type: object
      description: Options for the parcel.
      properties:
        gift_wrap: { type: boolean, description: Whether to wrap it. }`,
  check: eachField((field) => {
    const { leaf, name, form, description } = field;
    if (
      !leaf ||
      !isFreeForm(leaf) ||
      OPEN_BY_NATURE.test(description.english) ||
      JSON_SAMPLE.test(description.text)
    )
      return undefined;
    return {
      ...onDefinition(field),
      message: `\`${name}\` is ${form === leaf ? "an object" : "a list of objects"} with no declared keys or value type.`,
      remedy:
        "List its `properties` or, for a map, type its values: `additionalProperties: { type: string }`.",
    };
  }),
};

export const deepNesting: Rule = {
  name: "deep-nesting",
  reason: `Models put values at the wrong level of deeply nested objects. The limit is ${MAX_DEPTH} levels.`,
  wrong: `
    parcel:
      type: object
      properties:
        route:
          type: object
          properties:
            target:
              type: object
              properties:
                city: { type: string }`,
  right: "target_city: { type: string }",
  check: eachTool(({ fields }) => {
    const deepest = fields.reduce<Field | undefined>(
      (most, field) => (field.depth > (most?.depth ?? MAX_DEPTH) ? field : most),
      undefined,
    );
    if (!deepest) return undefined;
    return {
      ...onName(deepest),
      message: `\`${deepest.path}\` lies ${deepest.depth} objects deep.`,
      remedy: `Flatten the input to at most ${MAX_DEPTH} levels, or split the tool.`,
    };
  }),
};

/** Formats whose values can be of any length. */
const OPEN_FORMATS = new Set(["byte", "binary", "password", "regex"]);

export const unboundedString: Rule = {
  name: "unbounded-string",
  reason: "What a write is given gets stored or sent. With no limit, a model's runaway text does too.",
  wrong: "idempotency: idempotent_write\ninput:\n  properties:\n    note: { type: string }",
  right: "idempotency: idempotent_write\ninput:\n  properties:\n    note: { type: string, maxLength: 500 }",
  summed: "writing text of any length",
  check: eachField((field) => {
    const { leaf, tool, schema, name } = field;
    if (!tool.writes || leaf?.kind !== "string" || leaf.maxLength !== undefined || schema.from || leaf.from)
      return undefined;
    if (leaf.enum || leaf.pattern || (leaf.format && !OPEN_FORMATS.has(leaf.format))) return undefined;
    return {
      ...onDefinition(field),
      message: `\`${name}\` is written with no limit on its length.`,
      remedy: "Add the `maxLength` that the system behind the tool keeps.",
    };
  }),
};
