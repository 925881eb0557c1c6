import type { Binding, FieldBinding } from "../../runtime/core/backend.js";
import {
  defaultPlace,
  type FieldPlace,
  fieldOf,
  formatOf,
  headerNameFault,
  isHeaderValue,
  isToken,
  METHODS,
  parseRequest,
  placeOf,
  type RequestLine,
  takesBody,
} from "../../runtime/core/http-binding.js";
import { getOwn, type Place } from "../../runtime/core/json.js";
import type { ObjectSchema, SchemaDocument } from "../../runtime/core/schema.js";
import { objectsAt } from "../../runtime/values/schema-path.js";
import { isAlwaysPresent, propertyOf } from "../../runtime/values/schema-tree.js";
import { suggest } from "../diagnostics/finding.js";

/** Reports a mistake at a place under `backend`. */
export type Report = (place: Place, message: string, remedy: string) => void;

/** A field of the input or of the binding, with its defaults filled in. */
interface Field extends FieldBinding {
  field: string;
  name: string;
  in: FieldPlace;
  /** Where a mistake about it is shown. */
  at: Place;
}

const DELIMITED = ["spaceDelimited", "pipeDelimited", "tabDelimited", "json"];
/** Where names go with the values, `form` and `simple` come to the same unless they explode. */
const IN_PAIRS = ["form", "simple", "deepObject", ...DELIMITED];
const STYLES: Record<FieldPlace, string[]> = {
  path: ["simple", "label", "matrix", ...DELIMITED],
  header: ["simple", ...DELIMITED],
  query: IN_PAIRS,
  cookie: IN_PAIRS,
  body: IN_PAIRS,
  "whole-body": IN_PAIRS,
};

/** Checks an HTTP binding against the input, and adds what the runtime cannot tell without that. */
export function readRequest(written: Binding, input: SchemaDocument, report: Report): Binding {
  if (written.tool !== undefined)
    report(["tool"], "`tool` is for an MCP server, and `request` for an HTTP API.", "Keep one of them.");
  const line = parseRequest(written.request as string);
  if (!line) {
    const remedy = `Write one of ${METHODS.join(", ")}, then a path from \`/\` with fields in braces and no \`#\`, such as \`GET /orders/{id}\`. The host is in toolc.yaml.`;
    report(["request"], "`request` is not a method and a path.", remedy);
    return written;
  }
  const objects = objectsAt(input, []);
  const declared = objects.flatMap(({ properties }) => properties.map(({ name }) => name));
  const names = new Set([...declared, ...Object.keys(written.fields ?? {})]);
  const binding = withRenamedPlaceholders(written, line, names);
  const fields = [...names].map((field): Field => {
    const how = getOwn(binding.fields ?? {}, field);
    const at = how ? ["fields", field] : ["request"];
    return { ...how, field, name: how?.name ?? field, in: placeOf(line, field, how), at };
  });

  checkMediaTypes(binding, fields, report);
  checkPath(binding, line, fields, objects, report);
  checkNames(line, fields, report);
  checkBody(binding, line, fields, report);

  const isOpen = objects.some(({ additional, patterns }) => additional ?? patterns);
  const places = new Set([...fields.map((field) => field.in), isOpen && defaultPlace(line)]);
  const hasBodyFields = places.has("body") && !places.has("whole-body");
  return hasBodyFields ? { ...binding, contentType: binding.contentType ?? "application/json" } : binding;
}

/** A placeholder may have the backend's name for a field, if no field has that name. */
function withRenamedPlaceholders(binding: Binding, line: RequestLine, names: Set<string>): Binding {
  if (!binding.fields) return binding;
  const entries = Object.entries(binding.fields).map(([field, how]) => {
    const isInPath = how.name !== undefined && line.placeholders.includes(how.name) && !names.has(how.name);
    return [field, isInPath ? { in: "path", ...how } : how];
  });
  return { ...binding, fields: Object.fromEntries(entries) };
}

function checkMediaTypes({ contentType, accept }: Binding, fields: Field[], report: Report): void {
  const types: [Place, string | undefined][] = [
    [["contentType"], contentType],
    [["accept"], accept],
    ...fields.map((field): [Place, string | undefined] => [[...field.at, "contentType"], field.contentType]),
  ];
  for (const [place, type] of types) {
    if (type !== undefined && !(/^[^\s/]+\/[^\s/]/.test(type) && isHeaderValue(type)))
      report(place, `\`${place.at(-1)}\` is not a media type.`, "Write one such as application/json.");
  }
}

function checkPath(
  binding: Binding,
  line: RequestLine,
  fields: Field[],
  objects: ObjectSchema[],
  report: Report,
): void {
  const used = new Map(
    line.placeholders.map((placeholder) => [fieldOf(placeholder, binding.fields), placeholder]),
  );
  for (const [name, placeholder] of used) {
    const field = fields.find(({ field }) => field === name);
    const isCertain = (object: ObjectSchema): boolean => {
      const property = propertyOf(object, name);
      return property !== undefined && isAlwaysPresent(property);
    };
    if (!field) {
      const remedy = suggest(
        name,
        fields.map(({ field }) => field),
        "Add it to `input`, or to `fields` with a `from`.",
      );
      report(["request"], `No field fills \`{${placeholder}}\`.`, remedy);
    } else if (field.in !== "path")
      report(
        field.at,
        `\`{${placeholder}}\` needs \`${name}\`, which goes to the ${field.in}.`,
        "Remove its `in`.",
      );
    else if (field.from === undefined && field.value === undefined && !objects.every(isCertain))
      report(
        ["request"],
        `\`{${placeholder}}\` needs \`${name}\`, which is optional.`,
        "Make it required, or give it a default.",
      );
  }
  for (const { field, name, at } of fields.filter((one) => one.in === "path" && !used.has(one.field)))
    report(
      at,
      `\`${field}\` goes to the path, which has no place for it.`,
      `Add \`{${name}}\` to \`request\`, or change its \`in\`.`,
    );
}

function checkNames(line: RequestLine, fields: Field[], report: Report): void {
  const taken = new Map(
    [...new URLSearchParams(line.query).keys()].map((key) => [`query ${key}`, "`request`"]),
  );
  for (const { field, name, in: place, style, at } of fields) {
    const fault = place === "header" && headerNameFault(name);
    if (fault) report(at, ...fault);
    if (place === "cookie" && !isToken(name))
      report(
        at,
        `\`${name}\` cannot be the name of a cookie.`,
        "Give a `name` of letters, digits, `-` and `_`.",
      );
    if (style && !STYLES[place].includes(style))
      report(
        [...at, "style"],
        `The style ${style} is not for the ${place}.`,
        `Use one of ${STYLES[place].join(", ")}.`,
      );
    if (place === "path" || place === "whole-body") continue;
    const key = `${place} ${place === "header" ? name.toLowerCase() : name}`;
    const other = taken.get(key);
    if (other)
      report(
        at,
        `${other} and \`${field}\` both set \`${name}\` in the ${place}.`,
        "Remove one, or give it another `name`.",
      );
    taken.set(key, `\`${field}\``);
  }
}

function checkBody({ contentType }: Binding, { method }: RequestLine, fields: Field[], report: Report): void {
  const [whole, second] = fields.filter((field) => field.in === "whole-body");
  const [member] = fields.filter((field) => field.in === "body");
  const first = whole ?? member;
  const format = formatOf(contentType ?? "application/json");
  if (!takesBody(method)) {
    if (first)
      report(
        first.at,
        `A ${method} request has no body.`,
        `Send \`${first.field}\` in the query, or change the method.`,
      );
    else if (contentType)
      report(["contentType"], `A ${method} request has no body.`, "Remove `contentType`.");
  } else if (whole && (second ?? member)) {
    const { field, at } = (second ?? member) as Field;
    const message = `\`${whole.field}\` is the whole body, so \`${field}\` cannot go there too.`;
    report(
      second ? at : whole.at,
      message,
      `Give \`${field}\` another place under \`fields\`, such as query.`,
    );
  } else if (member && format === "other" && !contentType?.includes("*")) {
    const remedy = "Use JSON, a form or multipart, or make one field of text the `whole-body`.";
    report(["contentType"], `Fields cannot be written as ${contentType}.`, remedy);
  }
  for (const { field, at, file, in: place } of fields) {
    if (file && place !== "whole-body" && !(place === "body" && format === "multipart")) {
      const remedy = "Set `contentType: multipart/form-data`, make it the `whole-body`, or remove `file`.";
      report(
        [...at, "file"],
        `\`${field}\` is a file, which only a multipart or whole body can carry.`,
        remedy,
      );
    }
  }
}
