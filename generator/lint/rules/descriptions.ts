import { PLACEHOLDER, STOP_WORDS, verbOf } from "../../words/vocabulary.js";
import { fold, stemOf, wordSet, wordsOf } from "../../words/words.js";
import type { Field, ToolSet } from "../model.js";
import { amongSiblings, eachField, onceFor, onName, type Rule } from "../rule.js";
import { unitOf } from "../text/units.js";
import { unstatedDate } from "./dates.js";
import { CODED, unlistedValues, unstatedFormat } from "./formats.js";
import { isProminent, namedFields } from "./gaps.js";
import { unclearReference } from "./ids.js";
import { unstatedUnit } from "./measures.js";

/** A name that ends in one of these means the same in every API. */
const CONVENTIONAL = wordSet(`
  id uuid name title description summary body content text message comment note reason query q keyword term prompt instruction
  url uri path file filename directory dir limit offset page size cursor count result email username password token
  key owner repo branch tag label assignee latitude longitude lat lon long lng x y width height city country address host hostname
  port domain slug symbol code number index data value metadata header min max namespace command ticker emoji
  position temperature sha source target color version category language locale timezone author
  subject topic location folder image revision search package selector placeholder cron`);

const OPEN_END = wordSet("by of for as");

/** The words of what is said of the tool that has these fields. */
const toldAround = amongSiblings(([first]) => {
  const { tool } = first as Field;
  const text = `${tool.name} ${tool.purpose.text}`;
  return new Set([...wordsOf(text).map(stemOf), ...text.split(/[^\w-]+/).map(fold)]);
});

/** The fields that some tool of the set describes, and the words of the tools' names. */
const toldInSet = onceFor(
  ({ tools }: ToolSet) =>
    new Set(
      tools.flatMap(({ words, fields }) => [
        ...words.filter((word) => !verbOf(word)),
        ...fields.filter(({ description }) => description.text).map(({ name }) => fold(name)),
      ]),
    ),
);

/** Whether the name, the schema and the text around a field leave nothing for a description to add. */
function isEvident(field: Field, set: ToolSet): boolean {
  const { name, words, forms, leaf, schema, parent, tool } = field;
  const head = words.at(-1) ?? "";
  // The `type` of an item is a label for what its holder names.
  const isInExplainedWhole =
    parent && (field.depth > 2 || parent.description.text || !parent.leaf || CODED.has(head));
  // A bound may be a time, an id or a cursor, and a pattern of digits fits them all.
  if (/^(?:before|after)$/.test(name) && !parent && leaf?.kind === "string" && leaf.pattern) return false;
  const isShown =
    !leaf ||
    ["boolean", "object", "any"].includes(leaf.kind) ||
    ["enum", "format", "pattern"].some((key) => key in leaf);
  if (isShown || forms.length > 1 || schema.examples || schema.default || isInExplainedWhole) return true;
  if (CONVENTIONAL.has(head.replace(/is$/, "i")) || unitOf(head)) return true;
  // A name that ends in `by` or `of` leaves out the noun that says what it holds.
  if (words.length > 1) return !OPEN_END.has(head);
  // Text in another language may explain it in words that cannot be matched with its name.
  if (tool.purpose.text !== tool.purpose.english) return true;
  if (!CODED.has(name) && [fold(name), words.join("")].some((word) => toldInSet(set).has(word))) return true;
  const told = toldAround(field);
  return told.has(fold(name)) || words.every((word) => STOP_WORDS.has(word) || told.has(stemOf(word)));
}

function isUndescribed(field: Field, set: ToolSet): boolean {
  const { description, schema, form, parent, name, tool } = field;
  if (PLACEHOLDER.test(description.text.replace(/x{3,}/i, "xxx"))) return true;
  if (description.text || schema.title || (form && "enum" in form && form.enum?.length === 1)) return false;
  if (isEvident(field, set)) return false;
  const told = parent ? parent.description.text : tool.purpose.text;
  const isTold = parent ? told.includes(name) : told.includes(`\`${name}\``) || told.includes(`${name}:`);
  return !isTold;
}

const DESCRIBE = "Add a `description` that says what the value means and where it comes from.";

export const missingFieldDescription: Rule = {
  name: "missing-field-description",
  reason: "A field's name alone seldom says what belongs in it, or where the value comes from.",
  wrong: "reference: { type: string }",
  right: "reference: { type: string, description: The code on the customer's receipt. }",
  check: eachField((field, set) => {
    // Where a rule can say what is missing, that is the finding.
    const gaps = [unstatedDate, unlistedValues, unstatedFormat, unstatedUnit, unclearReference];
    if (!isProminent(field) || !isUndescribed(field, set)) return undefined;
    if (field.readable && gaps.some((gapOf) => gapOf(field, set))) return undefined;
    return { ...onName(field), message: `\`${field.path}\` has no description.`, remedy: DESCRIBE };
  }),
  sumUp: (hits) => ({ message: `${namedFields(hits)} have no description.`, remedy: DESCRIBE }),
};
