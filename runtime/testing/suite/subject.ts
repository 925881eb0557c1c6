import { AssertionError } from "node:assert";
import type { ToolPolicy } from "../../core/contract.js";
import type { Json } from "../../core/json.js";
import type { Source } from "../../core/schema.js";
import type { Tool, ToolDefinition, Tools, VersionValidators } from "../../core/tool.js";
import { PROVIDERS, type Provider } from "../../core/wire.js";
import type { CallResult } from "../../gateway/api/index.js";
import { Catalogue, type LoadedTool, type LoadedVersion } from "../../gateway/tools/catalogue.js";
import { withConverters } from "../../gateway/tools/shims.js";
import { type Random, seededRandom } from "../../values/random.js";
import { knownValue } from "../../values/sample.js";
import type { Validator } from "../../values/validator.js";
import { walkValue } from "../../values/walk.js";

export function shuffled<Item>(items: readonly Item[], random: Random): Item[] {
  return items
    .map((item) => ({ item, rank: random.fraction() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/** What a check is given. Its numbers depend on the seed and on the test's name alone. */
export interface Trial {
  seed: number;
  random: Random;
  /** By `performance.now()`. */
  began: number;
  /** Says what a check that goes on could not try. */
  note(untried: string): void;
}

export function randomFor(seed: number, name: string): Random {
  let mixed = seed;
  for (const character of name) mixed = Math.imul(mixed ^ (character.codePointAt(0) ?? 0), 0x01000193);
  return seededRandom(mixed);
}

/** One promise, put to the test. It throws if the promise is broken, and `Untried` if it cannot tell. */
export type Check = (trial: Trial) => Promise<void>;

export class Untried extends Error {}

/** A check, and the name of its test. */
export type NamedCheck = [title: string, check: Check];

export const needsExample: Check = async () => {
  throw new Untried("no valid value can be made up; add an example to the contract");
};

/** A tool, loaded once for all of its checks. */
export interface Subject extends LoadedTool {
  entry: Tool;
  definition: ToolDefinition;
  validators: VersionValidators[];
  providers: Provider[];
}

export async function loadSubject(given: Tool): Promise<Subject> {
  const { definition } = await given.load();
  const { validators } = await definition.loadValidators();
  const entry = entryOf(given, definition, validators);
  const { name } = entry;
  const catalogue = new Catalogue(
    { [name]: entry },
    { [name]: { ...withConverters(entry), run: () => null } },
  );
  const loaded = (await catalogue.load(name)) as LoadedTool;
  const providers = PROVIDERS.filter((provider) => loaded.newest.contract.wire[provider]);
  return { ...loaded, entry, definition, validators, providers };
}

/** Asking a test runner for a module that it has loaded takes longer than a call does. */
export function entryOf(entry: Tool, definition: ToolDefinition, validators: VersionValidators[]): Tool {
  return {
    ...entry,
    load: async () => ({ definition: { ...definition, loadValidators: async () => ({ validators }) } }),
  };
}

/** The tool without its prerequisites, which have tests of their own. */
export function alone(subject: Subject, policy: Partial<ToolPolicy> = {}): Tools {
  const { name, entry, definition, validators } = subject;
  return {
    [name]: entryOf(
      entry,
      { ...definition, policy: { ...definition.policy, dependsOn: [], ...policy } },
      validators,
    ),
  };
}

/** Lets every valid call through to its executor, for tests that are about values. */
export const UNGUARDED: Partial<ToolPolicy> = {
  idempotency: { class: "read_only", scope: "task" },
  dependsOn: [],
  approval: "none",
  parallel: true,
};

export function examplesOf({ contract }: LoadedVersion): Json[] {
  return contract.examples?.map(({ input }) => input) ?? [];
}

/** Undefined where the contract has no example and none can be made up, which `generate` has warned of. */
export function validInput(version: LoadedVersion): Json | undefined {
  return examplesOf(version)[0] ?? knownValue(version.input);
}

/** The values in an input that an `x-from` asks about. */
export function claimsIn(validator: Validator, input: Json): { from: Source[]; value: Json }[] {
  const claims: { from: Source[]; value: Json }[] = [];
  walkValue(validator, input, ({ from }, whole) => {
    if (from) for (const value of Array.isArray(whole) ? whole : [whole]) claims.push({ from, value });
  });
  return claims;
}

/** For a task's `known`, which takes any JSON although applications have only ids to give it. */
export function vouchFor(validator: Validator, ...inputs: Json[]): string[] {
  return inputs.flatMap((input) => claimsIn(validator, input).map(({ value }) => value as string));
}

export function show(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 400 ? `${text.slice(0, 400)}… (${text.length} characters)` : text;
}

export function ensure(holds: unknown, broken: string | (() => string)): asserts holds {
  if (!holds)
    throw new AssertionError({
      message: typeof broken === "string" ? broken : broken(),
      stackStartFn: ensure,
    });
}

/** Such as `succeeded`, `succeeded replayed` or `rejected UNKNOWN_TOOL`. */
export function outcomeOf(call: CallResult | undefined): string {
  return [call?.state ?? "no answer", call?.error?.code, call?.replayed && "replayed"]
    .filter(Boolean)
    .join(" ");
}

export const APPROVE = { approve: true };
export const UNSETTLED = "outcome_unknown OUTCOME_UNKNOWN";
