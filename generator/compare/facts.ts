import type { Json } from "../../runtime/core/json.js";
import { holds } from "./holds.js";
import type { Atom, Term } from "./terms.js";

/** A value, proof that there is none, or neither. */
export type Answer = { value: Json } | "none" | "unknown";

/** The longest string or list that is built as a witness. */
export const MAX_WITNESS_LENGTH = 2 ** 21;

/** What the solver of one type may ask of the search. */
export interface Solver {
  find(term: Term): Answer;
  /** Counts work, and ends the search when there has been too much. */
  spend(amount: number): void;
}

type AtomOf<Op> = Extract<Atom, { op: Op }>;

/** The atoms that a value must meet, and those that it must not. */
export class Facts {
  readonly #met: Atom[] = [];
  readonly #unmet: Atom[] = [];

  constructor(literals: readonly Term[]) {
    for (const literal of literals) {
      if (literal.op === "not") this.#unmet.push(literal.term as Atom);
      else this.#met.push(literal as Atom);
    }
  }

  met<Op extends Atom["op"]>(op: Op): AtomOf<Op>[] {
    return this.#met.filter((atom): atom is AtomOf<Op> => atom.op === op);
  }

  unmet<Op extends Atom["op"]>(op: Op): AtomOf<Op>[] {
    return this.#unmet.filter((atom): atom is AtomOf<Op> => atom.op === op);
  }

  /** The types that the facts demand. */
  types(): Set<string> {
    return new Set(this.#met.flatMap((atom) => typeOf(atom) ?? []));
  }

  sizes(type: string): { least: number; most: number } {
    const limits = (atoms: AtomOf<"size">[]): number[] =>
      atoms.filter((atom) => atom.type === type).map(({ least }) => least);
    return {
      least: Math.max(0, ...limits(this.met("size"))),
      most: Math.min(...limits(this.unmet("size"))) - 1,
    };
  }

  allow = (value: Json): boolean =>
    this.#met.every((atom) => holds(atom, value)) && !this.#unmet.some((atom) => holds(atom, value));
}

function typeOf(atom: Atom): string | undefined {
  switch (atom.op) {
    case "among":
      return undefined;
    case "type":
    case "size":
      return atom.type;
    case "above":
    case "multiple":
      return "number";
    case "pattern":
    case "format":
      return "string";
    case "part":
      return typeof atom.key === "number" ? "array" : "object";
    default:
      return atom.op === "someKey" ? "object" : "array";
  }
}

/** The first value that any option gives. There is none only if that is proved of each. */
export function firstOf<T>(options: Iterable<T>, attempt: (option: T) => Answer): Answer {
  let failure: Answer = "none";
  for (const option of options) {
    const answer = attempt(option);
    if (typeof answer === "object") return answer;
    if (answer === "unknown") failure = answer;
  }
  return failure;
}
