import type { FieldBinding } from "./backend.js";

// What the compiler's checks and the HTTP backend must agree on.

export type FieldPlace = NonNullable<FieldBinding["in"]>;

export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY"];
export const PLACEHOLDER = /\{([^{}]+)\}/g;

/** A binding's `request`. */
export interface RequestLine {
  method: string;
  path: string;
  /** Without its `?`. */
  query: string;
  placeholders: string[];
}

export function parseRequest(request: string): RequestLine | undefined {
  const [, method = "", path = "", query = ""] = /^(\w+) +(\/[^?]*)(?:\?(.*))?$/.exec(request.trim()) ?? [];
  const target = `${path}?${query}`;
  const isWellFormed = target.isWellFormed() && !/[{}#\p{Cc}]/u.test(target.replace(PLACEHOLDER, ""));
  if (!METHODS.includes(method) || !isWellFormed) return undefined;
  const placeholders = [...target.matchAll(PLACEHOLDER)].map(([, name]) => name as string);
  return { method, path, query, placeholders };
}

export function placeOf(line: RequestLine, field: string, how: FieldBinding = {}): FieldPlace {
  return how.in ?? (line.placeholders.includes(field) ? "path" : defaultPlace(line));
}

/** The field that fills a placeholder: one in the path that the backend calls so, or else the one of that name. */
export function fieldOf(placeholder: string, fields: Record<string, FieldBinding> = {}): string {
  const renamed = Object.entries(fields).find(([, how]) => how.in === "path" && how.name === placeholder);
  return renamed?.[0] ?? placeholder;
}

export function defaultPlace({ method }: RequestLine): FieldPlace {
  return takesBody(method) && method !== "DELETE" ? "body" : "query";
}

export function takesBody(method: string): boolean {
  return method !== "GET" && method !== "HEAD";
}

/** In lower case, and without parameters. */
export function essenceOf(mediaType: string): string {
  return (mediaType.split(";", 1)[0] as string).trim().toLowerCase();
}

export function formatOf(mediaType: string): "json" | "form" | "multipart" | "other" {
  const essence = essenceOf(mediaType);
  if (/[/+]json$/.test(essence)) return "json";
  if (essence === "application/x-www-form-urlencoded") return "form";
  return essence.startsWith("multipart/") ? "multipart" : "other";
}

/** Whether it may be the name of a header or a cookie. */
export function isToken(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}

export function isHeaderValue(value: string): boolean {
  return !/[^\t\x20-\x7e\xa0-\xff]/.test(value);
}

/** These say where a request goes and where it ends, so only the HTTP client sets them. */
export function isTransportHeader(name: string): boolean {
  return /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|te|trailer|expect)$/i.test(
    name,
  );
}

/** Why requests cannot go to this address. Completes "The URL ...", and quotes none of it. */
export function urlFault(text: string): string | undefined {
  if (!/^https?:\/\//i.test(text.trim())) return "does not start with http:// or https://";
  if (!URL.canParse(text)) return "is not valid";
  const { username, password } = new URL(text);
  return username || password ? "holds a user name or a password" : undefined;
}

export function headerNameFault(name: string): [message: string, remedy: string] | undefined {
  if (!isToken(name)) return [`\`${name}\` cannot be the name of a header.`, "Use letters, digits and `-`."];
  return isTransportHeader(name)
    ? [`Only the HTTP client sets the header ${name}.`, "Remove it."]
    : undefined;
}
