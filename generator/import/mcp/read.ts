import { forEachConcurrently } from "../../../runtime/core/concurrently.js";
import { childOf, isObject, type JsonObject } from "../../../runtime/core/json.js";
import { listServer } from "../../../runtime/mcp-client/list.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../../diagnostics/finding.js";
import { type Contract, newestOf } from "../../ir/contract.js";
import { readDestination } from "../destination.js";
import { idempotencyOf } from "../idempotency.js";
import type { ImportRequest, SourceContext, ToolSource } from "../source.js";
import { type ListedTool, readToolList } from "../tool-list.js";
import { describeDefaults, openOutput } from "./schemas.js";
import { type Server, serversOf } from "./servers.js";

/** A list does not say how long a tool takes, and builds, searches and browsers take minutes. */
const TIMEOUT = "5m";
/** Each server may be a process, and a client's settings may have hundreds. */
const SERVERS_AT_ONCE = 8;

interface Listing {
  backend: string;
  tools: ListedTool[];
  findings: Finding[];
}

/** The tools of live MCP servers: a command, a URL, those of an `mcp.json`, or a backend of `toolc.yaml`. */
export async function readMcpServers(request: ImportRequest, context: SourceContext): Promise<ToolSource> {
  const servers = serversOf(request, context);
  const listings = await readServers(servers, context);
  const existing = readDestination(context.sources, context.folder).tools.map(newestOf);
  const nameOf = namer(listings, existing);
  const tools = listings.flatMap(({ backend, tools }) =>
    tools.map((tool): ListedTool => {
      const own = tool.name.value;
      if (idempotencyOf(tool, {}) !== "read_only") describeDefaults(tool.input?.value);
      openOutput(tool.output?.value);
      const keys: JsonObject = {
        timeout: TIMEOUT,
        backend: { name: backend, tool: own },
        // Nor does it say which tools answer with an image or a file.
        attachments: ["*/*"],
      };
      return { ...tool, name: { ...tool.name, value: nameOf(backend, own) }, id: own, keys };
    }),
  );
  const backends = servers.flatMap((server) =>
    "settings" in server ? [[server.name, server.settings]] : [],
  );
  return {
    tools,
    findings: listings.flatMap(({ findings }) => findings),
    backends: Object.fromEntries(backends),
  };
}

async function readServers(servers: readonly Server[], context: SourceContext): Promise<Listing[]> {
  const listings: Listing[] = [];
  await forEachConcurrently(servers.entries(), SERVERS_AT_ONCE, async ([index, server]) => {
    listings[index] = await readServer(server, context);
  });
  return listings;
}

/** Findings point into what the server sent, and never into an `mcp.json`, whose lines may hold secrets. */
async function readServer(server: Server, { sources }: SourceContext): Promise<Listing> {
  const { name: backend } = server;
  const file = `mcp:${backend}.json`;
  const refuse = (why: string, remedy: string): Listing => {
    sources.add(file, "settings" in server ? JSON.stringify(server.settings) : "{}");
    const message = `The server ${backend} was not imported. ${why}`;
    return { backend, tools: [], findings: [error("not-imported", placeIn(file), message, remedy)] };
  };
  if (!("settings" in server)) return refuse(server.message, server.remedy);
  let listed: JsonObject[];
  try {
    listed = await listServer(backend, server.settings, server.env, sources.root);
  } catch (thrown) {
    return refuse(
      (thrown as Error).message,
      "Check its settings and its variables, and that it runs by itself.",
    );
  }
  if (listed.length === 0) return refuse("It lists no tools.", "Check that it is set up to offer some.");
  const { tools, findings } = readToolList(sources.add(file, JSON.stringify(listed, null, 2)));
  const needsTasks = ({ entry: { execution } }: ListedTool): boolean =>
    isObject(execution) && childOf(execution, "taskSupport") === "required";
  for (const { name } of tools.filter(needsTasks)) {
    const message = `${name.value} runs only as an MCP task, and toolc makes only plain calls.`;
    findings.push(warning("not-a-function", name.at, message, "Call it on the server itself."));
  }
  return { backend, tools: tools.filter((tool) => !needsTasks(tool)), findings };
}

/** A tool keeps the name that it was imported under. A new one gets its backend's as a prefix where its own is not free. */
function namer(
  listings: readonly Listing[],
  existing: readonly Contract[],
): (backend: string, tool: string) => string {
  const known = new Map(
    existing.map(({ name, policy }) => [`${policy.backend?.name} ${policy.backend?.tool}`, name]),
  );
  const holders = new Map<string, Set<string>>();
  const hold = (name: string, backend: string): void => {
    // Names that differ only in case or signs would be one in code.
    const key = looseName(name);
    holders.set(key, (holders.get(key) ?? new Set()).add(backend));
  };
  for (const { name, policy } of existing) if (policy.backend) hold(name, policy.backend.name);
  for (const { backend, tools } of listings) for (const { name } of tools) hold(name.value, backend);
  return (backend, tool) =>
    known.get(`${backend} ${tool}`) ??
    (holders.get(looseName(tool))?.size === 1 ? tool : `${backend}_${tool}`);
}

function looseName(name: string): string {
  return name.toLowerCase().replace(/[-_. /]/g, "");
}
