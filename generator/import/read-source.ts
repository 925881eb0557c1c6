import { childOf, getOwn } from "../../runtime/core/json.js";
import { isHttp } from "../config/backends.js";
import { UsageError, unknownName } from "../diagnostics/usage-error.js";
import { asText } from "./as-text.js";
import { serversIn } from "./mcp/mcp-json.js";
import { type ImportRequest, MODULE, type SourceContext, type ToolSource } from "./source.js";
import { type ListedTool, readToolList } from "./tool-list.js";

/** A description may use YAML that a contract may not, and then has no parsed value. */
const DESCRIPTION_KEY = /^["']?(openapi|swagger)["']?\s*:/m;
export const ADDRESS = /^https?:\/\//i;

/** Reads whichever kind of source a request names. `source` has the tools that it asks for, and `offered` all. */
export async function readSource(
  request: ImportRequest,
  context: SourceContext,
): Promise<{ source: ToolSource; offered: ListedTool[] }> {
  const source = await readWhole(request, context);
  const { tools } = source;
  return { source: { ...source, tools: tools.length > 0 ? select(tools, request) : [] }, offered: tools };
}

async function readWhole(request: ImportRequest, context: SourceContext): Promise<ToolSource> {
  const readServers = async (): Promise<ToolSource> =>
    (await import("./mcp/read.js")).readMcpServers(request, context);
  const { file, command, backend = "" } = request;
  const { sources, config } = context;
  if (file !== undefined && command)
    throw new UsageError("Give a source, or a command after --, but not both.");
  if (file === undefined) {
    const settings = getOwn(config.backends, backend);
    if (command || (settings && !isHttp(settings))) return readServers();
    throw new UsageError("Name what to import: a file, the URL of an MCP server, or its command after --.");
  }
  if (ADDRESS.test(file)) return readServers();
  const name = sources.nameOf(file);
  if (name === "" || !sources.exists(name)) throw new UsageError(`There is no file ${file}.`);
  if (MODULE.test(name)) return (await import("./module/read.js")).readModule(request, context);
  const list = sources.open(name);
  const has = (key: string): boolean => childOf(list.parsed.value, key) !== undefined;
  if (has("openapi") || has("swagger") || DESCRIPTION_KEY.test(list.text))
    return (await import("./openapi/read.js")).readOpenApi(request, context);
  if (serversIn(list)) return readServers();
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
  return Array.isArray(entry.tags) ? entry.tags.map(asText) : [];
}
