import type { ExecutorContext, NewAttachment } from "../core/executor.js";
import { isObject, type JsonObject } from "../core/json.js";

/** A backend may use another copy of toolc than the gateway. */
const BRAND: unique symbol = Symbol.for("toolc.ServerContent");

/** The content blocks of an MCP server's result. */
export interface ServerContent {
  readonly [BRAND]: true;
  readonly blocks: readonly JsonObject[];
}

/** The blocks go the way of attachments: beside the output, and never into an event or the ledger. */
export function attachContent(ctx: ExecutorContext, blocks: readonly JsonObject[]): void {
  const content: ServerContent = { [BRAND]: true, blocks };
  (ctx.attach as (given: NewAttachment | ServerContent) => void)(content);
}

export function isServerContent(given: unknown): given is ServerContent {
  return isObject(given) && BRAND in given;
}

/** A media type in lower case and without parameters. Undefined for what is none. */
export function mediaTypeOf(mediaType: unknown): string | undefined {
  return /^[\w.+-]+\/[\w.+-]+(?=\s*(;|$))/.exec(String(mediaType).toLowerCase())?.[0];
}

/** The base64 of an image, a sound or a binary resource. */
export function dataOf({ type, data, resource }: JsonObject): string | undefined {
  const held = type === "resource" && isObject(resource) ? resource.blob : data;
  return typeof held === "string" && held !== "" ? held : undefined;
}

export function fileOf(block: JsonObject): NewAttachment | undefined {
  const data = dataOf(block);
  if (data === undefined) return undefined;
  const { mimeType, uri } = isObject(block.resource) ? block.resource : block;
  return {
    mediaType: mediaTypeOf(mimeType) ?? "application/octet-stream",
    data: Buffer.from(data, "base64"),
    name: typeof uri === "string" ? uri.slice(uri.lastIndexOf("/") + 1) : undefined,
  };
}

/** What a model reads of each block that holds no file. */
export function wordsOf(blocks: readonly JsonObject[]): string[] {
  return blocks
    .filter((block) => dataOf(block) === undefined)
    .map((block) => {
      const { type, text, name, uri, description, resource } = block;
      if (type === "text") return String(text);
      if (type === "resource_link") return `[Link: ${name} <${uri}>${description ? ` ${description}` : ""}]`;
      if (isObject(resource)) return `[Resource: <${resource.uri}>]\n${resource.text ?? ""}`;
      return `[An empty ${type}]`;
    });
}
