import { cutOff } from "../arguments/failure.js";
import type { Stop } from "../core/outcome.js";
import { digest } from "../ledger/keys.js";
import type { TaskRecord } from "../ledger/records.js";
import type { Ending, Protocol, Reading, WireCall } from "../providers/protocol.js";
import { charge, isOverdue, remember, stopFor, stopped } from "./budget.js";
import { argumentText, Delivery, TurnState } from "./delivery.js";
import type { CallEvent } from "./events.js";
import { badArguments, type Failure, MALFORMED_CALL, RESPONSE_INCOMPLETE, tooManyCalls } from "./failures.js";
import type { Runner } from "./runner.js";
import { missingTools, type Session, shownName, updateTask } from "./session.js";
import type { CallResult, HandleOptions, Turn } from "./types.js";

/** Endings that the model cannot put right. They end the loop, but the task can take another response. */
const DEAD_ENDS: Partial<Record<Ending, { code: string; message: string }>> = {
  "cut-off": { code: "RESPONSE_CUT_OFF", message: "The response met a limit on its length or time." },
  refused: { code: "MODEL_REFUSED", message: "The model or a content filter declined to answer." },
  failed: { code: "RESPONSE_FAILED", message: "The provider reported that the response failed." },
  incomplete: { code: "RESPONSE_INCOMPLETE", message: "The response ended early, or is not final." },
};

const BOTCHED_CALL =
  "Your last tool call was malformed, so nothing was run. Send it again as one well-formed call to one of your tools.";

interface Conclusion {
  next: Turn["next"];
  stop?: Stop;
  /** Said to the model where there is no result to carry it. */
  prompt?: string;
}

/** One whole response, from its calls to what the application does next. */
export async function handleResponse(
  session: Session,
  runner: Runner,
  protocol: Protocol,
  reading: Omit<Reading, "reason" | "text">,
  { onCall }: HandleOptions,
  turn: TurnState = new TurnState(turnIdOf(session, reading), reading.id, reading.model),
): Promise<Turn> {
  const { services } = session;
  const hadStopped = session.task.stop !== undefined;
  let calls: CallResult[] = [];
  const events: CallEvent[] = [];
  let conclusion: Conclusion;
  if (reading.calls.length === 0) {
    conclusion = await concludeWithoutCalls(session, turn.id, reading.ending);
  } else {
    const deliveries: Delivery[] = [];
    const answers = reading.calls.map(
      (call, position) =>
        new Promise<CallResult>((resolve) => {
          const delivery = new Delivery(session, turn, call, position, (result, event) => {
            if (event) events.push(event);
            if (onCall) services.notify("onCall", () => onCall(structuredClone(result)));
            resolve(result);
          });
          delivery.fault = faultOf(session, turn, reading.ending, call, position);
          deliveries.push(delivery);
        }),
    );
    await updateTask(session, (task) => withUsedTools(countTurn(session, task, turn.id), deliveries));
    runner.start(deliveries);
    calls = await Promise.all(answers);
    const deadEnd = reading.ending === "refused" ? DEAD_ENDS.refused : undefined;
    conclusion = turn.held ? { next: "approval" } : (stopOf(session, deadEnd) ?? { next: "continue" });
  }
  if (conclusion.next === "continue" && session.repeatedTurns > services.budget.turns) {
    // Some servers give every response the same ids, so a loop there looks like one redelivery after another.
    conclusion = { next: "stop", stop: stopFor(session.task, "TOO_MANY_TURNS") };
  }

  const { next, stop, prompt } = conclusion;
  const flagged = protocol.takesErrorFlag?.(session.offers.listed) ?? true;
  const results = calls.map(({ result, state }) => ({
    text: result,
    isError: flagged && state !== "succeeded",
  }));
  const messages = next === "approval" ? [] : reading.messages(results);
  if (prompt && messages.length === 0 && protocol.emptyTurn) messages.push(protocol.emptyTurn());
  if (prompt) messages.push(protocol.userMessage(prompt));
  if (services.wantsEvents) {
    for (const event of events) services.emit({ ...event, delivered: messages.length > 0 });
    const about = { turnId: turn.id, model: turn.model ?? session.eventBase.model, ending: reading.ending };
    services.emit({
      type: "turn",
      ...session.eventBase,
      ...about,
      calls: calls.length,
      next,
      stopCode: stop?.code,
    });
  }
  if (services.replays) {
    const { ending } = reading;
    const reminder = ending === "finished" ? "REQUIRED_TOOL_MISSING" : "RESPONSE_INCOMPLETE";
    const fault = prompt ? reminder : hadStopped ? undefined : stop?.code;
    await services.saveIfFailed(session, turn, { next, ending, fault });
  }
  const { response } = reading;
  return stop
    ? { next, messages, calls, response, stop: structuredClone(stop) }
    : { next, messages, calls, response };
}

/** The response's id alone will not do: some providers have none, and some servers always give the same. */
function turnIdOf(
  { conversation, services }: Session,
  reading: Pick<Reading, "id" | "calls" | "ending" | "response">,
): string {
  const { id, calls, ending, response } = reading;
  const textOf = (raw: unknown): string =>
    typeof raw === "string" ? raw : argumentText(raw, services.limits);
  const content =
    calls.length > 0
      ? calls.flatMap((call) => [call.id, call.name, textOf(call.arguments)])
      : textOf(response);
  return digest(conversation.salt, id, ending, content);
}

function faultOf(
  session: Session,
  turn: TurnState,
  ending: Ending,
  call: WireCall,
  position: number,
): Failure | undefined {
  if (ending === "cut-off" || call.fault === "unfinished")
    return { ...badArguments(cutOff()), provisional: true };
  // A broken connection costs budget each time, but it is not the model repeating a mistake.
  if (ending !== "calls")
    return { ...RESPONSE_INCOMPLETE, subject: ending === "malformed" ? undefined : turn.id };
  if (call.fault) return MALFORMED_CALL;
  const { callsPerTurn } = session.services.limits;
  return position < callsPerTurn ? undefined : tooManyCalls(callsPerTurn);
}

function countTurn(session: Session, task: TaskRecord, turn: string): TaskRecord {
  if (task.stop) return task;
  if (task.recentTurns?.includes(turn)) {
    session.repeatedTurns++;
    return task;
  }
  const turns = (task.turns ?? 0) + 1;
  if (turns > session.services.budget.turns) return stopped(task, "TOO_MANY_TURNS");
  return { ...task, turns, recentTurns: remember(task.recentTurns, turn) };
}

function withUsedTools(task: TaskRecord, deliveries: readonly Delivery[]): TaskRecord {
  let { used } = task;
  for (const { offer } of deliveries) {
    if (offer && !used?.some(([tool]) => tool === offer.tool))
      used = remember(used, [offer.tool, offer.version]);
  }
  return used === task.used ? task : { ...task, used };
}

function stopOf(session: Session, deadEnd: (typeof DEAD_ENDS)[Ending]): Conclusion | undefined {
  const { task, signal } = session;
  const reason = signal?.aborted ? "ABORTED" : deadEnd;
  const stop = task.stop ?? (reason && stopFor(task, reason));
  return stop && { next: "stop", stop };
}

async function concludeWithoutCalls(session: Session, turn: string, ending: Ending): Promise<Conclusion> {
  const { budget, counters } = session.services;
  const deadEnd = DEAD_ENDS[ending];
  let completed = false;
  await updateTask(session, (before, now) => {
    completed = false;
    if (before.stop || deadEnd) return before;
    if (ending === "finished" && missingTools(session.policy, before).length === 0) {
      completed = !before.done;
      return completed ? { ...before, done: true } : before;
    }
    const task = countTurn(session, before, turn);
    if (isOverdue(task, now, budget)) return stopped(task, "DEADLINE_EXCEEDED");
    if (ending === "paused") return task;
    if (ending === "finished" && (task.reminded ?? turn) !== turn)
      return stopped(task, "REQUIRED_TOOL_MISSING");
    const mistake = {
      tool: undefined,
      signature: ending === "finished" ? ending : turn,
      turn,
      call: turn,
      unrun: undefined,
    };
    return charge(ending === "finished" ? { ...task, reminded: turn } : task, mistake, budget);
  });

  const missing = missingTools(session.policy, session.task);
  if (ending === "finished" && missing.length === 0 && !session.task.stop) {
    if (completed)
      for (const [tool, version] of session.task.used ?? []) counters.of(tool, version).completedTasks++;
    return { next: "done" };
  }
  const stop = stopOf(session, deadEnd);
  if (stop || ending === "paused") return stop ?? { next: "continue" };
  const names = missing.map((tool) => shownName(session, tool)).join(" and ");
  const reminder = `This task is not finished: it requires a call to ${names}. Make that call now, after any that it depends on.`;
  return { next: "continue", prompt: ending === "finished" ? reminder : BOTCHED_CALL };
}
