import type { Transaction } from "../../ledger/transaction.js";
import { type Failure, prerequisiteFailed, prerequisiteMissing, together } from "../api/failures.js";
import type { Delivery, ValidCall } from "../state/call.js";
import { conversationIn, firstNameOf, type Session } from "../state/session.js";
import { shownName } from "../tools/offers.js";
import { checkProvenance, isRemembered, successKey } from "./provenance.js";

/** What must have happened before a call: `x-from` and `dependsOn`. If both fail, the model hears of both. */
export async function checkPrerequisites(call: ValidCall, delivery: Delivery): Promise<Failure | undefined> {
  const unproved = call.tool.needsSources ? await checkProvenance(call, delivery) : undefined;
  return together(
    unproved,
    call.tool.policy.dependsOn.length > 0 ? await checkDependencies(call, delivery) : undefined,
  );
}

async function checkDependencies(
  { session, turn, tool }: ValidCall,
  { transaction }: Delivery,
): Promise<Failure | undefined> {
  for (const { tools, required } of tool.policy.dependsOn) {
    const shown = (names: readonly string[]): string[] =>
      names.map((name) => shownName(session.offers, name));
    const called = tools.filter((name) => turn.outcomes.has(name));
    if (called.some((name) => turn.outcomes.get(name))) continue;
    if (called.length > 0) return prerequisiteFailed(shown(called));
    if (required && !(await anyHasSucceeded(session, transaction, tools)))
      return prerequisiteMissing(shown(tools));
  }
  return undefined;
}

async function anyHasSucceeded(
  session: Session,
  transaction: Transaction,
  tools: readonly string[],
): Promise<boolean> {
  if (session.policy.memoryMs === undefined)
    return tools.some((tool) =>
      conversationIn(session, transaction).succeeded.includes(firstNameOf(session, tool)),
    );
  const facts = tools.map((tool) => successKey(session, tool));
  await transaction.load(facts);
  return facts.some((fact) => isRemembered(session, transaction, fact));
}
