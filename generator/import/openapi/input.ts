import type { FieldBinding } from "../../../runtime/core/backend.js";
import { parseRequest, placeOf, type RequestLine } from "../../../runtime/core/http-binding.js";
import { isObject, type Json, type JsonObject, setOwn } from "../../../runtime/core/json.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { warning } from "../../diagnostics/finding.js";
import { unimportable } from "./description.js";
import type { Field } from "./fields.js";
import { isIdempotencyKey, KEY_FORM, keySourceOf } from "./idempotency-key.js";
import { listedValues } from "./merge.js";
import { type Operation, reads, requestOf } from "./operations.js";
import type { Schemas } from "./schemas.js";

export interface Input {
  schema: JsonObject;
  /** The contract's `backend.fields`. */
  bindings: JsonObject;
  /** The API is sent the gateway's idempotency key. */
  isKeyed: boolean;
  findings: Finding[];
}

/** Of two fields with one name, the one whose place comes first here keeps it. */
const PRECEDENCE = ["path", "body", "query", "whole-body", "header", "cookie"];

/** One flat input for all of a request's fields, and the way that each travels. */
export function inputOf(operation: Operation, fields: readonly Field[], schemas: Schemas): Input {
  const line = parseRequest(requestOf(operation));
  if (!line)
    throw unimportable(operation.at, `${operation.path} is not a valid path.`, "Correct its braces.");
  const properties: JsonObject = {};
  const required: string[] = [];
  const input: Input = { schema: { type: "object" }, bindings: {}, isKeyed: false, findings: [] };
  const siblings = fields.map(({ name }) => name);
  for (const [field, name] of nameFields(fields)) {
    const merged = schemas.merger.merge(field.schemas);
    const how: FieldBinding = { ...field.how };
    const [only, another] = listedValues(merged) ?? [];
    // A read that takes a key looks something up by it.
    if (!reads(operation) && isIdempotencyKey(field, merged)) {
      const source = keySourceOf(merged, field);
      if ("from" in source) {
        how.from = source.from;
        input.isKeyed = true;
      } else {
        input.findings.push(unfit(field, source.misfit));
        if (!field.required) continue;
      }
    } else if (field.required && field.in !== "body" && (only ?? null) !== null && another === undefined)
      how.value = only as Json;

    const binding = bindingOf(line, field, name, how);
    if (binding !== undefined) setOwn(input.bindings, name, binding);
    if (how.from || how.value !== undefined) continue;
    const schema = schemas.field(field.name, field.schemas, siblings);
    setOwn(properties, name, how.file ? asFile(schema, how.file) : schema);
    if (field.required) required.push(name);
  }
  if (required.length > 0) input.schema.required = required;
  if (Object.keys(properties).length > 0) input.schema.properties = properties;
  return input;
}

function nameFields(fields: readonly Field[]): [Field, string][] {
  const names = new Map<Field, string>();
  const taken = new Set(["__proto__"]);
  const own = new Set(fields.map(({ name }) => name));
  for (const field of fields.toSorted((a, b) => PRECEDENCE.indexOf(a.in) - PRECEDENCE.indexOf(b.in))) {
    const prefix = field.in === "whole-body" ? "request" : field.in;
    let { name } = field;
    while (taken.has(name) || (name !== field.name && own.has(name))) name = `${prefix}_${name}`;
    taken.add(name);
    names.set(field, name);
  }
  return fields.map((field) => [field, names.get(field) as string]);
}

/** Undefined for a field that travels in the default way. */
function bindingOf(line: RequestLine, field: Field, name: string, how: FieldBinding): Json | undefined {
  const renamed = name !== field.name && field.in !== "whole-body" && { name: field.name };
  const isPlaced = placeOf(line, name, { ...renamed }) === field.in;
  const more = { ...renamed, ...how } as JsonObject;
  if (Object.keys(more).length === 0) return isPlaced ? undefined : field.in;
  return isPlaced ? more : { in: field.in, ...more };
}

/** A file's limits are about its bytes, and its format says nothing of how a model writes them. */
function asFile(schema: JsonObject, kind: "text" | "base64"): JsonObject {
  const branches = [schema, ...(Array.isArray(schema.anyOf) ? schema.anyOf : [])].filter((one) =>
    isObject(one),
  ) as JsonObject[];
  const isList = branches.some(({ type }) => [type].flat().includes("array"));
  const note = `${isList ? "Each file's" : "The file's"} content${kind === "base64" ? " in base64" : ", as text"}.`;
  const description = [schema.description ?? [], note].flat().join(" ");
  return isList ? { type: "array", description, items: { type: "string" } } : { type: "string", description };
}

function unfit({ name, at, required }: Field, misfit: string): Finding {
  const outcome = required ? "the model must give it" : "it is not sent";
  const message = `\`${name}\` is an idempotency key, but it ${misfit}, and toolc's keys are ${KEY_FORM}. So ${outcome}.`;
  const remedy =
    "If the API takes such keys after all, bind the field with `from: idempotencyKey`, and add `resend: true`.";
  return warning("unfit-idempotency-key", at, message, remedy);
}
