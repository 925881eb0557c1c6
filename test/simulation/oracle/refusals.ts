import { isParallel, TOOLS } from "../contracts.js";
import {
  areRelated,
  happensOnce,
  isIdempotent,
  isMisreported,
  isOverMcp,
  isPastWindow,
  isRead,
  isRepeatable,
  isStrict,
  isUnclear,
  isWindowed,
  mayBeClaimed,
  OF_THIS_DELIVERY,
  PASSING,
  sameConversation,
  sameInput,
  sameMeaning,
  sameTask,
  scopeOf,
  shareApproval,
  tellsOfEarlier,
  turnsOf,
  wasDisturbed,
} from "./terms.js";

/** A wanted write is not dropped: each refusal has a cause in the world, and stands for as long as it should. */
export function checkRefusals(world) {
  for (const call of world.calls) {
    for (const answer of call.answers) {
      if (!hasCause(world, answer))
        world.violate("suppressed", `${call.id} got ${answer.code ?? "an earlier result"} for no reason`);
      if (!isRead(call)) checkLaterWrites(world, answer);
    }
    if (!isRead(call)) checkFinality(world, call);
  }
}

function hasCause(world, answer) {
  const { call, state, code, handling, at, heard } = answer;
  const { handlings } = call.turn;
  // A write that was never started may have been claimed, and then sent again by another call.
  if (isRead(call) || (state === "succeeded" && isUnclear(call) && !isRepeatable(call))) return true;
  if (
    (tellsOfEarlier(answer) && code !== "LEDGER_UNAVAILABLE") ||
    (code === "OUTCOME_UNKNOWN" && state === "rejected")
  )
    return world.calls.some((earlier) => earlier.turn.made < heard && holdsBack(world, earlier, answer));

  // Once the task has gone on, a refusal stands though its cause has passed.
  const hasGoneOn = turnsOf(world, call).some(
    (turn) =>
      turn !== call.turn && turn.made < heard && turn.handlings.some(({ ended }) => ended > call.turn.made),
  );
  const deciding = hasGoneOn || handlings.some((other) => overlaps(other, handling)) ? handlings : [handling];
  const wasAnswered = (among, kind) =>
    among.some(({ permissions }) => permissions.some(({ answer }) => answer.startsWith(kind)));
  const causes = {
    NOT_AUTHORIZED: () => wasAnswered(handlings, "deny"),
    CHECK_FAILED: () => wasAnswered(deciding, "throw"),
    ABORTED: () => deciding.some(({ aborted }) => aborted),
    TOOL_DISABLED: () =>
      world.switchedOff.some(
        ({ tool, from, until }) => tool === call.tool && from <= at && until >= deciding[0].startedAt,
      ),
    APPROVAL_EXPIRED: () =>
      !call.approval ||
      call.approval.expiresAt <= at ||
      (call.approval.repeatOnly && wasAnswered(handlings, "ask")),
    LEDGER_UNAVAILABLE: () => handling.troubled,
    TASK_EXPIRED: () => world.prunings.length > 0,
  };
  return causes[code]?.() ?? true;
}

const overlaps = (a, b) => a !== b && a.started < b.ended && b.started < a.ended;

/** Whether `earlier` is a reason for this answer, which did not let its call run. */
function holdsBack(world, earlier, { call, code, state }) {
  if (shareApproval(world, earlier, call) && (state === "succeeded" || code === "ALREADY_DONE")) return true;
  if (isRepeatable(call) || earlier === call || !areRelated(earlier, call)) return false;
  if (isUnclear(earlier)) return !(isIdempotent(call) && state === "succeeded");
  const success = earlier.runs.find(({ reported }) => reported);
  if (!success || isIdempotent(call) || code === "OUTCOME_UNKNOWN") return false;

  const isRecent = !isPastWindow(success.handling.endedAt, call.turn.madeAt);
  const isAcrossDeploy = call.turn.handlings.some(({ host }) => host.release !== success.host.release);
  if (isOverMcp(call) && isRecent && isAcrossDeploy) return true;
  if (!sameMeaning(earlier, call)) return false;
  if (scopeOf(call) === "call") return call.turn.handlings.some(wasDisturbed);
  // A success under the key of this task's own attempt has completed that attempt.
  const isInTask = world.calls.some(
    (own) =>
      sameTask(own, call) &&
      sameMeaning(own, call) &&
      (own.runs.some(({ key }) => key === success.key) || own.turn.handlings.some(wasDisturbed)),
  );
  if (isStrict(call)) {
    if (code === "CONFLICT" && sameInput(earlier.input, call.input)) return false;
    return happensOnce(earlier, call) || isInTask || (isWindowed(call) && isRecent);
  }
  if (state === "succeeded") return isInTask || isOverMcp(call);
  if (isOverMcp(call) && mustShare(world, success, call)) return false;
  if (isInTask) return !sameTask(earlier, call) || hasOtherWrite(world, success);
  return earlier.responds ? !hasEnded(world, earlier, call.turn.made) : isRecent;
}

/** The call came while this run was well under way, and nothing else happened. */
function mustShare(world, run, { turn }) {
  const marginMs = 10 * world.settings.latencyMs;
  return (
    !run.slow &&
    !hasOtherWrite(world, run) &&
    ![run.handling, ...turn.handlings].some(wasDisturbed) &&
    turn.handlings.every(({ startedAt }) => startedAt + marginMs < run.handling.endedAt)
  );
}

/** The model had answered in the task of `call` before this step, and nothing was delivered there afterwards. */
function hasEnded(world, call, step) {
  const handlings = turnsOf(world, call).flatMap((turn) => turn.handlings);
  const end = handlings.find((one) => one.next === "done" && one.ended < step && !wasDisturbed(one));
  return (
    end !== undefined && handlings.every(({ turn, ended }) => turn.calls.length === 0 || ended < end.started)
  );
}

/** Another write may have been claimed, or have ended, in the conversation since this one began. */
function hasOtherWrite(world, effect) {
  return world.calls.some(
    (call) =>
      call !== effect.call &&
      !isRead(call) &&
      (!TOOLS[call.tool].assumed || (TOOLS[effect.call.tool].assumed && !isRepeatable(call))) &&
      sameConversation(call, effect.call) &&
      mayBeClaimed(call) &&
      (isUnclear(call) || call.turn.handlings.some(({ ended }) => ended > effect.handling.started)),
  );
}

/** The later writes of a turn may count on one that is unknown or in doubt. */
function checkLaterWrites(world, { call, code, handling, heard }) {
  const holdsTurn =
    ["CONFIRM_REPEAT", "ALREADY_DONE"].includes(code) || (code === "OUTCOME_UNKNOWN" && !isRepeatable(call));
  const later = call.turn.calls.slice(call.turn.calls.indexOf(call) + 1).filter((one) => !isRead(one));
  for (const one of holdsTurn ? later : [])
    if (
      one.runs.some((run) => run.handling === handling && run.started > heard) &&
      !(isParallel(one) && isParallel(call))
    )
      world.violate("out of order", `${one.id} ran though ${call.id} was held back`);
}

/** A delivery has one answer, once the model can have read it. */
function checkFinality(world, call) {
  const later = turnsOf(world, call).filter(({ made, calls }) => made > call.turn.made && calls.length > 0);
  const isFinal = ({ state, code, handling }) => {
    // Not guaranteed: a final answer during an outage. A failure that the ledger never heard of is unknown to it.
    if (state === "failed" && (handling.troubled || call.runs.some(isMisreported))) return false;
    if (
      state === "pending_approval" ||
      state === "outcome_unknown" ||
      code === "HELD" ||
      OF_THIS_DELIVERY.includes(code)
    )
      return false;
    return !PASSING.includes(code) && code !== "NOT_RUN";
  };
  const finals = call.answers.filter(isFinal);
  if (finals.length > 1) world.reach("a redelivered answer");
  const kinds = new Set(finals.map(({ code }) => code ?? "success"));
  if (kinds.size > 1) world.violate("two answers", `${call.id} got ${[...kinds].join(" and ")}`);

  for (const refused of call.answers.filter(({ code }) => PASSING.includes(code))) {
    const [run] = call.runs;
    if (!run || run.handling.started < refused.heard || call.approval) continue;
    world.reach("a run after a passing refusal");
    const hasGoneOn = ({ made, handlings: [first] }) =>
      made > refused.heard && first.ended < run.handling.started && !wasDisturbed(first) && !first.stop;
    if (call.responds && !refused.handling.troubled && later.some(hasGoneOn))
      world.violate("two answers", `${call.id} ran after the model had read its refusal`);
  }
}
