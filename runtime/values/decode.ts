import { getOwn, isObject, type Json, type JsonObject, jsonType, type Place, setOwn } from "../core/json.js";
import type { Codec, FieldPlan, ObjectPlan, Plan, UnionCase, WireShape } from "../core/plan.js";
import { spellsAlike } from "./likely-branches.js";
import { type JsonFault, parseJson } from "./parse-json.js";

/** Arguments that cannot be read in the form that the model was shown. `place` is on the wire. */
export type DecodeFault = { place: Place } /** `field` is the text's place in the contract's form. */ & (
  | { reason: "json-text"; fault: JsonFault; field: Place }
  /** A key of a list of pairs that came before, or a field given under two names. */
  | { reason: "repeated-key" }
  /** An item of a list of pairs that is not `{ key, value }` with a string for a key. */
  | { reason: "not-a-pair" }
  /** A tuple's item that is left out although a later one is given. */
  | { reason: "gap" }
  | { reason: "unknown-key"; allowed: string[] }
);

export interface Decoded {
  /** Still to be validated: a part that does not fit its plan is left as it is, for the validator to judge. */
  value: Json;
  faults: DecodeFault[];
  /** Where an object or array came as JSON text although the schema did not ask for that. */
  unquoted: Place[];
}

/** The contract's form of a model's arguments. They are not changed, but the result may share parts with them. */
export function decode(codec: Codec | undefined, wire: Json, maxDepth: number): Decoded {
  if (!codec) return { value: wire, faults: [], unquoted: [] };
  const decoder = new Decoder(codec, maxDepth);
  return { value: decoder.read(codec.plan, wire), faults: decoder.faults, unquoted: decoder.unquoted };
}

/** Where and how the model put, or should have put, what the contract has at some place. */
export interface WireSite {
  place: Place;
  plan?: Plan | undefined;
  nullIsAbsent?: true | undefined;
  /** The place of the string whose JSON text holds this site. */
  inText?: Place;
}

export function wireSites(
  codec: Codec | undefined,
  wire: Json,
  maxDepth: number,
): (place: Place) => WireSite {
  if (!codec) return (place) => ({ place });
  const trace: Trace = { sites: new Map(), lists: new Map() };
  new Decoder(codec, maxDepth, trace).read(codec.plan, wire);
  return (place) => {
    for (const [depth, key] of place.entries()) {
      if (typeof key === "number" && !trace.sites.has(JSON.stringify(place.slice(0, depth + 1))))
        trace.lists.get(JSON.stringify(place.slice(0, depth)))?.(key);
    }
    for (let length = place.length; length >= 0; length--) {
      const known = trace.sites.get(JSON.stringify(place.slice(0, length)));
      if (!known) continue;
      if (length === place.length) return known;
      const below = [...known.place, ...place.slice(length)];
      return known.plan?.as === "json" ? { place: below, inText: known.place } : { place: below };
    }
    return { place };
  };
}

type Key = string | number;

/** By place. A list may be very long, so an item is traced only when it is asked about. */
interface Trace {
  sites: Map<string, WireSite>;
  lists: Map<string, (index: number) => void>;
}

class Decoder {
  readonly faults: DecodeFault[] = [];
  readonly unquoted: Place[] = [];
  readonly #place: Key[] = [];
  readonly #wirePlace: Key[] = [];
  readonly #codec: Codec;
  readonly #maxDepth: number;
  readonly #trace: Trace | undefined;

  constructor(codec: Codec, maxDepth: number, trace?: Trace) {
    this.#codec = codec;
    this.#maxDepth = maxDepth;
    this.#trace = trace;
  }

  read(plan: Plan | null | undefined, given: Json): Json {
    if (this.#trace) this.#note(this.#place, { place: this.#at(), plan: plan ?? undefined });
    if (!plan) return given;
    if (plan.as === "ref") return this.read(this.#codec.definitions?.[plan.name], given);
    if (plan.as === "json") return typeof given === "string" ? this.#jsonText(given) : given;
    const wire = typeof given === "string" && !takesText(plan) ? this.#unquote(given) : given;
    switch (plan.as) {
      case "union":
        return this.read(caseOf(plan.cases, wire)?.plan, wire);
      case "wrapped": {
        const isWrapped = isObject(wire) && Object.hasOwn(wire, plan.key) && Object.keys(wire).length === 1;
        return isWrapped ? this.#part(plan.value, wire[plan.key] as Json, undefined, plan.key) : wire;
      }
      case "list":
        return Array.isArray(wire) ? this.#list(plan, wire) : wire;
      case "pairs":
        return Array.isArray(wire) ? this.#pairs(plan.values, wire, {}) : wire;
      case "object":
        return isObject(wire) ? this.#object(plan, wire) : wire;
      case "tuple":
        return isObject(wire) ? this.#tuple(plan, wire) : wire;
    }
  }

  #part(plan: Plan | null | undefined, wire: Json, key: Key | undefined, ...wireKeys: Key[]): Json {
    if (!plan && !this.#trace) return wire;
    if (key !== undefined) this.#place.push(key);
    this.#wirePlace.push(...wireKeys);
    const value = this.read(plan, wire);
    this.#wirePlace.length -= wireKeys.length;
    if (key !== undefined) this.#place.pop();
    return value;
  }

  /** A later note on the same wire place narrows the plan, as a union's case does, but never erases it. */
  #note(place: Place, site: WireSite): void {
    const key = JSON.stringify(place);
    const known = this.#trace?.sites.get(key);
    const isSame = known?.place.length === site.place.length && known.place.at(-1) === site.place.at(-1);
    this.#trace?.sites.set(key, isSame ? { ...known, plan: site.plan ?? known.plan } : site);
  }

  #at(...wireKeys: Key[]): Place {
    return [...this.#wirePlace, ...wireKeys];
  }

  #jsonText(text: string): Json {
    const parsed = parseJson(text, this.#maxDepth - this.#place.length);
    if (!parsed.fault) return parsed.value;
    this.faults.push({
      reason: "json-text",
      place: this.#at(),
      fault: parsed.fault,
      field: [...this.#place],
    });
    return text;
  }

  #unquote(text: string): Json {
    const parsed = parseJson(text, this.#maxDepth - this.#place.length);
    if (parsed.fault || typeof parsed.value !== "object" || parsed.value === null) return text;
    this.unquoted.push(this.#at());
    return parsed.value;
  }

  #list({ prefix = [], items }: Extract<Plan, { as: "list" }>, wire: Json[]): Json {
    const readItem = (decoder: Decoder, at: number): Json =>
      decoder.#part(at < prefix.length ? prefix[at] : items, wire[at] as Json, at, at);
    if (!this.#trace) return wire.map((_, at) => readItem(this, at));
    const later = new Decoder(this.#codec, this.#maxDepth, this.#trace);
    later.#place.push(...this.#place);
    later.#wirePlace.push(...this.#wirePlace);
    this.#trace.lists.set(JSON.stringify(this.#place), (at) => at < wire.length && readItem(later, at));
    return wire;
  }

  #object(plan: ObjectPlan, wire: JsonObject): Json {
    const fields = fieldsByKey(plan);
    const value: JsonObject = {};
    // A field that is absent has a place on the wire too.
    if (this.#trace) {
      for (const { name, wire: wireKey = name, plan: inner, nullIsAbsent } of plan.fields) {
        this.#note([...this.#place, name], { place: this.#at(wireKey), plan: inner, nullIsAbsent });
      }
    }
    for (const wireKey of Object.keys(wire)) {
      const field = fields.get(wireKey);
      const child = wire[wireKey] as Json;
      if (wireKey === plan.extra?.key || (child === null && field?.nullIsAbsent)) continue;
      const key = field?.name ?? wireKey;
      if (Object.hasOwn(value, key)) this.faults.push({ reason: "repeated-key", place: this.#at(wireKey) });
      else setOwn(value, key, this.#part(field ? field.plan : plan.others, child, key, wireKey));
    }
    const extra = plan.extra && getOwn(wire, plan.extra.key);
    if (!plan.extra || extra === undefined || extra === null) return value;
    this.#wirePlace.push(plan.extra.key);
    const pairs = typeof extra === "string" ? this.#unquote(extra) : extra;
    if (Array.isArray(pairs)) this.#pairs(plan.extra.values, pairs, value);
    else this.faults.push({ reason: "not-a-pair", place: this.#at() });
    this.#wirePlace.pop();
    return value;
  }

  #pairs(plan: Plan | undefined, pairs: Json[], into: JsonObject): Json {
    pairs.forEach((pair, index) => {
      if (
        !isObject(pair) ||
        typeof pair.key !== "string" ||
        pair.value === undefined ||
        Object.keys(pair).length > 2
      ) {
        this.faults.push({ reason: "not-a-pair", place: this.#at(index) });
      } else if (Object.hasOwn(into, pair.key)) {
        this.faults.push({ reason: "repeated-key", place: this.#at(index, "key") });
      } else {
        setOwn(into, pair.key, this.#part(plan, pair.value, pair.key, index, "value"));
      }
    });
    return into;
  }

  #tuple(plan: Extract<Plan, { as: "tuple" }>, wire: JsonObject): Json {
    const allowed = plan.rest ? [...plan.keys, plan.rest] : plan.keys;
    for (const key of Object.keys(wire)) {
      if (!allowed.includes(key)) this.faults.push({ reason: "unknown-key", place: this.#at(key), allowed });
    }
    const fields = plan.object?.as === "object" ? fieldsByKey(plan.object) : undefined;
    const items: Json[] = [];
    let missing: string | undefined;
    const add = (item: Json): void => {
      if (missing) this.faults.push({ reason: "gap", place: this.#at(missing) });
      missing = undefined;
      items.push(item);
    };
    plan.keys.forEach((key, index) => {
      const field = fields?.get(key);
      const item = getOwn(wire, key);
      if (item === undefined || (item === null && field?.nullIsAbsent)) missing ??= key;
      else add(this.#part(field?.plan, item, index, key));
    });
    const rest = (plan.rest && getOwn(wire, plan.rest)) ?? [];
    if (!plan.rest || !Array.isArray(rest)) return plan.rest ? wire : items;
    const list = fields?.get(plan.rest)?.plan;
    const itemPlan = list?.as === "list" ? list.items : undefined;
    for (const [index, item] of rest.entries())
      add(this.#part(itemPlan, item, items.length, plan.rest, index));
    return items;
  }
}

const fieldIndexes = new WeakMap<ObjectPlan, Map<string, FieldPlan>>();

/** A renamed field is known by its own name too, which an MCP client may still have from an earlier list. */
function fieldsByKey(plan: ObjectPlan): Map<string, FieldPlan> {
  let index = fieldIndexes.get(plan);
  if (!index) {
    index = new Map(plan.fields.map((field) => [field.name, field]));
    for (const field of plan.fields) if (field.wire !== undefined) index.set(field.wire, field);
    fieldIndexes.set(plan, index);
  }
  return index;
}

/** Whether a string may be the value itself here, so that it must not be read as JSON. */
function takesText(plan: Plan): boolean {
  if (plan.as === "union") return plan.cases.some(({ wire }) => wire.type === "string");
  return plan.as === "wrapped";
}

/** The case that the arguments fit or, where the model strayed from the schema, come closest to. */
function caseOf(cases: UnionCase[], wire: Json): UnionCase | undefined {
  const type = jsonType(wire);
  let best: UnionCase | undefined;
  let fewest = Number.POSITIVE_INFINITY;
  for (const candidate of cases) {
    if (candidate.wire.type !== type) continue;
    const misfit = isObject(wire) ? misfitOf(candidate.wire, wire) : 0;
    if (misfit === 0) return candidate;
    if (misfit < fewest) [best, fewest] = [candidate, misfit];
  }
  return best;
}

/** A wrong tag outweighs any number of keys, an unknown key a missing one, and that a tag's letter case. */
function misfitOf({ required = [], allowed, tags = [] }: WireShape, wire: JsonObject): number {
  let misfit = 0;
  for (const key of required) if (!Object.hasOwn(wire, key)) misfit += 2;
  if (allowed) for (const key of Object.keys(wire)) if (!allowed.includes(key)) misfit += 100;
  for (const { key, values } of tags) {
    const given = getOwn(wire, key) as Json;
    if (!values.includes(given)) misfit += values.some((member) => spellsAlike(member, given)) ? 1 : 100_000;
  }
  return misfit;
}
