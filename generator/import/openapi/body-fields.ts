import type { FieldBinding } from "../../../runtime/core/backend.js";
import { formatOf } from "../../../runtime/core/http-binding.js";
import type { JsonObject } from "../../../runtime/core/json.js";
import { KEYWORDS } from "../../schema/keywords.js";
import type { Located } from "../tool-list.js";
import { type Body, fileKind } from "./body.js";
import { member, members, textAt } from "./description.js";
import { type Field, styleOf } from "./fields.js";
import { type Merged, said, typeOf } from "./merge.js";
import type { Operation } from "./operations.js";
import type { Schemas } from "./schemas.js";
import { type Branch, isPresenceRule } from "./unions.js";

export interface BodyFields {
  fields: Field[];
  /** An optional body's required fields: any other field needs these. */
  together?: string[];
  /** For each of the body's unions, the fields that each branch requires. */
  choices?: string[][][];
  /** What the keys that it does not list may hold. */
  others?: Located[];
}

/** A body that says no more than these can stand beside the parameters, field by field. */
const OF_PLAIN_OBJECT = new Set(["type", "additionalProperties", "unevaluatedProperties"]);

/** The fields of a body that is a plain object or gives them an encoding, and otherwise one field for all of it. */
export function bodyFields(body: Body, operation: Operation, schemas: Schemas): BodyFields {
  const { schema, contentType, description, encoding } = body;
  if (operation.parameters.some((parameter) => parameter.in === "formData") && !schema) return { fields: [] };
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
  const whole = (own: Located[], how: FieldBinding = {}): BodyFields => ({
    fields: [{ name: "body", in: "whole-body", required, schemas: [...own, ...note], how, at }],
  });
  if (format === "other" || isFile(merged)) {
    const isText = typeOf(merged) === "string" && !isFile(merged);
    if (isText && schema) return whole([schema]);
    return whole([{ value: { type: "string", description: `The body, of the type ${contentType}.` }, at }], {
      file: fileKind(contentType),
    });
  }
  const variants = format === "json" ? [] : variantsOf(merged, schemas);
  const names = [merged, ...variants].flatMap((shape) => [...shape.fields.keys(), ...shape.required]);
  const fields = [...new Set(names)].flatMap((name): Field[] => {
    const own = merged.fields.get(name) ?? [];
    const alternatives = variants.flatMap(({ fields }) => (fields.has(name) ? [fields.get(name) ?? []] : []));
    const all = [...own, ...alternatives.flat()];
    if (schemas.hides(all)) return [];
    const how =
      format === "json" ? {} : encodingOf(member(encoding, name), merger.merge(all), format, schemas);
    return [
      {
        name,
        in: "body",
        required: required && merged.required.has(name),
        schemas: own,
        ...(alternatives.length > 0 && { alternatives }),
        how,
        at: all[0]?.at ?? at,
      },
    ];
  });
  // Only a field of its own can be a file, or have a style.
  const isEncoded = fields.some(
    ({ name, how }) => how.file || (member(encoding, name) && Object.keys(how).length > 0),
  );
  const isPlain =
    isPlainObject(merged, schemas) && (required || merged.required.size === 0 || format !== "json");
  if (!isEncoded && !isPlain) return whole(schema ? [schema] : []);
  const others = [...merged.others, ...(unevaluatedOf(merged) ?? [])];
  if (!required) return { fields, others, together: [...merged.required] };
  const unions = [
    ...schemas.unions.of(merged).map((union) => union.map(withTag)),
    ...merged.unions
      .filter(({ list }) => isPresenceRule(list))
      .map(({ list }) => members(list).map(([, branch]) => [branch])),
  ];
  return {
    fields,
    others,
    choices: unions.map((union) => union.map((one) => [...merger.merge(one).required])),
  };
}

/** Each branch and subtype that a body may be, at any depth of unions. */
function variantsOf(merged: Merged, { merger, unions }: Schemas): Merged[] {
  const found = new Map([[merged, merged]]);
  for (const shape of found.keys())
    for (const branch of [...unions.of(shape).flat(), ...unions.subtypesOf(shape)])
      found.set(merger.merge(branch.schemas), merger.merge(withTag(branch)));
  return [...found.values()].slice(1);
}

/** A branch's schemas, and one that says what its discriminator asks. */
function withTag({ schemas, tag }: Branch): Located[] {
  if (!tag) return schemas;
  const properties: JsonObject = { [tag.name]: tag.values ? { enum: tag.values } : {} };
  return [...schemas, { value: { required: [tag.name], properties }, at: (schemas[0] as Located).at }];
}

function unevaluatedOf({ keywords }: Merged): Located[] | undefined {
  const held = keywords.get("unevaluatedProperties");
  return held?.value ? [held] : undefined;
}

function isPlainObject(merged: Merged, { unions }: Schemas): boolean {
  const isSaid = (name: string): boolean =>
    OF_PLAIN_OBJECT.has(name) || (KEYWORDS.get(name)?.about ?? "note") === "note";
  return (
    !merged.fault &&
    typeOf(merged) === "object" &&
    (merged.fields.size > 0 || merged.parts.some(({ value }) => value.additionalProperties === false)) &&
    merged.others.length === 0 &&
    !unevaluatedOf(merged) &&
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
