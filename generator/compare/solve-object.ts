import { type Json, type JsonObject, setOwn } from "../../runtime/core/json.js";
import { type Answer, type Facts, firstOf, type Solver } from "./facts.js";
import { holds } from "./holds.js";
import { ALWAYS, all, among, not, ofType, type Term } from "./terms.js";

/** The keys that the object is to have, and what is asked of each one's value. */
type Present = ReadonlyMap<string, Term>;

interface KeyFact {
  names: Term;
  term: Term;
}

export function solveObject(facts: Facts, solver: Solver): Answer {
  return new ObjectSolver(facts, solver).solve();
}

class ObjectSolver {
  readonly #facts: Facts;
  readonly #solver: Solver;
  /** What the facts that name a key ask of its value. */
  readonly #named = new Map<string, Term[]>();
  /** Each says that no key among `names` has a value in `term`. */
  readonly #bans: KeyFact[];

  constructor(facts: Facts, solver: Solver) {
    this.#facts = facts;
    this.#solver = solver;
    this.#bans = facts.unmet("someKey");
    const ask = (key: string | number, term: Term): void => {
      if (typeof key === "string" && !this.#named.get(key)?.push(term)) this.#named.set(key, [term]);
    };
    for (const { key, term } of facts.met("part")) ask(key, term);
    for (const { key, term } of facts.unmet("part")) ask(key, not(term));
  }

  solve(): Answer {
    const present = new Map(
      this.#facts.met("part").map(({ key }) => [String(key), this.#asked(String(key))]),
    );
    // The last key to be asked for is the likeliest to be impossible.
    if ([...present.values()].reverse().some((term) => this.#solver.find(term) === "none")) return "none";
    return this.#place(present, this.#facts.met("someKey"));
  }

  #asked(key: string): Term {
    const banned = this.#bans.filter(({ names }) => holds(names, key)).map(({ term }) => not(term));
    return all([...(this.#named.get(key) ?? []), ...banned]);
  }

  /** Finds a key for each value that must be somewhere. */
  #place(present: Present, [want, ...others]: KeyFact[]): Answer {
    if (!want) return this.#fill(present);
    const placeAt = (key: string): Answer => {
      const term = all([present.get(key) ?? this.#asked(key), want.term]);
      if (this.#solver.find(term) === "none") return "none";
      this.#solver.spend(present.size);
      return this.#place(new Map(present).set(key, term), others);
    };
    const known = [...new Set([...this.#named.keys(), ...present.keys()])].filter((key) =>
      holds(want.names, key),
    );
    return firstOf([...known, undefined], (key) => {
      if (key !== undefined) return placeAt(key);
      const fresh = this.#freshKey(present, want);
      if (typeof fresh === "string") return fresh;
      const answer = placeAt(fresh.value as string);
      // Under another name, this key might have served the next wish too.
      const hasRivals = others.some((other) => this.#freshKey(new Map(), other) !== "none");
      return answer === "none" && hasRivals ? "unknown" : answer;
    });
  }

  /** A name that is not in use, and under which the bans leave room for a value in `term`. */
  #freshKey(present: Present, want: KeyFact): Answer {
    const avoid = ({ names, term }: KeyFact, [ban, ...bans]: KeyFact[]): Answer => {
      const [name, value] = [this.#solver.find(names), this.#solver.find(term)];
      if (name === "none" || value === "none") return "none";
      if (!ban) return value === "unknown" ? value : name;
      const ways = [
        { names, term: all([term, not(ban.term)]) },
        { names: all([names, not(ban.names)]), term },
      ];
      return firstOf(ways, (way) => avoid(way, bans));
    };
    this.#solver.spend(present.size + this.#named.size);
    const unused = not(among([...new Set([...this.#named.keys(), ...present.keys()])]));
    return avoid({ names: all([ofType("string"), unused, want.names]), term: want.term }, this.#bans);
  }

  #fill(required: Present): Answer {
    const { least, most } = this.#facts.sizes("object");
    if (Math.max(least, required.size) > most) return "none";
    const present = new Map(required);
    let shortage: Answer = "none";
    for (const key of this.#named.keys()) {
      if (present.size >= least || present.has(key)) continue;
      const answer = this.#solver.find(this.#asked(key));
      if (typeof answer === "object") present.set(key, this.#asked(key));
      else if (answer === "unknown") shortage = answer;
    }
    while (present.size < least) {
      const fresh = this.#freshKey(present, { names: ALWAYS, term: ALWAYS });
      if (typeof fresh === "string") return fresh === "none" ? shortage : fresh;
      present.set(fresh.value as string, this.#asked(fresh.value as string));
    }

    const value: JsonObject = {};
    for (const [key, term] of present) {
      const answer = this.#solver.find(term);
      if (typeof answer === "string") return "unknown";
      setOwn<Json>(value, key, answer.value);
    }
    return { value };
  }
}
