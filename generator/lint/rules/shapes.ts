import type { ObjectSchema, Schema } from "../../../runtime/core/schema.js";
import { listOf } from "../../../runtime/values/describe.js";
import {
  type Alternative,
  alternatives,
  isFreeForm,
  tagsOf,
  undeclaredSchemas,
} from "../../../runtime/values/schema-tree.js";
import { named, phrases, sentencesOf, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, eachTool, onDefinition, onName, type Rule } from "../rule.js";
import { JSON_SAMPLE } from "./json-text.js";

const JSON_TYPES = 6;
/** Objects within objects, the input itself included. */
const MAX_DEPTH = 3;
const ANY_VALUE = phrases("any (?:valid )?(?:JSON|type|value), of any (?:kind|shape)");

function isUntyped({ tool }: Field, schema: Schema): boolean {
  const kinds = new Set(alternatives(tool.contract.input, schema).map(({ kind }) => kind));
  return kinds.has("any") || kinds.size === JSON_TYPES;
}

/** False for a field that the importer made up, because `required` named it. */
export function isWritten({ tool, schema }: Field): boolean {
  return !tool.listed || tool.places.written(tool.places.use(schema)) !== undefined;
}

/** A field that carries somebody else's data may be of any shape on purpose. */
const CARRIERS = wordSet("value default data body payload");

function isCarrier({ words }: Field): boolean {
  return CARRIERS.has(words.at(-1) ?? "");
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
      (field.tool.listed && isCarrier(field)) ||
      !isWritten(field)
    )
      return undefined;
    return hasUntypedItems
      ? {
          ...onDefinition(field),
          message: `The items of \`${name}\` have no type.`,
          remedy: "Add `items`, with the type of each.",
        }
      : {
          ...onDefinition(field),
          message: `\`${name}\` has no type, so any JSON value passes.`,
          remedy: "Add the `type` that the tool expects.",
        };
  }),
};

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

/** Alternatives that are spellings of one thing, or that come with samples. */
const ONE_THING =
  /\b(?:ids?|identifier|slug|string|integer|numeric|boolean|object|array|list|e\.g|example|such as|like)\b|["'`]/i;

function isDeliberate({ forms, tool, schema, description }: Field): boolean {
  if (!tool.listed) return false;
  const isExplained = forms.every((form) => form.description && form.description !== schema.description);
  // Servers take a string beside the real type because clients send values as text.
  const isLenient = forms.some(({ kind }) => kind === "string");
  const hasTwoMeanings = / or /.test(sentencesOf(schema.description ?? "")[0] ?? "");
  return isExplained || ONE_THING.test(description.text) || (isLenient && !hasTwoMeanings);
}

export const mixedUnion: Rule = {
  name: "mixed-union",
  reason: "A field that takes unrelated forms makes the model choose one, with nothing to say which.",
  wrong: "discount: { type: [string, number], description: A coupon code or an amount in cents. }",
  right:
    "coupon_code: { type: string, description: A coupon's code. }\ndiscount_cents: { type: integer, description: Amount off. }",
  check: eachField((field) => {
    if (field.forms.length < 2 || isUntyped(field, field.schema) || isCarrier(field) || isDeliberate(field))
      return undefined;
    const forms = unrelatedForms(field);
    if (forms.length < 2 && !isUntagged(field)) return undefined;
    return {
      ...onDefinition(field),
      message: `\`${field.name}\` may be ${forms.length > 1 ? listOf(forms, "or") : "any of several unrelated objects, with no tag that tells them apart"}.`,
      remedy:
        forms.length > 1
          ? "Keep one form, or give each form a field of its own."
          : "Give each object a required field, such as `kind`, with a `const` of its own.",
    };
  }),
};

/** The keys are set by something that the schema cannot know. */
const OPEN_BY_NATURE = phrases(
  "depend(?:s|ing|ent), var(?:y|ies), DSL, schema, specific, user-defined, syntax, patch, overrid\\w+, pass(?:ed)? (?:on |through )?to, forwarded, accepts",
);

/** Names for a map whose keys are the caller's to choose. */
const MAPS = wordSet(`
  metadata meta header env environment variable var label tag annotation property attribute field param parameter
  argument arg kwarg context flag map mapping filter query where document record row schema spec input json`);
const OPEN_KEYS = phrases(
  "key[- /]value, arbitrary, custom, any, additional, extra, map(?:ping)?, keyed, keys are, raw, same \\w+ as, returned, e\\.g",
);
const FIXED_KEYS = phrases(
  "(?:must|should) (?:have|include|contain), with (?:the )?(?:keys|fields|properties), (?:keys|fields|properties)(?=:)",
);

/** In a list an open object is taken as meant, unless prose names its keys or a call cannot do without guessing them. */
function hasKnownKeys(field: Field): boolean {
  const { description, words, required, depth, readable, tool, name } = field;
  if (!readable || OPEN_KEYS.test(description.english)) return false;
  if (FIXED_KEYS.test(description.english)) return true;
  const isOpen = MAPS.has(words.at(-1) ?? "") || isCarrier(field);
  return required && depth === 1 && !isOpen && !tool.purpose.text.includes(`"${name}"`);
}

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
      JSON_SAMPLE.test(description.text) ||
      (field.tool.listed && !hasKnownKeys(field))
    )
      return undefined;
    return {
      ...onDefinition(field),
      message: `\`${name}\` is ${form === leaf ? "an object" : "a list of objects"} with no declared keys or value type.`,
      remedy: `List the \`properties\`${form === leaf ? "" : " of its items"} or, for a map, give \`additionalProperties\` the type of its values.`,
    };
  }),
};

/** The objects around a field that hold one thing only, and so group nothing. */
function wrappersOf({ parent, siblings }: Field): Field[] {
  if (!parent) return [];
  const isWrapper =
    siblings.length === 1 && parent.form?.kind === "object" && undeclaredSchemas(parent.form).length === 0;
  return [...wrappersOf(parent), ...(isWrapper ? [parent] : [])];
}

/** A list's nesting mirrors the data behind it, unless wrappers alone take it past the limit. */
function isTooDeep(field: Field): boolean {
  if (field.depth <= MAX_DEPTH) return false;
  return !field.tool.listed || field.depth - wrappersOf(field).length < MAX_DEPTH;
}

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
    const deepest = fields
      .filter(isTooDeep)
      .reduce<Field | undefined>(
        (most, field) => (field.depth > (most?.depth ?? MAX_DEPTH) ? field : most),
        undefined,
      );
    if (!deepest) return undefined;
    const wrappers = wrappersOf(deepest).map(({ name }) => name);
    const hint =
      wrappers.length > 0
        ? `: ${named(wrappers)} ${wrappers.length > 1 ? "hold" : "holds"} only one field`
        : ", or split the tool";
    return {
      ...onName(deepest),
      message: `\`${deepest.path}\` lies ${deepest.depth} objects deep.`,
      remedy: `Flatten the input to at most ${MAX_DEPTH} levels${hint}.`,
    };
  }),
};

/** Formats whose values can be of any length. */
const OPEN_FORMATS = new Set(["byte", "binary", "password", "regex"]);

/** Text that a model composes, unlike an id or a path that it copies. */
const COMPOSED = wordSet("body content text message description comment note summary title subject reason");

export const unboundedString: Rule = {
  name: "unbounded-string",
  reason: "What a write is given gets stored or sent. With no limit, a model's runaway text does too.",
  wrong: "idempotency: idempotent_write\ninput:\n  properties:\n    note: { type: string }",
  right: "idempotency: idempotent_write\ninput:\n  properties:\n    note: { type: string, maxLength: 500 }",
  summed: {
    fault: "sending a message of any length",
    remedy: "Give the `maxLength` that the channel takes.",
  },
  check: eachField((field) => {
    const { leaf, tool, schema, name } = field;
    if (!tool.writes || leaf?.kind !== "string" || leaf.maxLength !== undefined || schema.from || leaf.from)
      return undefined;
    if (tool.listed && !COMPOSED.has(field.words.at(-1) ?? "")) return undefined;
    if (field.enumerated || leaf.pattern || (leaf.format && !OPEN_FORMATS.has(leaf.format))) return undefined;
    return {
      ...onDefinition(field),
      message: `\`${name}\` is written with no limit on its length.`,
      remedy: "Add the `maxLength` that the system behind the tool keeps.",
      // A channel refuses a long message, while a store takes what it is given.
      minor: !/^(?:send|post|notify)$/.test(tool.verb ?? "") || !/^(?:message|text)$/.test(name),
    };
  }),
};
