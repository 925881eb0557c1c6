import { childOf, type Json, type Place } from "../../core/json.js";
import { jsonEqual } from "../../values/canonical.js";
import { withPart } from "./slots.js";

const MAX_TRIES = 200;

type Step = [place: Place, part: Json | undefined];
type Steps = (value: Json, known: Json | undefined, place: Place) => Iterable<Step>;

function childrenOf(value: Json | undefined): (string | number)[] {
  if (Array.isArray(value)) return [...value.keys()];
  return typeof value === "object" && value !== null ? Object.keys(value) : [];
}

/** Takes back the changes that the fault does not need. */
function* undone(value: Json, known: Json | undefined, place: Place): Iterable<Step> {
  for (const key of childrenOf(value)) {
    const [part, original] = [childOf(value, key) as Json, childOf(known, key)];
    if (original === undefined || jsonEqual(part, original)) continue;
    yield [[...place, key], original];
    yield* undone(part, original, [...place, key]);
  }
}

/** Takes away fields, items and characters. A known-good text or number stays, since it may be an id. */
function* reduced(value: Json, known: Json | undefined, place: Place): Iterable<Step> {
  if (value === known) return;
  // A piece of a path or a command may mean far more than the whole: `../x` holds `..`.
  if (typeof value === "string" && (/[./]/.test(value) || (known && value.includes(String(known))))) return;
  if (typeof value === "number" && Math.abs(value) > 1) yield [place, Math.trunc(value / 2)];
  if (typeof value === "string" || Array.isArray(value)) {
    const items: Json[] = [...value];
    for (let size = Math.ceil(items.length / 2); size > 0; size = Math.floor(size / 2)) {
      // Each try sets up a world, so a long value is only cut coarsely.
      for (let start = 0; start < items.length && items.length / size <= 8; start += size) {
        const rest = items.toSpliced(start, size);
        yield [place, typeof value === "string" ? rest.join("") : rest];
      }
    }
  }
  for (const key of childrenOf(value)) {
    if (typeof key === "string") yield [[...place, key], undefined];
    yield* reduced(childOf(value, key) as Json, childOf(known, key), [...place, key]);
  }
}

/** The smallest allowed input found that still shows the fault, and as much like the `known` good one as it can be. */
export async function shrink(
  input: Json,
  known: Json,
  allows: (input: Json) => boolean,
  shows: (input: Json) => Promise<boolean>,
): Promise<Json> {
  let smallest = input;
  let tries = 0;
  const advance = async (steps: Steps): Promise<boolean> => {
    for (const [place, part] of steps(smallest, known, [])) {
      const candidate = withPart(smallest, place, part);
      if (!allows(candidate) || ++tries > MAX_TRIES || !(await shows(candidate))) continue;
      smallest = candidate;
      return true;
    }
    return false;
  };
  for (const steps of [undone, reduced]) while (await advance(steps));
  return smallest;
}
