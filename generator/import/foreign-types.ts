import { childOf, getOwn, type Json } from "../../runtime/core/json.js";
import { hasFormat } from "../../runtime/values/formats.js";
import { readPlain } from "../load/build-value.js";
import { isKnownFormat } from "../schema/keywords.js";
import { asText } from "./as-text.js";
import type { Keywords } from "./tool-list.js";

/** The names in lists that are made from function signatures, and the numbers of Gemini's `Type`. */
const TYPE_NAMES: [type: string, names: RegExp][] = [
  ["string", /^(str|text|char|date|datetime|date-time|uuid|1)$/],
  ["number", /^(float\d*|double|f32|f64|(big)?decimal|2)$/],
  ["integer", /^(u?int\d*|[iu](8|16|32|64|size)|long|short|bigint(eger)?|3)$/],
  ["boolean", /^(bool|4)$/],
  ["array", /^(list|arraylist|tuple|set|5)$/],
  ["object", /^(dict|dictionary|map|hashmap|6)$/],
  ["null", /^(none|nonetype|nil|7)$/],
];
const NO_TYPE = new Set(["any", "type_unspecified", "0"]);

const FORMAT_NAMES: Record<string, string> = {
  base64: "byte",
  guid: "uuid",
  ...Object.fromEntries([1, 3, 4, 5, 6, 7, 8].map((version) => [`uuid${version}`, "uuid"])),
};
const MACHINE_NUMBER = /^(?:(u?)int(\d*)|float\d+|decimal)$/;
/** The bounds of a wider integer lie beyond what an argument can hold exactly. */
const WIDEST_BOUNDED = 32;

export function types(keywords: Keywords): void {
  // Every integer is a number too, so none would fit exactly one of the two.
  const choice = keywords.get("oneOf");
  const chosen = Array.isArray(choice?.value) ? choice.value.map((branch) => childOf(branch, "type")) : [];
  if (choice && chosen.includes("integer") && chosen.includes("number") && !keywords.has("anyOf")) {
    keywords.delete("oneOf");
    keywords.set("anyOf", choice);
  }

  const type = keywords.get("type");
  if (!type) return;
  const names = [type.value].flat().map(typeName);
  const members = keywords.get("enum");
  if (Array.isArray(members?.value) && members.value.length > 0) {
    // Gemini writes the members of a numeric enum as text.
    if (names.every((name) => name === "integer" || name === "number")) {
      const numbers = members.value.map((member) =>
        typeof member === "string" ? readPlain(member) : member,
      );
      if (numbers.every((member) => typeof member === "number")) members.value = numbers;
    }
    // A nullable enum often has null in only one of the two lists.
    if (members.value.includes(null)) names.push("null");
    else if (names.includes("null")) members.value = [...members.value, null];
  }
  const distinct = [...new Set(names)];
  if (distinct.some((name) => NO_TYPE.has(name))) keywords.delete("type");
  else type.value = distinct.length === 1 ? (distinct[0] as string) : distinct;
}

export function typeName(written: Json): string {
  const name = asText(written).toLowerCase();
  return TYPE_NAMES.find(([, names]) => names.test(name))?.[0] ?? name;
}

export function formats(keywords: Keywords): void {
  const format = keywords.get("format");
  if (typeof format?.value !== "string") return;
  const name = format.value;
  if (name === "time" || name === "date-time") {
    // Python and .NET give these formats to times without an offset too.
    const samples = ["default", "examples"].flatMap((keyword) => keywords.get(keyword)?.value ?? []);
    const isLocal = (sample: Json): boolean =>
      typeof sample === "string" && !hasFormat(name, sample) && hasFormat(`iso-${name}`, sample);
    if (samples.some(isLocal)) format.value = `iso-${name}`;
  }
  if (isKnownFormat(name)) return;
  const number = MACHINE_NUMBER.exec(name);
  const known = getOwn(FORMAT_NAMES, name);
  if (known) format.value = known;
  // Gemini marks an enum with a format, and Zod says in a pattern all that a format of its own means.
  else if (number || name === "enum" || keywords.has("pattern")) keywords.delete("format");

  if (!number || ![keywords.get("type")?.value].flat().includes("integer")) return;
  const [unsigned, bits] = [number[1] === "u", Number(number[2])];
  const bound = (keyword: string, value: number): void => {
    if (!keywords.has(keyword)) keywords.set(keyword, { value, at: format.at });
  };
  if (unsigned) bound("minimum", 0);
  if (!(bits > 0 && bits <= WIDEST_BOUNDED)) return;
  bound("minimum", -(2 ** (bits - 1)));
  bound("maximum", 2 ** (unsigned ? bits : bits - 1) - 1);
}
