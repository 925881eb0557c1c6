import type { Json } from "../../runtime/core/json.js";
import { type Answer, type Facts, firstOf, MAX_WITNESS_LENGTH, type Solver } from "./facts.js";
import { all, not, oneOfValues, type Term } from "./terms.js";

/** What is asked of the first items. Those after them are all asked the same. */
type Slots = readonly Term[];

/** Each item that is placed takes a level of the stack. */
const MAX_PLACED = 200;

export function solveArray(facts: Facts, solver: Solver): Answer {
  return new ArraySolver(facts, solver).solve();
}

class ArraySolver {
  readonly #facts: Facts;
  readonly #solver: Solver;
  readonly #least: number;
  readonly #most: number;
  /** One for each index that some fact singles out, and last the one for all other indexes. */
  readonly #asked: Term[];
  /** Each says that few items, but not none, may be in a term. */
  readonly #quotas: { from: number; least: number; term: Term }[];

  constructor(facts: Facts, solver: Solver) {
    this.#facts = facts;
    this.#solver = solver;
    const [present, refused] = [facts.met("part"), facts.unmet("part")];
    const ends = (parts: typeof present): number[] =>
      parts.flatMap(({ key }) => (typeof key === "number" ? key + 1 : []));
    const counts = facts.unmet("someItems");
    const { least, most } = facts.sizes("array");
    this.#least = Math.max(least, ...ends(present));
    this.#most = most;
    this.#quotas = counts.filter((count) => count.least > 1);
    const starts = [...counts, ...facts.met("someItems")].map(({ from }) => from);
    this.#asked = Array.from(
      { length: Math.max(0, ...ends([...present, ...refused]), ...starts) + 1 },
      (_, index) =>
        all([
          ...present.filter(({ key }) => key === index).map(({ term }) => term),
          ...refused.filter(({ key }) => key === index).map(({ term }) => not(term)),
          ...counts.filter((count) => count.least === 1 && count.from <= index).map(({ term }) => not(term)),
        ]),
    );
  }

  solve(): Answer {
    const wanted = this.#facts.met("someItems");
    if (this.#least > this.#most || wanted.some((want) => this.#exceedsQuota(want))) return "none";
    return this.#place([], wanted, 0);
  }

  #exceedsQuota({ from, least, term }: { from: number; least: number; term: Term }): boolean {
    return this.#quotas.some(
      (quota) =>
        quota.from <= from &&
        quota.least <= least &&
        this.#asked.every((asked) => this.#solver.find(all([asked, term, not(quota.term)])) === "none"),
    );
  }

  #slot(slots: Slots, index: number): Term {
    return slots[index] ?? this.#asked[index] ?? (this.#asked.at(-1) as Term);
  }

  #asking(slots: Slots, index: number, term: Term): Slots {
    this.#solver.spend(slots.length);
    const length = Math.max(slots.length, index + 1);
    return Array.from({ length }, (_, at) =>
      at === index ? all([this.#slot(slots, at), term]) : this.#slot(slots, at),
    );
  }

  /** The indexes worth trying for one more item: beyond the last, they are all alike. */
  #indexes(slots: Slots, from: number): number[] {
    const end = Math.min(this.#most, Math.max(slots.length + 1, this.#asked.length));
    return Array.from({ length: Math.max(0, end - from) }, (_, offset) => from + offset);
  }

  /** Finds an index for each item that must be there. */
  #place(
    slots: Slots,
    [want, ...others]: { from: number; least: number; term: Term }[],
    after: number,
  ): Answer {
    if (!want) return this.#facts.met("repeats").length > 0 ? this.#repeat(slots) : this.#fill(slots);
    if (slots.length > MAX_PLACED) return "unknown";
    return firstOf(this.#indexes(slots, Math.max(want.from, after)), (index) => {
      const next = this.#asking(slots, index, want.term);
      if (this.#solver.find(next[index] as Term) === "none") return "none";
      return want.least > 1
        ? this.#place(next, [{ ...want, least: want.least - 1 }, ...others], index + 1)
        : this.#place(next, others, 0);
    });
  }

  #repeat(slots: Slots): Answer {
    return firstOf(this.#indexes(slots, 0), (first) => {
      const reaching = this.#asking(slots, first, this.#slot(slots, first));
      return firstOf(this.#indexes(reaching, first + 1), (second) => {
        const shared = this.#solver.find(all([this.#slot(slots, first), this.#slot(slots, second)]));
        if (typeof shared === "string") return shared;
        const same = oneOfValues([shared.value]);
        return this.#fill(this.#asking(this.#asking(slots, first, same), second, same));
      });
    });
  }

  #fill(slots: Slots): Answer {
    const length = Math.max(slots.length, this.#least);
    const distinct = Array.from({ length: Math.min(length, slots.length + this.#asked.length) }, (_, index) =>
      this.#slot(slots, index),
    );
    if (distinct.some((slot) => this.#solver.find(slot) === "none")) return "none";
    if (length > MAX_WITNESS_LENGTH) return "unknown";
    const isUnique = this.#facts.unmet("repeats").length > 0;
    const outsideQuotas = this.#quotas.map(({ term }) => not(term));
    const items: Json[] = [];
    while (items.length < length) {
      if (isUnique) this.#solver.spend(items.length);
      const slot = this.#slot(slots, items.length);
      const fresh = isUnique ? all([slot, not(oneOfValues(items))]) : slot;
      const preferred = this.#solver.find(all([fresh, ...outsideQuotas]));
      const item = typeof preferred === "object" ? preferred : this.#solver.find(fresh);
      // Too few values to go round is a proof only if no earlier item could have left one free.
      if (item === "none") return this.#areWithin(slots, items.length, slot) ? item : "unknown";
      if (item === "unknown") return item;
      items.push(item.value);
    }
    return this.#facts.allow(items) ? { value: items } : "unknown";
  }

  #areWithin(slots: Slots, count: number, outer: Term): boolean {
    const earlier = new Set(Array.from({ length: count }, (_, index) => this.#slot(slots, index)));
    return [...earlier].every((slot) => this.#solver.find(all([slot, not(outer)])) === "none");
  }
}
