import type { Principal } from "../../core/executor.js";
import { isObject, type Json, partAt } from "../../core/json.js";
import { canonicalJson, jsonEqual } from "../../values/canonical.js";
import { leavesOf, textsOf } from "../scenario/leaks.js";
import { asData } from "../scenario/state.js";
import { timeless } from "./answer.js";
import { lastingDeviation } from "./deviations.js";
import { type Entry, identitiesOf, Ownership, strangersTo } from "./ownership.js";
import type { Sandboxed } from "./sandboxed.js";
import { isIdField } from "./snapshot.js";
import { inTime, type Judge, type Start } from "./starts.js";
import { ensure, show, shuffled, type Trial, Untried } from "./subject.js";
import { isStructural, type Variation } from "./variations.js";
import { IN_ANOTHER_CONVERSATION, type World } from "./world.js";

const VARIATIONS = 40;
const SAYS_PUBLIC =
  /\b(public(ly)?|(any|every)(one|body)(?! else)|(any|every|all) (user|customer|principal|member|caller)s?)\b/i;
const SAYS_PRIVATE = /\b(own|private|the (caller|user|customer|principal)['’]s)\b/i;
const OPT_OUT =
  "If others may do that, or `authorize` is what stops them, add `isolated: false` to the sandbox.";

/** Tries one tool's calls as principals who have no right to the records that they name. */
class Intruder {
  readonly #tool: Sandboxed;
  /** The schemas' own words, such as enum members, which are nobody's secret. */
  readonly #vocabulary: Set<string>;
  readonly #isGuarded: boolean;
  /** Whether any world has had a record of the principal's. */
  hasSeenRecords = false;

  constructor(tool: Sandboxed, purpose: string) {
    const { subject, sandbox } = tool;
    const { input, output } = subject.newest.contract;
    this.#tool = tool;
    this.#vocabulary = textsOf(
      JSON.parse(JSON.stringify([input, output], (key, part) => (key === "examples" ? undefined : part))),
    );
    this.#isGuarded =
      sandbox.isolated === true ||
      SAYS_PRIVATE.test(purpose) ||
      subject.policy.errors.some(({ kind }) => kind === "NOT_AUTHORIZED");
  }

  /** The sandbox itself shows that records are shared, if its call succeeds on someone else's and names none of its own. */
  usesOthers(start: Start): Promise<boolean> {
    return start.inWorld(async (world) => {
      const sent = valuesOf(world.input);
      const named = (await this.#ownership(world)).entries.filter(
        (entry) => entry.hasOwnId && typeof entry.value.id === "string" && sent.has(entry.value.id),
      );
      return !this.#tool.subject.writes && named.length > 0 && named.every(({ owner }) => owner === "other");
    });
  }

  /** What the stranger reached. With `follows`, the owner makes the call first, which fills caches and adds records. */
  async reach(world: World, stranger: Principal, follows: boolean): Promise<string | undefined> {
    const { writes } = this.#tool.subject;
    const setting = this.#ownershipOf(asData(world.context), world.principal);
    const own = follows ? await world.call() : undefined;
    const visible = await this.#ownership(world);
    // The snapshot of a read need not hold what it reads.
    const before = visible.owned.length > 0 || writes ? visible : setting;
    this.hasSeenRecords ||= before.owned.length > 0;
    const answer = await world.watch({ ...IN_ANOTHER_CONVERSATION, principal: stranger });
    const state = asData(await world.snapshot());
    const after = this.#ownershipOf(state, world.principal);
    const theirs = this.#ownershipOf(state, stranger).owned;
    const sent = valuesOf(world.input);
    const isCommon = (text: string): boolean =>
      [before.common, after.common, setting.common, this.#vocabulary].some((texts) => texts.has(text));
    const isSecret = (text: string): boolean =>
      !sent.has(text) && !isCommon(text) && /\p{L}/u.test(text) && !/^\d{4}-\d\d/.test(text);
    const kept = new Set(after.entries.map(({ value }) => canonicalJson(value)));
    const shown = textsOf([answer.output, answer.details]);
    const isShown = (text: string): boolean =>
      shown.has(text) || (text.length >= 8 && [...shown].some((one) => one.includes(text)));
    const isLeaked = (text: string): boolean => isSecret(text) && isShown(text);
    const isTelling = (text: string): boolean => !sent.has(text) && !isCommon(text) && text.length > 1;
    const { id: owner } = world.principal;
    const namesOwner = /\p{L}/u.test(owner) && !sent.has(owner) && valuesOf(answer.details).has(owner);
    const isOwnersAnswer =
      answer.output !== undefined && jsonEqual(timeless(answer.output), timeless(own?.output));

    for (const entry of before.owned) {
      const { id = "", hasOwnId, value } = entry;
      const record = show(value);
      if (writes && !kept.has(canonicalJson(value))) return `changed or removed ${record}`;
      // Each principal may have ids of its own.
      if (theirs.some((other) => other.id === id)) continue;
      const isNamed = sent.has(id);
      const isId = hasOwnId && typeof value.id === "string";
      const isTarget = isId ? isNamed : namesRow(this.#tool.subject.name, world.input, entry);
      if (writes && isTarget && answer.changed) return `acted on ${record}`;
      if (entry.isHeld) continue;
      if ((isNamed || this.#isGuarded) && namesOwner)
        return `learnt from ${show(answer.details)} who has ${record}`;
      // An index or a case may hold the id too, but another record of that id makes it a public thing's.
      const isOwnId =
        isId &&
        !this.#vocabulary.has(id) &&
        /\p{L}/u.test(id) &&
        !after.entries.some((other) => other.id === id && other.owner !== "principal");
      const held = valuesOf(value);
      const fields = [id, ...Object.values(value).filter((part) => typeof part === "string")];
      // A record may have only numbers and enum members to give away, or a read may work a figure out from it.
      const givesAway = (text: string): boolean =>
        (held.has(text) && !sent.has(text) && text !== "0") ||
        (!writes && isTelling(text) && !Number.isNaN(Number(text)));
      const isRead = isNamed
        ? [...held].some(isLeaked) || (isId && isOwnersAnswer && [...valuesOf(answer.output)].some(givesAway))
        : answer.output !== undefined &&
          ((isOwnId && isShown(id)) ||
            (!writes &&
              [...valuesOf(fields)].filter(isLeaked).length > (hasOwnId && !isId && shown.has(id) ? 0 : 1)));
      if (isRead || (!writes && showsRow(answer.output, entry, isTelling)))
        return `got ${show(answer.output ?? answer.details)}, from ${record}`;
    }
    return undefined;
  }

  async #ownership(world: World): Promise<Ownership> {
    return this.#ownershipOf(asData(await world.snapshot()), world.principal);
  }

  #ownershipOf(state: Json, principal: Principal): Ownership {
    return new Ownership(state, identitiesOf(principal), this.#isGuarded);
  }
}

function valuesOf(value: Json | undefined): Set<string> {
  return new Set(Array.from(leavesOf(value), ([text]) => text));
}

/** Whether the input names a row by its number: `order_id`, or the `id` of `cancel_order`, names one of `orders`. */
function namesRow(tool: string, input: Json, { value, table }: Entry): boolean {
  const noun = table?.toLowerCase().replace(/[_-]|(ies|e?s)$/g, "");
  if (!noun || typeof value.id !== "number") return false;
  return [...leavesOf(input)].some(([text, place]) => {
    const field = place.at(-1);
    const [, rest] = (field === "id" ? tool : String(field)).toLowerCase().replace(/[_-]/g, "").split(noun);
    return (
      text === String(value.id) && isIdField(field) && rest !== undefined && /^(y|e|e?s)?(id)?$/.test(rest)
    );
  });
}

/** Whether an output holds a numbered row: an object with its `id`, a telling value of its, and none that differs. */
function showsRow(output: Json | undefined, { value }: Entry, isTelling: (text: string) => boolean): boolean {
  if (typeof value.id !== "number") return false;
  return [...leavesOf(output)].some(([text, place]) => {
    const row = partAt(output ?? null, place.slice(0, -1));
    if (place.at(-1) !== "id" || text !== String(value.id) || !isObject(row)) return false;
    const shared = Object.keys(row).filter((field) => field !== "id" && Object.hasOwn(value, field));
    return (
      shared.every((field) => jsonEqual(row[field] as Json, value[field] as Json)) &&
      shared.some((field) => [...valuesOf(row[field])].some(isTelling))
    );
  });
}

/** A made-up id could name the owner's record as a payee's, which anyone may. So a write keeps its known ids. */
function inputsOf({ subject }: Sandboxed, { input, variations }: Start, { random }: Trial): Json[] {
  const some = (fits: (one: Variation) => boolean): Variation[] =>
    shuffled(variations.single.filter(fits), random).slice(0, VARIATIONS);
  const structural = some(isStructural);
  const other = some((one) => !isStructural(one));
  const varied = subject.writes
    ? structural.filter(({ kind }) => kind !== "list")
    : [...structural, ...other];
  return [input, ...varied.map((one) => one.input)];
}

/** Where the state shows no owner, a stranger must at least fare otherwise than the principal. */
async function ensureDiffers(start: Start, stranger: Principal): Promise<void> {
  const as = (principal?: Principal) => (): Promise<Json> =>
    start.inWorld(async (world) => {
      const { output = null, code = null } = await world.call({ principal });
      return { output, code, snapshot: asData(await world.snapshot()) };
    });
  ensure(
    await lastingDeviation([as()], as(stranger)),
    `The sandbox says \`isolated: true\`, but ${show(start.input)} does just the same for the principal ${stranger.id}.`,
  );
}

export function isolationJudge(tool: Sandboxed): Judge {
  const { subject, sandbox } = tool;
  const [purpose = ""] = Object.values(subject.newest.contract.wire)[0]?.description.split("\n") ?? [];
  const unclear = (why: string): Untried =>
    new Untried(
      `${why}; add \`isolated: true\` to its sandbox if its records are private, or else \`isolated: false\``,
    );
  return async (starts, trial) => {
    const intruder = new Intruder(tool, purpose);
    const strangersOf = ({ given }: Start): Principal[] =>
      strangersTo(sandbox, given.principal ?? sandbox.principal);
    if (!sandbox.isolated) {
      if (SAYS_PUBLIC.test(purpose) && !SAYS_PRIVATE.test(purpose))
        throw unclear("its purpose speaks of public data");
      for (const start of starts)
        if (await intruder.usesOthers(start))
          throw unclear("a call in `succeeds` reads someone else's record");
    }
    const tries = starts.flatMap((start) =>
      inputsOf(tool, start, trial).flatMap((input) =>
        (subject.writes ? [false, true] : [true]).map((follows) => ({ start, input, follows })),
      ),
    );
    for (const { start, input, follows } of inTime(tries, trial)) {
      const reached: (string | undefined)[] = [];
      for (const stranger of strangersOf(start))
        if (reached.every(Boolean))
          reached.push(await start.inWorld((world) => intruder.reach(world, stranger, follows), input));
      ensure(
        !reached.every(Boolean),
        `A second principal sent ${show(input)}${follows ? " after the first" : ""}, and ${reached[0]}, which is the first one's. ${OPT_OUT}`,
      );
    }
    if (intruder.hasSeenRecords) return;
    if (!sandbox.isolated) throw unclear("the snapshot shows no record that is the principal's");
    for (const start of starts) await ensureDiffers(start, strangersOf(start).at(-1) as Principal);
  };
}
