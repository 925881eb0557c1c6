import { checkDoubles, checkFlags } from "./doubles.js";
import { checkPermissions } from "./permissions.js";
import { checkRefusals } from "./refusals.js";
import { checkTruth } from "./truth.js";

/**
 * Holds what the backend did, and what callers were told, against docs/reference/side-effects.md. It reads no ledger record.
 * The words "Not guaranteed" mark each excuse.
 */
export function judge(world) {
  checkPermissions(world);
  // Not guaranteed: that a write has failed if `reconcile` or a person says so while its process is cut off.
  if (world.misled) return checkFlags(world);
  checkDoubles(world);
  checkTruth(world);
  checkRefusals(world);
}
