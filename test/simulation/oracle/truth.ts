import { changeOf } from "../backend.js";
import {
  areRelated,
  isIdempotent,
  isMisreported,
  isNonIdempotent,
  isOverMcp,
  isRead,
  isRepeatable,
  isStrict,
  isUnclear,
  mayBeClaimed,
  OF_THIS_DELIVERY,
  PASSING,
  sameInput,
  sameMeaning,
  sameTask,
  shareApproval,
  tookEffect,
  wasDisturbed,
} from "./terms.js";

/** Whatever a caller is told is true of the backend. */
export function checkTruth(world) {
  for (const answer of world.calls.flatMap(({ answers }) => answers)) {
    const { call, state, code } = answer;
    const fault = state === "succeeded" && whyUntrue(world, answer);
    if (fault) world.violate("false success", `${call.id} succeeded, but ${fault}`);
    if (["ALREADY_DONE", "CONFLICT"].includes(code) && effectsFor(world, answer).length === 0)
      world.violate("false success", `${call.id} got ${code}, but nothing had been done`);
    // Not guaranteed: that `settle` is right. A person is shown only the latest key of an idempotent write.
    const isOnTheirWord =
      isIdempotent(call) &&
      state === "failed" &&
      world.calls.some((one) => one.settledByHand && sameMeaning(one, call));
    if (code && !isRead(call) && !isOnTheirWord && isBelied(answer))
      world.violate("false failure", `${call.id} was called ${state} (${code})`);
  }
}

const effectsFor = ({ backend }, { call, heard }) =>
  backend.effects.filter((effect) => effect.applied < heard && areRelated(effect.call, call));

function whyUntrue(world, answer) {
  const { call, output, handling } = answer;
  if (isRead(call))
    return !call.runs.some((run) => run.handling === handling && run.reported) && "it did not run";
  const sources = effectsFor(world, answer).filter(
    (effect) =>
      // Not guaranteed: that your code is truthful. The backend takes other arguments under that key for a repeat.
      (sameInput(effect.input, call.input) || isMisreported(effect)) &&
      (output === undefined || output.receipt === effect.receipt),
  );
  if (sources.length === 0) return "there is no such effect";
  if (sources.some((effect) => effect.call === call)) return undefined;
  const isShared = answer.replayed && sources.some((source) => shareApproval(world, source.call, call));
  if (!isShared && isRepeatable(call)) return "it did not run";
  if (!isShared && !sources.some((source) => isMarked(world, source, answer)))
    return "an old effect looks like a new one";
  // Not guaranteed: that what a key or a wide scope makes happen once has not been undone since.
  if (isStrict(call) || sources.some((source) => stillHolds(world, source, answer))) return undefined;
  return "its effect had been undone";
}

/** Another call's effect must not pass for this one's, unless this one retries it and so is the first to learn of it. */
function isMarked(world, source, { call, replayed }) {
  const { made } = call.turn;
  const wasKnown = world.runs.some(
    ({ reported, slow, handling }) =>
      reported === source && !slow && handling.ended < made && !wasDisturbed(handling),
  );
  // Many MCP clients show a replay as they show any success.
  const showsReplay =
    !isOverMcp(call) ||
    isStrict(call) ||
    world.calls.some(
      (own) => own !== call && sameTask(own, call) && sameMeaning(own, call) && mayBeClaimed(own),
    ) ||
    isUnclear(source.call);
  return !wasKnown || (replayed && isNonIdempotent(call) && showsReplay);
}

/** The state was as the call asks at some moment between its making and its answer. */
function stillHolds(world, source, { call, heard }) {
  const change = changeOf(call);
  // Not guaranteed: that your code is truthful. A write that it calls failed is sent again under its key.
  if (!change || isMisreported(source)) return true;
  const { made } = call.turn;
  // Not guaranteed: the order of writes that overlap, while one of them has not been seen to succeed.
  const counts = (run) =>
    run === source ||
    run.handling.started > source.started ||
    (run.reported && run.handling.ended < made && !run.slow && !wasDisturbed(run.handling));
  const changes = world.backend.cells.get(change.cell).filter((run) => run.applied < heard);
  const atFirst = changes.findLast((run) => run.applied < made && counts(run));
  return [atFirst, ...changes.filter((run) => run.applied > made)].some(
    (run) => run && changeOf(run.call).value === change.value,
  );
}

/** It was told that it had changed nothing, and it had. */
function isBelied({ call, state, code, handling, heard }) {
  if (state === "outcome_unknown") return false;
  return call.runs.some((run) => {
    if (OF_THIS_DELIVERY.includes(code)) return run.handling === handling;
    // Another delivery may have started it meanwhile.
    if (
      state === "rejected" &&
      [...PASSING, "HELD", "NOT_RUN"].includes(code) &&
      run.started > handling.started
    )
      return false;
    if (state === "rejected") return true;
    // Not guaranteed: a final answer during an outage. A failure that the ledger never heard of may be resent.
    if (handling.troubled && run.handling !== handling && run.started > handling.started) return false;
    // Not guaranteed: that your code is truthful.
    return run.started < heard && tookEffect(run) && !isMisreported(run);
  });
}
