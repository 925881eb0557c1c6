import { type AST, RegExpParser } from "@eslint-community/regexpp";
import type { Schema } from "../../runtime/core/schema.js";
import { compilePattern } from "../../runtime/values/pattern.js";

/** About a tenth of a second of matching. */
const MAX_STEPS = 1e8;
const LENGTHS = [4096, 1024, 256, 64, 16];
/** The formats whose own patterns are not linear. */
const FORMAT_LENGTHS = new Map([
  ["url", 16],
  ["regex", 1024],
]);

/** A size of value up to which this node's own patterns are surely quick. Undefined if it has none. */
export function quickLengthOf(schema: Schema): number | undefined {
  const lengths =
    schema.kind === "object" ? (schema.patterns ?? []).map(({ pattern }) => quickLength(pattern)) : [];
  if (schema.kind === "string" && schema.pattern !== undefined) lengths.push(quickLength(schema.pattern));
  if (schema.kind === "string" && schema.format) lengths.push(FORMAT_LENGTHS.get(schema.format) ?? 4096);
  return lengths.length > 0 ? Math.min(...lengths) : undefined;
}

function quickLength(source: string): number {
  const tree = new RegExpParser().parsePattern(source, 0, source.length, {
    unicode: compilePattern(source).unicode,
  });
  const anchored = tree.alternatives.every(
    ({ elements: [first] }) => first?.type === "Assertion" && first.kind === "start",
  );
  // One factor of the length is for the work of each way, or for that many short texts.
  return LENGTHS.find((length) => waysOf(tree, length) * length ** (anchored ? 1 : 2) <= MAX_STEPS) ?? 0;
}

/** At most how many ways a backtracking matcher can try, from one place in a text of this length. */
function waysOf(node: AST.Node, length: number): number {
  if ("alternatives" in node) {
    const alternatives: AST.Node[] = node.alternatives;
    return alternatives.reduce((sum, alternative) => sum + waysOf(alternative, length), 0);
  }
  if (node.type === "Alternative")
    return node.elements.reduce((product, element) => product * waysOf(element, length), 1);
  if (node.type !== "Quantifier") return 1;
  const most = Math.max(node.min, Math.min(node.max, length));
  return (most - node.min + 1) * waysOf(node.element, length) ** most;
}
