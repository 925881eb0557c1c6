import { isIdempotent, isRead, needsApproval } from "./contracts.js";
import {
  blocks,
  isProvisional,
  sameAction,
  sameConversation,
  sameInput,
  sameMeaning,
  tellsOfEarlier,
  tookEffect,
  wasClear,
  wasUnknown,
} from "./relations.js";

const KILL_SWITCH_MS = 1000;

/** Holds what happened, and what was said about it, against docs/side-effects.md. Reads no ledger record. */
export function checkInvariants(world) {
  for (const run of world.runs) {
    checkPermission(world, run);
    if (isRead(run.call)) continue;
    const earlier = world.runs.filter((other) => other.started < run.started && !isRead(other.call));
    for (const other of earlier) checkPair(world, other, run);
    checkKey(world, earlier, run);
  }
  for (const call of world.calls) {
    const verbs = new Set(call.decisions.filter(({ accepted }) => accepted).map(({ verb }) => verb));
    if (verbs.size > 1) world.violate("unapproved", `${call.id} was both approved and denied`);
    for (const answer of call.answers) {
      checkRefusal(world, answer);
      if (isRead(call)) checkRead(world, answer);
      else checkTruth(world, answer);
    }
    if (!isRead(call)) checkFinality(world, call);
  }
}

function checkPermission(world, run) {
  const { call, handling, input } = run;
  const answers = run.permissions
    .filter((asked) => sameInput(asked.input, input))
    .map(({ answer }) => answer);
  if (!sameInput(input, call.input) || answers.every((answer) => answer === "deny"))
    world.violate("unauthorized", `${call.id} ran without leave from authorize`);

  const asked = !isRead(call) && call.answers.some(({ approval, heard }) => approval && heard < run.started);
  if (needsApproval(call) || asked || !answers.includes("allow")) {
    const approved = call.decisions.some(
      ({ verb, accepted, made }) => verb === "approve" && accepted !== false && made < run.started,
    );
    const denied = call.decisions.some(({ verb, accepted }) => verb === "deny" && accepted);
    if (!approved || denied || handling.startedAt >= call.approval.expiresAt)
      world.violate("unapproved", `${call.id} ran without a valid approval`);
    world.reach("an approved run");
  }

  const off = world.switchedOff.some(
    ({ tool, from, until }) =>
      tool === call.tool && from + KILL_SWITCH_MS < run.startedAt && run.startedAt < until,
  );
  // A read goes by what was last known, and a retry does not look again after a stall.
  const excused = handling.troubled && (isRead(call) || call.runs[0] !== run);
  if (off && !excused) world.violate("switched off", `${call.id} ran though its tool was disabled`);
}

/** `first` started before `second`, and both are writes. */
function checkPair(world, first, second) {
  const [a, b] = [first.call, second.call];
  const both = `runs ${first.receipt} and ${second.receipt}`;
  if (a === b) {
    if (!isIdempotent(a) || first.code !== "BUSY") world.violate("doubled", `${both} are of one delivery`);
    world.reach("a retry");
    return;
  }
  if (
    a.turn === b.turn &&
    a.tool === b.tool &&
    isIdempotent(a) &&
    a.turn.calls.indexOf(a) > a.turn.calls.indexOf(b)
  )
    world.violate("out of order", `${both} are not in the order of their turn`);
  if (first.key === second.key && !sameMeaning(a, b)) world.violate("wrong key", `${both} share a key`);
  if (!isIdempotent(a) && tookEffect(first) && (sameAction(a, b) || first.key === second.key))
    world.violate("doubled", `${both} are of one action, and the first took effect`);
  if (!blocks(a, b)) return;

  const repeated = world.calls.some(
    (call) =>
      call !== a &&
      sameMeaning(call, a) &&
      (call.runs.some(({ started }) => started > first.started && started <= second.started) ||
        wasInterrupted(world, call, first.started, second.started)),
  );
  if (isIdempotent(a) && repeated) return;
  if (first.closed > second.started) world.violate("doubled", `${both}: the first could still commit`);
  else if (tookEffect(first) && wasUnknown(first) && !wasTold(world, first, second))
    world.violate("doubled", `${both}: nobody was told that the first had succeeded`);
  if (tookEffect(first) && sameMeaning(a, b)) world.reach("a repeat that is meant");
}

/** Between two steps, the call may have been claimed and then never started. */
function wasInterrupted(world, call, from, until) {
  return world.handlings.some(
    ({ turn, died, troubled, started, ended }) =>
      turn === call.turn && (died || troubled) && ended > from && started < until,
  );
}

/** Whether a call was answered with the news, in time for the model to know better than to send `second`. */
function wasTold(world, first, second) {
  return world.calls.some((call) => {
    if (call === first.call || call === second.call || !blocks(call, first.call)) return false;
    const isNews = (answer) =>
      tellsOfEarlier(answer) && (call.turn !== second.call.turn || answer.code !== "ALREADY_DONE");
    return world.handlings.some(
      (handling) =>
        handling.turn === call.turn &&
        handling.started < second.started &&
        handling.ended > first.committed &&
        (handling.died || call.answers.some((answer) => answer.handling === handling && isNews(answer))),
    );
  });
}

function checkKey(world, earlier, run) {
  const last = earlier.findLast(({ call }) => sameMeaning(call, run.call));
  if (!last || !sameAction(last.call, run.call)) return;
  if (last.call === run.call || (last.end === "throws" && !isIdempotent(run.call))) {
    if (last.key !== run.key) world.violate("wrong key", `run ${run.receipt} does not keep the key`);
    world.reach("a rerun under the same key");
  } else if (last.end === "fails" && wasClear(last) && !isIdempotent(run.call)) {
    if (last.key === run.key) world.violate("wrong key", `run ${run.receipt} has a key that was refused`);
    world.reach("a rerun under a new key");
  }
}

function checkRead(world, { call, state, output, handling }) {
  const runs = call.runs.filter((run) => run.handling === handling);
  if (state === "succeeded" && !runs.some(({ receipt }) => receipt === output.receipt))
    world.violate("suppressed", `${call.id} is a read, and did not run`);
}

function checkTruth(world, answer) {
  const { call, state, code, output, handling, heard } = answer;
  if (state === "outcome_unknown") return;
  if (state === "succeeded" || tellsOfEarlier(answer)) {
    const sources = world.runs.filter(
      (run) =>
        run.committed < heard &&
        (state === "succeeded" && call.runs.length > 0 && !isIdempotent(call)
          ? run.call === call
          : blocks(run.call, call)) &&
        (state !== "succeeded" || sameInput(run.input, call.input)) &&
        (output === undefined || output.receipt === run.receipt),
    );
    if (sources.length === 0)
      world.violate("false success", `${call.id} was told of an effect that there is not`);
    else if (call.runs.length === 0 && !sources.some((source) => mayStandIn(world, source, answer)))
      world.violate("suppressed", `${call.id} should have run`);
    if (state === "succeeded") return;
  }
  // An outage says only that nothing was started this time; a wait, that nothing has been so far.
  const belied = call.runs.some((run) => {
    if (code === "LEDGER_UNAVAILABLE") return run.handling === handling;
    if (isProvisional(answer)) return run.started < handling.started;
    return state === "rejected" || tookEffect(run);
  });
  if (belied) world.violate("false failure", `${call.id} was called ${state} (${code})`);
}

/** Whether an earlier effect is a reason not to run a call. */
function mayStandIn(world, source, { call, state }) {
  if (state === "succeeded" && isIdempotent(call)) {
    const asked = world.handlings.find(({ turn }) => turn === call.turn).started;
    const undone = world.runs.some(
      (run) =>
        sameConversation(run.call, call) &&
        !sameMeaning(run.call, call) &&
        run.started > source.committed &&
        run.committed < asked,
    );
    if (undone) return false;
    if (wasInterrupted(world, call, 0, source.started)) return true;
  }
  if (sameAction(source.call, call) || !wasClear(source)) return true;
  // A rerun is the action of the attempt whose key it kept.
  return world.calls.some(
    (other) =>
      sameAction(other, call) &&
      (other.runs.some(({ key }) => key === source.key) || wasInterrupted(world, other, 0, source.started)),
  );
}

/** A refusal needs a cause in the world. */
function checkRefusal(world, { call, state, code, handling, at }) {
  const tries = world.handlings.filter(({ turn }) => turn === call.turn);
  const hasCause = {
    NOT_AUTHORIZED: () =>
      tries.some(({ permissions }) => permissions.some(({ answer }) => answer === "deny")),
    TOOL_DISABLED: () => world.switchedOff.some(({ tool, from }) => tool === call.tool && from <= at),
    APPROVAL_EXPIRED: () =>
      !call.approval ||
      call.approval.expiresAt <= at ||
      (isRead(call) && world.reached.has("pruned results")),
    LEDGER_UNAVAILABLE: () => handling.troubled,
    CHECK_FAILED: () => false,
  }[code];
  if (hasCause?.() === false) world.violate("suppressed", `${call.id} got ${code} for no reason`);
  if (code === "FROZEN" && state === "failed" && !handling.stop && !handling.troubled && !handling.died)
    world.violate("not stopped", `the task of ${call.id} goes on after an error that ends it`);
}

function checkFinality(world, call) {
  const finals = call.answers.filter((answer) => !isProvisional(answer));
  if (finals.length > 1) world.reach("a redelivered answer");
  // A failure whose reason died with its process is found again without it.
  const kinds = new Set(finals.filter(({ code }) => code !== "NOT_CARRIED_OUT").map(({ code }) => code));
  // An idempotent write that did nothing counts as done once its rerun has succeeded.
  if (isIdempotent(call) && call.runs.length > 0) kinds.delete(undefined);
  if (kinds.size > 1) world.violate("two answers", `${call.id} got ${[...kinds].join(" and ")}`);
}
