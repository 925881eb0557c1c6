import type { Schema } from "../../../runtime/core/schema.js";
import { listOf } from "../../../runtime/values/describe.js";
import { alternatives, isFreeForm, undeclaredSchemas } from "../../../runtime/values/schema-tree.js";
import { phrases, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, eachTool, onDefinition, onName, type Rule } from "../rule.js";
import { isProminent, isShown } from "./gaps.js";

const JSON_TYPES = 6;
/** Objects within objects, the input itself included. */
const MAX_DEPTH = 3;
const ANY_VALUE = phrases("any (?:valid )?(?:JSON|type|value), of any (?:kind|shape)");

function isUntyped({ tool }: Field, schema: Schema): boolean {
  const kinds = new Set(alternatives(tool.contract.input, schema).map(({ kind }) => kind));
  return (kinds.has("any") && kinds.size === 1) || kinds.size === JSON_TYPES;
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
    if (!isUntyped(field, schema) && !hasUntypedItems) return undefined;
    if (ANY_VALUE.test(description.english) || isCarrier(field) || !isProminent(field)) return undefined;
    const [message, remedy] = hasUntypedItems
      ? [`The items of \`${name}\` have no type.`, "Add `items`, with the type of each."]
      : [`\`${name}\` has no type, so any JSON value passes.`, "Add the `type` that the tool expects."];
    return { ...onDefinition(field), message, remedy };
  }),
};

export const mixedUnion: Rule = {
  name: "mixed-union",
  preset: "strict",
  reason: "A field that takes unrelated forms makes the model choose one, with nothing to say which.",
  wrong: "discount: { type: [string, number], description: A coupon code or an amount in cents. }",
  right:
    "coupon_code: { type: string, description: A coupon's code. }\ndiscount_cents: { type: integer, description: Amount off. }",
  check: eachField((field) => {
    const kinds = [...new Set(field.forms.map(({ kind }) => kind))];
    if (kinds.length < 2 || isUntyped(field, field.schema)) return undefined;
    return {
      ...onDefinition(field),
      message: `\`${field.name}\` may be of type ${listOf(kinds, "or")}.`,
      remedy: "Keep one form, or give each form a field of its own.",
    };
  }),
};

/** The keys are set by something that the schema cannot know. */
const OPEN_BY_NATURE = phrases(
  "depend(?:s|ing|ent), var(?:y|ies), DSL, schema, spec, standard, render\\w*, specific, user-defined, syntax, patch, overrid\\w+, pass(?:ed)? (?:on |through )?to, forwarded, accepts",
);

/** Names for a map whose keys are the caller's to choose. */
const MAPS = wordSet(`
  metadata meta header env environment variable var label tag annotation property attribute field param parameter
  argument arg kwarg context flag map mapping query where document record row schema spec input json model`);
const OPEN_KEYS = phrases(
  "key[- /]value, arbitrary, custom, any, additional, extra, map(?:ping)?, keyed, keys are, raw, same \\w+ as, returned, e\\.g",
);
const FIXED_KEYS = phrases(
  "(?:must|should) (?:have|include|contain), with (?:the )?(?:keys|fields|properties), (?:keys|fields|properties)(?=:)",
);

/** An open object is taken as meant, unless prose names its keys or nothing shows that they are the caller's own. */
function hasKnownKeys(field: Field): boolean {
  const { description, words, depth, readable, tool, name, leaf } = field;
  if (!readable || !isProminent(field) || OPEN_KEYS.test(description.english) || /\{/.test(description.text))
    return false;
  // Whoever describes the values means a map.
  if (leaf?.kind === "object" && undeclaredSchemas(leaf).some((values) => values.description)) return false;
  if (FIXED_KEYS.test(description.english)) return true;
  const isOpen = MAPS.has(words.at(-1) ?? "") || isShown(field);
  return depth <= 2 && !isOpen && !tool.purpose.text.includes(`"${name}"`);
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
    if (!leaf || !isFreeForm(leaf) || OPEN_BY_NATURE.test(description.english) || !hasKnownKeys(field))
      return undefined;
    return {
      ...onDefinition(field),
      message: `\`${name}\` is ${form === leaf ? "an object" : "a list of objects"} with no declared keys or value type.`,
      remedy: `List the \`properties\`${form === leaf ? "" : " of its items"} or, for a map, give \`additionalProperties\` the type of its values.`,
    };
  }),
};

export const deepNesting: Rule = {
  name: "deep-nesting",
  preset: "strict",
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
    const deep = fields.find(({ depth }) => depth > MAX_DEPTH);
    if (!deep) return undefined;
    return {
      ...onName(deep),
      message: `\`${deep.path}\` lies ${deep.depth} objects deep.`,
      remedy: `Flatten the input to at most ${MAX_DEPTH} levels, or split the tool.`,
    };
  }),
};

/** Formats whose values can be of any length. */
const OPEN_FORMATS = new Set(["byte", "binary", "password", "regex"]);

export const unboundedString: Rule = {
  name: "unbounded-string",
  preset: "strict",
  reason: "What a write is given gets stored or sent. With no limit, a model's runaway text does too.",
  wrong: "idempotency: idempotent_write\ninput:\n  properties:\n    note: { type: string }",
  right: "idempotency: idempotent_write\ninput:\n  properties:\n    note: { type: string, maxLength: 500 }",
  check: eachField((field) => {
    const { leaf, tool, schema, name } = field;
    if (!tool.writes || leaf?.kind !== "string" || leaf.maxLength !== undefined || schema.from || leaf.from)
      return undefined;
    if (field.enumerated || leaf.pattern || (leaf.format && !OPEN_FORMATS.has(leaf.format))) return undefined;
    return {
      ...onDefinition(field),
      message: `\`${name}\` is written with no limit on its length.`,
      remedy: "Add the `maxLength` that the system behind the tool keeps.",
    };
  }),
};
