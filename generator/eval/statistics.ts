export interface Rate {
  count: number;
  of: number;
  /** Null, as is the interval, where `of` is 0. */
  rate: number | null;
  /** Wilson's 95% interval. */
  interval: [low: number, high: number] | null;
}

const Z = 1.96;

/** `trials` has each case's runs. Repeats of a case are not independent, so the interval is that of the cases. */
export function rateOf(trials: readonly (readonly boolean[])[]): Rate {
  const all = trials.flat();
  const count = all.filter(Boolean).length;
  if (all.length === 0) return { count, of: 0, rate: null, interval: null };
  const rate = count / all.length;
  const size = trials.filter(({ length }) => length > 0).length;
  const weight = Z ** 2 / size;
  const centre = (rate + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * rate * (1 - rate) + weight ** 2 / 4) / (1 + weight);
  return {
    count,
    of: all.length,
    rate,
    interval: [Math.max(centre - margin, 0), Math.min(centre + margin, 1)],
  };
}

/** The sign test, one-sided: how often a coin would lose this many of the pairs that differ. */
export function chanceOfLosing(won: number, lost: number): number {
  const pairs = won + lost;
  // In logarithms, since a half to the power of a thousand pairs is no longer a number.
  let term = -pairs * Math.LN2;
  let chance = 0;
  for (let wins = 0; wins <= won; wins++) {
    chance += Math.exp(term);
    term += Math.log((pairs - wins) / (wins + 1));
  }
  return Math.min(chance, 1);
}
