// `search: true` on the corpus's questions: recall beside BM25, and what searching costs. Then the rates of a server
// with 700 tools over stdio. Every figure of toolc's is taken through `mcpServer` and the official client.
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { stemmer } from "stemmer";
import { generate } from "../dist/index.js";
import { mcpServer } from "../dist/mcp.js";
import { createGateway, memoryLedger } from "../dist/runtime.js";
import { isStopWord } from "../runtime/mcp/search/words.js";
import { bm25, plainTokens } from "./support/bm25.js";
import { type ListedTool, realTools } from "./support/corpus.js";
import { gain, interval, mcNemar, type Pair, permutationTest, sum } from "./support/paired.js";
import { importTools, inProject, write } from "./support/project.js";
import { type Question, readQuestions } from "./support/questions.js";
import { median, printTable } from "./support/table.js";

const TOP = 5;
const USAGE = "bench://usage";
const principal = () => ({ id: "u" });
const ECHO = {
  name: "echo",
  description: "Say a text back.",
  annotations: { readOnlyHint: true },
  inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
};

type Row = Record<string, string | number>;

const cpuMs = (): number => sum(Object.values(process.cpuUsage())) / 1000;
const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
const percent = (share: number): string => (share * 100).toFixed(1);

async function compile(root: string, tools: ListedTool[]): Promise<void> {
  write(root, "toolc.yaml", "providers: [mcp]\n");
  importTools(root, tools);
  await generate({ root });
}

async function gatewayFor(root: string) {
  const { tools } = await import(pathToFileURL(join(root, "generated/index.ts")).href);
  const executors = Object.fromEntries(Object.keys(tools).map((name) => [name, { run: (input) => input }]));
  return createGateway({ tools, executors, authorize: () => "allow", ledger: memoryLedger() });
}

async function clientOf(server: McpServer): Promise<Client> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "bench", version: "1" });
  await server.connect(far);
  await client.connect(near);
  return client;
}

/** Serves the tools and asks each question. Names that would be one on the wire are told apart by a number. */
async function ask(root: string, tools: ListedTool[], questions: Question[]) {
  const originals = new Map<string, string>();
  const taken = new Map<string, number>();
  const renamed = tools.map((tool) => {
    const plain = tool.name.replaceAll(".", "_");
    const key = plain.toLowerCase().replaceAll("_", "");
    taken.set(key, (taken.get(key) ?? 0) + 1);
    const name = taken.get(key) === 1 ? plain : `${plain.slice(0, 60)}_0${taken.get(key)}`;
    originals.set(name, tool.name);
    return { ...tool, name };
  });
  await compile(root, renamed);
  const gateway = await gatewayFor(root);
  const full = await (await clientOf(mcpServer(gateway, { principal }))).listTools();
  const client = await clientOf(mcpServer(gateway, { principal, search: true }));
  const short = await client.listTools();
  const find = async (query: string): Promise<{ text: string; ms: number }> => {
    const start = cpuMs();
    const { content } = await client.callTool({ name: "find_tools", arguments: { query } });
    return { text: content[0].text, ms: cpuMs() - start };
  };
  const first = await find("anything");
  const answers = [];
  for (const { ask: query } of questions) answers.push(await find(query));
  const names = [...originals.keys()];
  const start = cpuMs();
  for (let made = 0; made < 1000; made++) mcpServer(gateway, { principal, search: true, tools: names });
  const costs = {
    Tools: full.tools.length,
    "Full list, bytes": bytesOf(full),
    "Short list, bytes": bytesOf(short),
    "Median answer, bytes": median(answers.map(({ text }) => Buffer.byteLength(text))),
    "First query, CPU ms": Math.round(first.ms),
    "Later query, CPU ms": (sum(answers.map(({ ms }) => ms)) / answers.length).toFixed(1),
    "New server, CPU ms": ((cpuMs() - start) / 1000).toFixed(2),
  };
  await gateway.close();
  const found = answers.map(({ text }) => JSON.parse(text).tools.map(({ name }) => originals.get(name)));
  return { costs, found };
}

function comparison(pairs: Pair[]): Row {
  const figure = (measure: (pair: Pair) => number): string =>
    `${percent(sum(pairs.map(measure)) / pairs.length)} (${interval(pairs, measure).map(percent).join(" to ")})`;
  const [won = 0, lost = 0] = [1, -1].map((sign) => pairs.filter((pair) => gain(pair) === sign).length);
  return {
    Questions: pairs.length,
    "Expected tools": new Set(pairs.map(({ group }) => group)).size,
    toolc: figure(({ ours }) => Number(ours)),
    Theirs: figure(({ theirs }) => Number(theirs)),
    Difference: figure(gain),
    "Won, lost": `${won}, ${lost}`,
    "p by question": mcNemar(won, lost).toFixed(3),
    "p by tool": permutationTest(pairs).toFixed(3),
  };
}

async function recall(): Promise<void> {
  const { questions, tools, definitions } = readQuestions();
  const stemmed = (text: string): string[] =>
    plainTokens(text).flatMap((word) => (isStopWord(word) ? [] : stemmer(word)));
  const costRows: Row[] = [];
  for (const [rule, set] of Object.entries({ "first definition": tools, "every definition": definitions })) {
    const { costs, found } = await inProject((root) => ask(root, set, questions));
    const rows = Object.entries({ BM25: bm25(set), "BM25, stemmed": bm25(set, stemmed) }).flatMap(
      ([baseline, rank]) => {
        const pairs = questions.map(({ ask: query, expected, half }, index) => ({
          half,
          group: expected,
          ours: found[index].slice(0, TOP).includes(expected),
          theirs: rank(query).slice(0, TOP).includes(expected),
        }));
        return ["held-out", "tuning"].map((half) => ({
          Against: baseline,
          Half: half,
          ...comparison(pairs.filter((pair) => pair.half === half)),
        }));
      },
    );
    printTable(`Top-${TOP} recall in percent, with each name's ${rule}`, rows);
    costRows.push(costs);
  }
  printTable("Costs, with the client's", costRows);
}

/** The program of a server on stdio. `bare` is the SDK alone, which answers at once and has its list ready. */
async function serve(side: string, root: string): Promise<void> {
  const gateway = await gatewayFor(root);
  const guarded = () => mcpServer(gateway, { principal, search: side === "search" });
  const list = side === "bare" && (await (await clientOf(guarded())).listTools());
  const bare = (): McpServer => {
    const mcp = new McpServer({ name: "bench", version: "1" });
    mcp.server.registerCapabilities({ tools: {} });
    mcp.server.setRequestHandler("tools/list", () => list);
    mcp.server.setRequestHandler("tools/call", ({ params }) => ({
      content: [{ type: "text", text: JSON.stringify(params.arguments) }],
      structuredContent: params.arguments,
    }));
    return mcp;
  };
  serveStdio(() => {
    const server = list ? bare() : guarded();
    server.registerResource("usage", USAGE, {}, () => ({ contents: [{ uri: USAGE, text: `${cpuMs()}` }] }));
    return server;
  });
}

async function rates(side: string, root: string): Promise<Row> {
  const client = new Client({ name: "bench", version: "1" });
  const args = [...process.execArgv, fileURLToPath(import.meta.url), side, root];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  const serverMs = async () => Number((await client.readResource({ uri: USAGE })).contents[0].text);
  const measure = async (once: () => Promise<unknown>, count: number, atOnce = 1) => {
    const rounds = [];
    for (let round = 0; round < 7; round++) {
      const [before, start] = [await serverMs(), performance.now()];
      const loop = async (): Promise<void> => {
        for (let done = 0; done < count / atOnce; done++) await once();
      };
      await Promise.all(Array.from({ length: atOnce }, loop));
      const rate = (count * 1000) / (performance.now() - start);
      rounds.push({ rate, ms: ((await serverMs()) - before) / count });
    }
    return { rate: median(rounds.map(({ rate }) => rate)), ms: median(rounds.map(({ ms }) => ms)) };
  };
  const direct = { name: "echo", arguments: { text: "hello" } };
  const wrapped = { name: "call_read_tool", arguments: { name: "echo", arguments: '{"text":"hello"}' } };
  const call = () => client.callTool(side === "search" ? wrapped : direct);
  const list = await measure(() => client.request({ method: "tools/list" }), 10);
  const [many, one] = [await measure(call, 3200, 16), await measure(call, 3200)];
  await client.close();
  return {
    Server: side,
    "Calls a second, 1 / 16 at once": `${Math.round(one.rate)} / ${Math.round(many.rate)}`,
    "Server's CPU µs a call": `${Math.round(one.ms * 1000)} / ${Math.round(many.ms * 1000)}`,
    "Server's CPU ms a list": list.ms.toFixed(1),
  };
}

const [side, folder] = process.argv.slice(2);
if (side && folder) await serve(side, folder);
else {
  const many = [...realTools(699), ECHO];
  await recall();
  await inProject(async (root) => {
    await compile(root, many);
    const rows = [];
    for (const one of ["bare", "plain", "search"]) rows.push(await rates(one, root));
    printTable("700 tools over stdio, with a read that answers at once", rows);
  });
}
