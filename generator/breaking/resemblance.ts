import type { Contract } from "../ir/contract.js";
import { STOP_WORDS, verbOf } from "../words/vocabulary.js";
import { fold, sentencesOf, stemOf, wordsOf } from "../words/words.js";

/** Of the mean of the three likenesses: name, purpose and fields. */
const LEAST_LIKENESS = 0.25;

interface Profile {
  verbs: string[];
  /** The terms of its name, of its purpose's first sentence, and of its fields' names. */
  parts: Set<string>[];
}

/** How much tools are alike in their words. A word counts for less the more of the project's tools have it. */
export class Resemblance {
  readonly #holders = new Map<string, number>();
  readonly #staying: readonly Contract[];

  constructor(staying: readonly Contract[]) {
    this.#staying = staying;
    for (const contract of staying)
      for (const term of new Set(profileOf(contract).parts.flatMap((terms) => [...terms])))
        this.#holders.set(term, (this.#holders.get(term) ?? 0) + 1);
  }

  /**
   * The removed tool that `added` is most like, if it is like any. Tools of one API come in families, so it must
   * also be more like that one than like any tool that stays.
   */
  predecessorOf(added: Contract, removed: readonly Contract[]): Contract | undefined {
    const [best] = removed
      .map((gone) => ({ gone, likeness: this.#likeness(gone, added) }))
      .sort((a, b) => b.likeness - a.likeness);
    if (!best || best.likeness < LEAST_LIKENESS) return undefined;
    return this.#staying.some((other) => this.#likeness(other, added) > best.likeness)
      ? undefined
      : best.gone;
  }

  /** From 0 to 1. */
  #likeness(a: Contract, b: Contract): number {
    const [one, other] = [profileOf(a), profileOf(b)];
    if (isWrite(a) !== isWrite(b) || areOpposed(one.verbs, other.verbs)) return 0;
    const shares = one.parts.map((terms, index) => {
      const others = other.parts[index] as Set<string>;
      const shared = this.#weightOf([...terms].filter((term) => others.has(term)));
      return shared && shared / (this.#weightOf(terms) + this.#weightOf(others) - shared);
    });
    return shares.reduce((sum, share) => sum + share) / shares.length;
  }

  #weightOf(terms: Iterable<string>): number {
    let weight = 0;
    for (const term of terms)
      weight += Math.log(1 + (this.#staying.length + 1) / ((this.#holders.get(term) ?? 0) + 1));
    return weight;
  }
}

const profiles = new WeakMap<Contract, Profile>();

function profileOf(contract: Contract): Profile {
  const profile = profiles.get(contract) ?? readProfile(contract);
  profiles.set(contract, profile);
  return profile;
}

function readProfile(contract: Contract): Profile {
  const [name, purpose] = [wordsOf(contract.name), wordsOf(sentencesOf(contract.purpose)[0] ?? "")];
  const termsOf = (words: string[]): string[] =>
    words.filter((word) => !STOP_WORDS.has(word)).map((word) => stemOf(verbOf(word)?.meaning ?? word));
  const fields = fieldNamesOf(contract).map((field) => `.${fold(field)}`);
  return {
    verbs: verbsOf(contract),
    parts: [termsOf(name), termsOf(purpose), fields].map((terms) => new Set(terms)),
  };
}

/** What the verbs of its name, and the one that opens its purpose, mean. */
function verbsOf({ name, purpose }: Contract): string[] {
  return [...wordsOf(name), ...wordsOf(purpose).slice(0, 1)].flatMap((word) => verbOf(word)?.meaning ?? []);
}

function areOpposed(verbs: string[], others: string[]): boolean {
  return verbs.length > 0 && others.length > 0 && !verbs.some((verb) => others.includes(verb));
}

/** Whether both say what they do, and say different things, such as to create and to delete. */
export function actOtherwise(a: Contract, b: Contract): boolean {
  return areOpposed(verbsOf(a), verbsOf(b));
}

export const isWrite = ({ policy }: Contract): boolean => policy.idempotency.class !== "read_only";

export function fieldNamesOf({ input: { root } }: Contract): string[] {
  const objects = root.kind === "union" ? root.branches : [root];
  return objects.flatMap((node) => (node.kind === "object" ? node.properties.map(({ name }) => name) : []));
}
