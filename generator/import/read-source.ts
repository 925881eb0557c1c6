import { childOf, isObject } from "../../runtime/core/json.js";
import { UsageError, unknownName } from "../diagnostics/usage-error.js";
import type { ImportRequest, SourceContext, ToolSource } from "./source.js";
import { type ListedTool, readToolList } from "./tool-list.js";

export const ADDRESS = /^https?:\/\//i;
export const MODULE = /\.[cm]?[jt]sx?$/i;

/** The tools that a request asks for, from whichever kind of source it names. */
export async function readSource(request: ImportRequest, context: SourceContext): Promise<ToolSource> {
  const source = await readWhole(request, context);
  return { ...source, tools: source.tools.length > 0 ? select(source.tools, request) : [] };
}

async function readWhole(request: ImportRequest, context: SourceContext): Promise<ToolSource> {
  const readServers = async (): Promise<ToolSource> =>
    (await import("./mcp/read.js")).readMcpServers(request, context);
  const { file = "", command } = request;
  if (command || ADDRESS.test(file)) return readServers();
  const { sources } = context;
  const name = sources.nameOf(file);
  if (name === "" || !sources.exists(name)) throw new UsageError(`There is no file ${file}.`);
  if (MODULE.test(name)) return (await import("./module/read.js")).readModule(request, context);
  const list = sources.open(name);
  const has = (key: string): boolean => childOf(list.parsed.value, key) !== undefined;
  if (has("openapi") || has("swagger"))
    return (await import("./openapi/read.js")).readOpenApi(request, context);
  if (["mcpServers", "servers"].some((key) => isObject(childOf(list.parsed.value, key))))
    return readServers();
  return readToolList(list);
}

/** A tool is kept if it is named, or has one of the tags. */
function select(tools: ListedTool[], { only = [], tags = [] }: ImportRequest): ListedTool[] {
  if (only.length + tags.length === 0) return tools;
  const namesOf = ({ name, id }: ListedTool): string[] =>
    id === undefined ? [name.value] : [name.value, id];
  const matching = (
    kind: string,
    wanted: readonly string[],
    keysOf: (tool: ListedTool) => string[],
  ): ListedTool[] => {
    const known = new Set(tools.flatMap(keysOf));
    const unknown = wanted.find((key) => !known.has(key));
    if (unknown !== undefined) throw unknownName(kind, unknown, [...known]);
    return tools.filter((tool) => keysOf(tool).some((key) => wanted.includes(key)));
  };
  const kept = new Set([...matching("tool", only, namesOf), ...matching("tag", tags, tagsOf)]);
  return tools.filter((tool) => kept.has(tool));
}

export function tagsOf({ entry }: ListedTool): string[] {
  return Array.isArray(entry.tags) ? entry.tags.map(String) : [];
}
