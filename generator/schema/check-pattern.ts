import { RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import type { Origin } from "../../runtime/core/schema.js";
import { compilePattern } from "../../runtime/values/pattern.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error } from "../diagnostics/finding.js";

type Fault = [message: string, remedy: string];

/** As in `/^a$/i`. With an anchor inside the slashes, it cannot be meant as a path. */
export const BETWEEN_SLASHES = /^\/(\^.*|.*[^\\]\$)\/([a-z]*)$/s;

export function checkPattern(source: string, at: Origin): Finding | undefined {
  const fault = syntaxFault(source) ?? misreading(source);
  return fault && error("invalid-pattern", at, ...fault);
}

function syntaxFault(source: string): Fault | undefined {
  try {
    // Newer syntax, such as `(?i:a)`, would compile here and throw on an older Node.
    const unicode = compilePattern(source).unicode;
    new RegExpParser({ ecmaVersion: 2024 }).parsePattern(source, 0, source.length, { unicode });
    return undefined;
  } catch (cause) {
    const reason = (cause as Error).message.split(": ").at(-1);
    return [
      `This is not a regular expression: ${reason}.`,
      "Write it in JavaScript's syntax, with no flags, in single quotes.",
    ];
  }
}

/** What JavaScript compiles without complaint, but not to what its author meant. */
function misreading(source: string): Fault | undefined {
  if (BETWEEN_SLASHES.test(source))
    return ["These slashes are part of the pattern, so no text matches it.", "Remove them, and any flags."];
  if (source.includes("\b"))
    return ["In double quotes, \\b is a backspace.", "Put the pattern in single quotes, or write \\\\b."];
  const named = /\[:[a-z]+:\](?=.*\])/.exec(source)?.[0];
  if (named) return [`JavaScript has no class ${named}.`, "List the characters, as in [A-Za-z]."];
  if (compilePattern(source).unicode) return undefined;

  let letter: string | undefined;
  visitRegExpAST(new RegExpParser().parsePattern(source, 0, source.length, { unicode: false }), {
    onCharacterEnter({ raw, value }): void {
      if (/^\\[A-Za-z]$/.test(raw) && raw.charCodeAt(1) === value) letter ??= raw.charAt(1);
    },
  });
  if (letter === undefined) return undefined;
  const remedy = /[pPu]/.test(letter)
    ? "Unicode escapes work only where the pattern has no needless backslash (\\-, \\_) and no stray bracket."
    : "Write it in JavaScript's syntax: ^ for \\A, and $ for \\Z or \\z.";
  return [`JavaScript would read \\${letter} here as the letter ${letter}.`, remedy];
}
