import { nearest } from "../../runtime/values/nearest.js";
import { formatPath, sharedLength } from "../../runtime/values/path.js";
import type { Field } from "../compare/fields.js";

/** The nearest list or map around a field, or the whole: a `rename` stays inside it. */
export function holderOf({ path }: Field): string {
  return formatPath(path.slice(0, path.findLastIndex((step) => typeof step !== "object") + 1));
}

/** The words of a field's own name, whatever joins them. */
export function wordsOf({ path }: Field): string[] {
  const { key } = path.at(-1) as { key: string };
  return key
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
}

/** The removed and the added field that are likeliest to be one, if anything speaks for any pair. */
export function guessRename(removed: Field[], added: Field[]): [from: Field, to: Field] | undefined {
  const areSiblings = (a: Field, b: Field): boolean =>
    a.path.length === b.path.length && sharedLength(a.path, b.path) >= a.path.length - 1;
  const likelihood = (from: Field, to: Field): number => {
    // `tag` may become `tags`, but a value that becomes an object has more likely moved into it.
    const mayMatch = from.isLeaf === to.isLeaf || [from, to].some(({ schema }) => schema.kind === "array");
    if (holderOf(from) !== holderOf(to) || !mayMatch) return 0;
    const [a, b] = [wordsOf(from), wordsOf(to)];
    const { description, kind } = from.schema;
    const isAlike =
      a.every((word) => b.includes(word)) ||
      b.every((word) => a.includes(word)) ||
      nearest(a.join(""), [b.join("")]);
    const isAlone = [removed, added].every(
      (fields) => fields.filter((one) => areSiblings(one, from)).length === 1,
    );
    const signs =
      Number(a.join() === b.join()) * 4 +
      Number(description !== undefined && description === to.schema.description) * 3 +
      Number(Boolean(isAlike) && areSiblings(from, to)) * 2 +
      Number(isAlone && areSiblings(from, to) && kind === to.schema.kind && from.required === to.required);
    // Parents first: their fields then need no steps of their own.
    return signs && signs + (areSiblings(from, to) && !from.isLeaf && !to.isLeaf ? 10 : 0);
  };
  const pairs = removed.flatMap((from) => added.map((to) => ({ from, to, score: likelihood(from, to) })));
  const [best] = pairs.sort((a, b) => b.score - a.score);
  return best?.score ? [best.from, best.to] : undefined;
}
