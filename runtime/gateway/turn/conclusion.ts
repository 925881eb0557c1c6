import type { TaskRecord } from "../../ledger/records.js";
import type { Ending } from "../../providers/protocol.js";
import type { TurnOutcome } from "../api/host.js";
import { charge, hasHandled, stopFor, stopped, withCountedTurn, withLatestTurn } from "../state/budget.js";
import { isOverdue, missingTools, type Session, updateTask } from "../state/session.js";
import type { TurnState } from "../state/turn.js";
import { shownName } from "../tools/offers.js";

/** How a response ended, with what its content adds to that. */
export interface ResponseEnd {
  readonly ending: Ending;
  readonly awaitsClient?: boolean | undefined;
  /** The tool that its text calls. */
  readonly writtenCall?: string | undefined;
  /** The task had stopped before the response came. */
  readonly wasStopped?: boolean;
}

type DeadEnd = { code: string; message: string };

export const AWAITS_CLIENT: DeadEnd = {
  code: "RESPONSE_AWAITS_CLIENT",
  message:
    "The response has an item that only the application can answer, such as an `mcp_approval_request`. Append the messages and that answer, then go on with this task.",
};

/** Endings that the model cannot put right. They end the loop, but the task can take another response. */
const DEAD_ENDS: Partial<Record<Ending, DeadEnd>> = {
  "cut-off": { code: "RESPONSE_CUT_OFF", message: "The response met a limit on its length or time." },
  refused: { code: "MODEL_REFUSED", message: "The model or a content filter declined to answer." },
  failed: {
    code: "RESPONSE_FAILED",
    message: "The provider reported that the response failed, or gave an unknown reason for its end.",
  },
  incomplete: { code: "RESPONSE_INCOMPLETE", message: "The response ended early, or is not final." },
};

const MALFORMED_PROMPT =
  "Your last tool call was malformed, so nothing was run. Send it again as one well-formed call to one of your tools.";

function writtenCallPrompt(name: string): string {
  return `You wrote a call to ${name} as text, so nothing was run. To run it, make a real tool call. If you did not mean to run it, answer in words.`;
}

export type Conclusion = Omit<TurnOutcome, "calls">;

/** A response that the task has handled before is free. */
export function countTurn(session: Session, task: TaskRecord, turn: string): TaskRecord {
  if (task.stop) return task;
  if (hasHandled(task, turn)) {
    session.repeatedTurns++;
    return task;
  }
  const isSpent = (task.turns ?? 0) >= session.budget.turns;
  return isSpent ? stopped(task, "TOO_MANY_TURNS") : withCountedTurn(task, turn);
}

export function concludeAfterCalls(
  session: Session,
  turn: TurnState,
  { ending, awaitsClient }: ResponseEnd,
): Conclusion {
  if (turn.held) return { next: "approval" };
  const deadEnd = awaitsClient ? AWAITS_CLIENT : ending === "refused" ? DEAD_ENDS.refused : undefined;
  return stopOf(session, turn, deadEnd) ?? { next: "continue" };
}

export async function concludeWithoutCalls(
  session: Session,
  turn: TurnState,
  { ending, awaitsClient, writtenCall }: ResponseEnd,
): Promise<Conclusion> {
  const { budget } = session;
  const id = turn.id();
  const deadEnd = awaitsClient ? AWAITS_CLIENT : DEAD_ENDS[ending];
  let completed = false;
  await updateTask(session, (before, now) => {
    completed = false;
    if (before.stop || deadEnd) return before;
    if (ending === "finished" && missingTools(session, before).length === 0) {
      if (hasHandled(before, id)) return before;
      completed = !before.done;
      return { ...withLatestTurn(before, id), done: true };
    }
    const task = countTurn(session, before, id);
    if (isOverdue(session, task, now)) return stopped(task, "DEADLINE_EXCEEDED");
    if (ending === "paused") return task;
    if (ending === "finished" && (task.reminded ?? id) !== id) return stopped(task, "REQUIRED_TOOL_MISSING");
    const mistake = { tool: undefined, signature: ending === "finished" ? ending : id, turn: id, call: id };
    return charge(ending === "finished" ? { ...task, reminded: id } : task, mistake, budget);
  });

  const missing = missingTools(session, session.task);
  if (ending === "finished" && missing.length === 0 && !session.task.stop) {
    if (completed) countCompletion(session);
    return { next: "done" };
  }
  const stop = stopOf(session, turn, deadEnd);
  if (stop || ending === "paused") return stop ?? { next: "continue" };
  if (writtenCall) return { next: "continue", prompt: writtenCallPrompt(writtenCall) };
  const names = missing.map((tool) => shownName(session.offers, tool)).join(" and ");
  const reminder = `This task is not finished: it requires a call to ${names}. Make that call now, after any that it depends on.`;
  return { next: "continue", prompt: ending === "finished" ? reminder : MALFORMED_PROMPT };
}

function countCompletion({ services: { catalogue, counters }, task, offers }: Session): void {
  for (const [name, version] of task.used ?? []) {
    const tool = catalogue.currentName(name);
    const offer = offers.byTool.get(tool);
    counters.of(catalogue.counted(offer?.version === version ? offer : { tool, version })).completedTasks++;
  }
}

function stopOf(session: Session, turn: TurnState, deadEnd: DeadEnd | undefined): Conclusion | undefined {
  const { task } = session;
  // Some servers give every response the same ids, so a loop there looks like one redelivery after another.
  const isLooping = session.repeatedTurns > session.budget.turns;
  const reason = turn.signal?.aborted ? "ABORTED" : (deadEnd ?? (isLooping ? "TOO_MANY_TURNS" : undefined));
  const stop = task.stop ?? (reason && stopFor(task, reason));
  return stop && { next: "stop", stop };
}
