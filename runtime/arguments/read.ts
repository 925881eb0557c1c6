import type { Json } from "../core/json.js";
import { isMcpForm } from "../core/mcp.js";
import { type Decoded, decode } from "../values/decode.js";
import { applyDefaults } from "../values/defaults.js";
import { type JsonFault, parseJson } from "../values/parse-json.js";
import { limitFor, withinTimeLimit } from "../values/time-limit.js";
import { convert, convertedPlaces } from "./convert.js";
import { explain } from "./explain.js";
import type { ArgumentFailure } from "./failure.js";
import type { ArgumentForm, ArgumentLimits, ReadArguments } from "./form.js";
import { roundedPlaces } from "./large-numbers.js";
import { badText, badValue, generalWirePath, tooDeep, tooLarge, tooSlow } from "./malformed.js";
import { generalPath } from "./places.js";
import { CHARACTER_WEIGHT, type JsonCopy, toJson, WEIGHT_PER_BYTE } from "./to-json.js";
import { ModelView } from "./view.js";

export type Reading = ReadArguments | { failure: ArgumentFailure };

/** The most UTF-8 bytes that one unit of a string's length takes. */
const BYTES_PER_UNIT = 3;

/** Turns a call's arguments, JSON text or a value of any kind, into a checked input or the reasons why not. */
export function readArguments(form: ArgumentForm, raw: unknown, limits: ArgumentLimits): Reading {
  if (typeof raw === "string") return readText(form, raw, limits);
  return readValue(form, raw === undefined ? {} : raw, limits);
}

function readText(form: ArgumentForm, text: string, limits: ArgumentLimits): Reading {
  const { argumentBytes, argumentDepth } = limits;
  if (text.length * BYTES_PER_UNIT > argumentBytes && Buffer.byteLength(text) > argumentBytes) {
    return { failure: tooLarge(limits) };
  }
  const parsed = parseJson(text, argumentDepth);
  if (!parsed.fault) {
    const measures = {
      characters: text.length,
      weight: text.length * CHARACTER_WEIGHT,
      hasLargeNumber: false,
    };
    return check(form, parsed.value, measures, limits);
  }
  if (text.trim() === "") return readValue(form, {}, limits);
  return { failure: adviseOnNumber(form, text, parsed.fault, limits) ?? badText(form, parsed.fault, limits) };
}

/** Which field holds a number that is too long shows only in the whole value. That rounded value never runs. */
function adviseOnNumber(
  form: ArgumentForm,
  text: string,
  fault: JsonFault,
  limits: ArgumentLimits,
): ArgumentFailure | undefined {
  if (fault.reason !== "unsafe-number") return undefined;
  let rounded: unknown;
  try {
    rounded = JSON.parse(text);
  } catch {
    return undefined;
  }
  const reading = readValue(form, rounded, limits);
  const isNamed = "failure" in reading && reading.failure.faults.some((kind) => kind.endsWith(fault.reason));
  return isNamed ? reading.failure : undefined;
}

function readValue(form: ArgumentForm, raw: unknown, limits: ArgumentLimits): Reading {
  const { argumentBytes } = limits;
  const copy = copyOf(raw, limits);
  const { value, faults, weight } = copy;
  if (weight > argumentBytes * WEIGHT_PER_BYTE) return { failure: tooLarge(limits) };
  if (faults.length > 0) return { failure: badValue(form, faults, limits) };
  if (weight > argumentBytes && Buffer.byteLength(JSON.stringify(value)) > argumentBytes) {
    return { failure: tooLarge(limits) };
  }
  return check(form, value, copy, limits);
}

function copyOf(value: unknown, { argumentBytes, argumentDepth }: ArgumentLimits): JsonCopy {
  return toJson(value, {
    maxWeight: argumentBytes * WEIGHT_PER_BYTE,
    maxDepth: argumentDepth,
    serialise: false,
  });
}

function check(
  form: ArgumentForm,
  sent: Json,
  { characters, weight, hasLargeNumber }: Omit<JsonCopy, "value" | "faults">,
  limits: ArgumentLimits,
): Reading {
  const reading = withinTimeLimit(
    form.validator.document,
    characters,
    () => validate(form, sent, hasLargeNumber, limits),
    limitFor(weight / CHARACTER_WEIGHT, limits.patternMs),
  );
  return reading ?? { failure: tooSlow() };
}

function validate(form: ArgumentForm, sent: Json, mayBeRounded: boolean, limits: ArgumentLimits): Reading {
  const decoded = decode(form.wire?.codec, sent, limits.argumentDepth);
  const isPlain = !mayBeRounded && decoded.faults.length === 0 && decoded.unquoted.length === 0;
  if (!isPlain || !form.validator.accepts(decoded.value))
    return reread(form, sent, decoded, mayBeRounded, limits);
  return { input: applyDefaults(form.validator, decoded.value), sent };
}

function reread(
  form: ArgumentForm,
  sent: Json,
  decoded: Decoded,
  mayBeRounded: boolean,
  limits: ArgumentLimits,
): Reading {
  const { validator } = form;
  const rounded = mayBeRounded ? roundedPlaces(validator.document, decoded.value) : [];
  // Many MCP clients write null for each option that the model left out, and no feedback can change that.
  const converted = convert(validator, decoded.value, limits.argumentDepth, isMcpForm(form.wire));
  // Text inside text may add up to any depth, and equal texts have become one shared object.
  const { value, faults, weight } = copyOf(converted, limits);
  if (faults.length > 0) return { failure: tooDeep(limits) };
  if (weight > limits.argumentBytes * WEIGHT_PER_BYTE) return { failure: tooLarge(limits) };
  if (decoded.faults.length > 0 || rounded.length > 0 || !validator.accepts(value)) {
    return {
      failure: explain(new ModelView(form, sent, value, limits.argumentDepth), decoded.faults, rounded),
    };
  }
  const paths = new Set([
    ...decoded.unquoted.map((place) => generalWirePath(form, place)),
    ...convertedPlaces(decoded.value, converted).map((place) => generalPath(validator.document, place)),
  ]);
  return { input: applyDefaults(validator, value), sent, ...(paths.size > 0 && { converted: [...paths] }) };
}
