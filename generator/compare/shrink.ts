import { isObject, type Json } from "../../runtime/core/json.js";

const MAX_TRIES = 400;

/** Takes away keys, items and characters for as long as the value still shows the fault. */
export function shrink(value: Json, shows: (value: Json) => boolean): Json {
  let smallest = value;
  let tries = 0;
  for (let previous: Json | undefined; previous !== smallest; ) {
    previous = smallest;
    for (const candidate of smallerThan(previous)) {
      if (++tries > MAX_TRIES) return smallest;
      if (!shows(candidate)) continue;
      smallest = candidate;
      break;
    }
  }
  return smallest;
}

function* smallerThan(value: Json): Generator<Json> {
  if (typeof value === "string" && [...value].length > 1) yield "a";
  if (typeof value === "number" && Math.abs(value) > 1) yield 1;
  if (Array.isArray(value)) {
    for (const index of value.keys()) yield value.toSpliced(index, 1);
    for (const [index, item] of value.entries())
      for (const smaller of smallerThan(item)) yield value.with(index, smaller);
  } else if (isObject(value)) {
    const entries = Object.entries(value);
    for (const index of entries.keys()) yield Object.fromEntries(entries.toSpliced(index, 1));
    for (const [key, child] of entries)
      for (const smaller of smallerThan(child)) yield { ...value, [key]: smaller };
  }
}
