import { convert } from "../../../arguments/convert.js";
import type { ArgumentForm, ArgumentLimits } from "../../../arguments/form.js";
import { namesOf } from "../../../arguments/malformed.js";
import { toJson, WEIGHT_PER_BYTE } from "../../../arguments/to-json.js";
import type { Json } from "../../../core/json.js";
import { decode } from "../../../values/decode.js";
import { encode } from "../../../values/encode.js";
import { parseJson } from "../../../values/parse-json.js";
import { knownValue } from "../../../values/sample.js";
import { withinTimeLimit } from "../../../values/time-limit.js";
import type { BundledCall } from "../../api/bundle.js";
import { checkArguments, formOf } from "../../tools/arguments.js";
import type { LoadedTool } from "../../tools/catalogue.js";
import type { Offer } from "../../tools/offers.js";
import { maskText } from "./mask-text.js";
import { maskValue } from "./mask-value.js";

type Masked = Pick<BundledCall, "arguments" | "tooLarge" | "approximate">;

/**
 * A call's arguments as text that gives nothing away, and the code that the original arguments earn by themselves.
 * Each mask is put to the real checks, and is kept only if it fares as the original does.
 */
export function maskCall(
  tool: LoadedTool | undefined,
  offer: Offer | undefined,
  raw: unknown,
  limits: ArgumentLimits,
): Masked & { code?: string } {
  const text = asText(raw, limits);
  const judge = (given: unknown): { code?: string; faults: string } => {
    const verdict = tool && offer && checkArguments(tool, offer, given, limits, () => {});
    return verdict && "error" in verdict
      ? { code: verdict.error.code, faults: String(verdict.faults) }
      : { faults: "" };
  };
  const { code, faults } = judge(raw);
  if (text === undefined || Buffer.byteLength(text) > limits.argumentBytes) return { tooLarge: true, code };
  const form = tool && offer && formOf(tool, offer);
  if (!form) return { arguments: maskText(text, new Set(), limits.argumentDepth), code };

  let approximate: string | undefined;
  for (const mask of masksOf(form, text, limits)) {
    const verdict = judge(mask);
    if (verdict.code !== code) continue;
    if (verdict.faults === faults && approximate === undefined) return { arguments: mask, code };
    approximate ??= mask;
  }
  if (approximate === undefined && code === undefined) {
    // The failure lies after the arguments, so any that pass will do.
    const standIn = onWire(form, knownValue(form.validator) ?? null);
    if (judge(standIn).code === undefined) approximate = standIn;
  }
  return approximate === undefined ? { code } : { arguments: approximate, approximate: true, code };
}

function* masksOf(form: ArgumentForm, text: string, { argumentDepth }: ArgumentLimits): Iterable<string> {
  const parsed = parseJson(text, argumentDepth);
  const decoded = parsed.fault ? undefined : decode(form.wire?.codec, parsed.value, argumentDepth);
  if (decoded?.faults.length === 0) {
    const mask = withinTimeLimit(form.version.input, text.length, () =>
      onWire(form, maskValue(form, convert(form.validator, decoded.value, argumentDepth))),
    );
    if (mask !== undefined) yield mask;
  }
  yield maskText(text, namesOf(form), argumentDepth);
}

function onWire({ wire, validator }: ArgumentForm, value: Json): string {
  return JSON.stringify(encode(wire?.codec, validator, value));
}

/** Undefined if they are too large. What is no JSON value becomes a text that is refused for the same reason. */
function asText(raw: unknown, { argumentBytes, argumentDepth }: ArgumentLimits): string | undefined {
  if (typeof raw === "string") return raw.trim() === "" ? "{}" : raw;
  const maxWeight = argumentBytes * WEIGHT_PER_BYTE;
  const { value, faults, weight } = toJson(raw === undefined ? {} : raw, {
    maxWeight,
    maxDepth: argumentDepth,
    serialise: false,
  });
  if (weight > maxWeight) return undefined;
  if (faults.some(({ reason }) => reason === "too-deep")) return "[".repeat(argumentDepth + 1);
  return faults.length > 0 ? "?" : JSON.stringify(value);
}
