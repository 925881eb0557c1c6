import { type CallRecord, isClaimed, isUnsettled } from "../../ledger/records.js";
import { NOT_RUN } from "../api/failures.js";
import { checkChoices } from "../call/choices.js";
import { askAhead } from "../call/hooks.js";
import { raiseApproval } from "../call/pipeline.js";
import type { Answer } from "../state/answer.js";
import type { CheckedCall, ValidCall } from "../state/call.js";
import type { Session } from "../state/session.js";
import { type TurnState, withView } from "../state/turn.js";
import { dependsOn, inRunningOrder } from "./scheduler.js";
import type { CallPlace } from "./ticket.js";

/** What can be done now with a turn's calls. Each list is in running order. */
export interface SortedCalls {
  readonly ready: CheckedCall[];
  readonly waiting: { call: ValidCall; answer: Answer }[];
  readonly held: ValidCall[];
}

/** Asks for all the approvals that these calls need, unless the calls before them must run first. Runs nothing. */
export async function sortCalls(
  calls: readonly CheckedCall[],
  approvedRunFirst: boolean,
): Promise<SortedCalls> {
  const ordered = [...inRunningOrder(calls)].map(([, call]) => call);
  // An invalid call only gets its refusal, so it need not wait.
  const valid = ordered.filter((call) => !call.failure && !call.turn.held) as ValidCall[];
  const waiting: SortedCalls["waiting"] = [];
  const held: ValidCall[] = [];
  for (const [index, call] of valid.entries()) {
    const isBehind = waiting.length + held.length > 0;
    const wouldOvertake =
      approvedRunFirst && held.some(({ tool }) => tool.writes || dependsOn(call.tool, tool));
    const asks = !wouldOvertake && !checkChoices(call) && (await askAhead(call)) === "ask";
    if (asks && !isBehind && countsOn(valid.slice(index), valid.slice(0, index))) {
      held.push(...valid.slice(index));
      break;
    }
    const answer = asks && (await raiseApproval(afterSuccessOf(call, isBehind ? valid.slice(0, index) : [])));
    if (answer) waiting.push({ call, answer });
    else if (isBehind) held.push(call);
  }
  const later = new Set<CheckedCall>([...waiting.map(({ call }) => call), ...held]);
  return { ready: ordered.filter((call) => !later.has(call)), waiting, held };
}

/** Lets its record say what it means for later calls that a call was not started here. */
export function noteSkipped(
  { services }: Session,
  turn: TurnState,
  place: CallPlace,
  record: CallRecord | undefined,
): void {
  const tool = services.catalogue.currentName(place.tool);
  turn.outcomes.set(tool, record?.state === "succeeded" && turn.outcomes.get(tool) !== false);
  if (record?.state === "pending_approval") turn.held = true;
  const isUnknown =
    record?.refusal?.error.code === "OUTCOME_UNKNOWN" || (isClaimed(record) && isUnsettled(record));
  if (isUnknown) turn.forLaterWrites ??= NOT_RUN;
}

/** Nobody is asked about a call that the outcome of an earlier one may yet rule out. */
function countsOn(later: readonly ValidCall[], earlier: readonly ValidCall[]): boolean {
  const hasPrerequisites = later.some(({ tool }) => tool.needsSources || tool.policy.dependsOn.length > 0);
  return earlier.some(({ tool }) => tool.writes || hasPrerequisites);
}

/** The call as it will stand if these succeed. If they do not, it is refused when its turn comes. */
function afterSuccessOf(call: ValidCall, earlier: readonly ValidCall[]): ValidCall {
  const hoped = earlier.map(({ tool }): [string, boolean] => [tool.name, true]);
  return withView(call, { outcomes: new Map([...hoped, ...call.turn.outcomes]) });
}
