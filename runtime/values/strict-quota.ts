import type { Provider, StrictUsage, WireTool } from "../core/wire.js";

/** A tool among those that one request shows. */
export interface ListedTool {
  wire: WireTool;
  /** Writes have the first claim on strict mode. */
  write: boolean;
}

/** As much of a listed tool as a quota concerns. */
export type QuotaClaim = Pick<ListedTool, "write"> & { wire: Pick<WireTool, "name" | "strict" | "quota"> };

/** Why a tool is sent with strict off: it needs more than the strict tools leave of one limit. */
export interface QuotaMiss {
  limit: keyof StrictUsage;
  allowed: number;
  needed: number;
  left: number;
}

type Quota = NonNullable<WireTool["quota"]>;
type Candidate = Quota & { index: number; write: boolean };

interface Selection {
  used: StrictUsage;
  writes: number;
  last?: { index: number; before: Selection };
}

const LIMITS = ["tools", "optionalFields", "unions"] as const;
const NOTHING: Selection = { used: { tools: 0, optionalFields: 0, unions: 0 }, writes: 0 };

/**
 * `WireTool.strict` for a tool that is not to be strict. A model that is sent no flag may refuse even `false`.
 * Gemini has none, but its request's mode follows this.
 */
export function strictOff(provider: Provider, isFlagged: boolean): false | undefined {
  return isFlagged || provider.startsWith("gemini") ? false : undefined;
}

/**
 * The tools that lose strict mode to a per-request quota, by their index. As many writes as possible stay
 * strict, then as many reads.
 */
export function overQuota(tools: readonly QuotaClaim[]): Map<number, QuotaMiss> {
  const candidates = tools.flatMap(({ wire, write }, index): Candidate[] =>
    wire.strict && wire.quota ? [{ ...wire.quota, index, write }] : [],
  );
  const best = selectAll(candidates) ?? selectBest(withoutSpares(candidates));
  const chosen = new Set<number>();
  for (let link = best.last; link; link = link.before.last) chosen.add(link.index);
  const misses = new Map<number, QuotaMiss>();
  for (const candidate of candidates) {
    if (chosen.has(candidate.index)) continue;
    const limit = limitMet(best, candidate) ?? "tools";
    const allowed = candidate.limits[limit];
    const left = allowed - best.used[limit];
    misses.set(candidate.index, { limit, allowed, needed: candidate.uses[limit], left });
  }
  return misses;
}

function selectAll(candidates: readonly Candidate[]): Selection | undefined {
  let selection = NOTHING;
  for (const candidate of candidates) {
    if (limitMet(selection, candidate)) return undefined;
    selection = extend(selection, candidate);
  }
  return selection;
}

/** Most tools of a long list are alike, and only so many of one kind fit a request. */
function withoutSpares(candidates: readonly Candidate[]): Candidate[] {
  const ofKind = new Map<string, Selection>();
  return candidates.filter((candidate) => {
    const kind = `${candidate.write} ${candidate.uses.optionalFields} ${candidate.uses.unions}`;
    const alike = ofKind.get(kind) ?? NOTHING;
    if (limitMet(alike, candidate)) return false;
    ofKind.set(kind, extend(alike, candidate));
    return true;
  });
}

/** A knapsack: of the selections that spend the same optional fields and unions, only the best matters. */
function selectBest(candidates: readonly Candidate[]): Selection {
  const bySpending = new Map<string, Selection>([["0 0", NOTHING]]);
  let best = NOTHING;
  for (const candidate of candidates.toSorted((a, b) => Number(b.write) - Number(a.write))) {
    for (const selection of [...bySpending.values()]) {
      if (limitMet(selection, candidate)) continue;
      const next = extend(selection, candidate);
      const spending = `${next.used.optionalFields} ${next.used.unions}`;
      const rival = bySpending.get(spending);
      if (!rival || beats(next, rival)) bySpending.set(spending, next);
      if (beats(next, best)) best = next;
    }
  }
  return best;
}

function limitMet({ used }: Selection, { uses, limits }: Quota): keyof StrictUsage | undefined {
  return LIMITS.find((limit) => used[limit] + uses[limit] > limits[limit]);
}

function extend(before: Selection, { uses, write, index }: Candidate): Selection {
  const { tools, optionalFields, unions } = before.used;
  return {
    used: {
      tools: tools + uses.tools,
      optionalFields: optionalFields + uses.optionalFields,
      unions: unions + uses.unions,
    },
    writes: before.writes + Number(write),
    last: { index, before },
  };
}

function beats(a: Selection, b: Selection): boolean {
  return a.writes === b.writes ? a.used.tools > b.used.tools : a.writes > b.writes;
}
