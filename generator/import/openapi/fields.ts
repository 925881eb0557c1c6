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
import type { Located } from "../tool-list.js";
import { isUpload } from "./body.js";
import { member, members, textAt } from "./description.js";
import { type Merged, typeOf } from "./merge.js";
import { type Operation, requestOf } from "./operations.js";
import type { Parameter } from "./path-template.js";
import type { Schemas } from "./schemas.js";
import { type Credentials, repeatsCredential } from "./security.js";

/** One value of a request. */
export interface Field {
  /** What the API calls it. */
  name: string;
  in: FieldPlace;
  required: boolean;
  schemas: Located[];
  /** What each branch of the body's union says of it, besides. One of them must hold. */
  alternatives?: Located[][];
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
    const isFile = parameter.in === "formData" && isUpload(schemas.merger.description, parameter);
    return [
      {
        name,
        in: isInPath ? "path" : place,
        required: required || isInPath,
        schemas: own,
        how: isFile ? { file: "base64" } : how,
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
export function styleOf(written: Located, place: FieldPlace, merged: Merged): FieldBinding {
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
