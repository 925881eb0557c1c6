import { explainUpgraded } from "../../arguments/explain.js";
import type { ArgumentForm, ArgumentLimits, ReadArguments } from "../../arguments/form.js";
import { readArguments } from "../../arguments/read.js";
import type { Json } from "../../core/json.js";
import {
  badArguments,
  type Failure,
  TOOL_RETIRED,
  UPGRADE_FAILED,
  VERSION_NOT_DEPLOYED,
} from "../api/failures.js";
import { type LoadedTool, type LoadedVersion, versionOf } from "./catalogue.js";
import type { Offer } from "./offers.js";
import { upgradeInput } from "./shims.js";

/** Arguments that fit the version that was called, and every later one. */
export interface CheckedArguments {
  readonly called: LoadedVersion;
  readonly form: ArgumentForm;
  /** In the shape of the version that was called. */
  readonly read: ReadArguments;
  /** In the newest version's shape. */
  readonly input: Json;
}

/** Readers cache by a form's identity, so each offer keeps one. */
const forms = new WeakMap<Offer, ArgumentForm>();

/** Undefined if this process does not have the version that was offered. */
export function formOf(tool: LoadedTool, offer: Offer): ArgumentForm | undefined {
  const known = forms.get(offer);
  const called = versionOf(tool, offer.version);
  if (known || !called) return known;
  const later = tool.versions.slice(tool.versions.indexOf(called) + 1).map(({ contract }) => contract);
  const form = { version: called.contract, later, validator: called.input, wire: offer.wire };
  forms.set(offer, form);
  return form;
}

/** Reads arguments as the version that was offered, and upgrades them to the newest. */
export function checkArguments(
  tool: LoadedTool,
  offer: Offer,
  raw: unknown,
  limits: ArgumentLimits,
  onShimError: (error: unknown) => void,
): CheckedArguments | Failure {
  const called = versionOf(tool, offer.version);
  const form = formOf(tool, offer);
  if (!called || !form)
    return offer.version > tool.newest.contract.version ? VERSION_NOT_DEPLOYED : TOOL_RETIRED;
  const read = readArguments(form, raw, limits);
  if ("failure" in read) return badArguments(read.failure);
  if (called === tool.newest) return { called, form, read, input: read.input };

  try {
    const { input, refusedBy } = upgradeInput(tool, offer.version, read.input);
    if (refusedBy) return badArguments(explainUpgraded(form, read, refusedBy.input, input));
    return { called, form, read, input };
  } catch (error) {
    onShimError(error);
    return UPGRADE_FAILED;
  }
}
