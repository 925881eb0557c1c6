const compiled = new Map<string, RegExp>();

/**
 * Compiles a contract's pattern, with Unicode semantics where it allows them: real schemas hold escapes
 * such as `\_` that only the older syntax accepts. Throws a SyntaxError if neither does.
 */
export function compilePattern(source: string): RegExp {
  let pattern = compiled.get(source);
  if (!pattern) {
    try {
      pattern = new RegExp(source, "u");
    } catch {
      pattern = new RegExp(source);
    }
    compiled.set(source, pattern);
  }
  return pattern;
}
