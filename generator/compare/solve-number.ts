import { isMultiple, readDecimal } from "../../runtime/values/decimal.js";
import type { Answer, Facts } from "./facts.js";

const MAX_CANDIDATES = 400;
/** Where any number will do, rounder ones are tried first. */
const STEPS = [1, 0.5, 0.1, 0.01, 0.001, 1e-4, 1e-6, 1e-9, 1e-12];

export function solveNumber(facts: Facts): Answer {
  const low = Math.max(...facts.met("above").map(({ bound }) => bound));
  const high = Math.min(...facts.unmet("above").map(({ bound }) => bound));
  if (low >= high) return low === high && facts.allow(low) ? { value: low } : "none";

  const divisors = facts.met("multiple").map(({ divisor }) => divisor);
  const tries = facts.unmet("among").reduce((sum, { values }) => sum + values.size, MAX_CANDIDATES);
  for (const steps of divisors.length > 0 ? [divisors] : STEPS.map((step) => [step])) {
    const answer = amongMultiples(facts, steps, [low, high], tries);
    if (typeof answer === "object" || (answer === "none" && divisors.length > 0)) return answer;
  }
  // Far from zero, or between close bounds, a step is lost in rounding.
  const value = [low / 2 + high / 2, low * 2, high * 2, low / 2, high / 2]
    .filter(Number.isFinite)
    .find(facts.allow);
  return value === undefined ? "unknown" : { value };
}

/** Walks the common multiples between the bounds, outwards from 1, in exact decimal arithmetic. */
function amongMultiples(facts: Facts, divisors: number[], bounds: [number, number], tries: number): Answer {
  const decimals = [1, ...divisors, ...bounds.filter(Number.isFinite)].map((one) => readDecimal(String(one)));
  const unit = Math.min(...decimals.map(({ exponent }) => exponent));
  const scaled = (value: number): bigint => {
    const { digits, exponent } = readDecimal(String(value));
    return BigInt(value < 0 ? `-${digits}` : digits) * 10n ** BigInt(exponent - unit);
  };
  const step = divisors.map(scaled).reduce((a, b) => (a / greatestDivisor(a, b)) * b);
  const numberAt = (index: bigint): number => Number(`${index * step}e${unit}`);
  const isExact = Number.isFinite(numberAt(1n)) && scaled(numberAt(1n)) === step;
  if (isExact && facts.unmet("multiple").some(({ divisor }) => isMultiple(divisor, numberAt(1n))))
    return "none";

  // Division rounds towards zero, so these may lie one step outside the bounds, but never inside them by more.
  const [first, last] = bounds.map((bound) => (Number.isFinite(bound) ? scaled(bound) / step : undefined));
  const start = first !== undefined && first > 1n ? first : last !== undefined && last < 1n ? last : 1n;
  for (let distance = 0n; distance < tries; distance++) {
    const indexes = [start + distance, start - distance - 1n].filter(
      (index) => index >= (first ?? index) && index <= (last ?? index),
    );
    if (indexes.length === 0) return "none";
    const value = indexes.map(numberAt).filter(Number.isFinite).find(facts.allow);
    if (value !== undefined) return { value };
  }
  return "unknown";
}

function greatestDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? a : greatestDivisor(b, a % b);
}
