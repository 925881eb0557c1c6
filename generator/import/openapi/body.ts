import type { FieldBinding } from "../../../runtime/core/backend.js";
import { essenceOf, formatOf, takesBody } from "../../../runtime/core/http-binding.js";
import { childOf } from "../../../runtime/core/json.js";
import { asText } from "../as-text.js";
import type { Located } from "../tool-list.js";
import { type Description, member, members, textAt, unimportable } from "./description.js";
import type { Operation } from "./operations.js";

const JSON_TYPE = "application/json";
const FORM_TYPE = "application/x-www-form-urlencoded";
const PREFERRED = ["json", "form", "multipart", "other"];

export interface Body {
  contentType: string;
  /** Absent for Swagger's forms, whose fields are parameters, and for a body that is not described. */
  schema: Located | undefined;
  /** Undefined where the description does not say. */
  required: boolean | undefined;
  description: string;
  encoding: Located | undefined;
  /** The same body as multipart, where another type was chosen. */
  multipart?: Body;
}

/** Whether one of Swagger's form parameters is a file, or a list of them. */
export function isUpload(description: Description, parameter: Located): boolean {
  return [parameter, description.follow(member(parameter, "items"))].some(
    (one) => textAt(one, "type") === "file" || textAt(one, "format") === "binary",
  );
}

/** The body that an operation declares, whether or not its method can have one. */
export function declaredBody(operation: Operation): Located | undefined {
  return member(operation, "requestBody") ?? operation.parameters.find((one) => one.in === "body");
}

/** An operation's body, in the one of its media types that carries values best. */
export function bodyOf(description: Description, root: Located, operation: Operation): Body | undefined {
  const [parameter, second] = operation.parameters.filter((one) => one.in === "body");
  const written = description.follow(declaredBody(operation));
  const required = childOf(written?.value, "required") as boolean | undefined;
  if (!takesBody(operation.method)) {
    if (!written || required !== true) return undefined;
    const message = `It needs a body, which a ${operation.method} request cannot have.`;
    throw unimportable(written.at, message, "Write its contract and its executor by hand.");
  }
  if (second)
    throw unimportable(second.at, "It has two body parameters.", "Make them the fields of one body.");
  const consumed = members(member(operation, "consumes") ?? member(root, "consumes")).map(([, { value }]) =>
    asText(value),
  );
  const common = { required, description: textAt(written, "description"), encoding: undefined };
  if (parameter)
    return { ...common, contentType: best(consumed) ?? JSON_TYPE, schema: member(parameter, "schema") };
  const form = operation.parameters.filter((one) => one.in === "formData");
  if (form.length > 0) {
    const isMultipart =
      form.some((one) => isUpload(description, one)) ||
      (consumed.some((type) => formatOf(type) === "multipart") && !consumed.includes(FORM_TYPE));
    return { ...common, contentType: isMultipart ? "multipart/form-data" : FORM_TYPE, schema: undefined };
  }
  const content = member(written, "content");
  const type = best(members(content).map(([name]) => name));
  if (type === undefined) return undefined;
  const media = member(content, type);
  const schema = member(media, "schema");
  // A range over a structure is how Spring and ASP.NET say JSON.
  const isJsonRange =
    /^(\*|application)\/\*/.test(type) && !/^(string|file)$/.test(textAt(schema, "type")) && schema;
  const [otherType, other] =
    members(content).find(([name]) => name !== type && formatOf(name) === "multipart") ?? [];
  return {
    ...common,
    ...(otherType && { multipart: { ...common, contentType: otherType, schema: member(other, "schema") } }),
    contentType: isJsonRange ? JSON_TYPE : type,
    schema,
    encoding: member(media, "encoding"),
  };
}

/** JSON before forms, and plain JSON before its kinds. */
export function best(types: readonly string[]): string | undefined {
  const rank = (type: string): number =>
    PREFERRED.indexOf(formatOf(type)) * 2 + Number(essenceOf(type) !== JSON_TYPE);
  // Some converters write an empty type where there is no body.
  return types.filter((type) => type.trim() !== "").sort((a, b) => rank(a) - rank(b))[0];
}

/** Whether a model can write content of this type as it is. */
export function fileKind(contentType: string): NonNullable<FieldBinding["file"]> {
  return /^text\/|[/+-](json|xml|yaml|csv|ndjson|jsonl)$/.test(essenceOf(contentType)) ? "text" : "base64";
}
