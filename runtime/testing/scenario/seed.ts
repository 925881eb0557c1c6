/** The seed of this run. It is fixed unless asked for, so that a commit passes or fails for good. */
export function seedOfRun(): number {
  const given = process.env.TOOLC_SEED?.trim() || "1";
  if (!/^\d{1,9}$/.test(given))
    throw new TypeError(`TOOLC_SEED must be a number of up to 9 digits, but is "${given}".`);
  return Number(given);
}

export function howToReproduce(seed: number): string {
  return `Seed ${seed}: run again with TOOLC_SEED=${seed} to reproduce it.`;
}
