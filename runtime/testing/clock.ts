/** A clock that moves only when told to. Give it to a ledger: `memoryLedger(clock)`. */
export interface ManualClock {
  /** Milliseconds since 1970. */
  now(): number;
  advance(milliseconds: number): void;
}

export function manualClock(start: number | Date = Date.now()): ManualClock {
  let time = Number(start);
  return {
    now: () => time,
    advance(milliseconds) {
      if (!Number.isFinite(milliseconds) || milliseconds < 0) {
        throw new RangeError("A clock advances by a number of milliseconds that is not negative.");
      }
      time += milliseconds;
    },
  };
}
