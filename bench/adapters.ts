// CPU time of a call through each adapter, beside the same tool written directly on that SDK with zod. Both
// validate the input and the output; toolc also authorizes the call and uses a ledger, here in memory. The
// two take turns, so that a busy machine slows both alike.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createMcpHandler, InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { generateText, isStepCount, simulateReadableStream, streamText, tool } from "ai";
import type { z } from "zod";
import { aiTools } from "../dist/ai.js";
import { mcpServer } from "../dist/mcp.js";
import { createGateway, memoryLedger } from "../dist/runtime.js";
import {
  compileSearch,
  description,
  input,
  loadSearch,
  name,
  output,
  schema,
} from "./support/search-tool.js";
import { median, printTable } from "./support/table.js";

const ROUNDS = Number(process.env.BENCH_RUNS ?? 21);
const WARM_ROUNDS = 10;

const USAGE = "bench://usage";
const SIDES = ["direct", "toolc"] as const;

type Side = (typeof SIDES)[number];
type Usage = { executed: number; microseconds: number };

interface Contender {
  repeats: number;
  once(): PromiseLike<unknown>;
  usage(): Usage | Promise<Usage>;
  close?(): Promise<void>;
}

let executed = 0;
let serial = 0;
const execute = async (_input: unknown): Promise<{ count: number }> => ({ count: ++executed });
const principal = { id: "u" };
/** Each call differs, so that no write is a duplicate. */
const nextInput = () => ({ ...input, customer_id: `cus_${++serial}` });

function usage(): Usage {
  const { user, system } = process.cpuUsage();
  return { executed, microseconds: user + system };
}

async function gatewayFor(root: string) {
  const executors = { [name]: { run: execute } };
  return createGateway({
    tools: await loadSearch(root),
    executors,
    authorize: () => "allow",
    ledger: memoryLedger(),
  });
}

type Gateway = Awaited<ReturnType<typeof gatewayFor>>;

function directServer(): McpServer {
  const server = new McpServer({ name: "bench", version: "1" });
  server.registerTool(name, { description, inputSchema: schema, outputSchema: output }, async (given) => {
    const result = await execute(given);
    return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
  });
  return server;
}

const serverOf = (side: Side, gateway: Gateway): McpServer =>
  side === "direct" ? directServer() : mcpServer(gateway, { principal: () => principal });

/** The program of a server on stdio. Its one resource says what it has used. */
async function serve(side: Side, root: string): Promise<void> {
  const gateway = await gatewayFor(root);
  serveStdio(() => {
    const server = serverOf(side, gateway);
    server.registerResource("usage", USAGE, {}, () => ({
      contents: [{ uri: USAGE, text: JSON.stringify(usage()) }],
    }));
    return server;
  });
}

async function mcp(side: Side, root: string, way: "stdio" | "http" | "none"): Promise<Contender> {
  const gateway = await gatewayFor(root);
  const versionNegotiation = { mode: way === "http" ? "auto" : "legacy" } as const;
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation });
  if (way === "stdio") {
    const args = [...process.execArgv, fileURLToPath(import.meta.url), side, root];
    await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  } else if (way === "http") {
    // The request goes straight to the handler: no socket is opened.
    const handler = createMcpHandler(() => serverOf(side, gateway));
    const fetch = (url: string | URL, init?: RequestInit) => handler.fetch(new Request(url, init));
    await client.connect(new StreamableHTTPClientTransport(new URL("http://127.0.0.1/mcp"), { fetch }));
  } else {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await serverOf(side, gateway).connect(far);
    await client.connect(near);
  }
  await client.listTools();
  const withChild = async (): Promise<Usage> => {
    const [{ text }] = (await client.readResource({ uri: USAGE })).contents as [
      { uri: string; text: string },
    ];
    const child = JSON.parse(text);
    return { executed: child.executed, microseconds: child.microseconds + usage().microseconds };
  };
  return {
    repeats: way === "http" ? 150 : 500,
    once: () => client.callTool({ name, arguments: nextInput() }),
    usage: way === "stdio" ? withChild : usage,
    close: () => client.close(),
  };
}

/** A model that makes `count` calls, and answers in words once it has their results. */
function scriptedModel(count: number) {
  const ending = { usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  const respond = ({ prompt }: { prompt: unknown[] }) => {
    const calls = Array.from({ length: prompt.length === 1 ? count : 0 }, () => ({
      type: "tool-call",
      toolCallId: `call_${serial}`,
      toolName: name,
      input: JSON.stringify(nextInput()),
    }));
    return { calls, finishReason: { unified: calls.length > 0 ? "tool-calls" : "stop" } };
  };
  return {
    specificationVersion: "v4",
    provider: "bench",
    modelId: "bench",
    supportedUrls: {},
    async doGenerate(request: { prompt: unknown[] }) {
      const { calls, finishReason } = respond(request);
      return {
        content: calls.length > 0 ? calls : [{ type: "text", text: "Done." }],
        finishReason,
        ...ending,
      };
    },
    async doStream(request: { prompt: unknown[] }) {
      const { calls, finishReason } = respond(request);
      const text = ["start", "delta", "end"].map((stage) => ({
        type: `text-${stage}`,
        id: "t",
        delta: "Done.",
      }));
      const chunks = [...(calls.length > 0 ? calls : text), { type: "finish", finishReason, ...ending }];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  } as never;
}

/** toolc's time includes opening a new task for each prompt. */
async function ai(side: Side, root: string, streamed: boolean, count: number): Promise<Contender> {
  const gateway = await gatewayFor(root);
  const base = { model: scriptedModel(count), prompt: "Go." };
  const checked = async (given: z.infer<typeof schema>) => output.parse(await execute(given));
  const tools = { [name]: tool({ description, inputSchema: schema, execute: checked }) };
  const open = () => gateway.task({ provider: "openai", conversation: "c", id: `t${serial}`, principal });
  return {
    repeats: streamed ? 30 : 100,
    async once() {
      const options = side === "direct" ? { tools, stopWhen: isStepCount(5) } : aiTools(await open());
      return streamed ? streamText({ ...base, ...options }).text : generateText({ ...base, ...options });
    },
    usage,
  };
}

const WAYS: Record<string, (side: Side, root: string) => Promise<Contender>> = {
  "MCP, stdio": (side, root) => mcp(side, root, "stdio"),
  "MCP, Streamable HTTP handler": (side, root) => mcp(side, root, "http"),
  "MCP, no transport": (side, root) => mcp(side, root, "none"),
  "generateText, 1 call": (side, root) => ai(side, root, false, 1),
  "generateText, 10 calls": (side, root) => ai(side, root, false, 10),
  "streamText, 1 call": (side, root) => ai(side, root, true, 1),
};

/** Microseconds for each call that ran. */
async function time(contender: Contender): Promise<number> {
  const before = await contender.usage();
  for (let index = 0; index < contender.repeats; index++) await contender.once();
  const after = await contender.usage();
  const ran = after.executed - before.executed;
  if (ran < contender.repeats) throw new Error(`Only ${ran} of ${contender.repeats} calls ran.`);
  return (after.microseconds - before.microseconds) / ran;
}

async function compare(label: string, kind: string, root: string): Promise<Record<string, string>> {
  const make = WAYS[label] as (typeof WAYS)[string];
  const contenders = { direct: await make("direct", root), toolc: await make("toolc", root) };
  const rounds = [];
  for (let round = -WARM_ROUNDS; round < ROUNDS; round++) {
    const times = { direct: 0, toolc: 0 };
    for (const side of round % 2 ? SIDES : SIDES.toReversed()) times[side] = await time(contenders[side]);
    if (round >= 0) rounds.push(times);
  }
  for (const side of SIDES) await contenders[side].close?.();
  return {
    Through: label,
    Tool: kind,
    "µs, SDK and zod": median(rounds.map(({ direct }) => direct)).toFixed(1),
    "µs, toolc": median(rounds.map(({ toolc }) => toolc)).toFixed(1),
    "toolc over direct": median(rounds.map(({ direct, toolc }) => toolc / direct)).toFixed(2),
  };
}

async function compareAll(folder: string): Promise<void> {
  const rows = [];
  for (const [kind, idempotency] of Object.entries({ read: "read_only", write: "non_idempotent_write" })) {
    const root = mkdtempSync(join(folder, kind));
    await compileSearch(root, idempotency);
    for (const label of Object.keys(WAYS))
      if (`${label} ${kind}`.match(process.env.BENCH_ONLY ?? "")) rows.push(await compare(label, kind, root));
  }
  printTable("CPU for one no-op call, the client's or the loop's work included", rows);
}

const [child, project] = process.argv.slice(2);
if (child && project) {
  await serve(child as Side, project);
} else {
  const folder = mkdtempSync(join(tmpdir(), "toolc-bench-"));
  await compareAll(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}
