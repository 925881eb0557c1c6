import { checkToolCount, choiceFor } from "../gateway/api/showing.js";
import { either } from "../gateway/api/signals.js";
import type { TaskHost } from "../gateway/host.js";

/** What a framework is about to ask of a model. */
interface Request {
  model: string | undefined;
  toolCount: number;
  /** The application has left the choice of tool to the model. */
  isAuto: boolean;
  signal: AbortSignal | undefined;
}

/** What the task adds to a request: a `toolChoice` if it overrules the application's, and its own signal. */
export function requestSettings(
  host: TaskHost,
  { model, toolCount, isAuto, signal }: Request,
): { toolChoice: "none" | "required" | undefined; signal: AbortSignal | undefined } {
  const { provider, signal: ofTask } = host.info;
  const rules = host.listTools()[0]?.request;
  checkToolCount(String(provider), toolCount, rules?.maxTools);
  const choice = choiceFor(model, host.toolChoice);
  // Other providers refuse a forced call with some models or schemas.
  const mayForce = provider?.startsWith("openai") === true && isAuto && rules?.forcedChoice !== false;
  return {
    toolChoice: choice === "none" || (choice === "required" && mayForce) ? choice : undefined,
    signal: either(ofTask, signal),
  };
}
