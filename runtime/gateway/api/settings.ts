/** What one task may use. */
export interface Budget {
  /** Turns spent on correcting calls, retries, and `task.spend`, in all. */
  repairs: number;
  /** Responses with calls. */
  turns: number;
  /** Not counting waits for approval. */
  durationMs: number;
}

export interface Limits {
  argumentBytes: number;
  argumentDepth: number;
  resultBytes: number;
  callsPerTurn: number;
  /** How many calls of one task may overlap. */
  parallelCalls: number;
  /** How long an approval may take, from the request until the call starts. */
  approvalMs: number;
  /** How long after its timeout, or its last sign of life, a write is taken to have ended. */
  leaseMs: number;
  /** The pause before a first retry. It doubles with each further one. */
  backoffMs: number;
}

export const DEFAULT_BUDGET: Budget = { repairs: 6, turns: 50, durationMs: 15 * 60_000 };

export const DEFAULT_LIMITS: Limits = {
  argumentBytes: 1024 * 1024,
  argumentDepth: 64,
  resultBytes: 64 * 1024,
  callsPerTurn: 128,
  parallelCalls: 8,
  approvalMs: 24 * 60 * 60_000,
  leaseMs: 5000,
  backoffMs: 100,
};

const MAY_BE_ZERO = ["repairs", "backoffMs"];

/** A misspelt or senseless setting would leave a limit other than the one meant, so it is an error. */
export function withDefaults<Settings extends object>(
  group: string,
  defaults: Settings,
  given: Partial<Settings> = {},
): Settings {
  if (typeof given !== "object" || given === null) {
    throw new TypeError(`${group} must be an object, with any of: ${Object.keys(defaults).join(", ")}.`);
  }
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    if (!Object.hasOwn(defaults, name)) {
      throw new TypeError(
        `${group}.${name} is not a setting. There are: ${Object.keys(defaults).join(", ")}.`,
      );
    }
    const least = MAY_BE_ZERO.includes(name) ? 0 : 1;
    if (typeof value !== "number" || !(value >= least)) {
      throw new TypeError(`${group}.${name} must be a number, at least ${least}.`);
    }
  }
  // Times are stored as JSON, which has no infinity.
  const finite = entries.map(([name, value]) => [name, Math.min(value as number, 2 ** 48)]);
  return { ...defaults, ...Object.fromEntries(finite) };
}
