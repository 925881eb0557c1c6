import type { Ending } from "../gateway/api/index.js";
import type { CheckedTurn, TaskHost } from "../gateway/host.js";

const TOOL_MISSING = { code: "REQUIRED_TOOL_MISSING", message: "The model did not call a required tool." };
const CALL_BOTCHED = {
  code: "RESPONSE_INCOMPLETE",
  message: "The model meant to call a tool, but made no real call.",
};

/** The ending of a response that has no call for the gateway. It is no answer if it calls the application's tools. */
export function endingWithoutCalls(ending: Ending, callsOthers: boolean): Ending {
  if (ending !== "calls" && ending !== "finished") return ending;
  return callsOthers ? "paused" : "finished";
}

/** A framework's loop ends with an answer, so the model cannot be reminded of what it left undone: the task stops. */
export async function concludeOrStop(host: TaskHost, turn: CheckedTurn, ending: Ending): Promise<void> {
  const { next, prompt } = await turn.end();
  if (next !== "continue" || !prompt) return;
  await host.stop(ending === "finished" && host.toolChoice === "required" ? TOOL_MISSING : CALL_BOTCHED);
}
