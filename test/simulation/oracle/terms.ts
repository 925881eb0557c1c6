import { TOOLS, WINDOW_MS } from "../contracts.js";
import { NEVER } from "../world.js";

// The words of docs/reference/side-effects.md, as far as they can be seen from outside the gateway.

/** Refusals that say only that nothing was started this time. */
export const OF_THIS_DELIVERY = [
  "LEDGER_UNAVAILABLE",
  "TASK_EXPIRED",
  "TEMPORARY_UNAVAILABLE",
  "UNKNOWN_TOOL",
];
/** Refusals that a redelivery may overturn, until the model has gone on. */
export const PASSING = ["ABORTED", "CHECK_FAILED", "TOOL_DISABLED", "NOT_CARRIED_OUT"];

const classIs =
  (name) =>
  ({ tool }) =>
    TOOLS[tool].class === name;
export const isRead = classIs("read_only");
export const isIdempotent = classIs("idempotent_write");
export const isRepeatable = classIs("repeatable_write");
export const isNonIdempotent = classIs("non_idempotent_write");

export const isOverMcp = ({ canAsk }) => canAsk !== undefined;
export const isKeyed = ({ tool, input }) => TOOLS[tool].key !== undefined && input.item !== undefined;

export function scopeOf(call) {
  const { scope = "task", key } = TOOLS[call.tool];
  return (key && !isKeyed(call)) || (scope === "call" && isOverMcp(call)) ? "task" : scope;
}

/** The contract says what is one action, so a repeat is never in doubt. */
export const isStrict = (call) => isKeyed(call) || scopeOf(call) === "conversation";

export const sameInput = (a, b) => a.item === b.item && a.memo === b.memo;
export const sameConversation = (a, b) => a.principal === b.principal && a.conversation === b.conversation;
export const sameTask = (a, b) => sameConversation(a, b) && a.task !== undefined && a.task === b.task;

/** Calls of one tool that are near enough to bear on each other. */
export const areRelated = (a, b) =>
  a.tool === b.tool &&
  (scopeOf(a) === "principal" ? a.principal === b.principal : sameConversation(a, b)) &&
  (!isKeyed(a) || !isKeyed(b) || a.input.item === b.input.item);

/** The same values of the key, or else the same arguments. */
export const sameMeaning = (a, b) =>
  areRelated(a, b) && ((isKeyed(a) && isKeyed(b)) || sameInput(a.input, b.input));

/** The caller has not said where the scope ends, so the window stands in for it. */
export const isWindowed = (call) =>
  scopeOf(call) === "task" ? call.task === undefined : !isKeyed(call) && call.conversation === undefined;

/** The contract allows one effect for both, however much time lies between them. */
export function happensOnce(a, b) {
  if (!isStrict(b) || !sameMeaning(a, b) || isWindowed(b)) return false;
  return scopeOf(b) === "task" ? sameTask(a, b) : scopeOf(b) !== "call";
}

/** A success may be dated up to 100 ms early. */
export const mayBePastWindow = (from, until) => until - from > WINDOW_MS - 101;
export const isPastWindow = (from, until) => until - from > WINDOW_MS + 1;

export const tookEffect = (run) => run.applied < NEVER;
export const isMisreported = (run) => tookEffect(run) && run.code === "BUSY";

/** The run that reported an effect within its timeout. If there is none, the success came late. */
export const reportOf = (world, effect) => world.runs.findLast((run) => run.reported === effect && !run.slow);

/** It may have claimed a write and never started it, or have recorded an answer that nobody heard. */
export const wasDisturbed = ({ died, troubled, aborted }) => died || troubled || aborted;

/** Some gateway may have taken this call's outcome for unknown. */
export const isUnclear = (call) =>
  call.settledByHand ||
  call.turn.handlings.some(({ died, troubled }) => died || troubled) ||
  call.answers.some(({ state }) => state === "outcome_unknown") ||
  call.runs.some((run) => run.slow || !(run.reported || run.code));

export const mayBeClaimed = (call) => call.runs.length > 0 || call.turn.handlings.some(wasDisturbed);

/** The answer says that an earlier call did the work, or may have. */
export const tellsOfEarlier = ({ replayed, code, call, result, approval }) =>
  (replayed && call.runs.length === 0) ||
  approval?.warning !== undefined ||
  ["ALREADY_DONE", "CONFLICT", "CONFIRM_REPEAT"].includes(code) ||
  (code === "LEDGER_UNAVAILABLE" && result.includes("has succeeded"));

export const wasPruned = (world, from, until) => world.prunings.some((step) => step > from && step < until);

/** The turns of a call's task, in the order in which the model made them. */
export const turnsOf = (world, call) => world.turns.filter(({ place }) => sameTask(place, call));

/** Whether the later call can be seen to repeat the earlier. A release cannot read a newer version, nor undo a conversion. */
export function canCompare(world, earlier, later) {
  if (earlier.shown.version === later.shown.version) return true;
  const older = earlier.shown.version === 1 ? earlier : later;
  const isUpgraded = older.turn.handlings.every(({ host }) => host.release !== "first");
  return isUpgraded || (older === earlier && world.settings.release === "renamed");
}

/** The calls that ask for the very same as this one, and so may share an approval with it. It is one of them. */
export const twinsOf = (world, call) =>
  world.calls.filter(
    (other) =>
      other === call ||
      (scopeOf(call) !== "call" && areRelated(other, call) && sameInput(other.input, call.input)),
  );

/** The approvals that were given, before this step, to a call or to its twins. */
export function approvalsOf(world, call, before) {
  const decisions = twinsOf(world, call).flatMap((twin) => twin.decisions);
  const given = decisions.filter(
    ({ verb, accepted, made }) => verb === "approve" && accepted !== false && made < before,
  );
  const isDenied = ({ id }) =>
    decisions.some(({ verb, accepted, approval }) => verb === "deny" && accepted && approval.id === id);
  return [...new Map(given.map(({ approval }) => [approval.id, approval])).values()].filter(
    (one) => !isDenied(one),
  );
}

/** Both came while one approval was open, before either had run under it. */
export function shareApproval(world, a, b) {
  const firstRun = Math.min(...[a, b].map(({ runs }) => runs[0]?.started ?? NEVER));
  return (
    a !== b &&
    twinsOf(world, a).includes(b) &&
    approvalsOf(world, a, firstRun).length > 0 &&
    [a, b].every(({ turn }) => turn.made < firstRun)
  );
}
