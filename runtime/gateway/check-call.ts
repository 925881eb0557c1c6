import { explainUpgraded } from "../arguments/explain.js";
import type { ArgumentLimits } from "../arguments/form.js";
import { readArguments } from "../arguments/read.js";
import { nearest } from "../values/nearest.js";
import { HURRIED_PATTERN_MS, PATTERN_MS } from "../values/time-limit.js";
import type { LoadedTool } from "./catalogue.js";
import type { Checked, Delivery, TurnState } from "./delivery.js";
import {
  badArguments,
  type Failure,
  TOOL_RETIRED,
  TOOLS_NOT_ALLOWED,
  UPGRADE_FAILED,
  unknownTool,
  VERSION_NOT_DEPLOYED,
} from "./failures.js";
import type { Offer } from "./pins.js";
import { shownName } from "./session.js";
import { upgradeInput } from "./shims.js";

/** The checks that need nothing but the call: protocol, tool, version, parse and schema. */
export function checkCall(delivery: Delivery): Checked | Failure {
  const { session, call, offer, tool, turn, fault } = delivery;
  if (session.policy === "none") return TOOLS_NOT_ALLOWED;
  if (fault) return fault;
  if (!offer) {
    const names = [...session.offers.byTool.keys()].map((name) => shownName(session, name));
    // Some models put a namespace, such as `functions.` or `default_api:`, before the name.
    const suggestion = nearest(call.name, names) ?? nearest(call.name.split(/[.:/]/).at(-1) as string, names);
    return unknownTool(call.name, suggestion, names);
  }
  if (!tool) return TOOL_RETIRED;
  const start = performance.now();
  const checked = checkArguments(
    tool,
    offer,
    call.arguments,
    limitsIn(turn, session.services.limits),
    (error) => delivery.report(error, "shim"),
  );
  turn.checkingMs += performance.now() - start;
  return checked;
}

function limitsIn(turn: TurnState, limits: ArgumentLimits): ArgumentLimits {
  return turn.checkingMs < PATTERN_MS ? limits : { ...limits, patternMs: HURRIED_PATTERN_MS };
}

/** Reads arguments as the version offered, and takes them to the newest. */
export function checkArguments(
  tool: LoadedTool,
  offer: Offer,
  raw: unknown,
  limits: ArgumentLimits,
  onShimError: (error: unknown) => void,
): Checked | Failure {
  const { newest } = tool;
  if (!offer.form) {
    const index = tool.versions.findIndex(({ contract }) => contract.version === offer.version);
    const called = tool.versions[index];
    if (!called) return offer.version > newest.contract.version ? VERSION_NOT_DEPLOYED : TOOL_RETIRED;
    const later = tool.versions.slice(index + 1).map(({ contract }) => contract);
    offer.form = { version: called.contract, later, validator: called.input, wire: offer.wire };
  }
  const read = readArguments(offer.form, raw, limits);
  if ("failure" in read) return badArguments(read.failure);
  if (offer.version === newest.contract.version) return { tool, offer, read, input: read.input };

  try {
    const { input, refusedBy } = upgradeInput(tool, offer.version, read.input);
    if (refusedBy) return badArguments(explainUpgraded(offer.form, read, refusedBy.input, input));
    return { tool, offer, read, input };
  } catch (error) {
    onShimError(error);
    return UPGRADE_FAILED;
  }
}
