import type { Stop } from "../../core/outcome.js";
import type { TaskRecord } from "../../ledger/records.js";
import type { Budget } from "../api/settings.js";

/** A task's record keeps this many of anything. Default budgets end a task long before. */
const MAX_REMEMBERED = 256;

const STOPS = {
  BUDGET_EXHAUSTED: "The task has used all its repairs and retries.",
  REPEATED_ERROR: "The model made the same mistake again.",
  TOO_MANY_TURNS: "The task has used all its turns.",
  DEADLINE_EXCEEDED: "The task has run out of time.",
  REQUIRED_TOOL_MISSING: "The model did not call a required tool, even when reminded.",
  ABORTED: "The task was cancelled.",
} as const;

type Reason = keyof typeof STOPS | { code: string; message: string };

export function stopFor(task: TaskRecord, reason: Reason, lastCall?: Stop["state"]["lastCall"]): Stop {
  const { code, message } = typeof reason === "string" ? { code: reason, message: STOPS[reason] } : reason;
  const unknownWrites = task.unknownWrites ?? [];
  const recovery =
    unknownWrites.length > 0
      ? "Some writes may have taken effect: look them up, and settle any that blocks its tool, before the user tries again."
      : "Calls that succeeded stand, and no others changed anything. The user can try again in a new task.";
  return { code, message, state: lastCall ? { lastCall, unknownWrites } : { unknownWrites }, recovery };
}

/** The first reason to stop stands. */
export function stopped(task: TaskRecord, reason: Reason, lastCall?: Stop["state"]["lastCall"]): TaskRecord {
  return task.stop ? task : { ...task, stop: stopFor(task, reason, lastCall) };
}

export function remember<T>(list: readonly T[] | undefined, ...items: T[]): readonly T[] {
  return [...(list ?? []), ...items].slice(-MAX_REMEMBERED);
}

/** A task's record as one opening found it, from which that opening's time is counted. */
export interface Opening {
  readonly at: number;
  readonly task: TaskRecord;
}

/** The time that a task has used. An opening that a restart has overtaken adds none. */
export function usedMs(task: TaskRecord, now: number, opening: Opening): number {
  const stored = task.usedMs ?? 0;
  if (task.restarts?.at(-1) !== opening.task.restarts?.at(-1)) return stored;
  const waitedMs = waitedBy(task, now) - waitedBy(opening.task, opening.at);
  return Math.max(stored, (opening.task.usedMs ?? 0) + now - opening.at - waitedMs);
}

/** Clears the stop and what has been used of the budget. The model will not have read of a doubt either. */
export function restarted(task: TaskRecord, id: string | undefined): TaskRecord {
  if (id === undefined || task.restarts?.includes(id)) return task;
  const { stop, usedMs, spent, errors, refused, failedCommands, reminded, doubt, ...kept } = task;
  return { ...kept, turns: task.turns === undefined ? undefined : 0, restarts: remember(task.restarts, id) };
}

function waitedBy({ waiting, waitedMs = 0 }: TaskRecord, now: number): number {
  return waiting ? waitedMs + Math.min(now, waiting.until) - waiting.since : waitedMs;
}

export function canSpend({ spent = 0 }: TaskRecord, { repairs }: Budget): boolean {
  return spent + 1 <= repairs;
}

/** Undefined if nothing is left. */
export function spend(task: TaskRecord, budget: Budget): TaskRecord | undefined {
  return canSpend(task, budget) ? { ...task, spent: (task.spent ?? 0) + 1 } : undefined;
}

export interface Mistake {
  tool: string | undefined;
  signature: string;
  turn: string;
  /** Identifies the call, so that it is paid for once however often it is delivered. */
  call: string;
  /** Any write makes the call worth another try. */
  unrun?: true | undefined;
  /** It is the world's answer, and so costs no repair. */
  isFree?: boolean;
}

/** All the mistakes of one turn cost one repair, since one further turn can correct them all. */
export function charge(
  task: TaskRecord,
  mistake: Mistake,
  budget: Budget,
  lastCall?: Stop["state"]["lastCall"],
): TaskRecord {
  const { call, isFree, ...error } = mistake;
  if (task.stop || task.charged?.includes(call)) return task;
  const same = task.errors?.find(({ signature }) => signature === error.signature);
  if (same && same.turn !== error.turn) return stopped(task, "REPEATED_ERROR", lastCall);
  const paid = isFree || task.charged?.includes(error.turn);
  const after = paid ? task : spend(task, budget);
  if (!after) return stopped(task, "BUDGET_EXHAUSTED", lastCall);
  return {
    ...after,
    errors: same ? task.errors : remember(task.errors, error),
    charged: paid ? remember(task.charged, call) : remember(task.charged, error.turn, call),
  };
}

export function afterSuccess(task: TaskRecord, tool: string): TaskRecord {
  return task.errors?.some((error) => error.tool === tool)
    ? { ...task, errors: task.errors.filter((error) => error.tool !== tool) }
    : task;
}

/** Something may have changed, so the calls that met a declared or terminal error deserve another try. */
export function afterWrite(task: TaskRecord): TaskRecord {
  if (!task.refused && !task.errors?.some(({ unrun }) => unrun)) return task;
  return { ...task, refused: undefined, errors: task.errors?.filter(({ unrun }) => !unrun) };
}

/** The task's clock stands still from its first request for approval until the last is answered or lapses. */
export function startWaiting(task: TaskRecord, call: string, now: number, until: number): TaskRecord {
  if (task.waiting?.calls.includes(call)) return task;
  const others = task.waiting && task.waiting.until > now ? task.waiting.calls : [];
  return {
    ...task,
    waitedMs: waitedBy(task, now),
    waiting: { since: now, until, calls: remember(others, call) },
  };
}

export function stopWaiting(task: TaskRecord, call: string, now: number): TaskRecord {
  if (!task.waiting?.calls.includes(call)) return task;
  const calls = task.waiting.calls.filter((other) => other !== call);
  if (calls.length > 0) return { ...task, waiting: { ...task.waiting, calls } };
  return { ...task, waiting: undefined, waitedMs: waitedBy(task, now) };
}

/** Format 1 recorded a turn's id without the time that ends it. */
export function hasHandled({ recentTurns }: TaskRecord, turn: string): boolean {
  return recentTurns?.some((known) => turn === known || turn.startsWith(`${known}@`)) ?? false;
}

export function withLatestTurn(task: TaskRecord, turn: string): TaskRecord {
  return { ...task, latestTurn: turn, recentTurns: remember(task.recentTurns, turn) };
}

export function withCountedTurn(task: TaskRecord, turn: string): TaskRecord {
  return { ...withLatestTurn(task, turn), turns: (task.turns ?? 0) + 1, done: undefined };
}
