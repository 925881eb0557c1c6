import { disabledIn } from "../ledger/switches.js";
import { isOverdue, stopped } from "./budget.js";
import type { Checked, Delivery } from "./delivery.js";
import { callExecutor, declaredFailure } from "./execute.js";
import {
  ABORTED,
  CHECK_FAILED,
  type Failure,
  NOT_AUTHORIZED,
  NOT_RUN,
  prerequisiteFailed,
  prerequisiteMissing,
  refusedAgain,
  TASK_STOPPED,
  TOOL_DISABLED,
} from "./failures.js";
import { type Abandoned, type Ending, Invocation } from "./invoke.js";
import { changeTask, conversationIn, shownName, taskIn } from "./session.js";

export type Permission = "allow" | "ask";

export function authorize(
  delivery: Delivery,
  { tool, input }: Checked,
): Permission | Failure | Promise<Permission | Failure> {
  const { services, principal, context, signal } = delivery.session;
  const ask = (): unknown => services.authorize({ principal, context, tool: tool.name, input });
  const interpret = (ending: Ending | Abandoned): Permission | Failure => {
    if (ending.how !== "returned") return unfinished(delivery, ending, "authorize");
    if (ending.value === "allow") return tool.policy.approval === "required" ? "ask" : "allow";
    if (ending.value === "ask") return "ask";
    if (ending.value !== "deny")
      delivery.report(new TypeError('authorize must answer "allow", "deny" or "ask".'), "authorize");
    return NOT_AUTHORIZED;
  };
  const ending = new Invocation().run(ask, tool.policy.timeoutMs, signal);
  return ending instanceof Promise ? ending.then(interpret) : interpret(ending);
}

/** The kill switch, the budget and the state of the turn. */
export function checkGates(delivery: Delivery, { tool }: Checked): Failure | undefined {
  const { session, transaction, turn } = delivery;
  const task = taskIn(session, transaction);
  if (session.signal?.aborted) return ABORTED;
  if (disabledIn(transaction).includes(tool.name)) return TOOL_DISABLED;
  if (task.stop) return TASK_STOPPED;
  if (isOverdue(task, transaction.now, session.services.budget)) {
    changeTask(session, transaction, () => stopped(task, "DEADLINE_EXCEEDED"));
    return TASK_STOPPED;
  }
  if (tool.writes && turn.uncertain) return NOT_RUN;
  const refused = task.refused?.find(({ request }) => request === delivery.request);
  return refused && refused.delivery !== delivery.id
    ? refusedAgain(refused.error, refused.request)
    : undefined;
}

export function checkDependencies(
  { session, transaction, turn }: Delivery,
  { tool }: Checked,
): Failure | undefined {
  for (const { tools, required } of tool.policy.dependsOn) {
    const shown = (names: readonly string[]): string[] => names.map((name) => shownName(session, name));
    const called = tools.filter((name) => turn.outcomes.has(name));
    if (called.some((name) => turn.outcomes.get(name))) continue;
    if (called.length > 0) return prerequisiteFailed(shown(called));
    const { succeeded } = conversationIn(session, transaction);
    if (required && !tools.some((name) => succeeded.includes(name))) return prerequisiteMissing(shown(tools));
  }
  return undefined;
}

/** The executor's own `check`. */
export async function checkBusinessRules(
  delivery: Delivery,
  { input }: Checked,
  key: () => string,
): Promise<Failure | undefined> {
  const ending = await callExecutor(delivery, "check", input, key);
  if (ending.how === "returned") return undefined;
  if (ending.how === "failed") return declaredFailure(delivery, ending, "check") ?? CHECK_FAILED;
  return unfinished(delivery, ending, "check");
}

function unfinished(delivery: Delivery, ending: Ending | Abandoned, stage: "authorize" | "check"): Failure {
  if (ending.how === "threw") delivery.report(ending.error, stage);
  if (ending.how === "timeout") delivery.timeoutStage = stage;
  return ending.how === "aborted" ? ABORTED : CHECK_FAILED;
}
