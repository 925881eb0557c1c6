import type { ArgumentLimits } from "../../arguments/form.js";
import type { Binding } from "../../core/backend.js";
import { contextValues } from "../../core/context-fields.js";
import { digest } from "../../ledger/keys.js";
import { canonicalJson } from "../../values/canonical.js";
import { nearest } from "../../values/nearest.js";
import { countedMs } from "../../values/steps.js";
import { HURRIED_PATTERN_MS, PATTERN_MS } from "../../values/time-limit.js";
import { CHECK_FAILED, type Failure, TOOL_RETIRED, TOOLS_NOT_ALLOWED, unknownTool } from "../api/failures.js";
import { type CheckedCall, lazily, type ReceivedCall, reportError, salted } from "../state/call.js";
import { checkArguments } from "../tools/arguments.js";
import { shownName } from "../tools/offers.js";
import { describeWrite } from "../write/identity.js";

/**
 * Checks 1 and 2, which need nothing but the call: protocol, tool and version, then parse and schema.
 * `fault` is why the call cannot run whatever it says, such as a response that was cut off.
 */
export function checkCall(call: ReceivedCall, fault: Failure | undefined): CheckedCall {
  const { session, turn, sent, offer, tool, deliveryId } = call;
  if (session.toolPolicy === "none") return { ...call, failure: TOOLS_NOT_ALLOWED };
  if (fault) return { ...call, failure: fault };
  if (!offer) return { ...call, failure: suggestTool(call) };
  if (!tool) return { ...call, failure: TOOL_RETIRED };

  const start = countedMs();
  const args = checkArguments(tool, offer, sent.arguments, limitsFor(call), (error) =>
    reportError(call, error, "shim"),
  );
  turn.checkingMs += countedMs() - start;
  if ("error" in args) return { ...call, failure: args };
  const contextDigest = tool.policy.backend && digestContext(call, tool.policy.backend);
  if (typeof contextDigest === "object") return { ...call, failure: contextDigest };
  const fingerprint = lazily(() =>
    salted(session, tool.firstName, offer.version, canonicalJson(args.read.input) + (contextDigest ?? "")),
  );
  const write = tool.writes ? describeWrite(call, tool, args, contextDigest) : undefined;
  return { session, turn, sent, offer, tool, deliveryId, args, contextDigest, fingerprint, write };
}

function digestContext(call: ReceivedCall, binding: Binding): string | Failure | undefined {
  const { context, services } = call.session;
  try {
    const values = contextValues(binding, context);
    return values && digest(canonicalJson(values));
  } catch (error) {
    if (services.isScenario) return undefined;
    reportError(call, error, "check");
    return CHECK_FAILED;
  }
}

function suggestTool({ session: { offers }, sent: { name } }: ReceivedCall): Failure {
  const names = [...offers.byTool.keys()].map((tool) => shownName(offers, tool));
  // Some models put a namespace, such as `functions.` or `default_api:`, before the name.
  return unknownTool(name, nearest(name, names) ?? nearest(name.replace(/^.*[.:/]/s, ""), names), names);
}

function limitsFor({ session, turn }: ReceivedCall): ArgumentLimits {
  const { limits } = session.services;
  return turn.checkingMs < PATTERN_MS ? limits : { ...limits, patternMs: HURRIED_PATTERN_MS };
}
