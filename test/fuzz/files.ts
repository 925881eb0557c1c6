import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dump } from "js-yaml";
import { hasErrors } from "../../generator/diagnostics/finding.js";
import { toDiagnostics } from "../../generator/diagnostics/locate.js";
import { UsageError } from "../../generator/diagnostics/usage-error.js";
import { Sources } from "../../generator/load/sources.js";
import { anyJson, mutateText, mutateValue, partsOf } from "./mutate.js";

const NOWHERE = join(import.meta.dirname, "no-such-project");
const YAML_TOKENS = [..."\n\r\t :-#&*!|>?'\"[]{},", "\n---\n", " &a ", " *a", "<<: ", "\n  "];

export const inMemory = (files) => new Sources(NOWHERE, new Map(Object.entries(files)));

/** A folder for a target's whole run. */
export function scratch() {
  const root = mkdtempSync(join(tmpdir(), "toolc-fuzz-"));
  return { root, close: () => rmSync(root, { recursive: true }) };
}

/** A sample's own parts, put in the wrong place, get further than arbitrary values do. */
export function remix(random, sample) {
  const parts = partsOf(sample);
  const other = () => (random.chance(0.6) ? random.pick(parts) : anyJson(random, 2));
  let value = sample;
  for (let edits = random.integer(1, 2); edits > 0; edits--) value = mutateValue(random, value, other);
  return value;
}

export function jsonLike(random, sample) {
  if (random.chance(0.7)) return JSON.stringify(remix(random, sample));
  return mutateText(random, JSON.stringify(sample, null, 2));
}

/** A part that `remix` has put in two places is written as an alias. */
export function yamlLike(random, sample) {
  return random.chance(0.6) ? dump(remix(random, sample)) : mutateText(random, dump(sample), YAML_TOKENS);
}

/** Each finding must have a place that can be shown. */
export function outcomeOf(findings, sources) {
  for (const { line, message } of toDiagnostics(findings, sources)) assert(line >= 1 && message !== "");
  return hasErrors(findings) ? "refused" : "accepted";
}

/** For a reader that refuses by throwing a `UsageError`. */
export const orUsageError = (check) => async (input) => {
  try {
    return await check(input);
  } catch (error) {
    if (error instanceof UsageError) return "usage error";
    throw error;
  }
};
