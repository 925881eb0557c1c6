import { childOf, type Json, type JsonObject } from "../../../runtime/core/json.js";
import { isKnownFormat, KEYWORDS } from "../../schema/keywords.js";
import { asText } from "../as-text.js";
import { formats } from "../foreign-types.js";
import type { Keywords } from "../tool-list.js";
import { members, textAt } from "./description.js";
import { listedValues, type Merged, said, typeOf } from "./merge.js";
import { fieldProse, firstSentence } from "./prose.js";

export type Role = "input" | "output";

/** An output is never checked, so its limits would say nothing. */
const DESCRIBING = new Set(["type", "enum", "const", "format", "nullable", "x-nullable", "deprecated"]);
const LIMIT = /^(pattern|format|m(in|ax)(imum|Length)|exclusiveM(in|ax)imum)$/;
const LONGEST_EXAMPLE = 40;
const LONGEST_DEFAULT = 80;

/** The keywords of a schema that hold no further schemas, as a contract should have them. */
export function plainKeywords(merged: Merged, role: Role): Keywords {
  const keywords: Keywords = new Map();
  const at = merged.parts.at(-1)?.at ?? { file: "", pointer: "" };
  const set = (name: string, value: Json): void =>
    void keywords.set(name, { value, at: keywords.get(name)?.at ?? at });
  for (const [name, held] of merged.keywords) {
    const { about = "note", holds = "" } = KEYWORDS.get(name) ?? {};
    const limits = role === "input" && about !== "note" && about !== "link" && !holds.startsWith("schema");
    if (limits || (DESCRIBING.has(name) && (held.value !== false || name === "const")))
      keywords.set(name, held);
  }
  const type = typeOf(merged);
  if (type === "file") set("type", "string");
  else if (type !== undefined && !keywords.has("type")) set("type", type);
  const choices = choicesOf(merged);
  if (choices && !listedValues(merged))
    set(
      "enum",
      choices.map(({ value }) => value),
    );
  const listed = keywords.get("enum")?.value;
  // YAML reads an unquoted `1` or `true` among a string's values as another type.
  if (type === "string" && Array.isArray(listed))
    set("enum", [...new Set(listed.map((value) => (typeof value === "object" ? value : asText(value))))]);

  for (const [name, { value }] of keywords) {
    // A list of values outranks limits that were not kept up with it, and no argument reaches a 64-bit bound.
    const isIdle =
      keywords.has("enum") || (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER);
    if (isIdle && LIMIT.test(name)) keywords.delete(name);
  }

  formats(keywords);
  const format = keywords.get("format")?.value;
  // toolc's `url` refuses private addresses and other schemes, which an API may take.
  if (format === "url") set("format", "uri");
  else if (typeof format === "string" && (!isKnownFormat(format) || /^(float|double|int64)$/.test(format)))
    keywords.delete("format");

  const prose = role === "input" ? inputProse(merged) : firstSentence(writtenProse(merged));
  if (prose) set("description", prose);
  const example = said(merged, "example") ?? childOf(said(merged, "examples"), 0);
  const showsForm =
    !keywords.has("enum") && !keywords.has("format") && (keywords.has("pattern") || /^$|format/i.test(prose));
  if (
    role === "input" &&
    type === "string" &&
    showsForm &&
    typeof example === "string" &&
    example.length <= LONGEST_EXAMPLE
  )
    set("examples", [example]);
  return keywords;
}

/** A union of constants is how OpenAPI 3.1 gives names to the members of an enum. */
export function choicesOf({ unions }: Merged): { value: Json; label: string }[] | undefined {
  const [union, another] = unions;
  const branches = members(union?.list).map(([, branch]) => branch);
  if (!union || another || branches.some(({ value }) => childOf(value, "const") === undefined))
    return undefined;
  return branches.map((branch) => ({
    value: (branch.value as JsonObject).const as Json,
    label: textAt(branch, "title") || firstSentence(textAt(branch, "description")).replace(/\.$/, ""),
  }));
}

function writtenProse(merged: Merged): string {
  const text = said(merged, "description");
  return typeof text === "string" ? text : "";
}

/** A `default` in a contract is sent as if the model had chosen it, so the server's own is only mentioned. */
function inputProse(merged: Merged): string {
  const allowed = listedValues(merged);
  const prose = fieldProse(writtenProse(merged), allowed);
  const notes = [prose];
  const labels = (choicesOf(merged) ?? [])
    .filter(({ value, label }) => label && typeof value !== "string" && (allowed?.includes(value) ?? true))
    .map(({ value, label }) => `${value}: ${label}`);
  if (labels.length > 0) notes.push(`${labels.join(", ")}.`);
  const format = said(merged, "format");
  const isShown = allowed !== undefined || merged.keywords.has("pattern") || /format/i.test(prose);
  if (typeof format === "string" && typeOf(merged) === "string" && !isShown) {
    const own: Keywords = new Map([["format", { value: format, at: { file: "", pointer: "" } }]]);
    formats(own);
    if (!isKnownFormat(asText(own.get("format")?.value))) notes.push(`Format: ${format}.`);
  }
  const fallback = JSON.stringify(said(merged, "default") ?? null);
  if (
    !/^(null|""|\[\]|\{\})$/.test(fallback) &&
    fallback.length <= LONGEST_DEFAULT &&
    allowed?.length !== 1 &&
    !/default/i.test(prose)
  )
    notes.push(`Default: ${fallback.replace(/^"([^`\\]*)"$/, "`$1`")}.`);
  return notes.filter(Boolean).join(" ");
}
