/** Of the data alone, without its indentation. */
const LINE_WIDTH = 150;
export const INDENT = "  ";
/** Printable ASCII but for `"` and `\`. */
const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

/** Any text as a string literal. Characters that hide, reorder or end a line are escaped. */
export function stringLiteral(text: string): string {
  if (NEEDS_NO_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Any text as the key of an object literal or type. */
export function propertyKey(key: string): string {
  // Written plainly or in quotes, this key would set the prototype.
  if (key === "__proto__") return '["__proto__"]';
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : stringLiteral(key);
}

/** Plain data as an expression, on one line wherever that fits. Keys that hold `undefined` are left out. */
export function literal(value: unknown, indent = ""): string {
  if (typeof value === "string") return stringLiteral(value);
  if (typeof value !== "object" || value === null) return String(value);
  const isList = Array.isArray(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => (isList ? "" : `${propertyKey(key)}: `) + literal(member, indent + INDENT));
  return layOut(members, isList, indent);
}

/** An object or a list of these members, which were printed one level deeper than `indent`. */
export function layOut(members: readonly string[], isList: boolean, indent: string): string {
  if (members.length === 0) return isList ? "[]" : "{}";
  // A member that took several lines is wider than one, so it breaks this level too.
  const width = members.reduce((sum, { length }) => sum + length + ", ".length, 0);
  if (width <= LINE_WIDTH) return isList ? `[${members.join(", ")}]` : `{ ${members.join(", ")} }`;
  const inner = indent + INDENT;
  const lines = `\n${inner}${members.join(`,\n${inner}`)},\n${indent}`;
  return isList ? `[${lines}]` : `{${lines}}`;
}
