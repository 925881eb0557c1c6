import { dialectFor } from "../../generator/lower/dialects.js";
import { lowerTool } from "../../generator/lower/lower-tool.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { formatOf, isHeaderValue, parseRequest, placeOf } from "../../runtime/core/http-binding.js";
import { losesList } from "../../runtime/http/styles.js";
import { encode } from "../../runtime/values/encode.js";
import { seededRandom } from "../../runtime/values/random.js";
import { sampleValue } from "../../runtime/values/sample.js";

const SEED = Number(process.env.TOOLC_SEED ?? 1);
const TRIES = 40;

/** Draws a tool's arguments, in the form that its listed schema asks for. The same tool always gets the same ones. */
export function samplerOf(contract) {
  const validator = validatorFor(contract.input);
  const { codec } = lowerTool(contract, dialectFor("mcp"), () => 1).wire;
  const random = seededRandom(
    [...contract.name].reduce((hash, char) => (hash * 31 + char.charCodeAt(0)) | 0, SEED),
  );
  const { request, contentType = "", fields = {} } = contract.policy.backend;
  const line = parseRequest(request);

  // A schema does not say that a file is base64, that a path has no empty step, or that a header is one line.
  const sendable = ([name, value]) => {
    const each = (change) => [name, Array.isArray(value) ? value.map(change) : change(value)];
    if (fields[name]?.file === "base64") return each((text) => Buffer.from(text).toString("base64"));
    const place = placeOf(line, name, fields[name] ?? {});
    if (place === "path") return each((part) => (part === "" ? "a" : part));
    return place === "header" ? each((part) => (isHeaderValue(String(part)) ? part : "a")) : [name, value];
  };
  // Nor does it say that a write refuses an empty list outside JSON.
  const isRefused = ([name, value]) => {
    const place = placeOf(line, name, fields[name] ?? {});
    const isPaired = place === "query" || (place === "body" && formatOf(contentType) !== "json");
    return (
      contract.policy.idempotency.class !== "read_only" && isPaired && losesList(fields[name] ?? {}, value)
    );
  };
  return (size) => {
    for (let tries = 0; tries < TRIES; tries++) {
      const drawn = sampleValue(validator, random, size === "minimal" && tries > TRIES / 2 ? "random" : size);
      if (drawn === undefined) break;
      const input = Object.fromEntries(Object.entries(drawn).map(sendable));
      if (validator.accepts(input) && !Object.entries(input).some(isRefused))
        return encode(codec, validator, input);
    }
    throw new Error(`No ${size} input was found for ${contract.name}.`);
  };
}
