import type { JsonObject } from "../../gateway/api/index.js";
import type { ListedTool } from "../../gateway/host.js";

/** What is searched of one tool. */
export interface ToolDocument {
  name: string;
  /** The contract's name, which has no version. */
  tool: string;
  tags: string[];
  /** Its title and description. */
  prose: string;
  schema: JsonObject | undefined;
}

/** Of a description, and of a schema's texts. It bounds what one huge tool adds to an index. */
const MAX_TEXT_LENGTH = 8000;

export function documentOf(found: Pick<ListedTool, "tool"> & Partial<ListedTool>): ToolDocument {
  const { tool, name = tool, title = "", description = "", meta, schema } = found;
  const tags = (meta?.["toolc/tags"] ?? []) as string[];
  return { name, tool, tags, prose: `${title}\n${description}`.slice(0, MAX_TEXT_LENGTH), schema };
}

/** The names, descriptions and listed values of a schema's fields, the shallowest first. */
export function fieldText(schema: JsonObject | undefined): string {
  let text = "";
  const queue: unknown[] = [schema];
  for (const node of queue) {
    const { properties = {}, $defs = {}, enum: values = [], ...rest } = Object(node);
    const parts = [rest.title, rest.description, rest.const, ...Object.keys(properties), ...values];
    text += `${parts.filter((part) => typeof part === "string").join(" ")}\n`;
    if (text.length > MAX_TEXT_LENGTH) break;
    const inner = [
      rest.items,
      rest.prefixItems,
      rest.additionalProperties,
      rest.anyOf,
      rest.oneOf,
      rest.allOf,
    ];
    for (const child of [Object.values(properties), ...inner, Object.values($defs)].flat())
      if (typeof child === "object") queue.push(child);
  }
  return text.slice(0, MAX_TEXT_LENGTH);
}
