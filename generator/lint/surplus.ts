import { childOf, isObject, type Json } from "../../runtime/core/json.js";
import { tokensIn } from "./cost.js";

/** The tokens that are enough to describe a tool, and a field. */
const AMPLE = { tool: 300, field: 100 };
/** Anything shorter costs no more than a reference to it. */
const SHORTEST_REPEAT = 80;
const DEFINITIONS = ["$defs", "definitions"];

/** The tokens of a definition that could go with no field or value lost, by what they are. */
export function surplusIn(description: Json | undefined, schema: Json | undefined): [string, number][] {
  const unused = new Map(
    DEFINITIONS.flatMap((key) => {
      const all = childOf(schema, key);
      return Object.entries(isObject(all) ? all : {}).map(([name, value]) => [`#/${key}/${name}`, value]);
    }),
  );
  const seen = new Set<string>();
  let long = Math.max(0, tokensIn(description) - AMPLE.tool);
  let repeated = 0;
  const pending: [string, Json][] = Object.entries(isObject(schema) ? schema : {}).filter(
    ([key]) => !DEFINITIONS.includes(key),
  );
  for (const [key, value] of pending) {
    if (key === "$ref" && typeof value === "string") {
      const name = value.split("/", 3).join("/");
      if (unused.has(name)) pending.push([name, unused.get(name) as Json]);
      unused.delete(name);
      continue;
    }
    const text = JSON.stringify(value);
    if (text.length < SHORTEST_REPEAT && !text.includes("$ref")) continue;
    if (seen.has(text)) repeated += text.length < SHORTEST_REPEAT ? 0 : tokensIn(value);
    else if (typeof value === "string")
      long += key === "description" ? Math.max(0, tokensIn(value) - AMPLE.field) : 0;
    else for (const entry of Object.entries(value ?? {})) pending.push(entry as [string, Json]);
    seen.add(text);
  }
  return [
    ["long descriptions", long],
    ["repeated text and schemas", repeated],
    [
      "definitions that nothing refers to",
      [...unused.values()].reduce<number>((sum, value) => sum + tokensIn(value), 0),
    ],
  ];
}
