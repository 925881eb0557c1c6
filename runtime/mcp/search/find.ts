import type { CallToolResult, Tool as McpTool } from "@modelcontextprotocol/server";
import type { Choices } from "../../gateway/api/index.js";
import type { GatewayHost } from "../../gateway/host.js";
import { listTools, loadTools } from "../listing.js";
import { wellFormed } from "../well-formed.js";
import { coverageOf } from "./coverage.js";
import { documentOf, type ToolDocument } from "./documents.js";
import type { Ranker } from "./ranking.js";
import { callerOf, FINDER, misuse, searchTools } from "./tools.js";

const MAX_FOUND = 15;
const MAX_DEFINITIONS = 5;
const DEFINITION_BYTES = 16_000;
const SUMMARY_LENGTH = 160;

interface Collection {
  documents: ToolDocument[];
  coverage: string;
  ranker?: Promise<Ranker>;
}

/** A host stands for one selection of tools, so the others have no part even in the ranking. */
const collections = new WeakMap<GatewayHost, Collection>();

export async function listSearchTools(host: GatewayHost, choices: Choices | undefined): Promise<McpTool[]> {
  const { documents, coverage } = await collectionOf(host, choices);
  return documents.length > 0 ? wellFormed(searchTools(coverage)) : [];
}

export async function findTools(
  host: GatewayHost,
  choices: Choices | undefined,
  given: unknown,
): Promise<CallToolResult> {
  const { query } = Object(given);
  if (typeof query !== "string")
    return misuse(`${FINDER} needs \`query\`, as text.`, "Say in a few words what you want to do.");
  const collection = await collectionOf(host, choices);
  collection.ranker ??= import("./ranking.js").then(({ createRanker }) => createRanker(collection.documents));
  const { names: ranked, named, isLookup } = (await collection.ranker)(query);
  const names = ranked.slice(0, MAX_FOUND);
  if (names.length === 0)
    return answer({ tools: [], note: `No tool matches. Try other words. ${collection.coverage}` });

  const wanted = names.slice(0, isLookup ? named : MAX_DEFINITIONS);
  const entries = new Map((await listTools(host, choices, wanted)).map((entry) => [entry.name, entry]));
  let room = DEFINITION_BYTES;
  const tools = names.map((name, rank) => {
    const tool = host.findTool(name);
    const { description, inputSchema } = entries.get(name) ?? {};
    const definition = { name, callWith: callerOf(tool), description, inputSchema };
    const bytes = Buffer.byteLength(JSON.stringify(definition));
    // A tool that is asked for by name comes whole at any size, or it could never be called.
    if (!inputSchema || (bytes > room && !(isLookup && rank === 0)))
      return { name, summary: summaryOf(tool?.description ?? "") };
    room -= bytes;
    return definition;
  });
  const isPartial = tools.some((tool) => "summary" in tool);
  const note = `For the definition of a tool that has only a summary, give its name to ${FINDER}.`;
  return answer({ tools, note: isPartial ? note : undefined });
}

async function collectionOf(host: GatewayHost, choices: Choices | undefined): Promise<Collection> {
  const listed = collections.has(host) ? [] : await loadTools(host, choices);
  // Another request may have made it meanwhile.
  const known = collections.get(host);
  if (known) return known;
  // What is listed has this caller's choices in it, and the index is for every caller.
  const documents = listed.map(({ name, tool }) => documentOf({ tool, ...host.findTool(name) }));
  const collection = { documents, coverage: coverageOf(documents) };
  collections.set(host, collection);
  return collection;
}

function summaryOf(description: string): string {
  const [purpose = ""] = description.split("\n", 1);
  return purpose.length > SUMMARY_LENGTH ? `${purpose.slice(0, SUMMARY_LENGTH - 3)}...` : purpose;
}

/** Only text: some clients would show the model structured content as well. */
function answer(value: object): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(wellFormed(value)) }] };
}
