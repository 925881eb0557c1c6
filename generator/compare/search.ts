import type { Json, JsonType } from "../../runtime/core/json.js";
import { type Answer, Facts, firstOf, type Solver } from "./facts.js";
import { GivenUp, unlessGivenUp } from "./give-up.js";
import { holds } from "./holds.js";
import { solveArray } from "./solve-array.js";
import { solveNumber } from "./solve-number.js";
import { solveObject } from "./solve-object.js";
import { solveString } from "./solve-string.js";
import { all, not, type Term } from "./terms.js";

/** Counted in steps, not time, so that every machine gives the same answer. */
const MAX_WORK = 4_000_000;
const MAX_STRING_WORK = 600_000;
const MAX_DEPTH = 600;
const TYPES: JsonType[] = ["string", "number", "boolean", "null", "array", "object"];

const strings = new WeakMap<Term, Answer>();

/** A small value in the term, or proof that it is empty. */
export function findValue(term: Term): Answer {
  const search = new Search();
  return search.within(MAX_WORK, () => search.find(term));
}

/** What is taken to hold on the way to one value, in the order in which it was added. */
class Assumptions {
  readonly #trail: Term[] = [];
  readonly #held = new Set<Term>();

  get length(): number {
    return this.#trail.length;
  }

  /** False if it plainly contradicts what is there. */
  add(term: Term): boolean {
    if (this.#held.has(term)) return true;
    if (this.excludes(term)) return false;
    this.#held.add(term);
    this.#trail.push(term);
    if (term.op === "all") return term.terms.every((inner) => this.add(inner));
    if (term.op === "later") return this.add(term.get());
    return term.op === "not" && term.term.op === "later" ? this.add(not(term.term.get())) : true;
  }

  excludes({ opposite }: Term): boolean {
    return opposite !== undefined && this.#held.has(opposite);
  }

  backTo(length: number): void {
    for (const term of this.#trail.splice(length)) this.#held.delete(term);
  }

  literals(): Term[] {
    return this.#trail.filter((term) => {
      const { op } = term.op === "not" ? term.term : term;
      return op !== "all" && op !== "some" && op !== "later";
    });
  }

  /** The options left of each choice that is not yet made, the shortest list first. */
  choices(): Term[][] {
    return this.#trail
      .flatMap((term) =>
        term.op === "some" && !term.terms.some((option) => this.#held.has(option))
          ? [term.terms.filter((option) => !this.excludes(option))]
          : [],
      )
      .sort((a, b) => a.length - b.length);
  }
}

class Search implements Solver {
  readonly #answers = new Map<Term, Answer>();
  /** The terms being searched, and whether the search has come back to each. */
  readonly #open = new Map<Term, boolean>();
  readonly #failed: Term[] = [];
  #work = 0;
  #limit = Number.POSITIVE_INFINITY;
  #depth = 0;

  spend(amount: number): void {
    this.#work += amount;
    if (this.#work > this.#limit) throw new GivenUp();
  }

  within(allowance: number, attempt: () => Answer): Answer {
    const outer = this.#limit;
    this.#limit = Math.min(outer, this.#work + allowance);
    const answer = unlessGivenUp(attempt, "unknown");
    this.#limit = outer;
    return answer;
  }

  find(term: Term): Answer {
    this.spend(1);
    const known = this.#answers.get(term);
    if (known) return known;
    if (this.#open.has(term)) {
      // The smallest value in a term has no part that is in it too.
      this.#open.set(term, true);
      return "none";
    }
    const since = this.#failed.length;
    this.#open.set(term, false);
    const answer = this.#assuming(new Assumptions(), term);
    // Failures that rested on this term being empty no longer stand.
    if (this.#open.get(term) && answer !== "none")
      for (const doubtful of this.#failed.splice(since)) this.#answers.delete(doubtful);
    this.#open.delete(term);
    this.#answers.set(term, answer);
    if (typeof answer === "string") this.#failed.push(term);
    return answer;
  }

  #assuming(assumptions: Assumptions, term: Term): Answer {
    if (++this.#depth > MAX_DEPTH) throw new GivenUp();
    const { length } = assumptions;
    const answer = assumptions.add(term) ? this.#choose(assumptions) : "none";
    assumptions.backTo(length);
    this.#depth--;
    return answer;
  }

  /** Builds a value from what is settled, and goes into a choice only if that value fails it. */
  #choose(assumptions: Assumptions): Answer {
    this.spend(assumptions.length);
    const choices = assumptions.choices();
    if (choices[0]?.length === 0) return "none";
    const answer = this.#solve(assumptions.literals());
    if (answer === "none") return answer;
    const failed = choices.find(
      (options) => answer === "unknown" || !options.some((option) => holds(option, answer.value)),
    );
    return failed ? firstOf(failed, (option) => this.#assuming(assumptions, option)) : answer;
  }

  /** One pattern that is too hard must leave room for the other fields, and is not tried twice. */
  #solveString(literals: Term[], facts: Facts): Answer {
    const key = all(literals);
    const answer = strings.get(key) ?? this.within(MAX_STRING_WORK, () => solveString(facts, this));
    strings.set(key, answer);
    return answer;
  }

  #solve(literals: Term[]): Answer {
    const facts = new Facts(literals);
    const pick = (value: Json): Answer => (facts.allow(value) ? { value } : "none");
    const [listed] = facts.met("among");
    if (listed) return firstOf(listed.values, pick);
    const demanded = facts.types();
    if (demanded.size > 1) return "none";
    const refused = facts.unmet("type").map(({ type }) => type);
    const types = TYPES.filter(
      (type) => (demanded.size === 0 || demanded.has(type)) && !refused.includes(type),
    );
    return firstOf(types, (type) => {
      if (type === "null" || type === "boolean")
        return firstOf(type === "null" ? [null] : [true, false], pick);
      if (type === "number") return solveNumber(facts);
      if (type === "string") return this.#solveString(literals, facts);
      return type === "array" ? solveArray(facts, this) : solveObject(facts, this);
    });
  }
}
