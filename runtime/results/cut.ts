import { isObject, type Json, type JsonObject, setOwn } from "../core/json.js";
import { resultText } from "./text.js";

/** A value of up to this many bytes is kept whole for as long as anything longer is left to cut. */
const SHORT_BYTES = 256;
/** About the size of a mark: cutting less than this would save nothing. */
const MARK_BYTES = 40;
/** What one more item of a list, or one more key of an object, is worth in characters of a string. */
const ITEM_WORTH = 16;
const KEY_WORTH = 8;
/** Each further halving would cost a whole try, and add next to nothing. */
const PRECISION = 1 / 128;

/**
 * A copy of a value whose `resultText` fits `maxBytes`, which is at least `MIN_RESULT_BYTES`. The longest strings lose
 * their middle and the longest lists their end. Objects lose keys only if that is not enough. A mark stands at each cut.
 */
export function cutToFit(value: Json, maxBytes: number): Json {
  const keys = new Map<JsonObject, string[]>();
  const attempt = (level: number, cutsObjects: boolean): Json | undefined => {
    const cutter = new Cutter(level, cutsObjects, maxBytes, keys);
    const cut = cutter.cut(value);
    return cutter.room >= 0 && Buffer.byteLength(resultText(cut)) <= maxBytes ? cut : undefined;
  };
  const cutsObjects = attempt(0, false) === undefined;
  let best = attempt(0, cutsObjects) as Json;
  for (let fits = 0, tooHigh = maxBytes * ITEM_WORTH; tooHigh - fits > 1 + fits * PRECISION; ) {
    const level = Math.floor((fits + tooHigh) / 2);
    const cut = attempt(level, cutsObjects);
    if (cut === undefined) tooHigh = level;
    else [fits, best] = [level, cut];
  }
  return best;
}

/** Whether a list's last item stands for those that were cut. */
export function isListMark(item: Json | undefined): item is string {
  return typeof item === "string" && /^\[… \d+ of \d+ items cut\]$/.test(item);
}

/** Cuts everything that is longer than one level. It gives up once `room` is spent, so a try costs no more than the limit. */
class Cutter {
  room: number;
  readonly #level: number;
  readonly #shortBytes: number;
  readonly #items: number;
  readonly #members: number;
  readonly #keys: Map<JsonObject, string[]>;

  constructor(level: number, cutsObjects: boolean, room: number, keys: Map<JsonObject, string[]>) {
    this.room = room;
    this.#level = level;
    this.#shortBytes = Math.max(Math.min(level, SHORT_BYTES), MARK_BYTES);
    this.#items = level === 0 ? 0 : 1 + Math.floor(Math.max(level - SHORT_BYTES, 0) / ITEM_WORTH);
    this.#members = cutsObjects ? Math.floor(level / KEY_WORTH) : Number.POSITIVE_INFINITY;
    this.#keys = keys;
  }

  cut(value: Json): Json {
    this.room--;
    if (typeof value === "string") {
      const isKept = this.#level > 0 ? value.length <= this.#level + MARK_BYTES : this.#isShort(value);
      const text = isKept ? value : withoutMiddle(value, this.#level);
      this.room -= text.length;
      return text;
    }
    if (Array.isArray(value)) return this.#cutList(value);
    return isObject(value) ? this.#cutObject(value) : value;
  }

  #cutList(list: Json[]): Json[] {
    const count = list.length <= this.#items || this.#isShort(list) ? list.length : this.#items;
    const kept: Json[] = [];
    while (kept.length < count && this.room >= 0) kept.push(this.cut(list[kept.length] as Json));
    if (count < list.length) kept.push(`[… ${list.length - count} of ${list.length} items cut]`);
    return kept;
  }

  #cutObject(object: JsonObject): JsonObject {
    const keys = this.#keysOf(object);
    const count = keys.length <= this.#members || this.#isShort(object) ? keys.length : this.#members;
    const kept: JsonObject = {};
    for (let index = 0; index < count && this.room >= 0; index++) {
      const key = keys[index] as string;
      this.room -= key.length;
      setOwn(kept, key, this.cut(object[key] as Json));
    }
    if (count < keys.length) kept["…"] = `[${keys.length - count} of ${keys.length} keys cut]`;
    return kept;
  }

  #isShort(whole: Json): boolean {
    let room = this.#shortBytes;
    // A quick count first, so that nothing long is ever written out.
    const mayFit = (value: Json): boolean => {
      room -= typeof value === "string" ? value.length : 1;
      if (room < 0) return false;
      if (Array.isArray(value)) return value.every(mayFit);
      return (
        !isObject(value) || this.#keysOf(value).every((key) => mayFit(key) && mayFit(value[key] as Json))
      );
    };
    return mayFit(whole) && Buffer.byteLength(JSON.stringify(whole)) <= this.#shortBytes;
  }

  #keysOf(object: JsonObject): string[] {
    const keys = this.#keys.get(object) ?? Object.keys(object);
    this.#keys.set(object, keys);
    return keys;
  }
}

function withoutMiddle(text: string, kept: number): string {
  const start = text.slice(0, Math.ceil(kept / 2));
  const end = text.slice(text.length - Math.floor(kept / 2));
  const [head, tail] = [
    /[\ud800-\udbff]/.test(start.slice(-1)) ? start.slice(0, -1) : start,
    end.replace(/^[\udc00-\udfff]/, ""),
  ];
  return `${head}[… ${text.length - head.length - tail.length} characters cut …]${tail}`;
}
