import type { PathStep } from "../../runtime/values/path.js";
import { holds } from "./holds.js";
import {
  ALWAYS,
  type Atom,
  all,
  among,
  constant,
  NEVER,
  not,
  part,
  size,
  some,
  someItems,
  someKey,
  type Term,
} from "./terms.js";

/**
 * Takes a term about a value after some change to one about the value before it. Where that cannot be said
 * exactly, the result takes in too much if `wide`, and otherwise too little.
 */
export type Rewrite = (term: Term, wide: boolean) => Term;

/** Replaces each fact about the value itself. What is unchanged stays the same term. */
export function rewriteAtoms(term: Term, wide: boolean, replace: (atom: Atom, wide: boolean) => Term): Term {
  const done = new Map<number, Term>();
  const visit = (current: Term, isWide: boolean): Term => {
    const key = current.id * 2 + Number(isWide);
    const result = done.get(key) ?? rebuild(current, isWide);
    done.set(key, result);
    return result;
  };
  const rebuild = (current: Term, isWide: boolean): Term => {
    if (current.op === "not") return not(visit(current.term, !isWide));
    if (current.op === "later") {
      const body = visit(current.get(), isWide);
      return body === current.get() ? current : body;
    }
    if (current.op !== "all" && current.op !== "some") return replace(current, isWide);
    const terms = current.terms.map((inner) => visit(inner, isWide));
    if (terms.every((inner, index) => inner === current.terms[index])) return current;
    return (current.op === "all" ? all : some)(terms);
  };
  return visit(term, wide);
}

/** The same set, with all that is said of these keys said in facts that name them. */
export function singleOut(term: Term, keys: readonly string[]): Term {
  return rewriteAtoms(term, false, (atom) => {
    if (atom.op !== "someKey") return atom;
    const covered = keys.filter((key) => holds(atom.names, key));
    const others = someKey(all([atom.names, not(among(covered))]), atom.term);
    return some([others, ...covered.map((key) => part(key, atom.term))]);
  });
}

/** Changes to a value's parts. No part is in two of the groups. */
interface PartChanges {
  keys?: ReadonlyMap<string, Rewrite>;
  otherKeys?: { names: Term; rewrite: Rewrite }[];
  prefix?: Rewrite[];
  /** For the items after the prefix. */
  items?: Rewrite;
  /** Items in this term that differ still do afterwards. */
  keptApart?: Term;
}

export function rewriteParts(term: Term, wide: boolean, changes: PartChanges): Term {
  const {
    keys = new Map<string, Rewrite>(),
    otherKeys = [],
    prefix = [],
    items,
    keptApart = NEVER,
  } = changes;
  const rewriteOf = (key: string | number): Rewrite | undefined =>
    typeof key === "number"
      ? (prefix[key] ?? items)
      : (keys.get(key) ?? otherKeys.find(({ names }) => holds(names, key))?.rewrite);

  return rewriteAtoms(singleOut(term, [...keys.keys()]), wide, (atom, isWide) => {
    if (atom.op === "part") return part(atom.key, rewriteOf(atom.key)?.(atom.term, isWide) ?? atom.term);
    if (atom.op === "someKey") {
      const changed = otherKeys
        .map(({ names, rewrite }) => ({ names, term: rewrite(atom.term, isWide) }))
        .filter((group) => group.term !== atom.term);
      const rest = someKey(all([atom.names, ...changed.map(({ names }) => not(names))]), atom.term);
      return some([rest, ...changed.map((group) => someKey(all([atom.names, group.names]), group.term))]);
    }
    if (!items) return atom;
    if (atom.op === "someItems") {
      const tail = someItems(Math.max(atom.from, prefix.length), atom.least, items(atom.term, isWide));
      if (atom.from >= prefix.length) return tail;
      if (atom.least > 1) return constant(isWide);
      return some([
        tail,
        ...prefix.map((rewrite, at) => (at < atom.from ? NEVER : part(at, rewrite(atom.term, isWide)))),
      ]);
    }
    if (atom.op !== "repeats") return atom;
    if (!isWide) return prefix.length > 0 ? NEVER : atom;
    return some([atom, all([size("array", 2), someItems(0, 1, not(keptApart))])]);
  });
}

/** Rewrites what a term says of the values at a path. `merging`: those that the change may make equal to others. */
export function rewriteAt(path: readonly PathStep[], rewrite: Rewrite, merging: Term = NEVER): Rewrite {
  const [step, ...rest] = path;
  if (step === undefined) return rewrite;
  const inner = rewriteAt(rest, rewrite, merging);
  let changes: PartChanges = { items: inner, keptApart: not(somewhereAt(rest, merging)) };
  if (step === "values") changes = { otherKeys: [{ names: ALWAYS, rewrite: inner }] };
  else if (step !== "items") changes = { keys: new Map([[step.key, inner]]) };
  return (term, wide) => rewriteParts(term, wide, changes);
}

/** The values in which the path reaches something in `term`. */
export function somewhereAt(path: readonly PathStep[], term: Term = ALWAYS): Term {
  return path.reduceRight((inner, step) => {
    if (step === "items") return someItems(0, 1, inner);
    return step === "values" ? someKey(ALWAYS, inner) : part(step.key, inner);
  }, term);
}
