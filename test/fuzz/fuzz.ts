import assert from "node:assert/strict";
import { seededRandom } from "../../runtime/values/random.js";
import { MODEL_PROVIDERS } from "../arguments/forms.js";
import { argumentsTarget } from "./arguments.js";
import { httpAnswerTarget, mcpAnswerTarget, mcpListTarget } from "./backends.js";
import { bundleTarget } from "./bundles.js";
import { descriptionTarget } from "./descriptions.js";
import { answerTarget, casesTarget, reportTarget } from "./eval.js";
import { durationTarget, pathTarget } from "./grammars.js";
import { jsonTarget, yamlTarget } from "./json.js";
import { mcpHttpTarget, stdioTarget, tasksTarget } from "./servers.js";
import {
  baselineTarget,
  configTarget,
  listedTarget,
  mcpJsonTarget,
  recordTarget,
  tsconfigTarget,
} from "./settings.js";
import { streamTarget } from "./streams.js";

/**
 * `share` sets a target's inputs as a part of the run's size. `create` answers `{ make, check, close? }`: `make` draws
 * an input, and `check` throws at a fault, or else names what became of the input.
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
  { name: "API descriptions", share: 0.004, create: descriptionTarget },
  { name: "toolc.yaml", share: 0.015, create: configTarget },
  { name: "mcp.json", share: 0.01, create: mcpJsonTarget },
  { name: "_imports.json", share: 0.015, create: recordTarget },
  { name: "lint baselines", share: 0.01, create: baselineTarget },
  { name: "tsconfig.json", share: 0.01, create: tsconfigTarget },
  { name: ".toolc-files", share: 0.01, create: listedTarget },
  { name: "eval cases", share: 0.015, create: casesTarget },
  { name: "eval answers", share: 0.01, create: answerTarget },
  { name: "eval reports", share: 0.01, create: reportTarget },
  { name: "HTTP backend's answers", share: 0.015, create: httpAnswerTarget },
  { name: "MCP backend's answers", share: 0.008, create: mcpAnswerTarget },
  { name: "MCP backend's lists", share: 0.003, create: mcpListTarget },
  { name: "serve, the tasks API", share: 0.01, create: tasksTarget },
  { name: "serve, MCP over HTTP", share: 0.005, create: mcpHttpTarget },
  { name: "serve, MCP over stdio", share: 0.01, create: stdioTarget },
];

const MAX_FAULTS = 3;
const SHARED = [Object, Array, String, Function].flatMap((type) => [type, type.prototype]);
const sharedState = () => SHARED.map((object) => Object.entries(Object.getOwnPropertyDescriptors(object)));

/** Runs a target's share of `total` inputs. Each fault comes with its input. */
export async function fuzz({ share, create }, total, seed) {
  const count = Math.round(total * share);
  const { make, check, close } = await create(count, seed);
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
  await close?.();
  assert.deepEqual(sharedState(), before, "a built-in prototype was changed");
  return { inputs, outcomes, faults, slowestMs };
}
