import { isUtf8 } from "node:buffer";
import { essenceOf, formatOf } from "../core/http-binding.js";
import type { Json } from "../core/json.js";

const TEXT_TYPE = /^text\/|[/+-](xml|yaml|toml|javascript|graphql|sql|csv|ndjson|jsonl|json-seq|urlencoded)$/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export function isTextType(contentType: string): boolean {
  return formatOf(contentType) === "json" || TEXT_TYPE.test(essenceOf(contentType));
}

export function looksLikeText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

const UTF8 = new TextDecoder();

/** In the charset that a byte order mark or the type names, or else as UTF-8. */
export function decodeText(bytes: Buffer, contentType: string): string {
  const marked = { fffe: "utf-16le", feff: "utf-16be", efbb: "utf-8" }[bytes.toString("hex", 0, 2)];
  const charset = marked ?? /;\s*charset="?([\w:.-]+)/i.exec(contentType)?.[1] ?? "utf-8";
  try {
    return (/^utf-?8$/i.test(charset) ? UTF8 : new TextDecoder(charset)).decode(bytes);
  } catch {
    return UTF8.decode(bytes);
  }
}

/** An integer that a double would round becomes its digits, as a string. Undefined if the text is not JSON. */
export function parseExactly(text: string): Json | undefined {
  try {
    const value = JSON.parse(text) as Json;
    if (!/\d{16}/.test(text)) return value;
    const isRounded = (token: string): boolean =>
      /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)));
  } catch {
    return undefined;
  }
}
