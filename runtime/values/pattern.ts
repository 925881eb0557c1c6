import { countingMatcher } from "./matcher.js";
import { isTimeLimited } from "./steps.js";

/** A regular expression that `withinSteps` can stop. */
export class Pattern {
  readonly unicode: boolean;
  readonly #native: RegExp;
  #counting: ((text: string) => boolean) | undefined;

  constructor(native: RegExp) {
    this.unicode = native.unicode;
    this.#native = native;
  }

  test(text: string): boolean {
    if (!isTimeLimited()) return this.#native.test(text);
    this.#counting ??= countingMatcher(this.#native);
    return this.#counting(text);
  }

  /** ajv tells patterns apart by this. */
  toString(): string {
    return String(this.#native);
  }
}

const compiled = new Map<string, Pattern>();

/**
 * Compiles a contract's pattern, with Unicode semantics where it allows them: real schemas hold escapes
 * such as `\_` that only the older syntax accepts. Throws a SyntaxError if neither does.
 */
export function compilePattern(source: string): Pattern {
  let pattern = compiled.get(source);
  if (!pattern) {
    try {
      pattern = new Pattern(new RegExp(source, "u"));
    } catch {
      pattern = new Pattern(new RegExp(source));
    }
    compiled.set(source, pattern);
  }
  return pattern;
}
