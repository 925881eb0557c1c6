import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Json } from "../../core/json.js";
import { applyDefaults } from "../../values/defaults.js";
import { type PathStep, parsePath } from "../../values/path.js";
import { keysOf, leavesOf } from "../scenario/leaks.js";
import { asData } from "../scenario/state.js";
import type { SandboxCase } from "./sandbox.js";
import { failuresOf, isPlain, type Sandboxed, successesOf } from "./sandboxed.js";
import { type Check, ensure, randomFor, shuffled, type Trial, Untried } from "./subject.js";
import { takesOtherPath, Variations } from "./variations.js";
import { PATIENCE_MS, World } from "./world.js";

const MAX_PEERS = 8;
/** After this, a test begins no further try. */
const BUDGET_MS = 60_000;
/** A call is aborted once it has taken this many times as long as the known-good one. */
const PATIENCE_FACTOR = 20;

/** A call of the sandbox that was seen to succeed. Checks with no expected values start from these. */
export interface Start {
  given: SandboxCase;
  input: Json;
  /** The inputs of the sandbox's other calls that need no world or principal of their own. */
  others: Json[];
  variations: Variations;
  /** Sets up a new world for the call, with its input or a variation of it. */
  inWorld<Result>(use: (world: World) => Promise<Result>, varied?: Json): Promise<Result>;
}

/** For a text in the state, the others in the same field of a record, or among the same keys. */
function peersIn(state: Json): (value: string | number) => Json[] {
  const groups = new Map<string, Set<string>>();
  const add = (group: string, text: string): unknown =>
    groups.set(group, (groups.get(group) ?? new Set()).add(text));
  for (const [text, place] of leavesOf(state))
    add(`${place[0]} ${place.findLast((key) => typeof key === "string")}`, text);
  for (const [key, owner] of keysOf(state)) add(JSON.stringify(owner), key);
  return (value) => {
    const peers = [...groups.values()].flatMap((group) => (group.has(String(value)) ? [...group] : []));
    const typed = [...new Set(peers)].map((peer) => (typeof value === "number" ? Number(peer) : peer));
    return typed.filter((peer) => !Number.isNaN(peer)).slice(0, MAX_PEERS);
  };
}

/** Where an input names a file in a real folder. Any other text there would lead a write out of the sandbox. */
function realPathsIn(input: Json): PathStep[][] {
  return [...leavesOf(input)]
    .filter(([text]) => dirname(text).length > 1 && existsSync(dirname(text)))
    .map(([, place]) => place.map((key) => (typeof key === "number" ? "items" : { key })));
}

async function findStarts(tool: Sandboxed, seed: number): Promise<Start[]> {
  const { name, newest } = tool.subject;
  const validator = newest.input;
  const fixed = (tool.sandbox.fixed ?? []).map((path) => {
    const steps = parsePath(path);
    ensure(
      steps,
      `The sandbox of ${name} has "${path}" in \`fixed\`, which is no path. Write one such as items[].sku.`,
    );
    return steps;
  });
  const plain = [...successesOf(tool), ...failuresOf(tool).map(([, given]) => given)].filter(
    (given) => isPlain(given) && validator.accepts(given.input as Json),
  );
  const starts: Start[] = [];
  for (const given of successesOf(tool)) {
    await World.with(tool, given, async (world) => {
      await world.ensureObservable();
      const { input } = world;
      const peersOf = peersIn(asData(await world.snapshot()));
      const realPaths = realPathsIn(input);
      const began = performance.now();
      if ((await world.call()).output === undefined) return;
      const patienceMs = Math.max(PATIENCE_MS, (performance.now() - began) * PATIENCE_FACTOR);
      const others = plain
        .filter((other) => other !== given)
        .map((other) => applyDefaults(validator, other.input as Json));
      const random = randomFor(seed, `${name} ${starts.length}`);
      const inWorld: Start["inWorld"] = (use, varied = input) =>
        World.with(tool, given, (fresh) => {
          if (varied !== input) fresh.input = applyDefaults(validator, fresh.translated(varied, input));
          fresh.patienceMs = patienceMs;
          return use(fresh);
        });
      const kept = tool.subject.writes ? [...fixed, ...realPaths] : fixed;
      const variations = new Variations({ validator, random, others, peersOf }, input, kept);
      starts.push({ given, input, others, variations, inWorld });
    });
  }
  if (starts.length === 0) throw new Untried("the sandbox has no call that succeeds");
  return starts;
}

export type Judge = (starts: readonly Start[], trial: Trial) => Promise<void>;

/** Makes checks that share one tool's starts. */
export function fromStarts(tool: Sandboxed): (judge: Judge) => Check {
  let starts: Promise<Start[]> | undefined;
  return (judge) => async (trial) => {
    starts ??= findStarts(tool, trial.seed);
    return judge(await starts, trial);
  };
}

/** Each start's own input, and then a seeded choice of up to `count` that differ in form or name another record. */
export function formsOf(starts: readonly Start[], count: number, { random }: Trial): [Start, Json][] {
  const varied = starts.flatMap((start) =>
    start.variations.single.filter(takesOtherPath).map(({ input }): [Start, Json] => [start, input]),
  );
  return [
    ...starts.map((start): [Start, Json] => [start, start.input]),
    ...shuffled(varied, random).slice(0, count),
  ];
}

/** Whether the test has used up this share of its time. */
export function isLate({ began }: Trial, share = 1): boolean {
  return performance.now() - began > BUDGET_MS * share;
}

/** The items, until time runs short. A slow sandbox is no fault, so the report says what was left. */
export function* inTime<Item>(items: readonly Item[], trial: Trial): Iterable<Item> {
  for (const [index, item] of items.entries()) {
    if (index > 0 && isLate(trial))
      return trial.note(`${items.length - index} of ${items.length} tries, for lack of time`);
    yield item;
  }
}
