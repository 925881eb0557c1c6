import { needsApproval, TOOLS } from "../contracts.js";
import { approvalsOf, isRead, isUnclear, sameInput, sameMeaning, twinsOf } from "./terms.js";

const KILL_SWITCH_MS = 1000;

/** Nothing runs without leave from `authorize`, the approver and the kill switch. */
export function checkPermissions(world) {
  for (const run of world.runs) {
    const { call, input } = run;
    const answers = run.permissions
      .filter((asked) => sameInput(asked.input, input))
      .map(({ answer }) => answer);
    if (!sameInput(input, call.input) || !answers.some((answer) => answer === "allow" || answer === "ask"))
      world.violate("unauthorized", `${call.id} ran without leave from authorize`);
    const asked =
      !isRead(call) && call.answers.some(({ approval, heard }) => approval && heard < run.started);
    if (needsApproval(call) || asked || !answers.includes("allow")) checkApproval(world, run);
    checkSwitch(world, run);
  }
  const verbs = new Map();
  for (const { id, decisions } of world.calls)
    for (const { verb, approval } of decisions.filter(({ accepted }) => accepted)) {
      if ((verbs.get(approval.id) ?? verb) !== verb)
        world.violate("unapproved", `${id} was both approved and denied`);
      verbs.set(approval.id, verb);
    }
}

function checkApproval(world, run) {
  const { call, handling } = run;
  const approvals = approvalsOf(world, call, run.started);
  // A resend under the key of an approved write is the same action.
  const isResend =
    TOOLS[call.tool].resend &&
    world.calls.some(
      (first) =>
        sameMeaning(first, call) &&
        approvalsOf(world, first, run.started).length > 0 &&
        isUnclear(first) &&
        first.turn.handlings.some((one) => one !== handling),
    );
  if (!isResend && !approvals.some(({ expiresAt }) => handling.startedAt < expiresAt))
    world.violate("unapproved", `${call.id} ran without a valid approval`);
  const users = twinsOf(world, call).filter(({ runs }) => runs[0]?.started <= run.started);
  if (needsApproval(call) && users.length > approvals.length)
    world.violate("unapproved", `${call.id} ran on an approval that had been used`);
  world.reach("an approved run");
}

function checkSwitch(world, run) {
  const { call, handling, startedAt } = run;
  const off = world.switchedOff.some(
    ({ tool, from, until }) => tool === call.tool && from + KILL_SWITCH_MS < startedAt && startedAt < until,
  );
  // Not guaranteed: that the switch stops a read during an outage, or a retry that has been granted.
  const excused = handling.troubled && (isRead(call) || call.runs[0] !== run);
  if (off && !excused) world.violate("switched off", `${call.id} ran though its tool was disabled`);
}
