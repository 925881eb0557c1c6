import { type Json, type JsonObject, jsonType } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { typeOfFormat } from "../../runtime/values/formats.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { onKey, warning } from "../diagnostics/finding.js";
import { KEYWORDS, TYPE_NAMES } from "./keywords.js";

const TYPED = ["number", "string", "array", "object"];
/** The lower and upper bound of each type. */
const BOUNDS = new Map([
  ["number", ["minimum", "maximum"]],
  ["string", ["minLength", "maxLength"]],
  ["array", ["minItems", "maxItems"]],
  ["object", ["minProperties", "maxProperties"]],
]);
const LOWER_BOUNDS = new Map([...BOUNDS.values()].map(([lower, upper]) => [upper, lower]));

/** Warns of a well-formed keyword that refuses everything, or that the standard ignores where it stands. */
export function checkEffect(name: string, schema: JsonObject, at: Origin): Finding | undefined {
  const reason = contradiction(name, schema);
  if (reason)
    return warning("unsatisfiable-schema", at, `No value fits: ${reason}.`, "Correct it, or remove it.");
  const idle = (why: string, remedy: string): Finding =>
    onKey(warning("ineffective-keyword", at, `${name} has no effect ${why}.`, remedy));
  if ((name === "then" || name === "else") && !("if" in schema))
    return idle("without an if beside it", "Add the if, or remove this.");

  // `format: int64` on a string is a common way to say that it holds digits.
  const isTextFormat = name === "format" && typeOfFormat(String(schema.format)) === "string";
  const about = isTextFormat ? "string" : (KEYWORDS.get(name)?.about ?? "");
  const types = typesOf(schema);
  if (!TYPED.includes(about) || !types || types.includes(about)) return undefined;
  const side = [...BOUNDS.values()].find((pair) => pair.includes(name))?.indexOf(name) ?? -1;
  const meant = BOUNDS.get(types[0] as string)?.[side];
  const otherwise = types.includes("array")
    ? "Move it under items, or remove it."
    : "Correct the type, or remove this.";
  return idle(
    `on the type ${[schema.type].flat().join(" or ")}: it is for ${about}s`,
    meant ? `Did you mean \`${meant}\`? If not: ${otherwise.toLowerCase()}` : otherwise,
  );
}

/** Why no value fits, where the schema's own keywords show it. An optional field would vanish without a word. */
function contradiction(name: string, schema: JsonObject): string | undefined {
  const value = schema[name] as Json;
  if (name === "enum" && Array.isArray(value) && value.length === 0) return "this enum is empty";
  if (name === "const" && typesOf(schema)?.includes(jsonType(value)) === false)
    return "this const is not of the type beside it";
  const lower = LOWER_BOUNDS.get(name);
  const least = lower && schema[lower];
  return typeof least === "number" && least > (value as number) ? `${name} is below ${lower}` : undefined;
}

/** The schema's own types, if they are well written. */
function typesOf({ type }: JsonObject): string[] | undefined {
  const names = [type].flat();
  if (names.length === 0 || !names.every((name) => TYPE_NAMES.some((known) => known === name)))
    return undefined;
  return names.map((name) => (name === "integer" ? "number" : (name as string)));
}
