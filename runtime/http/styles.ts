import type { FieldBinding } from "../core/backend.js";
import { BackendError } from "../core/backend-error.js";
import { formatOf, isHeaderValue } from "../core/http-binding.js";
import { isObject, type Json } from "../core/json.js";

/** One value on its way out. */
export interface Field extends FieldBinding {
  /** What the contract calls it. */
  field: string;
  name: string;
}

/** A name, and the items that `joint` joins into its value. Nothing is encoded yet. */
export interface Pair {
  name: string;
  items: string[];
  joint?: string;
}

const JOINTS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

/** Refuses a call before anything is sent. `why` completes "it ...". */
export function unsendable({ field }: Pick<Field, "field">, why: string): BackendError {
  return new BackendError("refused", "A value cannot be sent over HTTP.", {
    detail: `Nothing was sent. \`${field}\` cannot go in the request: it ${why}.`,
  });
}

export function wellFormed(field: Field, text: string): string {
  if (!text.isWellFormed()) throw unsendable(field, "holds half of a surrogate pair");
  return text;
}

/** Leaves only RFC 3986's unreserved characters as they are. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*]/g,
    (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** Many servers do not decode a cookie, so only `%` and what RFC 6265 forbids in one are encoded. */
export function cookieText(text: string): string {
  return text.replace(/[^!-~]+|["%,;\\]/g, encodeURIComponent);
}

export function textOf(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function isJsonText({ style, contentType }: Field): boolean {
  return style === "json" || (!style && contentType !== undefined && formatOf(contentType) === "json");
}

/** For a query, a cookie or a form. As in RFC 6570, null and what is empty of items are left out. */
export function pairsOf(field: Field, value: Json): Pair[] {
  const { name, style = "form", explode = style === "form" } = field;
  if (value === null) return [];
  if (isJsonText(field)) return [{ name, items: [JSON.stringify(value)] }];
  if (style === "deepObject") return bracketed(field, name, value);
  if (typeof value !== "object") return [{ name, items: [textOf(value)] }];
  const members = membersOf(value);
  if (explode) {
    return members.flatMap(([key, part]) =>
      (key !== undefined && Array.isArray(part) ? part : [part])
        .filter((item) => item !== null)
        .map((item) => ({ name: key ?? name, items: [textOf(item)] })),
    );
  }
  const items = members.flatMap(([key, part]) => (key === undefined ? [textOf(part)] : [key, textOf(part)]));
  const joint = JOINTS[style] ?? ",";
  if (joint !== ",") checkItems(field, items, joint);
  return items.length > 0 ? [{ name, items, joint }] : [];
}

/** Whether a list with no items would vanish from a query or a form, as if it had not been given. */
export function losesList(field: Field, value: Json): boolean {
  const { style = "form", explode = style === "form" } = field;
  if (isJsonText(field) || field.file) return false;
  const loses = (part: Json, levels: number): boolean => {
    if (typeof part !== "object" || part === null) return false;
    if (Array.isArray(part) && part.every((item) => item === null)) return true;
    return levels > 0 && Object.values(part).some((inner) => loses(inner, levels - 1));
  };
  return loses(value, style === "deepObject" ? Infinity : Number(explode && isObject(value)));
}

/** A comma between items stays as it is, which tells it from one inside an item. */
export function encodePair(
  field: Field,
  { name, items, joint = "," }: Pair,
  encodeItem = percentEncode,
): string {
  const encode = (text: string): string => percentEncode(wellFormed(field, text));
  const encoded = items.map((item) => encodeItem(wellFormed(field, item)));
  return `${encode(name)}=${encoded.join(joint === "," ? joint : encode(joint))}`;
}

export function pathText(field: Field, value: Json): string {
  const { name, style, explode } = field;
  const encode = (text: string): string => percentEncode(wellFormed(field, text));
  if (style === "label") return `.${joined(field, value, encode, explode ? "." : ",")}`;
  if (style !== "matrix") return joined(field, value, encode, encodeURI(JOINTS[style ?? ""] ?? ","));
  const start = `;${encode(name)}=`;
  if (explode && isObject(value)) return `;${joined(field, value, encode, ";")}`;
  return start + joined(field, value, encode, explode ? start : ",");
}

export function headerText(field: Field, value: Json): string {
  const joint = JOINTS[field.style ?? ""] ?? ",";
  const isList = typeof value === "object" && !isJsonText(field);
  const encode = (text: string): string => {
    if (isList) checkItems(field, [text], joint);
    // JSON has a way to write any character.
    return isJsonText(field)
      ? text.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)
      : text;
  };
  const text = joined(field, value, encode, joint);
  if (!isHeaderValue(text))
    throw unsendable(
      field,
      "goes in a header, which takes no line break, control character or character beyond Latin-1",
    );
  return text;
}

/** OpenAPI's `simple` style. */
function joined(field: Field, value: Json, encode: (text: string) => string, joint: string): string {
  if (isJsonText(field)) return encode(JSON.stringify(value));
  if (typeof value !== "object" || value === null) return encode(textOf(value));
  const between = field.explode ? "=" : joint;
  return membersOf(value)
    .map(([key, part]) => (key === undefined ? "" : encode(key) + between) + encode(textOf(part)))
    .join(joint);
}

function membersOf(value: Json[] | Record<string, Json>): [key: string | undefined, part: Json][] {
  const members: [string | undefined, Json][] = Array.isArray(value)
    ? value.map((item) => [undefined, item])
    : Object.entries(value);
  return members.filter(([, part]) => part !== null);
}

function checkItems(field: Field, items: string[], joint: string): void {
  if (items.some((item) => item.includes(joint)))
    throw unsendable(field, `has an item with ${JSON.stringify(joint)}, which separates its items`);
}

/** `a[b]=1`, `a[]=1` for a list of scalars, and `a[0][b]=1` for any other: what Rails, PHP and qs all read. */
function bracketed(field: Field, name: string, value: Json): Pair[] {
  if (value === null) return [];
  if (typeof value !== "object") return [{ name, items: [textOf(value)] }];
  if (Array.isArray(value)) {
    const isFlat = value.every((item) => typeof item !== "object" || item === null);
    return value.flatMap((item, index) => bracketed(field, `${name}[${isFlat ? "" : index}]`, item));
  }
  return Object.entries(value).flatMap(([key, part]) => {
    if (/^$|[[\]]/.test(key)) throw unsendable(field, "has a key that is empty or holds a square bracket");
    return bracketed(field, `${name}[${key}]`, part);
  });
}
