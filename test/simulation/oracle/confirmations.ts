import {
  approvalsOf,
  areRelated,
  canCompare,
  isOverMcp,
  isStrict,
  mayBeClaimed,
  mayBePastWindow,
  sameMeaning,
  sameTask,
  scopeOf,
  tellsOfEarlier,
  turnsOf,
  wasPruned,
} from "./terms.js";

/** After `first`, somebody said that another is meant: `second` itself, or an attempt that it makes good. */
export function wasConfirmed(world, first, second) {
  return world.calls.some((call) => {
    const { ended, endedAt } = call.turn.handlings.at(-1);
    const isBetween = call !== first.call && ended > first.started && call.turn.made < second.started;
    if (!isBetween || !sameMeaning(call, second.call) || !mayBeClaimed(call)) return false;
    if (call.runs.some(({ applied }) => applied < second.started)) return false;
    if (!isOverMcp(call)) return world.calls.some((doubted) => confirms(world, call, doubted, first));
    if (approvalsOf(world, call, second.started).some(({ warning }) => warning)) return true;
    return !call.canAsk && call !== second.call && mayBePastWindow(first.appliedAt, endedAt);
  });
}

/** `call` is the same as one in doubt, and comes in its task's next writing turn, with no restart between. */
function confirms(world, call, doubted, first) {
  if (doubted.turn === call.turn || !sameTask(doubted, call) || !sameMeaning(doubted, call)) return false;
  if (!mayHaveHeard(doubted, first, call.turn.handlings.at(-1).ended)) return false;
  // Not guaranteed: that a response which first reaches a gateway after a doubt was made after it.
  const since = doubted.answers.find(tellsOfEarlier)?.heard ?? doubted.turn.handlings.at(-1).ended;
  return !turnsOf(world, call).some(({ made, place, calls }, at, turns) => {
    const restarts = place.restart && turns.findIndex((turn) => turn.place.restart === place.restart) === at;
    const writes = calls.some(({ runs }) => runs[0]?.applied < call.turn.made);
    return made > since && made <= call.turn.made && (restarts || writes);
  });
}

/** A late success has been the answer of another call. A retry of that call is still in doubt, for the window. */
export function wasReported(world, first, second) {
  const isForgotten =
    mayBePastWindow(first.appliedAt, second.startedAt) || wasPruned(world, first.started, second.started);
  return world.calls.some((call) => {
    if (call === first.call || call === second.call || !areRelated(call, first.call)) return false;
    const isRetried = !isStrict(call) && scopeOf(call) !== "call" && sameMeaning(call, second.call);
    const isKnown = !isForgotten && call.shown && canCompare(world, call, second.call);
    return !(isRetried && isKnown) && mayHaveHeard(call, first, second.started);
  });
}

/** Not guaranteed: that an answer which the ledger has recorded reaches the model, if its process dies. */
function mayHaveHeard({ turn, answers }, first, before) {
  return turn.handlings.some(
    (handling) =>
      handling.ended > first.started &&
      handling.started < before &&
      (handling.died || answers.some((answer) => answer.handling === handling && tellsOfEarlier(answer))),
  );
}
