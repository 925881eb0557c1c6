import { isObject, type Json, type JsonObject } from "../../../runtime/core/json.js";
import { KEYWORDS } from "../../schema/keywords.js";
import { asText } from "../as-text.js";

/** Calls `change` on a listed schema and on each schema in it. */
function forEachListed(root: Json | undefined, change: (schema: JsonObject) => void): void {
  const pending = [root];
  while (pending.length > 0) {
    const schema = pending.pop();
    if (Array.isArray(schema)) for (const item of schema) pending.push(item);
    if (!isObject(schema)) continue;
    change(schema);
    for (const [name, held] of Object.entries(schema)) {
      const holds = name === "$defs" || name === "definitions" ? "schema-map" : KEYWORDS.get(name)?.holds;
      if (holds === "schema" || holds === "schemas") pending.push(held);
      if (holds === "schema-map" && isObject(held)) pending.push(Object.values(held));
    }
  }
}

/**
 * Makes an output schema take what the server's own client would. There, objects are open, and many clients
 * check no format, so that servers send such values as a `date-time` without an offset.
 */
export function openOutput(output: Json | undefined): void {
  forEachListed(output, (schema) => {
    delete schema.format;
    if (isObject(schema.properties) && !("unevaluatedProperties" in schema))
      schema.additionalProperties ??= true;
  });
}

/**
 * The gateway sends a contract's defaults, and a client does not. An update that is sent a field which the model
 * left out would overwrite it, so a write's defaults are only described, and the server applies them.
 */
export function describeDefaults(input: Json | undefined): void {
  forEachListed(input, (schema) => {
    const { default: value, description } = schema;
    if (value === undefined) return;
    delete schema.default;
    if (value === null) return;
    // An example too shows that the format is meant loosely.
    if (schema.format) schema.examples ??= [value];
    const said = typeof description === "string" ? description.trim() : "";
    if (/default/i.test(said) && said.includes(asText(value))) return;
    schema.description = `${said.replace(/(?<=[^.!?])$/, ".")} Default: ${JSON.stringify(value)}.`.trim();
  });
}
