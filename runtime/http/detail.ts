import { clip } from "../arguments/clip.js";
import { isObject, type Json } from "../core/json.js";
import type { Redactor } from "../core/redactor.js";
import { decodeText, isTextType, looksLikeText, parseExactly } from "./content.js";
import type { Incoming } from "./transport.js";

const MAX_DETAIL_BYTES = 1024;
/** Of a page, whose styles and scripts may come first. */
const MAX_SEARCHED = 256 * 1024;
const MESSAGE_KEY = /^(error|message|msg|detail|title|description|reason|code)/i;
const TRACE_KEY = /^(stack|backtrace|trace(back)?$)/i;
const MARKUP = /<(script|style|svg)\b[\s\S]*?(?:<\/\1>|$)|<!--[\s\S]*?(?:-->|$)|<[^<>]*>/gi;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: " " };

/** What the model is told of an answer that is no success: its status, and the start of its message. */
export function detailOf({ status, headers, body }: Incoming, redactor: Redactor): string {
  const said =
    status < 400 && headers.location
      ? `a redirect to ${headers.location}, which was not followed`
      : messageOf(body, headers["content-type"] ?? "", redactor);
  return clip(redactor.text(said ? `HTTP ${status}: ${said}` : `HTTP ${status}`), MAX_DETAIL_BYTES);
}

function messageOf(body: Incoming["body"], contentType: string, redactor: Redactor): string {
  if (typeof body === "string" || !(isTextType(contentType) || looksLikeText(body))) return "";
  const whole = decodeText(body, contentType);
  const json = whole.length <= MAX_SEARCHED ? parseExactly(whole) : undefined;
  try {
    if (isObject(json)) return JSON.stringify(messageFirst(json, 2));
  } catch {
    // It nests too deeply to be written out again, and is still a refusal.
  }
  const text = redactor.text(whole).slice(0, MAX_SEARCHED);
  const isPage = /html/i.test(contentType) || /^\s*<(!doctype )?html/i.test(text);
  const plain = isPage
    ? text.replace(MARKUP, " ").replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name) => ENTITIES[name] as string)
    : text;
  return plain.replace(/\s+/g, " ").trim();
}

/** So that the cut spares the message. */
function messageFirst(value: Json, depth: number): Json {
  if (!isObject(value) || depth === 0) return value;
  const entries = Object.entries(value)
    .filter(([key]) => !TRACE_KEY.test(key))
    .sort(([a], [b]) => Number(MESSAGE_KEY.test(b)) - Number(MESSAGE_KEY.test(a)));
  return Object.fromEntries(entries.map(([key, part]) => [key, messageFirst(part, depth - 1)]));
}
