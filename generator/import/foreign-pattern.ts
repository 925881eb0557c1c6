import { BETWEEN_SLASHES } from "../schema/check-pattern.js";

const ANCHORS = new Map([
  ["\\A", "^"],
  ["\\Z", "$"],
  ["\\z", "$"],
  ["(?P<", "(?<"],
]);
const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: "A-Za-z0-9",
    alpha: "A-Za-z",
    ascii: "\\x00-\\x7f",
    blank: " \\t",
    cntrl: "\\x00-\\x1f\\x7f",
    digit: "0-9",
    graph: "!-~",
    lower: "a-z",
    print: " -~",
    punct: "!-/:-@\\[-`{-~",
    space: "\\s",
    upper: "A-Z",
    word: "\\w",
    xdigit: "0-9A-Fa-f",
  }),
);
/** A whole class, an escape, the start of one of Python's named groups, or a count with no lower bound. */
const TOKEN = /\[(?:\\.|[^\]\\])*\]|\\.|\(\?P<|\{,\d+\}/gs;

/** What JavaScript would refuse or misread. An alternative without a group only steps over text. */
const REWRITES: [pattern: RegExp, rewrite: (first: string, second: string) => string | undefined][] = [
  [/\\.|\[:([a-z]+):\](?=.*\])/gs, (name) => POSIX_CLASSES.get(name)],
  [/\\([pP])([A-Z])|\\./gs, (sign, category) => `\\${sign}{${category}}`],
  [/\\x\{([\dA-Fa-f]+)\}|\\./gs, (digits) => `\\u{${digits}}`],
  [/\\.|\(\?P=(\w+)\)/gs, (name) => `\\k<${name}>`],
  // Elsewhere, a `]` that comes first in a class is one of its members.
  [/\\.|(\[\^?)\]((?:\\.|[^[\]\\])*\])|\[(?:\\.|[^\]\\])*\]/gs, (start, rest) => `${start}\\]${rest}`],
  // Java's and Rust's intersection of classes, and .NET's subtraction.
  [/\\.|(\[(?:\\.|[^[\]\\])+)&&(\[(?:\\.|[^[\]\\])+\])\]/gs, (one, other) => `(?:(?=${other})${one}])`],
  [/\\.|(\[(?:\\.|[^[\]\\])+)-(\[(?:\\.|[^[\]\\])+\])\]/gs, (one, other) => `(?:(?!${other})${one}])`],
];

/** A pattern from Python, Rust, Go, Ruby, Java or .NET in JavaScript's syntax, where that has the same thing. */
export function inJavaScriptSyntax(pattern: string): string {
  const [, inner, flags] = BETWEEN_SLASHES.exec(pattern) ?? [];
  let source = inner !== undefined && flags === "" ? inner : pattern;
  for (const [form, rewrite] of REWRITES)
    source = source.replace(form, (whole, first, second) => (first && rewrite(first, second)) ?? whole);
  // JavaScript has Unicode classes only in the syntax that refuses needless escapes.
  const needsUnicode = /\\[pPu]\{/.test(source);
  return source.replace(TOKEN, (token) => {
    if (token.startsWith("{")) return `{0${token.slice(1)}`;
    const bare = (whole: string, sign: string): string =>
      /[^A-Za-z0-9^$\\.*+?()[\]{}|/]/.test(sign) && !(sign === "-" && token.startsWith("[")) ? sign : whole;
    return ANCHORS.get(token) ?? (needsUnicode ? token.replace(/\\(.)/gs, bare) : token);
  });
}
