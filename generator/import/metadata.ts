import type { IdempotencyClass } from "../../runtime/core/contract.js";
import { childOf, isObject, type Json, type JsonObject } from "../../runtime/core/json.js";
import type { Provider } from "../../runtime/core/wire.js";
import { impliedHints, misspeltAnnotation } from "../ir/read-metadata.js";
import type { ListedTool } from "./tool-list.js";

/** Keys of a provider's entry that toolc does not write itself. */
const PROVIDER_KEYS = ["cache_control", "allowed_callers", "eager_input_streaming"];

/** A tool's annotations under MCP's own names, which Python's SDK dumps in snake case. */
export function annotationsOf({ annotations }: ListedTool): JsonObject {
  return Object.fromEntries(
    entriesOf(annotations?.value).map(([key, value]) => [misspeltAnnotation(key) ?? key, value]),
  );
}

/** The contract's keys for all that a list says of a tool beside its name, description, class and schemas. */
export function metadataOf(tool: ListedTool, idempotency: IdempotencyClass): JsonObject {
  const { entry } = tool;
  const meta = Object.fromEntries(entriesOf(entry._meta ?? entry.meta));
  // These are as toolc's own server lists them.
  const { "toolc/tags": listedTags, "toolc/owner": owner, "toolc/deprecated": deprecated, ...others } = meta;
  const tags = entry.tags ?? listedTags ?? childOf(meta.fastmcp ?? meta._fastmcp, "tags");
  // What the class says is not said twice. MCP gives a read's other hints no meaning.
  const implied = impliedHints(idempotency);
  const options = only(entry, (key) => PROVIDER_KEYS.includes(key));
  const keys = {
    title: tool.title?.value,
    tags: Array.isArray(tags) ? [...new Set(tags)] : tags,
    owner: entry.owner ?? owner,
    deprecated: (entry.deprecated ?? deprecated) || undefined,
    annotations: only(annotationsOf(tool), (key) => !Object.hasOwn(implied, key)),
    defer: entry.defer_loading || undefined,
    providerOptions: options && { [providerOf(tool)]: options },
    "x-mcp-icons": entry.icons,
    "x-mcp-meta": only(others, (key) => !isExtension(key)),
    ...only({ ...others, ...entry }, isExtension),
  };
  // The draft is mended in place, and the list is still read afterwards.
  return structuredClone(Object.fromEntries(entriesOf(keys as JsonObject)));
}

function isExtension(key: string): boolean {
  return key.startsWith("x-");
}

/** Undefined where no key is left. */
function only(object: JsonObject, keeps: (key: string) => boolean): JsonObject | undefined {
  const entries = entriesOf(object).filter(([key]) => keeps(key));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function providerOf({ entry, name }: ListedTool): Provider {
  if (name.at.pointer.endsWith("/function/name")) return "openai-chat";
  return entry.type === "function" ? "openai" : "anthropic";
}

/** Without those that a serialiser wrote for what is not set. */
function entriesOf(value: Json | undefined): [string, Json][] {
  return Object.entries(isObject(value) ? value : {}).filter(([, part]) =>
    Array.isArray(part) ? part.length > 0 : (part ?? "") !== "",
  );
}
