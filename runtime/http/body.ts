import { randomUUID } from "node:crypto";
import { essenceOf, formatOf } from "../core/http-binding.js";
import { isObject, type Json } from "../core/json.js";
import type { Names } from "./names.js";
import { encodePair, type Field, isJsonText, pairsOf, textOf, unsendable, wellFormed } from "./styles.js";

export type Given = readonly [field: Field, value: Json];

export interface Body {
  contentType: string;
  bytes: Buffer;
}

interface Part {
  name: string;
  bytes: Buffer;
  contentType?: string | undefined;
  isFile?: boolean;
}

const JSON_TYPE = "application/json";
const FILE_TYPES = { text: "text/plain", base64: "application/octet-stream" };

/** A body that is made of fields. */
export function fieldsBody(declared: string | undefined, given: readonly Given[], names: Names): Body {
  const contentType = concreteType(declared) ?? JSON_TYPE;
  const format = formatOf(contentType);
  if (format === "multipart") return multipart(contentType, given, names);
  if (format === "form") return { contentType, bytes: Buffer.from(encodePairs(given, names).join("&")) };
  for (const [field] of given) names.check(field, field.name);
  const members = given.map(([field, value]) => [
    field.name,
    field.style === "json" ? JSON.stringify(value) : value,
  ]);
  return { contentType, bytes: Buffer.from(JSON.stringify(Object.fromEntries(members))) };
}

/** A body that is one field. */
export function wholeBody(
  declared: string | undefined,
  [field, value]: Given,
  names: Names,
): Body | undefined {
  const contentType =
    concreteType(declared ?? field.contentType) ?? (field.file ? FILE_TYPES[field.file] : JSON_TYPE);
  const format = formatOf(contentType);
  if (format === "json" && !field.file) return { contentType, bytes: Buffer.from(JSON.stringify(value)) };
  if (value === null) return undefined;
  if (isObject(value) && format !== "other") return fieldsBody(contentType, membersOf([field, value]), names);
  if (Array.isArray(value) && /(ndjson|jsonl)$/.test(essenceOf(contentType)))
    return { contentType, bytes: Buffer.from(value.map((item) => `${JSON.stringify(item)}\n`).join("")) };
  if (typeof value === "object") throw unsendable(field, `must be text, to be sent as ${contentType}`);
  const bytes = bytesOf(field, value);
  const needsCharset =
    field.file !== "base64" && /^text\/[^;]*$/.test(contentType) && bytes.length > textOf(value).length;
  return { contentType: needsCharset ? `${contentType}; charset=utf-8` : contentType, bytes };
}

/** The fields of a whole body. With no style to say otherwise, an object keeps its name, and travels as JSON. */
export function membersOf([field, value]: Given): Given[] {
  return Object.entries(isObject(value) ? value : {}).map(([name, part]) => [
    { ...field, name, contentType: isObject(part) ? JSON_TYPE : undefined },
    part,
  ]);
}

/** Each `name=value` of a query, a form or cookies. */
export function encodePairs(
  given: readonly Given[],
  names: Names,
  encodeItem?: (text: string) => string,
): string[] {
  const check = names.checker(given.map(([field]) => field));
  return given.flatMap(([field, value]) =>
    pairsOf(field, value).map((pair) => {
      check(field, pair.name);
      return encodePair(field, pair, encodeItem);
    }),
  );
}

/** A description may give a list of types, or a range. */
function concreteType(declared: string | undefined): string | undefined {
  return declared
    ?.split(/,(?=\s*[\w*-]+\/)/)
    .find((type) => !type.includes("*"))
    ?.trim();
}

function bytesOf(field: Field, value: Json): Buffer {
  const text = textOf(value);
  if (field.file !== "base64") return Buffer.from(wellFormed(field, text));
  // Decoding skips what it cannot read, so plain text would arrive as noise.
  const digits = text.replace(/[\r\n]/g, "").replace(/={1,2}$/, "");
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) throw unsendable(field, "is not base64");
  return Buffer.from(digits, "base64");
}

function multipart(contentType: string, given: readonly Given[], names: Names): Body {
  // No value can hold a boundary that is drawn after it was written.
  const boundary = `toolc-${randomUUID()}`;
  const check = names.checker(given.map(([field]) => field));
  const chunks = given.flatMap(([field, value]) =>
    partsOf(field, value).flatMap((part) => {
      check(field, part.name);
      if (/["\\\p{Cc}]/u.test(wellFormed(field, part.name)))
        throw unsendable(field, "has a key with a quote, a backslash or a control character");
      return [Buffer.from(`--${boundary}\r\n${headOf(part)}\r\n`), part.bytes, Buffer.from("\r\n")];
    }),
  );
  return {
    contentType: `${essenceOf(contentType)}; boundary=${boundary}`,
    bytes: Buffer.concat([...chunks, Buffer.from(`--${boundary}--\r\n`)]),
  };
}

function partsOf(field: Field, value: Json): Part[] {
  const { name, file, style, explode } = field;
  if (value === null) return [];
  const contentType = concreteType(field.contentType);
  if (!file && isJsonText(field))
    return [{ name, bytes: Buffer.from(JSON.stringify(value)), contentType: contentType ?? JSON_TYPE }];
  if (!file && (style || explode !== undefined))
    return pairsOf(field, value).map(({ name, items, joint }) => ({
      name,
      bytes: bytesOf(field, items.join(joint)),
    }));
  return (Array.isArray(value) ? value : [value])
    .filter((item) => item !== null)
    .map((item) => ({
      name,
      bytes: bytesOf(field, item),
      contentType:
        contentType ?? (file ? FILE_TYPES[file] : typeof item === "object" ? JSON_TYPE : undefined),
      isFile: file !== undefined,
    }));
}

function headOf({ name, contentType, isFile }: Part): string {
  // Servers tell a file from a field by its name, and some its kind by the ending.
  const ending = /^\w+\/([a-z\d]+)$/.exec(essenceOf(contentType ?? ""))?.[1]?.replace("plain", "txt");
  const filename = isFile ? `; filename="${name.replace(/\W/g, "")}${ending ? `.${ending}` : ""}"` : "";
  const type = contentType ? `Content-Type: ${contentType}\r\n` : "";
  return `Content-Disposition: form-data; name="${name}"${filename}\r\n${type}`;
}
