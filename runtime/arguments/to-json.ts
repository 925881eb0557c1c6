import { isDate, isMap, isPlain, isSet, tagOf } from "../core/built-ins.js";
import { type Json, type JsonObject, type Place, setOwn } from "../core/json.js";

/** No value's JSON is shorter than its weight divided by this, and none is longer than its weight. */
export const WEIGHT_PER_BYTE = 26;
/** An escape such as `\u0000`. */
export const CHARACTER_WEIGHT = 6;
/** A list that grows from nothing reserves this many places, which is most of the memory of many short ones. */
const SHORT_LIST = 16;

export interface CopyFault {
  reason: "not-json" | "cycle" | "too-deep";
  place: Place;
}

export interface JsonCopy {
  /** Holds `null` at the place of each fault. */
  value: Json;
  faults: CopyFault[];
  /** An upper bound on the bytes of its JSON. Past `maxWeight`, the copy is unfinished. */
  weight: number;
  /** In its strings and keys. */
  characters: number;
  /** Whether it holds a number beyond the safe integers, which an earlier parser may have rounded. */
  hasLargeNumber: boolean;
}

interface CopyRules {
  maxWeight: number;
  maxDepth: number;
  /** Gives a JSON form to bigints, class instances, maps, sets and whatever has `toJSON`. */
  serialise: boolean;
}

/** Copies anything into fresh JSON, and never throws. A key whose value is `undefined` is left out. */
export function toJson(value: unknown, rules: CopyRules): JsonCopy {
  const copier = new Copier(rules);
  copier.value = copier.copy(value);
  return copier;
}

class Copier implements JsonCopy {
  value: Json = null;
  faults: CopyFault[] = [];
  weight = 0;
  characters = 0;
  hasLargeNumber = false;
  readonly #rules: CopyRules;
  readonly #place: (string | number)[] = [];
  readonly #ancestors: object[] = [];

  constructor(rules: CopyRules) {
    this.#rules = rules;
  }

  copy(value: unknown): Json {
    this.weight += WEIGHT_PER_BYTE;
    switch (typeof value) {
      case "string":
        this.weight += value.length * CHARACTER_WEIGHT;
        this.characters += value.length;
        return value;
      case "boolean":
        return value;
      case "number":
        if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
        if (!Number.isFinite(value)) break;
        this.hasLargeNumber = true;
        return value;
      case "bigint":
        if (this.#rules.serialise) return this.copy(String(value));
        break;
      case "object":
        return value === null ? null : this.#enter(value);
    }
    return this.#fault("not-json");
  }

  #enter(value: object): Json {
    const depth = this.#place.length;
    if (this.#ancestors.includes(value)) return this.#fault("cycle");
    if (depth >= this.#rules.maxDepth) return this.#fault("too-deep");
    this.#ancestors.push(value);
    try {
      return this.#copyObject(value);
    } catch {
      // A getter, a proxy or a `toJSON` threw. Its text may hold anything, so it goes no further.
      this.#place.length = depth;
      return this.#fault("not-json");
    } finally {
      this.#ancestors.pop();
    }
  }

  #copyObject(value: object): Json {
    if (Array.isArray(value)) return this.#copyItems(value);
    if (this.#rules.serialise && "toJSON" in value && typeof value.toJSON === "function") {
      const form: unknown = value.toJSON();
      if (form === null && isDate(value)) return this.#fault("not-json");
      if (form !== value) return this.copy(form);
    }
    if (isPlain(value)) return this.#copyKeys(value);
    if (!this.#rules.serialise) return this.#fault("not-json");
    if (isSet(value)) return this.#copyItems([...value]);
    if (isMap(value) && [...value.keys()].every((key) => typeof key === "string")) {
      return this.#copyKeys(Object.fromEntries(value));
    }
    // Promises, errors and instances with only private state would pass for empty objects.
    const showsItsData = tagOf(value) === "Object" && Object.keys(value).length > 0;
    return showsItsData ? this.#copyKeys(value) : this.#fault("not-json");
  }

  #copyItems(items: readonly unknown[]): Json {
    const copy = new Array<Json>(Math.min(items.length, SHORT_LIST));
    for (let index = 0; index < items.length && this.weight <= this.#rules.maxWeight; index++) {
      copy[index] = this.#copyChild(index, items[index]);
    }
    return copy;
  }

  #copyKeys(object: object): Json {
    const copy: JsonObject = {};
    for (const key of Object.keys(object)) {
      if (this.weight > this.#rules.maxWeight) break;
      const child = (object as Record<string, unknown>)[key];
      if (child === undefined) continue;
      this.weight += (key.length + 1) * CHARACTER_WEIGHT;
      this.characters += key.length;
      setOwn(copy, key, this.#copyChild(key, child));
    }
    return copy;
  }

  #copyChild(key: string | number, child: unknown): Json {
    this.#place.push(key);
    const copy = this.copy(child);
    this.#place.pop();
    return copy;
  }

  #fault(reason: CopyFault["reason"]): null {
    this.weight += this.#place.length;
    this.faults.push({ reason, place: [...this.#place] });
    return null;
  }
}
