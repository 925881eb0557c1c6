import { isObject } from "./json.js";

export const REDACTED = "[redacted]";
/** Anything shorter would be found everywhere, and protects nothing. */
const SHORTEST = 4;
/** Anything shorter is hidden only as a whole word, so that the password `test` leaves `latest` alone. */
const SHORTEST_INSIDE_WORDS = 8;

/** Takes credentials out of what a backend says: as they are, escaped for a URL, JSON or HTML, or in base64. */
export class Redactor {
  readonly #secrets: readonly string[];
  readonly #pattern: RegExp | undefined;

  constructor(secrets: readonly string[] = []) {
    this.#secrets = secrets.map((secret) => secret.trim()).filter(({ length }) => length >= SHORTEST);
    // The longest first, since one may start with another.
    const forms = [...new Set(this.#secrets.flatMap(formsOf))].sort((a, b) => b.length - a.length);
    this.#pattern = forms.length > 0 ? new RegExp(forms.map(patternOf).join("|"), "g") : undefined;
  }

  get isEmpty(): boolean {
    return this.#pattern === undefined;
  }

  with(secrets: readonly string[]): Redactor {
    return secrets.length > 0 ? new Redactor([...this.#secrets, ...secrets]) : this;
  }

  finds(text: string): boolean {
    return this.#pattern !== undefined && text.search(this.#pattern) >= 0;
  }

  /** Use it before the text is cut, or the start of a credential may be left. */
  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, REDACTED) : text;
  }

  /** A copy of JSON data, with its keys redacted too. */
  value<Value>(value: Value): Value {
    return this.#pattern ? (this.#copy(value) as Value) : value;
  }

  #copy(value: unknown): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "number") return this.#secrets.includes(String(value)) ? REDACTED : value;
    if (Array.isArray(value)) return value.map((item) => this.#copy(item));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [this.text(key), this.#copy(part)]));
  }
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const whole = bytes.toString("base64");
  // Inside a longer text, its base64 depends on where it starts. The characters at each end are shared.
  const inner = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString("base64")
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  const encoded = [whole, ...inner.filter(({ length }) => length >= SHORTEST_INSIDE_WORDS)];
  return [secret, ...encoded, ...encoded.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}

function patternOf(form: string): string {
  const pattern = form.replace(/[^A-Za-z0-9]/gu, spellingsOf);
  if (form.length >= SHORTEST_INSIDE_WORDS) return pattern;
  return `(?<=^|[^A-Za-z0-9]|%[0-9A-Fa-f]{2})${pattern}(?![A-Za-z0-9])`;
}

const OTHER_SPELLINGS: Record<string, string> = {
  " ": "\\+",
  "\n": "\\\\n",
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&apos;",
};

function spellingsOf(char: string): string {
  const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");
  const anyCase = (digits: string): string => digits.replace(/[a-f]/g, (d) => `[${d}${d.toUpperCase()}]`);
  const units = char.split("").map((unit) => hex(unit.charCodeAt(0), 4));
  const point = char.codePointAt(0) as number;
  const spellings = [
    [...Buffer.from(char)].map((byte) => `%(?:25)?${anyCase(hex(byte, 2))}`).join(""),
    units.map((unit) => `\\\\u${anyCase(unit)}`).join(""),
    `&#(?:0{0,2}${point}|x${anyCase(hex(point, 2))});`,
    OTHER_SPELLINGS[char],
    `${`"\\/`.includes(char) ? "\\\\?" : ""}${units.map((unit) => `\\u${unit}`).join("")}`,
  ];
  return `(?:${spellings.filter(Boolean).join("|")})`;
}
