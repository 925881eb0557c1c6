import { BETWEEN_SLASHES } from "../schema/check-pattern.js";

const ANCHORS = new Map([
  ["\\A", "^"],
  ["\\Z", "$"],
  ["\\z", "$"],
  ["(?P<", "(?<"],
]);
/** A whole class, an escape, or the start of one of Python's named groups. */
const TOKEN = /\[(?:\\.|[^\]\\])*\]|\\.|\(\?P</gs;

/** A pattern from Python, Rust, Go or Ruby in JavaScript's syntax, where that has the same thing. */
export function inJavaScriptSyntax(pattern: string): string {
  const [, inner, flags] = BETWEEN_SLASHES.exec(pattern) ?? [];
  const source = inner !== undefined && flags === "" ? inner : pattern;
  // JavaScript has Unicode classes only in the syntax that refuses needless escapes.
  const needsUnicode = /\\[pP]\{/.test(source);
  return source.replace(TOKEN, (token) => {
    const bare = (whole: string, sign: string): string =>
      /[^A-Za-z0-9^$\\.*+?()[\]{}|/]/.test(sign) && !(sign === "-" && token.startsWith("[")) ? sign : whole;
    return ANCHORS.get(token) ?? (needsUnicode ? token.replace(/\\(.)/gs, bare) : token);
  });
}
