import assert from "node:assert/strict";
import { seededRandom } from "../../runtime/values/random.js";
import { MODEL_PROVIDERS } from "../arguments/forms.js";
import { argumentsTarget } from "./arguments.js";
import { bundleTarget } from "./bundles.js";
import { durationTarget, pathTarget } from "./grammars.js";
import { jsonTarget, yamlTarget } from "./json.js";
import { streamTarget } from "./streams.js";

/**
 * `share` is a target's part of all the inputs. `create` answers `{ make, check }`: `make` draws an input, and
 * `check` throws at a fault, or else names what became of the input.
 */
export const TARGETS = [
  { name: "JSON", share: 0.28, create: jsonTarget },
  { name: "arguments, in every dialect", share: 0.25, create: argumentsTarget },
  ...MODEL_PROVIDERS.map((provider) => ({
    name: `${provider} stream`,
    share: 0.05,
    create: streamTarget(provider),
  })),
  { name: "paths", share: 0.08, create: pathTarget },
  { name: "YAML", share: 0.05, create: yamlTarget },
  { name: "durations", share: 0.02, create: durationTarget },
  { name: "replay bundles", share: 0.02, create: bundleTarget },
];

const MAX_FAULTS = 3;
const SHARED = [Object, Array, String, Function].flatMap((type) => [type, type.prototype]);
const sharedState = () => SHARED.map((object) => Object.entries(Object.getOwnPropertyDescriptors(object)));

/** Runs a target's share of `total` inputs. Each fault comes with its input. */
export async function fuzz({ share, create }, total, seed) {
  const count = Math.round(total * share);
  const { make, check } = create(count, seed);
  const random = seededRandom(seed);
  const before = sharedState();
  const [outcomes, faults] = [{}, []];
  let [inputs, slowestMs] = [0, 0];
  for (; inputs < count && faults.length < MAX_FAULTS; inputs++) {
    const input = make(random);
    const start = performance.now();
    try {
      const outcome = await check(input);
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    } catch (error) {
      faults.push(`${error.stack}\nInput ${inputs} of seed ${seed}: ${JSON.stringify(input)}`);
    }
    slowestMs = Math.max(slowestMs, performance.now() - start);
  }
  assert.deepEqual(sharedState(), before, "a built-in prototype was changed");
  return { inputs, outcomes, faults, slowestMs };
}
