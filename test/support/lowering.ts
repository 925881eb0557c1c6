import { isDeepStrictEqual } from "node:util";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { toStrictJsonSchema } from "openai/lib/transform";
import { DIALECTS } from "../../generator/lower/dialects.js";
import { lowerTool } from "../../generator/lower/lower-tool.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { decode } from "../../runtime/values/decode.js";
import { applyDefaults } from "../../runtime/values/defaults.js";
import { encode } from "../../runtime/values/encode.js";
import { seededRandom } from "../../runtime/values/random.js";
import { sampleValue } from "../../runtime/values/sample.js";
import { faultsOfTool, isRiskyForClaude } from "./dialect-checker.js";

// Stock ajv judges what is shown, so that the product's own validators are not their own witness.
const ajv = new Ajv2020({
  strict: false,
  validateSchema: false,
  ownProperties: true,
  multipleOfPrecision: 6,
  code: { optimize: false, regExp: Object.assign(lenientRegExp, { code: "lenientRegExp" }) },
});
addFormats(ajv);
const compiled = new Map();

function lenientRegExp(source) {
  try {
    return new RegExp(source, "u");
  } catch {
    return new RegExp(source);
  }
}

export function fitsShown(schema, value) {
  const key = JSON.stringify(schema, (name, part) =>
    name === "description" && typeof part === "string" ? undefined : part,
  );
  if (!compiled.has(key)) compiled.set(key, ajv.compile(JSON.parse(key)));
  return compiled.get(key)(value);
}

export const wireOf = (contract, provider) => lowerTool(contract, DIALECTS[provider], () => 1).wire;

export function samplesOf(document, count, seed = 1) {
  const random = seededRandom(seed);
  const sizeOf = (index) => ["minimal", "full"][index] ?? "random";
  return Array.from({ length: count }, (_, index) =>
    sampleValue(validatorFor(document), random, sizeOf(index)),
  ).filter((value) => value !== undefined);
}

/** Everything that is wrong with a contract's lowering, for every provider, on these valid inputs. */
export function loweringFaults(contract, values) {
  const validator = validatorFor(contract.input);
  const faults = [];
  for (const provider of PROVIDERS) {
    const wire = wireOf(contract, provider);
    const fault = (what, value) =>
      faults.push(`${contract.name}, ${provider}: ${what} ${JSON.stringify(value) ?? ""}`);
    for (const refusal of faultsOfTool(provider, wire)) fault(refusal);
    const mayBeStrict = provider !== "anthropic" || !isRiskyForClaude(wire.schema);
    if ((wire.strict !== false) !== mayBeStrict) fault(`strict is ${wire.strict}`);
    if (
      provider === "openai" &&
      !isDeepStrictEqual(toStrictJsonSchema(structuredClone(wire.schema)), wire.schema)
    ) {
      fault("changed by toStrictJsonSchema");
    }
    for (const value of values) {
      const sent = JSON.parse(JSON.stringify(encode(wire.codec, validator, value)));
      if (!fitsShown(wire.schema, sent)) fault("does not fit what is shown", sent);
      const decoded = decode(wire.codec, sent, 100);
      // A null whose default is null travels as an absent field, so the executor's view is what must agree.
      const same =
        isDeepStrictEqual(decoded.value, value) ||
        (validator.accepts(decoded.value) &&
          isDeepStrictEqual(applyDefaults(validator, decoded.value), applyDefaults(validator, value)));
      if (!same || decoded.faults.length + decoded.unquoted.length > 0)
        fault("does not come back", [value, decoded]);
    }
  }
  return faults;
}
