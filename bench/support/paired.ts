/** Whether each of two methods answered one question. Questions of one group are not independent. */
export interface Pair {
  group: string;
  ours: boolean;
  theirs: boolean;
}

const DRAWS = 10_000;

/** The 95% interval of a mean over the pairs, by a bootstrap that draws whole groups. */
export function interval(pairs: Pair[], measure: (pair: Pair) => number): [number, number] {
  const groups = totals(pairs, measure);
  const random = seeded();
  const means = Array.from({ length: DRAWS }, () => {
    const drawn = groups.map(() => groups[Math.floor(random() * groups.length)] as (typeof groups)[number]);
    return sum(drawn.map(({ total }) => total)) / sum(drawn.map(({ size }) => size));
  }).sort((a, b) => a - b);
  return [means[DRAWS * 0.025] as number, means[DRAWS * 0.975] as number];
}

/** The two-sided p of a permutation test that swaps the methods for whole groups. */
export function permutationTest(pairs: Pair[]): number {
  const gains = totals(pairs, gain).map(({ total }) => total);
  const random = seeded();
  const draws = Array.from({ length: DRAWS }, () => sum(gains.map((one) => (random() < 0.5 ? one : -one))));
  return (draws.filter((drawn) => Math.abs(drawn) >= Math.abs(sum(gains))).length + 1) / (DRAWS + 1);
}

/** The two-sided p of McNemar's exact test, which takes every question as independent. */
export function mcNemar(won: number, lost: number): number {
  let [term, tail] = [0.5 ** (won + lost), 0];
  for (let count = 0; count <= Math.min(won, lost); count++) {
    tail += term;
    term *= (won + lost - count) / (count + 1);
  }
  return Math.min(1, 2 * tail);
}

export const gain = ({ ours, theirs }: Pair): number => Number(ours) - Number(theirs);
export const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

function totals(pairs: Pair[], measure: (pair: Pair) => number): { total: number; size: number }[] {
  return [...new Set(pairs.map(({ group }) => group))].map((name) => {
    const values = pairs.filter(({ group }) => group === name).map(measure);
    return { total: sum(values), size: values.length };
  });
}

/** Park and Miller's generator. */
function seeded(): () => number {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
