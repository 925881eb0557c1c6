import type { Binding } from "../core/backend.js";
import { namesCredential, partsOfCredential } from "../core/credentials.js";
import {
  defaultPlace,
  type FieldPlace,
  fieldOf,
  formatOf,
  PLACEHOLDER,
  parseRequest,
  placeOf,
  type RequestLine,
  takesBody,
} from "../core/http-binding.js";
import { getOwn, type Json, type JsonObject } from "../core/json.js";
import { type Body, encodePairs, fieldsBody, type Given, membersOf, wholeBody } from "./body.js";
import type { Connection } from "./connection.js";
import { DEFAULT_HEADERS } from "./exchange.js";
import { isSupplied, Names } from "./names.js";
import {
  cookieText,
  type Field,
  headerText,
  losesList,
  pairsOf,
  pathText,
  percentEncode,
  textOf,
  unsendable,
} from "./styles.js";

type PlacedField = Field & { in: FieldPlace };

/** Text, and the fields that go between it. */
type Template = (string | Field)[];

export interface Built {
  target: string;
  headers: Record<string, string>;
  body: Buffer | undefined;
}

/** One tool's request, prepared once. */
export class Route {
  readonly method: string;
  readonly #contentType: string | undefined;
  readonly #defaultPlace: FieldPlace;
  readonly #fields = new Map<string, PlacedField>();
  readonly #segments: Template[];
  readonly #query: Template[];
  readonly #headers: Record<string, string>;
  readonly #names: Record<"query" | "header" | "cookie" | "body", Names>;
  readonly #unseenKeys: Set<string>;
  readonly #credentials: Field[];
  readonly #hasBodyFields: boolean;

  constructor(binding: Binding, { url, query, headers, tokens }: Connection) {
    const line = parseRequest(binding.request ?? "") as RequestLine;
    this.method = line.method;
    this.#contentType = binding.contentType;
    this.#defaultPlace = defaultPlace(line);
    for (const [field, how] of Object.entries(binding.fields ?? {}))
      this.#fields.set(field, { ...how, field, name: how.name ?? field, in: placeOf(line, field, how) });
    for (const name of line.placeholders) {
      const field = fieldOf(name, binding.fields);
      if (!this.#fields.has(field)) this.#fields.set(field, { field, name, in: "path" });
    }
    const template = (text: string): Template =>
      templateOf(text, (name) => this.#fields.get(fieldOf(name, binding.fields)) as Field);
    this.#credentials = [...this.#fields.values()].filter(
      ({ from, name }) => from && [from, name].some(namesCredential) && from.startsWith("context."),
    );
    this.#hasBodyFields =
      binding.contentType !== undefined && takesBody(line.method) && this.#in("whole-body").length === 0;

    const base = url.pathname.replace(/\/+$/, "");
    this.#segments = [
      [base],
      ...line.path
        .slice(1)
        .split(/\/(?![^{]*\})/)
        .map(template),
    ];

    // What a contract supplies is more specific than the settings.
    const supplied = (place: FieldPlace): string[] =>
      this.#in(place)
        .filter(isSupplied)
        .map(({ name }) => name);
    const ownKeys = [...new URLSearchParams(line.query).keys(), ...supplied("query")];
    const shared = query.filter(([key]) => !ownKeys.includes(key));
    this.#query = [
      ...(line.query ? [template(line.query)] : []),
      ...shared.map((pair) => [pair.map(percentEncode).join("=")]),
    ];
    this.#unseenKeys = new Set([...ownKeys, ...shared.map(([key]) => key)]);
    this.#headers = { ...DEFAULT_HEADERS, ...headers, ...(binding.accept && { accept: binding.accept }) };
    const cookies = headers.cookie?.split(";").map((cookie) => cookie.split("=", 1)[0] as string);
    this.#names = {
      query: new Names(this.#unseenKeys, this.#in("query")),
      header: new Names([...Object.keys(headers), ...(tokens ? ["authorization"] : [])], this.#in("header")),
      cookie: new Names(cookies ?? [], this.#in("cookie")),
      body: new Names([], this.#in("body")),
    };
  }

  /** Throws a refusal if a value cannot be sent in its place. */
  build(values: JsonObject, writes: boolean): Built {
    const given: Partial<Record<FieldPlace, Given[]>> = {};
    for (const [name, value] of Object.entries(values)) {
      const field = this.#fields.get(name) ?? { field: name, name, in: this.#defaultPlace };
      given[field.in] ??= [];
      given[field.in]?.push([field, value]);
    }
    if (writes) this.#keepLists(given);
    const path = this.#segments.map((segment) => fillSegment(segment, values)).join("/");
    const query = this.#query.map((template) => fill(template, values));
    const search = (given.query ? query.concat(encodePairs(given.query, this.#names.query)) : query).join(
      "&",
    );

    const headers = { ...this.#headers };
    for (const [field, value] of given.header ?? []) {
      if (value === null) continue;
      this.#names.header.check(field, field.name);
      headers[field.name.toLowerCase()] = headerText(field, value);
    }
    const cookies = given.cookie && encodePairs(given.cookie, this.#names.cookie, cookieText);
    if (cookies?.length) headers.cookie = [headers.cookie ?? [], cookies].flat().join("; ");
    const body = this.#body(given["whole-body"]?.[0], given.body);
    // Bytes may be of any type, but a body that was encoded here is of the type that it was encoded in.
    const mayRetype =
      given["whole-body"]?.[0]?.[0].file && headers["content-type"] !== this.#headers["content-type"];
    if (body && !mayRetype) headers["content-type"] = body.contentType;
    return { target: search ? `${path}?${search}` : path, headers, body: body?.bytes };
  }

  /** The values that come from `context` and are credentials, such as the user's own token. */
  credentialsIn(values: JsonObject): string[] {
    return this.#credentials.flatMap(({ field, name }) =>
      partsOfCredential(textOf(values[field] ?? ""), name),
    );
  }

  /** A link's query, in the tool's own words and without what the model does not give. */
  fieldsOf(query: URLSearchParams, values: JsonObject): JsonObject {
    const keys = [...new Set(query.keys())].filter((key) => !this.#unseenKeys.has(key));
    return Object.fromEntries(
      keys.map((key) => {
        const all = query.getAll(key);
        const field = this.#in("query").find(({ name }) => name === key) ?? { field: key, name: key };
        // A query does not show that `a=1` or `a=1,2` is a list, but the call that it repeats does.
        const given = getOwn(values, field.field);
        const sent =
          Array.isArray(given) && pairsOf(field, given).map(({ items, joint }) => items.join(joint));
        if (JSON.stringify(sent) === JSON.stringify(all)) return [field.field, given as Json];
        return [field.field, sent || all.length > 1 ? all : (all[0] as string)];
      }),
    );
  }

  /** A write without its empty list would act on all instead of none, or keep what it was to clear. */
  #keepLists({
    query = [],
    cookie = [],
    body = [],
    "whole-body": whole = [],
  }: Partial<Record<FieldPlace, Given[]>>): void {
    const format = formatOf(this.#contentType ?? "");
    // A part of a multipart body that has no style holds an object as JSON.
    const isPaired = ([{ style, explode }, value]: Given): boolean =>
      format === "form" ||
      (format === "multipart" && (Array.isArray(value) || (style ?? explode) !== undefined));
    const inForm = [...body, ...whole.flatMap(membersOf)].filter(isPaired);
    const lost = [...query, ...cookie, ...inForm].find(([field, value]) => losesList(field, value));
    if (lost)
      throw unsendable(
        lost[0],
        "is or holds an empty list, which the API would take for a field that was not given. Give items, or leave the list out only if you mean that",
      );
  }

  #body(whole: Given | undefined, fields: Given[] | undefined): Body | undefined {
    if (whole) return wholeBody(this.#contentType, whole, this.#names.body);
    return fields || this.#hasBodyFields
      ? fieldsBody(this.#contentType, fields ?? [], this.#names.body)
      : undefined;
  }

  #in(place: FieldPlace): Field[] {
    return [...this.#fields.values()].filter((field) => field.in === place);
  }
}

function templateOf(text: string, fieldFor: (placeholder: string) => Field): Template {
  return text
    .split(PLACEHOLDER)
    .map((part, index) =>
      index % 2 ? fieldFor(part) : part.replace(/[^!-~]+|["<>\\^`|]/g, encodeURIComponent),
    );
}

function fill(template: Template, values: JsonObject): string {
  return template
    .map((part) => (typeof part === "string" ? part : pathText(part, needed(part, values))))
    .join("");
}

function needed(field: Field, values: JsonObject): Json {
  const value = Object.hasOwn(values, field.field) ? values[field.field] : undefined;
  if (value === undefined || value === null)
    throw unsendable(field, "is part of the address, and has no value");
  return value;
}

function fillSegment(segment: Template, values: JsonObject): string {
  const text = fill(segment, values);
  for (const field of segment) {
    if (typeof field === "string") continue;
    const own = pathText({ ...field, style: undefined }, needed(field, values));
    if (leavesSegment(text) || own === "")
      throw unsendable(
        field,
        "is part of the path, so it may not be empty, or be or hold the step `.` or `..`",
      );
  }
  return text;
}

/** Servers and proxies may decode a path once or twice, and drop a `;` and what follows, before they resolve it. */
function leavesSegment(encoded: string): boolean {
  const steps = encoded.replace(/%(?:25)*2e/gi, ".").split(/%(?:25)*(?:2f|5c)/i);
  return steps.every((step) => step === "") || steps.some((step) => /^\.\.?($|;|%(25)*(3b|00))/i.test(step));
}
