import type { FieldBinding } from "../../../runtime/core/backend.js";
import { defaultPlace, parseRequest, placeOf, type RequestLine } from "../../../runtime/core/http-binding.js";
import { isObject, type Json, type JsonObject, setOwn } from "../../../runtime/core/json.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { warning } from "../../diagnostics/finding.js";
import type { BodyFields } from "./body-fields.js";
import { unimportable } from "./description.js";
import type { Field } from "./fields.js";
import { KEY_FORM, type Key, keyOf, keySourceOf } from "./idempotency-key.js";
import { listedValues } from "./merge.js";
import { type Operation, requestOf } from "./operations.js";
import type { Schemas } from "./schemas.js";
import { allowDigits } from "./wide-integers.js";

export interface Input {
  schema: JsonObject;
  /** The contract's `backend.fields`. */
  bindings: JsonObject;
  /** The field in which the API is sent the gateway's idempotency key. */
  key?: Key;
  findings: Finding[];
}

/** Of two fields with one name, the one whose place comes first here keeps it. */
const PRECEDENCE = ["path", "body", "query", "whole-body", "header", "cookie"];

/** One flat input for all of a request's fields, and the way that each travels. */
export function inputOf(
  operation: Operation,
  parameters: readonly Field[],
  body: BodyFields,
  isJson: boolean,
  schemas: Schemas,
): Input {
  const fields = [...parameters, ...body.fields];
  const line = parseRequest(requestOf(operation));
  if (!line)
    throw unimportable(operation.at, `${operation.path} is not a valid path.`, "Correct its braces.");
  const properties: JsonObject = {};
  const required: string[] = [];
  const input: Input = { schema: { type: "object" }, bindings: {}, findings: [] };
  const siblings = fields.map(({ name }) => name);
  const key = keyOf(operation, fields, schemas.merger);
  const inBody = new Map<string, string>();
  for (const [field, name] of nameFields(fields)) {
    const merged = schemas.merger.merge(field.schemas);
    const how: FieldBinding = { ...field.how };
    const [only, another] = listedValues(merged) ?? [];
    if (field === key?.field) {
      const source = keySourceOf(merged, field);
      if ("from" in source) {
        how.from = source.from;
        input.key = key;
      } else {
        input.findings.push(unfit(field, source.misfit));
        if (!field.required) continue;
      }
    } else if (field.required && field.in !== "body" && (only ?? null) !== null && another === undefined)
      how.value = only as Json;

    const binding = bindingOf(line, field, name, how);
    if (binding !== undefined) setOwn(input.bindings, name, binding);
    if (how.from || how.value !== undefined) continue;
    const isText = how.style !== "json" && field.in !== "whole-body" && !(field.in === "body" && isJson);
    const forms = (field.alternatives ?? [[]]).map((alternative) => {
      const all = [...field.schemas, ...alternative];
      const form = schemas.field(field.name, all, siblings);
      if (isText) allowDigits(field.name, form, schemas.merger.merge(all), schemas.merger);
      return form;
    });
    const schema = anyOf(forms);
    if (field.in === "body") inBody.set(field.name, name);
    setOwn(properties, name, how.file ? asFile(schema, how.file) : schema);
    if (field.required) required.push(name);
  }
  if (required.length > 0) input.schema.required = required;
  if (Object.keys(properties).length > 0) input.schema.properties = properties;
  Object.assign(input.schema, conditionsOf(body, inBody));
  if (body.others?.length && defaultPlace(line) === "body")
    input.schema.additionalProperties = schemas.schema(body.others);
  return input;
}

function anyOf(forms: readonly JsonObject[]): JsonObject {
  const distinct = [...new Map(forms.map((form) => [JSON.stringify(form), form])).values()];
  return distinct.length === 1 ? (distinct[0] as JsonObject) : { anyOf: distinct };
}

/** Which of a body's fields need each other. `names` has the input's name for each that the model gives. */
function conditionsOf({ together = [], choices = [] }: BodyFields, names: Map<string, string>): JsonObject {
  const named = (fields: string[]): string[] => fields.flatMap((field) => names.get(field) ?? []);
  const needs = [...names.values()]
    .map((name): [string, string[]] => [name, named(together).filter((other) => other !== name)])
    .filter(([, others]) => others.length > 0);
  const unions = choices
    .map((branches) => branches.map(named))
    .filter((branches) => branches.every((required) => required.length > 0))
    .map((branches) => anyOf(branches.map((required) => ({ required }))));
  return {
    ...(needs.length > 0 && { dependentRequired: Object.fromEntries(needs) }),
    ...(unions.length > 0 && { allOf: unions }),
  };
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
