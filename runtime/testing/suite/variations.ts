import { isObject, type Json, type Place, partAt } from "../../core/json.js";
import type { Schema } from "../../core/schema.js";
import { canonicalJson } from "../../values/canonical.js";
import { applyDefaults } from "../../values/defaults.js";
import { formatPlace, type PathStep, valuesAt } from "../../values/path.js";
import { walkValue } from "../../values/walk.js";
import { leavesOf } from "../scenario/leaks.js";
import { type Case, MAX_CHARACTERS, withPart } from "./slots.js";
import { shuffled } from "./subject.js";
import { type Edit, editsOf, madeUp, NO_HOST, type Supply } from "./varied-parts.js";

/** A recursive schema has no end of places. */
const [MAX_NODES, MAX_DEPTH] = [400, 12];
const ADDRESS_FORMATS = /^(ipv[46]|(idn-)?hostname)$/;

/** A valid input that differs from a known-good one in one thing. */
export interface Variation extends Case, Edit {}

interface Node {
  schema: Schema;
  value: Json;
  place: Place;
}

/** Whether a variation changes which fields and forms an input has, as against a value's text or size. */
export const isStructural = ({ kind }: Edit): boolean =>
  kind === "member" || kind === "optional" || kind === "list";

/** Whether a variation is likely to succeed, and by other code than the known input does. */
export const takesOtherPath = (edit: Edit): boolean => isStructural(edit) || edit.kind === "borrowed";

/** Makes valid inputs from one that is known to be good. */
export class Variations {
  /** Each differs from the known one in one thing, or in one thing inside a part that was added. */
  readonly single: Variation[] = [];
  readonly #supply: Supply;
  readonly #known: Json;
  readonly #fixed: readonly PathStep[][];
  readonly #permitted: Set<string>;

  constructor(supply: Supply, known: Json, fixed: readonly PathStep[][]) {
    this.#supply = supply;
    this.#known = known;
    this.#fixed = fixed;
    this.#permitted = new Set([known, ...supply.others].flatMap((input) => this.#reservedIn(input)));
    this.#explore();
  }

  /** Whether the input is valid, and makes up nothing that must not be made up. */
  allows(input: Json): boolean {
    const { validator } = this.#supply;
    return (
      JSON.stringify(input).length <= MAX_CHARACTERS &&
      validator.accepts(input) &&
      this.#reservedIn(input).every((value) => this.#permitted.has(value))
    );
  }

  /** Pairs of structural changes, where most faults that need two things lie, and then `count` random mixtures. */
  mixed(pairs: number, count: number, random: Supply["random"]): Case[] {
    const supply = { ...this.#supply, random };
    const forks = shuffled(
      this.single.filter((one) => isStructural(one) || one.part === 0),
      random,
    ).slice(0, 40);
    const paired = forks.flatMap((first, index) =>
      forks.slice(index + 1).flatMap((second) => {
        const input =
          formatPlace(first.place) === formatPlace(second.place)
            ? undefined
            : this.#applied(first.input, second);
        return input === undefined ? [] : { what: `${first.what}, and ${second.what}`, input };
      }),
    );
    const mixtures = Array.from({ length: count }, (): Case => {
      let input = this.#known;
      for (let changes = random.integer(2, 5); changes > 0; changes--) {
        const { schema, value, place } = random.pick(this.#nodesOf(input));
        const edits = editsOf(supply, schema, value, place);
        const edit =
          edits.length > 0 && random.chance(0.6)
            ? random.pick(edits)
            : { place, part: madeUp(supply, schema, "random") };
        input = this.#applied(input, edit) ?? input;
      }
      return { what: "a random mixture of changes", input };
    });
    return [...shuffled(paired, random).slice(0, pairs), ...mixtures];
  }

  #explore(): void {
    const { validator } = this.#supply;
    const known = canonicalJson(this.#known);
    const made = new Set<string>();
    const visited = new Map<string, Set<Schema>>();
    const queue = [this.#known];
    let nodes = 0;
    for (const whole of queue) {
      // Backwards, so that it is a list's last item that varies, after the others have been worked on.
      const fresh = this.#nodesOf(whole)
        .reverse()
        .filter(({ schema, place }) => {
          const path = JSON.stringify(place.map((key) => (typeof key === "number" ? 0 : key)));
          const seen = visited.get(path) ?? new Set();
          return place.length <= MAX_DEPTH && !seen.has(schema) && visited.set(path, seen.add(schema));
        });
      for (const { schema, value, place } of fresh.reverse()) {
        if (++nodes > MAX_NODES) return;
        for (const edit of editsOf(this.#supply, schema, value, place)) {
          const input = this.#applied(whole, edit) ?? this.#repaired(whole, edit);
          if (input === undefined) continue;
          const text = canonicalJson(applyDefaults(validator, input));
          if (text === known || made.size === made.add(edit.kind + text).size) continue;
          this.single.push({ ...edit, input });
          if (isStructural(edit)) queue.push(input);
        }
      }
    }
  }

  #nodesOf(input: Json): Node[] {
    const nodes: Node[] = [];
    walkValue(
      this.#supply.validator,
      input,
      (schema, value, place) => void nodes.push({ schema, value, place: [...place] }),
    );
    return nodes;
  }

  #applied(whole: Json, { place, part }: Pick<Edit, "place" | "part">): Json | undefined {
    const owner = partAt(whole, place.slice(0, -1));
    const key = place.at(-1);
    const fits =
      typeof key === "number"
        ? Array.isArray(owner) && key < owner.length
        : key === undefined || isObject(owner);
    const input = fits ? withPart(whole, place, part) : undefined;
    return input !== undefined && this.allows(input) ? input : undefined;
  }

  /** A rule across fields may ask that another one comes or goes with the change. */
  #repaired(whole: Json, edit: Edit): Json | undefined {
    if (edit.kind !== "member" && edit.kind !== "optional") return undefined;
    const owner = formatPlace(edit.place.slice(0, -1));
    const changed = withPart(whole, edit.place, edit.part);
    return this.#nodesOf(whole)
      .filter(({ schema, place }) => schema.kind === "object" && schema.rules && formatPlace(place) === owner)
      .flatMap(({ schema, value, place }) => editsOf(this.#supply, schema, value, place))
      .filter(({ kind, place }) => kind === "optional" && place.at(-1) !== edit.place.at(-1))
      .map((other) => this.#applied(changed, other))
      .find((input) => input !== undefined);
  }

  /** The values that only the sandbox may supply: those that the gateway vouches for, hosts, and what is `fixed`. */
  #reservedIn(given: Json): string[] {
    const input = applyDefaults(this.#supply.validator, given);
    const reserved = this.#fixed.flatMap((steps, index) =>
      valuesAt(input, steps).map((value) => canonicalJson([index, value])),
    );
    for (const { schema, value, place } of this.#nodesOf(input)) {
      const isAddress = schema.kind === "string" && ADDRESS_FORMATS.test(schema.format ?? "");
      if (!schema.from && !schema.choices && !isAddress) continue;
      const field = place.filter((key) => typeof key === "string");
      for (const one of [value].flat()) if (one !== null) reserved.push(canonicalJson([field, one]));
    }
    for (const [text] of leavesOf(input)) {
      const host = URL.canParse(text) ? new URL(text).host : "";
      if (host && host !== NO_HOST) reserved.push(host);
    }
    return reserved;
  }
}
