import type { Change } from "../core/contract.js";
import type { Place } from "../core/json.js";
import type { ToolVersion } from "../core/tool.js";
import { isWithin, stepsOf } from "../values/path.js";

/** The place in this version's input that holds what the version before it had at `before`. */
export function placeAfter(version: ToolVersion, before: Place): Place {
  let place = before;
  for (const change of inputChanges(version)) {
    if (change.step === "rename") {
      place = move(place, change.from, change.to) ?? place;
    } else if (change.step === "convert" && isWithin(place, stepsOf(change.field))) {
      // The user's function may put a part of its field anywhere in that field.
      place = place.slice(0, stepsOf(change.field).length);
    }
  }
  return place;
}

/** Where an old call had what the newest input has at `place`, and whether a step rewrote the value. */
export function placeBefore(
  later: readonly ToolVersion[],
  newest: Place,
): { place: Place; rewritten: boolean } {
  let place = newest;
  let rewritten = false;
  for (const change of later.flatMap(inputChanges).reverse()) {
    if (change.step === "rename") {
      place = move(place, change.to, change.from) ?? place;
    } else if (change.step !== "narrow" && isWithin(place, stepsOf(change.field))) {
      place = place.slice(0, stepsOf(change.field).length);
      rewritten = true;
    }
  }
  return { place, rewritten };
}

function inputChanges(version: ToolVersion): Change[] {
  return (version.changes ?? []).filter((change) => change.in === "input");
}

function move(place: Place, from: string, to: string): Place | undefined {
  const source = stepsOf(from);
  if (!isWithin(place, source)) return undefined;
  const chosen = place.filter((_, index) => typeof source[index] === "string");
  const start = stepsOf(to).map((step) => (typeof step === "object" ? step.key : (chosen.shift() ?? 0)));
  return [...start, ...place.slice(source.length)];
}
