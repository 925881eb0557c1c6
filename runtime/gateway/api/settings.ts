/** What one task may use. */
export interface Budget {
  /** Turns spent on correcting calls, retries and `task.spend`, in all. Default: 6. */
  repairs: number;
  /** Responses with calls. Default: 50. */
  turns: number;
  /** Not counting waits for approval, or the time between the task's openings. Default: 15 minutes. */
  durationMs: number;
}

/** Sizes and times that hold for every call. docs/reference/gateway.md has the defaults. */
export interface Limits {
  /** The size of one call's arguments. */
  argumentBytes: number;
  /** Their nesting. */
  argumentDepth: number;
  /** The size of the text that the model gets for a result, unless the contract has a `result.maxBytes`. */
  resultBytes: number;
  /** The size of one call's attachments in all. */
  attachmentBytes: number;
  /** Further calls in a response are refused. */
  callsPerTurn: number;
  /** How many calls of one task may overlap. */
  parallelCalls: number;
  /** How long an approval may take, from the request until the call starts. */
  approvalMs: number;
  /** How long after its timeout, or its last sign of life, a write is taken to have ended. */
  leaseMs: number;
  /** For how long a call may be the retry of another, where no task or conversation shows whether it is. */
  duplicateWindowMs: number;
  /** The pause before a first retry. It doubles with each further one. */
  backoffMs: number;
}

export const DEFAULT_BUDGET: Budget = { repairs: 6, turns: 50, durationMs: 15 * 60_000 };

export const DEFAULT_LIMITS: Limits = {
  argumentBytes: 1024 * 1024,
  argumentDepth: 64,
  resultBytes: 64 * 1024,
  // As base64 this is 5 MB, the largest image that Anthropic and Bedrock take.
  attachmentBytes: 3_750_000,
  callsPerTurn: 128,
  parallelCalls: 8,
  approvalMs: 24 * 60 * 60_000,
  leaseMs: 5000,
  duplicateWindowMs: 10 * 60_000,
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
