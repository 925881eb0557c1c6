import type { Automaton, State } from "./automaton.js";
import type { Solver } from "./facts.js";

export interface Demand {
  automaton: Automaton;
  mustMatch: boolean;
}

/** The texts over an alphabet that match some patterns and not others. */
export class Language {
  readonly #alphabet: string[];
  /** By state and character; -1 where no text can go on. */
  readonly #moves: number[][] = [];
  /** By state: those that lead to it. */
  readonly #sources: Set<number>[] = [];
  /** For each length, the states from which a text of that length leads to the end. In time it repeats. */
  readonly #finishing: Set<number>[];
  readonly #lengthOfSet = new Map<string, number>();
  #repeatsFrom: number | undefined;
  readonly #solver: Solver;

  constructor(demands: readonly Demand[], alphabet: string[], solver: Solver) {
    this.#alphabet = alphabet;
    this.#solver = solver;
    const meets = (state: State, index: number): boolean => state.matches === demands[index]?.mustMatch;
    const states: State[][] = [];
    const ids = new Map<string, number>();
    const idOf = (parts: State[]): number => {
      const key = parts.map(({ id }) => id).join();
      if (!ids.has(key)) {
        ids.set(key, states.push(parts) - 1);
        this.#sources.push(new Set());
      }
      return ids.get(key) as number;
    };

    idOf(demands.map(({ automaton }) => automaton.start));
    for (const [id, parts] of states.entries()) {
      solver.spend(alphabet.length * demands.length);
      const moves = alphabet.map((character) => {
        const next = demands.map(({ automaton }, index) => automaton.step(parts[index] as State, character));
        return next.some((state, index) => state.isSettled && !meets(state, index)) ? -1 : idOf(next);
      });
      for (const target of moves) this.#sources[target]?.add(id);
      this.#moves.push(moves);
    }
    this.#finishing = [new Set([...states.keys()].filter((id) => states[id]?.every(meets)))];
  }

  /** The lengths that its texts have, between two bounds, shortest first. */
  *lengths(least: number, most: number): Generator<number> {
    for (let length = least, gap = 0; length <= most && gap <= this.#finishing.length; length++, gap++) {
      if (!this.#finishes(0, length)) continue;
      gap = 0;
      yield length;
    }
  }

  /** Its texts of one of those lengths, in the order of the alphabet. */
  *texts(length: number): Generator<string> {
    const chosen: number[] = [];
    const states = [0];
    for (let from = 0; ; ) {
      const left = length - chosen.length;
      if (left === 0) {
        this.#solver.spend(1 + (length >> 3));
        yield chosen.map((index) => this.#alphabet[index]).join("");
      }
      const moves = left > 0 ? (this.#moves[states.at(-1) as number] as number[]) : [];
      const next = moves.findIndex((state, index) => index >= from && this.#finishes(state, left - 1));
      if (next >= 0) {
        chosen.push(next);
        states.push(moves[next] as number);
        from = 0;
      } else if (chosen.length > 0) {
        states.pop();
        from = (chosen.pop() as number) + 1;
      } else return;
    }
  }

  #finishes(state: number, length: number): boolean {
    while (this.#repeatsFrom === undefined && this.#finishing.length <= length) {
      const earlier = new Set<number>();
      for (const id of this.#finishing.at(-1) as Set<number>)
        for (const source of this.#sources[id] as Set<number>) earlier.add(source);
      this.#solver.spend(earlier.size >> 2);
      const key = Uint32Array.from(earlier).sort().join();
      this.#repeatsFrom = this.#lengthOfSet.get(key);
      if (this.#repeatsFrom === undefined) this.#lengthOfSet.set(key, this.#finishing.push(earlier) - 1);
    }
    const start = this.#repeatsFrom ?? Number.POSITIVE_INFINITY;
    const index = length < start ? length : start + ((length - start) % (this.#finishing.length - start));
    return (this.#finishing[index] as Set<number>).has(state);
  }
}
