const LINE_WIDTH = 110;
const INDENT = "  ";
/** Printable ASCII but for `"` and `\`. */
const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

/** Source text that `literal` writes as it is, such as the name of a constant. */
export class Code {
  constructor(readonly text: string) {}
}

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
export function literal(value: unknown, indent = "", usedColumns = 0): string {
  if (typeof value === "string") return stringLiteral(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Code) return value.text;

  const inner = indent + INDENT;
  const isList = Array.isArray(value);
  const members: string[] = [];
  let width = indent.length + usedColumns + "{  },".length;
  for (const key of Object.keys(value)) {
    const member = (value as Record<string, unknown>)[key];
    if (member === undefined) continue;
    const label = isList ? "" : `${propertyKey(key)}: `;
    const text = label + literal(member, inner, label.length);
    members.push(text);
    // A member that took several lines is wider than one, so it breaks this level too.
    width += text.length + ", ".length;
  }

  if (members.length === 0) return isList ? "[]" : "{}";
  if (width <= LINE_WIDTH) return isList ? `[${members.join(", ")}]` : `{ ${members.join(", ")} }`;
  const lines = `\n${inner}${members.join(`,\n${inner}`)},\n${indent}`;
  return isList ? `[${lines}]` : `{${lines}}`;
}
