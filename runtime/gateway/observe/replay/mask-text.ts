import { parseJson } from "../../../values/parse-json.js";
import { filler } from "./mask-scalar.js";

/** A string, with the colon that makes it a key; a number; a literal; a sign. A string may lack its end. */
const TOKEN =
  /\s*(?:("[^"\\]*(?:\\.[^"\\]*)*)(?:(")(\s*:)?)?|(-?\d[\d.eE+-]*)|(true|false)|(null|[[\]{},:]))/y;
const UNSAFE_NUMBER = "9007199254740993";

/**
 * Masks text that cannot be read against a schema. Only its brackets, its commas and the keys in `names` stay,
 * and only as far as it is JSON: after a stray quote, what looks like structure may be part of a secret.
 */
export function maskText(text: string, names: ReadonlySet<string>, maxDepth: number): string {
  const { fault } = parseJson(text, maxDepth);
  const sound = fault?.reason === "syntax" ? text.slice(0, fault.offset) : text;
  const masks = new Map<string, string>();
  // Equal texts get equal masks, so a repeated key is still repeated.
  const mask = (written: string, isKey: boolean): string => {
    const content = parseJson(`${written}"`, 1);
    const meant = content.fault ? written : String(content.value);
    if (!masks.has(meant)) masks.set(meant, filler(8, masks.size));
    return JSON.stringify(isKey && names.has(meant) ? meant : masks.get(meant)).slice(0, -1);
  };

  let masked = "";
  let inString = false;
  TOKEN.lastIndex = 0;
  while (!inString) {
    const token = TOKEN.exec(sound);
    if (!token) break;
    const [, string, quote = "", colon, number, truth, sign] = token;
    if (string) masked += mask(string, colon !== undefined) + quote + (colon ? ":" : "");
    else if (number) masked += parseJson(number, 1).fault?.reason === "unsafe-number" ? UNSAFE_NUMBER : "1";
    else masked += truth ? "true" : sign;
    inString = string !== undefined && !quote;
  }
  if (fault?.reason === "syntax") return masked + (inString ? "\\?" : "?");
  return fault?.reason === "cut-off" && masked === "" ? '"' : masked;
}
