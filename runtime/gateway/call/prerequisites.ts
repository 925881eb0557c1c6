import { type Failure, prerequisiteFailed, prerequisiteMissing, together } from "../api/failures.js";
import type { Delivery, ValidCall } from "../state/call.js";
import { conversationIn } from "../state/session.js";
import { shownName } from "../tools/offers.js";
import { checkProvenance } from "./provenance.js";

/** What must have happened before a call: `x-from` and `dependsOn`. If both fail, the model hears of both. */
export async function checkPrerequisites(call: ValidCall, delivery: Delivery): Promise<Failure | undefined> {
  const unproved = call.tool.needsSources ? await checkProvenance(call, delivery) : undefined;
  return together(unproved, checkDependencies(call, delivery));
}

function checkDependencies(
  { session, turn, tool }: ValidCall,
  { transaction }: Delivery,
): Failure | undefined {
  for (const { tools, required } of tool.policy.dependsOn) {
    const shown = (names: readonly string[]): string[] =>
      names.map((name) => shownName(session.offers, name));
    const called = tools.filter((name) => turn.outcomes.has(name));
    if (called.some((name) => turn.outcomes.get(name))) continue;
    if (called.length > 0) return prerequisiteFailed(shown(called));
    const { succeeded } = conversationIn(session, transaction);
    if (required && !tools.some((name) => succeeded.includes(name))) return prerequisiteMissing(shown(tools));
  }
  return undefined;
}
