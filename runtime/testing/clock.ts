/** A clock that moves only when told to. Give it to a ledger: `memoryLedger(clock)`. */
export interface ManualClock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Moves it forward. No timer fires. */
  advance(milliseconds: number): void;
}

/**
 * Makes a clock for testing expiry, leases and deadlines without waiting.
 *
 * @example
 * const clock = manualClock();
 * const ledger = memoryLedger(clock);
 * clock.advance(60_000);
 */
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
