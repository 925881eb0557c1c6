import { writeOutput } from "../../arguments/output.js";
import type { Json } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../gateway/api/settings.js";
import type { LoadedTool } from "../../gateway/tools/catalogue.js";
import type { Random } from "../../values/random.js";
import { knownValue, type SampleSize, sampleValue } from "../../values/sample.js";

/** An output that the gateway would pass on: an example, unless a `size` is asked for. Undefined if none is found. */
export function madeUpOutput({ newest }: LoadedTool, random: Random, size?: SampleSize): Json | undefined {
  const { output: validator, contract } = newest;
  const example = contract.examples?.find(({ output }) => output !== undefined)?.output;
  if (example !== undefined && !size) return example;
  if (!validator) return { made_up: `result ${random.integer(1, 1e9)}` };
  const sample = sampleValue(validator, random, size ?? "minimal");
  const fits = sample !== undefined && "output" in writeOutput(validator, sample, DEFAULT_LIMITS.resultBytes);
  return fits ? sample : example !== undefined ? example : knownValue(validator);
}
