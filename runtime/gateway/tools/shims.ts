import { writeOutput } from "../../arguments/output.js";
import { isPromise } from "../../core/built-ins.js";
import type { Change } from "../../core/contract.js";
import { CONVERTER_GROUPS, type ConverterName } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import { jsonEqual } from "../../values/canonical.js";
import { applyDefaults } from "../../values/defaults.js";
import { dropUndeclared } from "../../values/prune.js";
import { applyShim } from "../../values/shim.js";
import { type Operation, type Passage, passageOf, planShim } from "../../values/shim-plan.js";
import { withinTimeLimit } from "../../values/time-limit.js";
import type { Validator } from "../../values/validator.js";
import { type AnyExecutor, converterOf, type LoadedTool, type LoadedVersion } from "./catalogue.js";

/** Far above any limit on arguments or results: it only ends the copying of something endless. */
const MAX_CONVERTED_BYTES = 2 ** 26;

const plans = new WeakMap<LoadedVersion, Partial<Record<Change["in"], Operation[]>>>();

/**
 * Takes a valid input of version `from`, defaults applied, through each later version: its steps, its
 * validator, its defaults. Stops at one that refuses it, and throws if a step fails. `input` is not changed.
 */
export function upgradeInput(
  tool: LoadedTool,
  from: number,
  input: Json,
): { input: Json; refusedBy?: LoadedVersion } {
  let value = input;
  for (const [older, newer] of neighbours(tool, from, tool.newest.contract.version)) {
    value = cross(tool, older, newer, "input", value);
    const accepted = inTime(newer.input, value, (validator) =>
      validator.accepts(value) ? applyDefaults(validator, value) : undefined,
    );
    if (accepted === undefined) return { input: value, refusedBy: newer };
    value = accepted;
  }
  return { input: value };
}

/**
 * How older versions say what the newest says with `input`. Steps are undone as they are for a result, which is
 * only a guess, so each is upgraded again. A converter cannot be undone, and ends the search.
 */
export function olderInputs(tool: LoadedTool, input: Json): { version: LoadedVersion; input: Json }[] {
  const found: { version: LoadedVersion; input: Json }[] = [];
  const oldest = tool.versions[0] as LoadedVersion;
  let value = input;
  try {
    for (const [older, newer] of neighbours(
      tool,
      oldest.contract.version,
      tool.newest.contract.version,
    ).reverse()) {
      const steps = (newer.contract.changes ?? []).flatMap((step): Change[] =>
        step.in === "input" ? [{ ...step, in: "output" }] : [],
      );
      const way: Passage = { side: "output", source: newer.contract.input, target: older.contract.input };
      const undone = applyShim(planShim(steps, way), value, () => {
        throw new NoConverter();
      });
      const guess = inTime(older.input, undone, (validator) => {
        const declared = dropUndeclared(validator, undone);
        return validator.accepts(declared) ? applyDefaults(validator, declared) : undefined;
      });
      if (guess === undefined || !jsonEqual(upgradeInput(tool, older.contract.version, guess).input, input))
        break;
      found.push({ version: older, input: guess });
      value = guess;
    }
  } catch {
    // The call itself is sound: only a guess has failed.
  }
  return found;
}

/**
 * Takes a valid output of version `from` back to version `to`, and throws if a step fails. A true result that
 * the old schema has no room for, such as a new enum member, is passed on, unless a converter made or needs it.
 */
export function downgradeOutput(tool: LoadedTool, from: number, to: number, output: Json): Json {
  let value = output;
  for (const [older, newer] of neighbours(tool, to, from).reverse()) {
    const converts = newer.contract.changes?.some(
      (change) => change.in === "output" && change.step === "convert",
    );
    const check = ({ output: validator, contract }: LoadedVersion): void => {
      if (converts && validator && !inTime(validator, value, () => validator.accepts(value)))
        throw new Error(
          `A result of ${tool.name} that is converted does not fit version ${contract.version}.`,
        );
    };
    check(newer);
    value = cross(tool, older, newer, "output", value);
    if (older.output) value = inTime(older.output, value, (validator) => dropUndeclared(validator, value));
    check(older);
  }
  return value;
}

/** A value that one version took quickly may make another version's pattern backtrack. */
function inTime<T>(validator: Validator, value: Json, work: (validator: Validator) => T): T {
  const { document } = validator;
  const size = document.quickLength === undefined ? 0 : JSON.stringify(value).length;
  const done = withinTimeLimit(document, size, () => ({ result: work(validator) }));
  if (!done) throw new Error("A pattern of another version took too long to match.");
  return done.result;
}

function neighbours(
  { name, versions }: LoadedTool,
  first: number,
  last: number,
): [LoadedVersion, LoadedVersion][] {
  const way = versions.filter(({ contract }) => contract.version >= first && contract.version <= last);
  if (way.length <= last - first)
    throw new Error(`This process lacks a version of ${name} from ${first} to ${last}.`);
  return way.slice(1).map((newer, index) => [way[index] as LoadedVersion, newer]);
}

function cross(
  tool: LoadedTool,
  older: LoadedVersion,
  newer: LoadedVersion,
  side: Change["in"],
  whole: Json,
): Json {
  const known = plans.get(newer) ?? {};
  known[side] ??= planShim(newer.contract.changes ?? [], passageOf(older.contract, newer.contract, side));
  plans.set(newer, known);

  let copy: Json | undefined;
  return applyShim(known[side], whole, (field, value) => {
    const name: ConverterName = [CONVERTER_GROUPS[side], `v${newer.contract.version}`, field];
    // The function gets copies, so that what it does to them cannot change the action's key.
    copy ??= structuredClone(whole);
    const returned = converterOf(tool.executor, name)?.(structuredClone(value), copy);
    if (isPromise(returned)) returned.catch(() => undefined);
    const isValue = returned !== undefined && !isPromise(returned);
    const written = isValue && writeOutput(undefined, returned, MAX_CONVERTED_BYTES);
    if (written && "output" in written) return written.output;
    throw new TypeError(`${name.join(".")} of ${tool.name} must return a JSON value, and cannot be async.`);
  });
}

/** By tool, objects that may hold its `convert` functions, such as executors. */
export type Converters = Readonly<Record<string, object | undefined>>;

export class NoConverter extends Error {
  override readonly name = "NoConverter";
}

/** The converters of an executor and nothing else of it. One that it lacks throws `NoConverter` when called. */
export function withConverters({ name, converters = [] }: Tool, executor: object = {}): object {
  const groups: Record<string, Record<string, object>> = {};
  for (const converter of converters) {
    const [group, version, field] = converter;
    const missing = (): never => {
      throw new NoConverter(`No executor with \`${converter.join(".")}\` was given for ${name}.`);
    };
    const given = converterOf(executor as AnyExecutor, converter) ?? missing;
    groups[group] = { ...groups[group], [version]: { ...groups[group]?.[version], [field]: given } };
  }
  return groups;
}
