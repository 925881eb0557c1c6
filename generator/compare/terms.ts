import { isObject, type Json, type JsonType } from "../../runtime/core/json.js";

export type Scalar = string | number | boolean | null;
export type SizedType = "string" | "array" | "object";

/** One fact about a value. Each implies its type, so its negation holds for every other type. */
type Fact =
  | { op: "type"; type: JsonType }
  | { op: "among"; values: ReadonlySet<Scalar> }
  | { op: "above"; bound: number; orEqual: boolean }
  | { op: "multiple"; divisor: number }
  | { op: "pattern"; source: string }
  | { op: "format"; name: string }
  | { op: "size"; type: SizedType; least: number }
  /** It has this key or index, with a value in `term`. */
  | { op: "part"; key: string | number; term: Term }
  | { op: "someKey"; names: Term; term: Term }
  | { op: "someItems"; from: number; least: number; term: Term }
  | { op: "repeats" };

type Connective =
  | { op: "all"; terms: Term[] }
  | { op: "some"; terms: Term[] }
  | { op: "not"; term: Term }
  /** Built when it is first needed, which is how a term contains itself. */
  | { op: "later"; get(): Term };

interface Identity {
  id: number;
  opposite?: Term;
  /** The last value that was tested, and the answer. */
  tested?: Json;
  verdict?: boolean;
}

/** A set of JSON values. Terms that are built alike are the same object, so `===` spots what did not change. */
export type Term = (Fact | Connective) & Identity;
export type Atom = Fact & Identity;

export const ALWAYS: Term = { op: "all", terms: [], id: 0 };
export const NEVER: Term = { op: "some", terms: [], id: 1, opposite: ALWAYS };
ALWAYS.opposite = NEVER;

const known = new Map<string, Term>();

/** Terms last for one piece of work, and must not be kept beyond it. */
export function withTerms<T>(work: () => T): T {
  try {
    return work();
  } finally {
    known.clear();
  }
}

function intern(key: string, shape: Fact | Connective): Term {
  let term = known.get(key);
  if (!term) {
    term = Object.assign(shape, { id: known.size + 2 });
    known.set(key, term);
  }
  return term;
}

function join(op: "all" | "some", given: readonly Term[]): Term {
  const [neutral, decisive] = op === "all" ? [ALWAYS, NEVER] : [NEVER, ALWAYS];
  const members = new Set<Term>();
  for (const term of given) {
    if (term === decisive) return decisive;
    if (term.op === op) for (const inner of term.terms) members.add(inner);
    else members.add(term);
  }
  const isOpposed = ({ opposite }: Term): boolean => opposite !== undefined && members.has(opposite);
  const terms = [...members];
  if (terms.some(isOpposed) || given.some(isOpposed)) return decisive;
  if (terms.length < 2) return terms[0] ?? neutral;
  return intern(`${op} ${terms.map(({ id }) => id).sort((a, b) => a - b)}`, { op, terms });
}

export const all = (terms: readonly Term[]): Term => join("all", terms);
export const some = (terms: readonly Term[]): Term => join("some", terms);
export const constant = (truth: boolean): Term => (truth ? ALWAYS : NEVER);

/** Only atoms and `later` terms are ever wrapped in a `not`. */
export function not(term: Term): Term {
  if (!term.opposite) {
    term.opposite =
      term.op === "all" || term.op === "some"
        ? join(term.op === "all" ? "some" : "all", term.terms.map(not))
        : intern(`not ${term.id}`, { op: "not", term });
    term.opposite.opposite ??= term;
  }
  return term.opposite;
}

export function when(condition: Term, consequent: Term, alternative: Term): Term {
  if (consequent === alternative) return consequent;
  if (consequent === ALWAYS) return some([condition, alternative]);
  if (alternative === ALWAYS) return some([not(condition), consequent]);
  return some([all([condition, consequent]), all([not(condition), alternative])]);
}

/** Equal keys must stand for equal sets. */
export function later(key: string, build: () => Term): Term {
  let built: Term | undefined;
  const get = (): Term => {
    built ??= build();
    return built;
  };
  return intern(`later ${key}`, { op: "later", get });
}

/** A short name for a long text, for use in the key of a `later` term. */
export function labelOf(text: string): number {
  return later(text, () => NEVER).id;
}

export const ofType = (type: JsonType): Term => intern(type, { op: "type", type });
export const multiple = (divisor: number): Term => intern(`% ${divisor}`, { op: "multiple", divisor });
export const pattern = (source: string): Term => intern(`/${source}`, { op: "pattern", source });
export const format = (name: string): Term => intern(`format ${name}`, { op: "format", name });
export const repeats = (): Term => intern("repeats", { op: "repeats" });

export function among(values: readonly Scalar[]): Term {
  if (values.length === 0) return NEVER;
  const key = values.map((value) => JSON.stringify(value)).sort();
  return intern(`among ${key}`, { op: "among", values: new Set(values) });
}

export function above(bound: number, orEqual: boolean): Term {
  return intern(`above ${bound} ${orEqual}`, { op: "above", bound, orEqual });
}

export function size(type: SizedType, least: number): Term {
  return least > 0 ? intern(`size ${type} ${least}`, { op: "size", type, least }) : ofType(type);
}

export function part(key: string | number, term: Term = ALWAYS): Term {
  return term === NEVER ? NEVER : intern(`part ${term.id} ${typeof key} ${key}`, { op: "part", key, term });
}

export function someKey(names: Term, term: Term): Term {
  if (names === NEVER || term === NEVER) return NEVER;
  return intern(`someKey ${names.id} ${term.id}`, { op: "someKey", names, term });
}

export function someItems(from: number, least: number, term: Term): Term {
  if (least <= 0) return ofType("array");
  if (term === NEVER) return NEVER;
  return intern(`someItems ${from} ${least} ${term.id}`, { op: "someItems", from, least, term });
}

/** Exactly these values. */
export function oneOfValues(values: readonly Json[]): Term {
  const isScalar = (value: Json): value is Scalar => value === null || typeof value !== "object";
  const containers = values.flatMap((value) => {
    if (isScalar(value)) return [];
    const [type, entries] = isObject(value)
      ? (["object", Object.entries(value)] as const)
      : (["array", [...value.entries()]] as const);
    const parts = entries.map(([key, child]) => part(key, oneOfValues([child])));
    return all([ofType(type), ...parts, not(size(type, entries.length + 1))]);
  });
  return some([among(values.filter(isScalar)), ...containers]);
}
