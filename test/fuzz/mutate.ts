import { setOwn } from "../../runtime/core/json.js";

export const KEYS = [
  ...["a", "b", "", " ", "a.b", "a[0]", "*", '"', "\\", "名", "\ud800", "0", "-1", "length"],
  ...["__proto__", "constructor", "prototype", "toString", "valueOf", "toJSON", "then"],
  ...["key", "value", "kind", "type", "other_keys", "item_1", "index", "id", "name", "text", "bytes", "data"],
];

const SCALARS = [
  ...[null, true, false, 0, 1, -1, 2.5, 1e21, 2 ** 32, 2 ** 53, 1e-7],
  ...["null", "true", "1", "1.0", "1e999", "9007199254740993", "{}", "[]", "{", '"x"', "\0", "😀"],
  ...['{"a":1,"a":2}', '{"__proto__":{"polluted":1}}', '[{"key":"__proto__","value":{}}]'],
];

const TOKENS = [
  ...'{}[],:"\\ \n\t-+.eE019/\0\u00a0\ufeff\ud83d',
  ...["\\u", "\\u0061", "\\ud800", '\\"', "null", "true", "NaN", "1e999", "1e-999", "9007199254740993"],
  ...['"a":1,', '"\\u0061":2,', '"__proto__":{"polluted":1},', "[[[[[[[[", "0.12345678901234567890"],
];

export const several = (random, most, make) => Array.from({ length: random.integer(0, most) }, make);

export function anyJson(random, depth = 3) {
  const kind = random.integer(0, depth > 0 ? 4 : 1);
  if (kind < 2) return random.pick(kind === 0 ? SCALARS : KEYS);
  const part = () => anyJson(random, depth - 1);
  if (kind === 2) return several(random, 3, part);
  return Object.fromEntries(several(random, 3, () => [random.pick(KEYS), part()]));
}

/** One to three cuts, insertions and repeats. */
export function mutateText(random, original, tokens = TOKENS) {
  let text = original;
  for (let edits = random.integer(1, 3); edits > 0; edits--) {
    const start = random.integer(0, text.length);
    const end = start + random.integer(0, random.chance(0.7) ? 1 : 16);
    const middle = random.pick([
      "",
      random.pick(tokens),
      random.pick(tokens),
      text.slice(start, end).repeat(2),
    ]);
    text = text.slice(0, start) + middle + text.slice(end);
  }
  return text;
}

/** A copy with one part changed. `other` makes what is put in. */
export function mutateValue(random, value, other = () => anyJson(random, 2)) {
  if (typeof value !== "object" || value === null || random.chance(0.08)) {
    if (random.chance(0.15)) return JSON.stringify(value) ?? null;
    return typeof value === "string" && random.chance(0.4) ? mutateText(random, value) : other();
  }
  const copy = Array.isArray(value) ? [...value] : { ...value };
  const keys = Object.keys(copy);
  const key = random.pick(keys);
  if (key !== undefined && random.chance(0.75)) setOwn(copy, key, mutateValue(random, value[key], other));
  else if (Array.isArray(copy)) {
    const added = several(random, 2, () => (key !== undefined && random.chance(0.5) ? value[key] : other()));
    copy.splice(random.integer(0, copy.length), random.integer(0, 1), ...added);
  } else if (random.chance(0.4)) delete copy[key];
  else setOwn(copy, random.pick(KEYS), other());
  return copy;
}

/** Every value in a value, itself included. */
export const partsOf = (value) =>
  typeof value === "object" && value !== null ? [value, ...Object.values(value).flatMap(partsOf)] : [value];

/** Whether it holds only JSON's own values, with the prototypes that they are born with. */
export const isPlain = (value) =>
  partsOf(value).every((part) =>
    typeof part === "object" && part !== null
      ? Object.getPrototypeOf(part) === (Array.isArray(part) ? Array.prototype : Object.prototype)
      : part === null || typeof part === "string" || typeof part === "boolean" || Number.isFinite(part),
  );
