import type { Json } from "../../runtime/core/json.js";
import { keySteps, type PathStep } from "../../runtime/values/path.js";
import { unwraps } from "../../runtime/values/shim.js";
import type { Marks, Operation } from "../../runtime/values/shim-plan.js";
import { holds } from "./holds.js";
import { type Rewrite, rewriteAt, rewriteAtoms, singleOut, somewhereAt } from "./rewrite.js";
import {
  ALWAYS,
  all,
  constant,
  NEVER,
  not,
  ofType,
  oneOfValues,
  part,
  size,
  some,
  type Term,
  when,
} from "./terms.js";

// Steps are run backwards on the target, not forwards on the source: that is exact under `not` and `oneOf`,
// and what the search then finds is already a value of the source.

/** The values that the operation takes into a term. It takes in none by mistake. */
export function pullBack(term: Term, operation: Operation): Term {
  const { path } = operation;
  const at = (rewrite: Rewrite, merging?: Term): Term => rewriteAt(path, rewrite, merging)(term, false);
  switch (operation.do) {
    case "lack":
      return term;
    case "narrow":
      return excuse(term, path);
    case "convert":
      // The function is trusted with the value, but cannot make its field appear or go.
      return at((inner, wide) => (inner === ALWAYS || inner === NEVER ? inner : constant(!wide)));
    case "fill":
      return at(beforeFill(operation.key, operation.value, operation.branches), not(part(operation.key)));
    case "remove": {
      const applies = part(operation.key, operation.onlyIfEmpty ? oneOfValues([{}]) : ALWAYS);
      const removal = beforeRemoval([operation.key]);
      return at(operation.onlyIfEmpty ? onlyWhere(applies, [operation.key], removal) : removal, applies);
    }
    case "map":
      return at(beforeMap(operation.values), mergedBy(operation.values));
    case "move": {
      const { from, to } = operation;
      const moved = (inner?: Term): Term => somewhereAt(keySteps(from), inner);
      const removal = beforeRemoval(unwraps(operation) ? to : from);
      const put: Rewrite = (inner, wide) => beforePut(inner, wide, to, moved, removal);
      const taken = unwraps(operation) ? hasNeighbours(from, to.length) : removal(isTaken(to), false);
      const merging =
        from[0] === to[0] && Math.min(from.length, to.length) === 1 ? ALWAYS : part(to[0] as string);
      return all([
        at(onlyWhere(moved(), [from[0], to[0]] as string[], put), merging),
        not(somewhereAt(path, all([moved(), taken]))),
      ]);
    }
  }
}

/** The term without what it says of a field: neither of its value, nor of whether it is there. */
export function excuse(term: Term, path: readonly PathStep[]): Term {
  const last = path.at(-1);
  if (typeof last !== "object") return rewriteAt(path, (_, wide) => constant(!wide))(term, false);
  return rewriteAt(path.slice(0, -1), (owner, wide) =>
    rewriteAtoms(singleOut(owner, [last.key]), wide, (atom, isWide) =>
      atom.op === "part" && atom.key === last.key ? constant(!isWide) : atom,
    ),
  )(term, false);
}

/** The term without what it says of the undeclared keys of the objects at a path. */
export function excuseUndeclared(term: Term, path: readonly PathStep[]): Term {
  return rewriteAt(path, (owner, wide) =>
    rewriteAtoms(owner, wide, (atom, isWide) => (atom.op === "someKey" ? constant(!isWide) : atom)),
  )(term, false);
}

export function beforeFill(key: string, value: Json, branches: Marks[] = [[]]): Rewrite {
  const marked = (marks: Marks): Term =>
    all(marks.map((mark) => part(mark.key, mark.values && oneOfValues(mark.values))));
  const applies = all([ofType("object"), not(part(key)), some(branches.map(marked))]);
  return (term, wide) =>
    rewriteAtoms(singleOut(term, [key]), wide, (atom) => {
      if (atom.op === "size" && atom.type === "object")
        return some([atom, all([applies, size("object", atom.least - 1)])]);
      return atom.op === "part" && atom.key === key && holds(atom.term, value) ? some([atom, applies]) : atom;
    });
}

/** The condition goes around each fact that changes, so that the rest of the term is not copied. */
function onlyWhere(condition: Term, keys: string[], rewrite: Rewrite): Rewrite {
  return (term, wide) =>
    rewriteAtoms(singleOut(term, keys), wide, (atom, isWide) => when(condition, rewrite(atom, isWide), atom));
}

function beforeRemoval(keys: string[]): Rewrite {
  const key = keys.at(-1) as string;
  return rewriteAt(keySteps(keys.slice(0, -1)), (term, wide) =>
    rewriteAtoms(singleOut(term, [key]), wide, (atom) => {
      if (atom.op === "size" && atom.type === "object")
        return when(part(key), size("object", atom.least + 1), atom);
      return atom.op === "part" && atom.key === key ? NEVER : atom;
    }),
  );
}

/** `placed` speaks of the value that is put at `keys`, and `owner` of the object that it is put into. */
function beforePut(
  term: Term,
  wide: boolean,
  keys: string[],
  placed: (term: Term) => Term,
  owner: Rewrite,
): Term {
  const [key, ...rest] = keys as [string, ...string[]];
  // An object on the way that is not there is made, and so counts as an empty one.
  const inner: Rewrite = (fact, isWide) =>
    owner(holds(fact, {}) ? not(part(key, not(fact))) : part(key, fact), isWide);
  return rewriteAtoms(singleOut(term, [key]), wide, (atom, isWide) => {
    if (atom.op === "part" && atom.key === key)
      return rest.length === 0 ? placed(atom.term) : beforePut(atom.term, isWide, rest, placed, inner);
    if (atom.op !== "size" || atom.type !== "object") return owner(atom, isWide);
    return owner(some([atom, all([not(part(key)), size("object", atom.least - 1)])]), isWide);
  });
}

function isTaken(keys: string[]): Term {
  return some(
    keys.map((_, index) =>
      somewhereAt(
        keySteps(keys.slice(0, index + 1)),
        index === keys.length - 1 ? ALWAYS : not(ofType("object")),
      ),
    ),
  );
}

function hasNeighbours(keys: string[], depth: number): Term {
  return some(
    keys
      .slice(depth)
      .map((_, index) => somewhereAt(keySteps(keys.slice(0, depth + index)), size("object", 2))),
  );
}

type Pairs = { from: Json; to: Json }[];

function beforeMap(pairs: Pairs): Rewrite {
  return (term) => {
    const crossing = (isIn: boolean): Term =>
      oneOfValues(
        pairs.flatMap(({ from, to }) =>
          holds(term, to) === isIn && holds(term, from) !== isIn ? [from] : [],
        ),
      );
    return some([all([term, not(crossing(false))]), crossing(true)]);
  };
}

/** The values that a map gives the same spelling as another. */
function mergedBy(pairs: Pairs): Term {
  const shared = pairs.filter((pair) =>
    pairs.some((other) => other !== pair && holds(oneOfValues([pair.to]), other.to)),
  );
  const sources = (chosen: Pairs): Term => oneOfValues(chosen.map(({ from }) => from));
  return some([sources(shared), all([oneOfValues(pairs.map(({ to }) => to)), not(sources(pairs))])]);
}
