import { placeAfter } from "../../arguments/renames.js";
import { CONVERTER_GROUPS } from "../../core/executor.js";
import type { Json, Place } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import type { AnyExecutor, LoadedTool, LoadedVersion } from "../../gateway/tools/catalogue.js";
import { downgradeOutput, upgradeInput, withConverters } from "../../gateway/tools/shims.js";
import { jsonEqual } from "../../values/canonical.js";
import { applyDefaults } from "../../values/defaults.js";
import { parsePath } from "../../values/path.js";
import { findProblems } from "../../values/problems.js";
import type { Random } from "../../values/random.js";
import { sampleValue } from "../../values/sample.js";
import { play } from "../scenario/scenario.js";
import { slotsOf, validInputs } from "./slots.js";
import {
  alone,
  type Check,
  ensure,
  type NamedCheck,
  needsExample,
  type Subject,
  show,
  UNGUARDED,
  Untried,
  vouchFor,
} from "./subject.js";
import { boundaryCases, unicodeCases } from "./valid-cases.js";

const SAMPLES = 24;
const ANY_KEY = "\0any";

/** The tool with the user's converters, and still with no executor that does anything. */
export function converting(subject: Subject, executor: object | undefined): LoadedTool {
  return {
    ...subject,
    executor: { ...withConverters(subject.entry, executor), run: () => null } as AnyExecutor,
  };
}

/** The places in a version's input where it refuses old values on purpose. */
function narrowedIn({ contract }: LoadedVersion): Place[] {
  const changes = contract.changes ?? [];
  return changes.flatMap((change, index) => {
    if (change.step !== "narrow" || change.in !== "input") return [];
    const steps = parsePath(change.field) ?? [];
    const place = steps.map((step) => (typeof step === "object" ? step.key : step === "items" ? 0 : ANY_KEY));
    return [placeAfter({ ...contract, changes: changes.slice(index + 1) }, place)];
  });
}

/** Whether the one lies in the other. A rule about a field is reported at the object that holds it. */
function overlaps(narrowed: Place, place: Place): boolean {
  return narrowed.every(
    (key, index) =>
      index >= place.length || key === place[index] || key === ANY_KEY || typeof key === "number",
  );
}

/** What an old input becomes. Undefined if a `narrow` step refuses it; any other refusal breaks the promise. */
export function upgraded(tool: LoadedTool, from: LoadedVersion, input: Json): Json | undefined {
  const { version } = from.contract;
  const call = `the version ${version} input ${show(input)}`;
  const attempt = (): ReturnType<typeof upgradeInput> =>
    upgradeInput(tool, version, applyDefaults(from.input, input));
  let result: ReturnType<typeof attempt>;
  try {
    result = attempt();
  } catch (cause) {
    // A converter may turn down the values of a field that its own version narrows.
    const mayRefuse = tool.versions.some(({ contract: { version: later, changes = [] } }) => {
      const fieldsOf = (kind: string): string[] =>
        changes.flatMap((change) =>
          change.step === kind && change.in === "input" && "field" in change ? change.field : [],
        );
      return later > version && fieldsOf("convert").some((field) => fieldsOf("narrow").includes(field));
    });
    if (mayRefuse) return undefined;
    throw new Error(`Upgrading ${call} threw: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
  const { input: newest, refusedBy } = result;
  ensure(
    jsonEqual(attempt().input, newest),
    `Upgrading ${call} twice gives two results, so a repeat would not be recognised.`,
  );
  if (!refusedBy) return newest;
  const narrowed = narrowedIn(refusedBy);
  const meant = findProblems(refusedBy.input, newest).every(({ place }) =>
    narrowed.some((at) => overlaps(at, place)),
  );
  ensure(
    meant,
    `Upgrading ${call} gives ${show(newest)}, which version ${refusedBy.contract.version} refuses.`,
  );
  return undefined;
}

function oldInputs(version: LoadedVersion, random: Random): Json[] {
  const inputs = validInputs(version, random, SAMPLES);
  const slots = slotsOf(version.input, inputs);
  const cases = [...boundaryCases(version.input, slots, random), ...unicodeCases(version.input, slots)];
  return [...inputs, ...cases.map(({ input }) => input)];
}

type ExecutorOf = () => Promise<object | undefined>;

function upgradeCheck(subject: Subject, version: LoadedVersion, executorOf: ExecutorOf): Check {
  return async (trial) => {
    const { seed, random } = trial;
    const { name, entry, providers, newest } = subject;
    const inputs = oldInputs(version, random);
    if (inputs.length === 0) return needsExample(trial);
    const tool = converting(subject, entry.converters && (await executorOf()));
    const pairs = inputs.flatMap((input) => {
      const expected = upgraded(tool, version, input);
      return expected === undefined ? [] : { input, expected };
    });
    ensure(pairs.length > 0 || !entry.converters, "Not one old input gets through the `convert` functions.");
    if (pairs.length === 0) throw new Untried("`narrow` refuses every old input that was made up");

    const limits = { callsPerTurn: pairs.length };
    await play(
      { tools: alone(subject, UNGUARDED), executors: { [name]: tool.executor }, seed, limits },
      async (stage) => {
        const task = await stage.task({
          provider: random.pick(providers),
          pinned: { [name]: version.contract.version },
          known: vouchFor(newest.input, ...pairs.map(({ expected }) => expected)),
        });
        const { calls } = await task.send(pairs.map(({ input }) => ({ tool: name, input })));
        for (const [index, { input, expected }] of pairs.entries()) {
          const arrived = stage.runs.some((run) => jsonEqual(run.input, expected));
          ensure(
            arrived,
            () =>
              `The old call ${show(input)} should run as ${show(expected)}, but got ${calls[index]?.result}`,
          );
        }
      },
    );
  };
}

/** Takes the next version's outputs through its `convert` steps. */
function downgradeCheck(subject: Subject, version: LoadedVersion, executorOf: ExecutorOf): Check {
  const { versions } = subject;
  const next = versions[versions.indexOf(version) + 1] as LoadedVersion;
  return async (trial) => {
    const tool = converting(subject, await executorOf());
    const examples =
      next.contract.examples?.flatMap(({ output }) => (output === undefined ? [] : [output])) ?? [];
    const samples = Array.from(
      { length: SAMPLES },
      () => next.output && sampleValue(next.output, trial.random),
    );
    const outputs = [...examples, ...samples].filter((output) => output !== undefined);
    if (outputs.length === 0) return needsExample(trial);
    for (const output of outputs) {
      try {
        downgradeOutput(tool, next.contract.version, version.contract.version, output);
      } catch (cause) {
        const what = `Taking the version ${next.contract.version} output ${show(output)} back threw`;
        throw new Error(`${what}: ${cause instanceof Error ? cause.message : cause}`, { cause });
      }
    }
  };
}

/** The entry says which checks there are, so nothing is loaded until one runs. */
export function versionChecks(
  entry: Tool,
  load: () => Promise<Subject>,
  executorOf: ExecutorOf,
): NamedCheck[] {
  return entry.versions.slice(0, -1).flatMap((number, index) => {
    const loading =
      (checkOf: typeof upgradeCheck): Check =>
      async (trial) => {
        const subject = await load();
        return checkOf(subject, subject.versions[index] as LoadedVersion, executorOf)(trial);
      };
    const checks: NamedCheck[] = [
      [`takes version ${number} calls to the newest version`, loading(upgradeCheck)],
    ];
    if (entry.converters?.some(([group, to]) => group === CONVERTER_GROUPS.output && to === `v${number + 1}`))
      checks.push([`gives newer results in the form of version ${number}`, loading(downgradeCheck)]);
    return checks;
  });
}
