import type { Json } from "../../../runtime/core/json.js";
import jsonTemplate from "../../../templates/catalogue/json.html.hbs";
import { visible } from "../../diagnostics/visible.js";

/** A piece of text, or the start or end of an indented line. Long lines then wrap under their own start. */
type Token = { text: string; kind?: string } | { open: true } | { close: true };

const LONGEST_LINE = 48;

/** A value as highlighted JSON. What a reader copies from it parses to the same value. */
export function jsonHtml(value: Json): string {
  const tokens: Token[] = [];
  write(value, tokens);
  return jsonTemplate({ tokens });
}

function write(value: Json, tokens: Token[]): void {
  if (typeof value !== "object" || value === null) {
    if (typeof value !== "string") tokens.push({ text: String(value), kind: "literal" });
    else
      for (const [text, lineBreak] of quoted(value).matchAll(/(\\n)|\\.|[^\\]+/g))
        tokens.push({ text, kind: lineBreak ? "break" : "string" });
    return;
  }
  const isArray = Array.isArray(value);
  const entries = Object.entries(value);
  const isFlat = entries.every(([, part]) => typeof part !== "object" || part === null);
  const inline = isFlat && (isArray || JSON.stringify(value).length <= LONGEST_LINE);
  tokens.push({ text: isArray ? "[" : "{" });
  for (const [index, [key, part]] of entries.entries()) {
    if (!inline) tokens.push({ open: true });
    if (!isArray) tokens.push({ text: quoted(key), kind: "key" }, { text: ": " });
    write(part, tokens);
    if (index < entries.length - 1) tokens.push({ text: inline ? ", " : "," });
    if (!inline) tokens.push({ close: true });
  }
  tokens.push({ text: isArray ? "]" : "}" });
}

function quoted(text: string): string {
  return visible(JSON.stringify(text));
}
