import type { AnsweredCall } from "../state/answer.js";
import type { Session } from "../state/session.js";
import type { TurnState } from "../state/turn.js";
import type { TurnEnd } from "./replay/capture.js";

/** Hands a turn to `replays`, if it failed. Masking is a lot of code, which loads only then. Never rejects. */
export async function saveIfFailed(
  session: Session,
  turn: TurnState,
  calls: readonly AnsweredCall[],
  end: TurnEnd,
): Promise<void> {
  if (!end.fault && !calls.some(({ answer }) => answer.error ?? answer.withheld)) return;
  try {
    const { capture } = await import("./replay/capture.js");
    await capture(session, turn, calls, end);
  } catch (error) {
    const { services, conversationId, taskId } = session;
    services.listeners.report(error, { stage: "replays", conversationId, taskId });
  }
}
