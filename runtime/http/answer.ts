import type { BoundTool } from "../core/backend.js";
import type { ExecutorContext } from "../core/executor.js";
import { essenceOf, formatOf } from "../core/http-binding.js";
import { isObject, type Json, type JsonObject } from "../core/json.js";
import { decodeText, isTextType, looksLikeText, parseExactly } from "./content.js";
import { type Exchange, type Success, unreadable } from "./exchange.js";

const OF_EMPTY = { location: "location" };
const OF_HEAD = {
  contentType: "content-type",
  contentLength: "content-length",
  lastModified: "last-modified",
  etag: "etag",
};

/** JSON or text without credentials, bytes for anything else, and undefined for no body. */
export function bodyOf(request: Exchange, answer: Success, keepsBytes: boolean): Json | Buffer | undefined {
  const { status, headers, body } = answer;
  if (body.length === 0) return undefined;
  const contentType = headers["content-type"] ?? "";
  if (!isTextType(contentType) && ((keepsBytes && contentType) || !looksLikeText(body))) {
    if (request.redactor.finds(body.toString("latin1")))
      throw unreadable(request, status, "holds a credential");
    return body;
  }
  const text = decodeText(body, contentType);
  const isJson = formatOf(contentType) === "json";
  if (isJson && text.trim() === "") return undefined;
  const json = isJson || !contentType ? parseExactly(text) : undefined;
  if (isJson && json === undefined) throw unreadable(request, status, "is not valid JSON");
  try {
    return request.redactor.value(json === undefined ? text : json);
  } catch {
    throw unreadable(request, status, "is nested too deeply");
  }
}

/** A tool's output. `nextPage` turns the query of a link to the next page into the tool's fields. */
export function outputOf(
  tool: BoundTool,
  request: Exchange,
  answer: Success,
  ctx: ExecutorContext,
  nextPage: (query: URLSearchParams) => JsonObject,
): Json {
  const { status, headers } = answer;
  const { redactor, method } = request;
  const body = bodyOf(request, answer, tool.attachments !== undefined);
  if (body === undefined) {
    const shown = Object.entries(method === "HEAD" ? OF_HEAD : OF_EMPTY).filter(([, name]) => headers[name]);
    const entries = shown.map(([key, name]) => [key, redactor.text(String(headers[name]))]);
    return { status, ...Object.fromEntries(entries) };
  }
  if (Buffer.isBuffer(body)) {
    if (!tool.attachments)
      throw unreadable(request, status, "is a file, and the contract has no `attachments`");
    const mediaType = essenceOf(headers["content-type"] ?? "application/octet-stream");
    const name = /\bfilename="?([^";]+)/i.exec(redactor.text(headers["content-disposition"] ?? ""))?.[1];
    ctx.attach({ mediaType, data: body, name });
    return { status, mediaType, bytes: body.length };
  }
  // A write's output is stored, and masked by its schema, so it keeps its shape.
  const next = !request.writes && headers.link && nextQuery(String(headers.link));
  if (!next) return body;
  const paging = { nextPage: redactor.value(nextPage(next)) };
  if (isObject(body)) return { ...paging, ...body };
  // A list has no room for it, and one that is checked against its schema must stay a list.
  return Array.isArray(body) && tool.result?.check === false ? { ...paging, items: body } : body;
}

function nextQuery(link: string): URLSearchParams | undefined {
  const links = [...link.matchAll(/<([^<>]*)>([^<]*)/g)];
  const next = links.find(([, , rest]) => /;\s*rel=("([^"]* )?next[" ]|next\b)/i.test(rest as string));
  const query = next?.[1]?.match(/\?([^#]+)/)?.[1];
  return query ? new URLSearchParams(query) : undefined;
}
