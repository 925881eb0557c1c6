import { TOOLS } from "../contracts.js";
import { wasConfirmed, wasReported } from "./confirmations.js";
import {
  areRelated,
  canCompare,
  happensOnce,
  isIdempotent,
  isKeyed,
  isMisreported,
  isNonIdempotent,
  isOverMcp,
  isRead,
  isStrict,
  isWindowed,
  mayBePastWindow,
  reportOf,
  sameMeaning,
  sameTask,
  scopeOf,
  turnsOf,
  wasPruned,
} from "./terms.js";

/** Never do twice what was meant once. */
export function checkDoubles(world) {
  for (const call of world.calls) {
    const mayRunAgain = (run) =>
      isRead(call) || TOOLS[call.tool].resend || (isIdempotent(call) && run.code === "BUSY");
    if (!call.runs.slice(0, -1).every(mayRunAgain)) world.violate("doubled", `${call.id} ran twice`);
  }
  const effects = world.backend.effects
    .filter(({ call }) => isNonIdempotent(call))
    .sort((a, b) => a.started - b.started);
  for (const [at, second] of effects.entries()) {
    const { call } = second;
    // Not guaranteed: that a call is recognised if it gives an optional key that the first left out, or the reverse.
    const earlier = effects
      .slice(0, at)
      .filter((first) => areRelated(first.call, call) && isKeyed(first.call) === isKeyed(call));
    const same = earlier.filter((first) => sameMeaning(first.call, call));
    for (const first of earlier) {
      const fault = faultOf(world, first, second, first === earlier.at(-1), first === same.at(-1));
      if (fault) world.violate("doubled", `runs ${first.receipt} and ${second.receipt}: ${fault}`);
    }
    const inTask = same.filter((first) => sameTask(first.call, call));
    if (inTask.length > 1 && scopeOf(call) !== "call" && !isOverMcp(call))
      world.violate("doubled", `run ${second.receipt} is the third of its action in one task`);
    if (same.length > 0) world.reach("a repeat that is meant");
  }
}

/**
 * Why the effect of `second` must not follow that of `first`, if it must not. `isNext`: no effect of the tool lies
 * between them. `isRepeat`: they mean the same, and no effect of that meaning lies between.
 */
function faultOf(world, first, second, isNext, isRepeat) {
  const [a, b] = [first.call, second.call];
  if (a === b || first.key === second.key) return "they have one key";
  const isPast = mayBePastWindow(first.appliedAt, second.startedAt);
  // Not guaranteed: that arguments are recognised past the window, if the release cannot compare their versions.
  const isSame = sameMeaning(a, b) && (isKeyed(b) || canCompare(world, a, b));
  // Not guaranteed: that a pruned write is remembered, but for its key or its version's arguments in a wide scope.
  const isElsewhere = world.runs.some(({ key, call }) => key === first.key && !sameTask(call, b));
  const isPruned = wasPruned(world, first.started, second.started) && (isOverMcp(b) ? isPast : isElsewhere);
  const isUnknown = first.learnt > second.started;

  // Not guaranteed: that your code is truthful. All that a misreport leaves is its key, for the same action.
  const told = reportOf(world, first)?.call;
  if (isMisreported(first) && (isUnknown || !told))
    return (
      isUnknown &&
      isSame &&
      isRepeat &&
      !isPruned &&
      !isAcrossRollback(world, first, second) &&
      "a temporary failure lost its key"
    );
  const isKept = scopeOf(b) !== "task" && (isKeyed(b) || a.shown.version === b.shown.version);
  if (isSame && happensOnce(a, b) && (isKept || !isPruned)) return "the contract allows one";

  // Where nobody can be asked, a call in doubt runs.
  const isMeant = wasConfirmed(world, first, second) || (b.canAsk === false && (isPast || isUnknown));
  if (isUnknown) {
    const isOther = !sameMeaning(a, b) && !sameTask(a, b) && (!isStrict(b) || isWindowed(b));
    const isDue = mayBePastWindow(first.startedAt, second.startedAt);
    return !(isOther && isDue && isMeant) && "the first was still unknown";
  }
  if (isMeant) return undefined;
  if (!told && isNext && !wasReported(world, first, second) && !(isPruned && isKeyed(b)))
    return "nobody was told that the first had succeeded";

  if (!isRepeat || isPruned || scopeOf(b) === "call" || (!isSame && isPast)) return undefined;
  if (isStrict(b)) return (isWindowed(b) || !isSame) && !isPast && "it is within the window";
  if (!told) return "the repeat of a late success was not confirmed";
  if (sameTask(a, b) || sameTask(told, b)) return "the repeat in its task was not confirmed";
  const isOver = told.responds
    ? turnsOf(world, told).some(({ calls, made }) => calls.length === 0 && made < second.started)
    : isPast;
  return !isOver && "the repeat of an unfinished task's write was not confirmed";
}

/** Not guaranteed: that an old release finds the key which a newer version's call has taken over. */
function isAcrossRollback(world, first, second) {
  const between = world.calls.filter(
    (call) => call.shown && sameMeaning(call, first.call) && call.turn.made < second.started,
  );
  return (
    !isKeyed(first.call) && between.some((a, at) => between.slice(at).some((b) => !canCompare(world, a, b)))
  );
}

/** Where a double could not be prevented, and the ledger has heard of both successes, it must say so. */
export function checkFlags(world) {
  const reported = world.backend.effects.filter(
    (run) => isNonIdempotent(run.call) && run.reported === run && run.host.diedAt > world.rested,
  );
  const isDoubled = new Set(reported.map(({ key }) => key)).size < reported.length;
  if (isDoubled && !world.reached.has("a double that is flagged") && world.prunings.length === 0)
    world.violate("not flagged", "two runs succeeded under one key");
}
