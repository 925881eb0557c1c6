import type { Origin, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { alternatives, children, schemaOfKey } from "../../runtime/values/schema-tree.js";
import { isListOfTypes } from "../../runtime/values/to-json-schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error } from "../diagnostics/finding.js";

type Fault = [message: string, remedy: string];

const OUT_OF_REACH: Fault = [
  "x-mcp-header must be on a field that is reached through `properties` alone.",
  "Move it out of any list, map, union or recursive schema, or remove it.",
];
const WRONG_TYPE: Fault = [
  "x-mcp-header must be on a field of one type: string, integer or boolean.",
  "Give the field one of those types, and make it optional in place of null.",
];
const SENSITIVE: Fault = [
  "x-mcp-header would show a sensitive value to every proxy on the way.",
  "Remove x-mcp-header from this field.",
];

/** Checks each `x-mcp-header` of an input as MCP will list it. Clients leave out a tool that breaks these rules. */
export function checkHeaders(document: SchemaDocument, top: Origin): Finding[] {
  const findings: Finding[] = [];
  const taken = new Set<string>();

  const faultOf = (schema: Schema, header: string, isSensitive: boolean): Fault | undefined => {
    const isInteger = schema.kind === "number" && schema.integer;
    if (schema.kind !== "string" && schema.kind !== "boolean" && !isInteger) return WRONG_TYPE;
    if (isSensitive) return SENSITIVE;
    if (taken.has(header.toLowerCase()))
      return [`Two fields have the header ${header}.`, "Give each its own name. Letter case does not count."];
    taken.add(header.toLowerCase());
    return undefined;
  };

  const report = ({ origin = top }: Schema, fault: Fault): void => {
    findings.push(error("invalid-keyword", below(origin, "x-mcp-header"), ...fault));
  };

  const visit = (schema: Schema, isInReach: boolean, inSensitive: boolean): void => {
    const { header } = schema;
    const isSensitive = inSensitive || schema.sensitive === true;
    const fault = header && (isInReach ? faultOf(schema, header, isSensitive) : OUT_OF_REACH);
    if (fault) report(schema, fault);
    const reached = new Set(isInReach ? partsInReach(schema) : []);
    for (const child of children(schema)) visit(child, reached.has(child), isSensitive);
  };

  // The root is listed as one object, which keeps a field as it is only if every form agrees on it.
  const { root, definitions = {} } = document;
  const forms = alternatives(document, root).filter((form) => form.kind === "object");
  const seen = new Set<string>();
  for (const whole of new Set([root, ...forms])) if (whole.header) report(whole, OUT_OF_REACH);
  for (const form of forms) {
    const fields = new Set(form.properties.map(({ schema }) => schema));
    for (const child of children(form)) if (!fields.has(child)) visit(child, false, false);
    for (const { name, schema } of form.properties) {
      const variants = forms.flatMap((other) => schemaOfKey(other, name) ?? []);
      const isShared = variants.every((other) => other === schema || contentOf(other) === contentOf(schema));
      if (!isShared || !seen.has(name)) visit(schema, isShared, Boolean(root.sensitive ?? form.sensitive));
      seen.add(name);
    }
  }
  for (const definition of Object.values(definitions)) visit(definition, false, false);
  return findings;
}

function contentOf(schema: Schema): string {
  return JSON.stringify(schema, (key, value) => (key === "check" || key === "origin" ? undefined : value));
}

function partsInReach(schema: Schema): Schema[] {
  if (schema.kind === "object") return schema.properties.map((property) => property.schema);
  if (schema.kind !== "union" || !isListOfTypes(schema)) return [];
  return schema.branches.filter(({ kind }) => kind === "object");
}
