import type { JsonObject } from "../../../runtime/core/json.js";
import type { SchemaDocument } from "../../../runtime/core/schema.js";
import { type Abridged, Abridger } from "./abridge.js";

/** The share of the size past which fewer steps are not worth the time that it takes to find them. */
const NEAR_ENOUGH = 0.97;

const abridgers = new WeakMap<SchemaDocument, Abridger>();

/** What is measured of a lowered input. */
interface Sized {
  schema: JsonObject;
  notes: string[];
  /** Set where it is too large for strict mode. */
  excess?: unknown;
}

export interface Target<Lowered> {
  hasOpenObjects: boolean;
  /** Without an argument, lowers the input as it is. With one, it also writes shared parts once. */
  lower(abridged?: Abridged): Lowered;
}

/**
 * Lowers an input with as few steps as make it fit, or else with all of them. It folds only what is still too
 * large with the least prose, and then gives back the prose that there is room for.
 */
export function compact<Lowered extends Sized>(
  input: SchemaDocument,
  maxBytes: number | undefined,
  { hasOpenObjects, lower }: Target<Lowered>,
): Lowered {
  const whole = lower();
  if (maxBytes === undefined) return whole;
  const fits = (lowered: Sized): boolean => !lowered.excess && bytesOf(lowered) <= maxBytes;
  if (fits(whole)) return whole;

  const abridger = abridgers.get(input) ?? new Abridger(input);
  abridgers.set(input, abridger);
  const after = (cuts: number, folds: number): Lowered =>
    lower(abridger.abridge(cuts, folds, hasOpenObjects));
  const { cuts, folds } = abridger.steps;

  let best = after(cuts.length, folds.length);
  if (!fits(best)) return best;
  /** Halves the range, so that a large input is lowered a few times and not once for each field. */
  const fewest = (enough: number, attempt: (count: number) => Lowered): number => {
    let [tooFew, most] = [-1, enough];
    while (most - tooFew > 1) {
      // None is tried first: it is often enough, and a few steps can cost bytes by making equal parts differ.
      const count = tooFew < 0 ? 0 : (tooFew + most) >> 1;
      const lowered = attempt(count);
      if (fits(lowered)) [best, most] = [lowered, count];
      else tooFew = count;
      if (bytesOf(best) > maxBytes * NEAR_ENOUGH) break;
    }
    return most;
  };
  const folded = fewest(folds.length, (count) => after(cuts.length, count));
  fewest(cuts.length, (count) => after(count, folded));
  return best;
}

function bytesOf({ schema, notes }: Sized): number {
  return Buffer.byteLength(JSON.stringify([schema, ...notes]));
}
