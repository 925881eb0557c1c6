import { type Json, partAt } from "../core/json.js";
import { findProblems } from "../values/problems.js";
import { dropUndeclared } from "../values/prune.js";
import { ANY_JSON } from "../values/shim-plan.js";
import { limitFor, withinTimeLimit } from "../values/time-limit.js";
import type { Validator } from "../values/validator.js";
import { generalPath } from "./places.js";
import { type JsonCopy, toJson, WEIGHT_PER_BYTE } from "./to-json.js";

const MAX_DEPTH = 256;
const MAX_FAULTS = 32;
/** The size limit applies once undeclared keys are gone, so this many more bytes are read before giving up. */
const UNDECLARED_BYTES = 2 ** 21;

interface OutputFailure {
  code: "INVALID_OUTPUT" | "RESULT_TOO_LARGE";
  /** What went wrong, from the contract's own words only. */
  faults: string[];
}

type WrittenOutput = { output: Json; text: string } | { failure: OutputFailure };

/** What an executor returned, as fresh JSON that fits its contract. Never throws: the effect may have happened. */
export function writeOutput(
  validator: Validator | undefined,
  returned: unknown,
  maxBytes: number,
): WrittenOutput {
  const maxWeight = (maxBytes + UNDECLARED_BYTES) * WEIGHT_PER_BYTE;
  const copy = toJson(returned ?? null, { maxWeight, maxDepth: MAX_DEPTH, serialise: true });
  if (copy.weight > maxWeight) return tooLarge();
  const written = withinTimeLimit(
    validator?.document ?? ANY_JSON,
    copy.characters,
    () => write(validator, copy, maxBytes),
    limitFor(copy.characters),
  );
  return written ?? { failure: { code: "INVALID_OUTPUT", faults: ["too-slow"] } };
}

function write(validator: Validator | undefined, copy: JsonCopy, maxBytes: number): WrittenOutput {
  const needsPruning = validator !== undefined && !validator.accepts(copy.value);
  const output = needsPruning ? dropUndeclared(validator, copy.value) : copy.value;
  if (needsPruning || copy.faults.length > 0) {
    // A cycle under a key that was dropped does no harm.
    const kept = copy.faults.filter(({ place }) => partAt(output, place) !== undefined);
    const faults = kept.length > 0 || !validator ? kept : findProblems(validator, output, () => {});
    if (faults.length > 0) {
      const kinds = faults.slice(0, MAX_FAULTS).map((fault) => {
        const path = generalPath(validator?.document ?? ANY_JSON, fault.place);
        return `${path} ${"reason" in fault ? fault.reason : fault.keyword}`;
      });
      return { failure: { code: "INVALID_OUTPUT", faults: [...new Set(kinds)].sort() } };
    }
  }
  const text = JSON.stringify(output);
  const isLarge =
    copy.weight > maxBytes && Buffer.byteLength(typeof output === "string" ? output : text) > maxBytes;
  return isLarge ? tooLarge() : { output, text };
}

function tooLarge(): WrittenOutput {
  return { failure: { code: "RESULT_TOO_LARGE", faults: [] } };
}
