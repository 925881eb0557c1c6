import { needsApproval, TOOLS } from "../contracts.js";
import { isRead, isUnclear, sameInput, sameMeaning } from "./terms.js";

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
  for (const { id, decisions } of world.calls) {
    const verbs = new Set(decisions.filter(({ accepted }) => accepted).map(({ verb }) => verb));
    if (verbs.size > 1) world.violate("unapproved", `${id} was both approved and denied`);
  }
}

function checkApproval(world, run) {
  const isApproved = ({ decisions }) =>
    decisions.some(
      ({ verb, accepted, made }) => verb === "approve" && accepted !== false && made < run.started,
    ) && !decisions.some(({ verb, accepted }) => verb === "deny" && accepted);
  const { call, handling } = run;
  // A resend under the key of an approved write is the same action.
  const isResend =
    TOOLS[call.tool].resend &&
    world.calls.some(
      (first) =>
        sameMeaning(first, call) &&
        isApproved(first) &&
        isUnclear(first) &&
        first.turn.handlings.some((one) => one !== handling),
    );
  if (!isResend && (!isApproved(call) || handling.startedAt >= call.approval.expiresAt))
    world.violate("unapproved", `${call.id} ran without a valid approval`);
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
