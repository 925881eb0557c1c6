import { FIELD_STYLES, type FieldBinding } from "../../../runtime/core/backend.js";
import {
  type FieldPlace,
  formatOf,
  isTransportHeader,
  PLACEHOLDER,
  takesBody,
} from "../../../runtime/core/http-binding.js";
import { childOf, getOwn, isObject, type JsonObject } from "../../../runtime/core/json.js";
import type { Origin } from "../../../runtime/core/schema.js";
import { KEYWORDS } from "../../schema/keywords.js";
import type { Located } from "../tool-list.js";
import { type Body, fileKind } from "./body.js";
import { member, members, textAt } from "./description.js";
import { type Merged, said, typeOf } from "./merge.js";
import { type Operation, type Parameter, requestOf } from "./operations.js";
import type { Schemas } from "./schemas.js";
import { type Credentials, repeatsCredential } from "./security.js";

/** One value of a request. */
export interface Field {
  /** What the API calls it. */
  name: string;
  in: FieldPlace;
  required: boolean;
  schemas: Located[];
  how: FieldBinding;
  at: Origin;
}

const PLACES: Record<string, FieldPlace | undefined> = {
  path: "path",
  query: "query",
  header: "header",
  cookie: "cookie",
  formData: "body",
};
const COLLECTION_STYLES = new Map<string, FieldBinding["style"]>([
  ["ssv", "spaceDelimited"],
  ["pipes", "pipeDelimited"],
  ["tsv", "tabDelimited"],
]);
/** OpenAPI says to ignore these as parameters. */
const DESCRIBED_ELSEWHERE = /^(accept|accept-encoding|content-type|authorization)$/i;
/** A body that says no more than these can stand beside the parameters, field by field. */
const OF_PLAIN_OBJECT = new Set(["type", "additionalProperties", "unevaluatedProperties"]);

export function parameterFields(
  operation: Operation,
  credentials: Credentials | undefined,
  schemas: Schemas,
): Field[] {
  const placeholders = new Set(
    Array.from(requestOf(operation).matchAll(PLACEHOLDER), ([, name]) => name as string),
  );
  const fields = operation.parameters.flatMap((parameter): Field[] => {
    const { name, required, at } = parameter;
    const place =
      parameter.in === "formData" && !takesBody(operation.method) ? "query" : getOwn(PLACES, parameter.in);
    if (!place || name === "" || repeatsCredential(parameter, credentials)) return [];
    if (place === "header" && (DESCRIBED_ELSEWHERE.test(name) || isTransportHeader(name))) return [];
    // A query that is written in the path fills its own parameters.
    const isInPath =
      (place === "path" || (place === "query" && operation.path.includes(`={${name}}`))) &&
      placeholders.delete(name);
    if (place === "path" && !isInPath) return [];
    const [media] = members(member(parameter, "content"));
    const own = schemasOf(parameter, media?.[1]);
    const merged = schemas.merger.merge(own);
    const how = media
      ? { ...(formatOf(media[0]) === "json" && { style: "json" as const }) }
      : styleOf(parameter, place, merged);
    const file = textAt(parameter, "type") === "file" && { file: "base64" as const };
    return [
      {
        name,
        in: isInPath ? "path" : place,
        required: required || isInPath,
        schemas: own,
        how: { ...how, ...file },
        at,
      },
    ];
  });
  const { at } = operation;
  const undeclared = [...placeholders].map(
    (name): Field => ({
      name,
      in: "path",
      required: true,
      schemas: [{ value: { type: "string" }, at }],
      how: {},
      at,
    }),
  );
  return [...undeclared, ...fields];
}

/** The fields of a body that is a plain object, and otherwise one field for all of it. */
export function bodyFields(body: Body, operation: Operation, schemas: Schemas): Field[] {
  const { schema, contentType, description, encoding } = body;
  if (operation.parameters.some((parameter) => parameter.in === "formData") && !schema) return [];
  const { merger } = schemas;
  const at = (schema ?? operation).at;
  const merged = merger.merge(schema ? [schema] : []);
  const format = formatOf(contentType);
  const note: Located[] = description ? [{ value: { description }, at }] : [];
  // Many descriptions never say `required: true` of a body, though they require fields of it.
  const branches = schemas.unions
    .of(merged)
    .flat()
    .map((branch) => merger.merge(branch.schemas));
  const isNeeded = (shape: Merged): boolean => shape.required.size > 0 || typeOf(shape) === "array";
  const asksFields = isNeeded(merged) || (branches.length > 0 && branches.every(isNeeded));
  const mayLack =
    operation.method === "DELETE" || said(merged, "nullable") === true || merged.keywords.has("default");
  const required = body.required ?? (!mayLack && (asksFields || format === "other"));
  const whole = (own: Located[], how: FieldBinding = {}): Field[] => [
    { name: "body", in: "whole-body", required, schemas: [...own, ...note], how, at },
  ];
  if (format === "other" || isFile(merged)) {
    const isText = typeOf(merged) === "string" && !isFile(merged);
    if (isText && schema) return whole([schema]);
    return whole([{ value: { type: "string", description: `The body, of the type ${contentType}.` }, at }], {
      file: fileKind(contentType),
    });
  }
  const fields = [...new Set([...merged.fields.keys(), ...merged.required])].flatMap((name): Field[] => {
    const own = merged.fields.get(name) ?? [];
    if (schemas.hides(own)) return [];
    const how =
      format === "json" ? {} : encodingOf(member(encoding, name), merger.merge(own), format, schemas);
    return [
      {
        name,
        in: "body",
        required: required && merged.required.has(name),
        schemas: own,
        how,
        at: own[0]?.at ?? at,
      },
    ];
  });
  // Only a field of its own can be a file.
  if (fields.some(({ how }) => how.file)) return fields;
  return isPlainObject(merged, schemas) && (required || merged.required.size === 0)
    ? fields
    : whole(schema ? [schema] : []);
}

function isPlainObject(merged: Merged, { unions }: Schemas): boolean {
  const isSaid = (name: string): boolean =>
    OF_PLAIN_OBJECT.has(name) || (KEYWORDS.get(name)?.about ?? "note") === "note";
  return (
    !merged.fault &&
    typeOf(merged) === "object" &&
    (merged.fields.size > 0 || merged.parts.some(({ value }) => value.additionalProperties === false)) &&
    merged.others.length === 0 &&
    merged.unions.length === 0 &&
    [...merged.keywords.keys()].every(isSaid) &&
    unions.subtypesOf(merged).length === 0
  );
}

function isFile(merged: Merged): boolean {
  const isRaw = merged.keywords.has("contentMediaType") && !merged.keywords.has("contentEncoding");
  return (
    isRaw ||
    typeOf(merged) === "file" ||
    [said(merged, "format"), said(merged, "contentEncoding")].includes("binary")
  );
}

function encodingOf(
  encoding: Located | undefined,
  field: Merged,
  format: string,
  { merger, unions }: Schemas,
): FieldBinding {
  const holdsFile = (merged: Merged): boolean =>
    isFile(merged) || (merged.items.length > 0 && isFile(merger.merge(merged.items)));
  const shapes = [
    field,
    ...unions
      .of(field)
      .flat()
      .map(({ schemas }) => merger.merge(schemas)),
  ];
  const contentType = textAt(encoding, "contentType");
  const how: FieldBinding = { ...(contentType && format === "multipart" && { contentType }) };
  if (format === "multipart" && shapes.some(holdsFile)) return { ...how, file: fileKind(contentType) };
  if (encoding && (member(encoding, "style") || member(encoding, "explode")))
    return { ...how, ...styleOf(encoding, "body", field) };
  // With no style, a structure in a form travels as JSON.
  const isJson = contentType ? formatOf(contentType) === "json" : typeOf(field) === "object";
  return format === "form" && isJson ? { style: "json" } : how;
}

/** What a parameter says of itself counts for more than what its schema says. Swagger has no schema apart. */
function schemasOf(parameter: Parameter, media: Located | undefined): Located[] {
  const { at } = parameter;
  const {
    description,
    deprecated,
    example,
    required: _required,
    examples: _examples,
    ...rest
  } = parameter.value as JsonObject;
  const notes = Object.entries({ description, deprecated, example }).filter(([, value]) => value);
  const schema = member(media ?? parameter, "schema") ?? {
    value: rest.type === undefined ? { type: "string" } : rest,
    at,
  };
  // A parameter cannot carry null: it is left out.
  return [schema, { value: { ...Object.fromEntries(notes), nullable: false } as JsonObject, at }];
}

/** Leaves out what is the default in its place, and what makes no difference to a single value. */
function styleOf(written: Located, place: FieldPlace, merged: Merged): FieldBinding {
  const type = typeOf(merged);
  const usual = place === "path" || place === "header" ? "simple" : "form";
  const isSwagger = isObject(written.value) && written.value.type === "array";
  const collection = textAt(written, "collectionFormat");
  const style =
    (isSwagger
      ? COLLECTION_STYLES.get(collection)
      : FIELD_STYLES.find((known) => known === textAt(written, "style"))) ?? usual;
  const explode = isSwagger ? collection === "multi" : childOf(written.value, "explode");
  const isSingle = type !== undefined && type !== "array" && type !== "object";
  if (isSingle) return style === "label" || style === "matrix" ? { style } : {};
  const isUsual = typeof explode !== "boolean" || explode === (style === "form") || style === "deepObject";
  return { ...(style !== usual && { style }), ...(!isUsual && { explode }) };
}
