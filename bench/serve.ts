// `toolc serve` beside other servers of API descriptions, through the official client over stdio.
// Set BENCH_PYTHON to a Python that has fastmcp to include that. BENCH_ONLY is a pattern for the descriptions
// to run: Box has about 300 tools.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { corpus, corpusPath } from "../test/support/corpus.js";
import { API_SERVERS, type ApiServer } from "./support/api-servers.js";
import { NODE } from "./support/process.js";
import { median, printTable } from "./support/table.js";

const DESCRIPTIONS = ["twilio-api-v2010.json", "box.json", "discord.json"];
const ONLY = new RegExp(process.env.BENCH_ONLY ?? "");
const STARTS = 5;
const CALLING_MS = 2000;
const ANSWER = JSON.stringify({ id: "o_1", state: "shipped", items: [{ sku: "a-1", quantity: 2 }] });

/** Added to each description, since the servers name and shape the real operations each in their own way. */
const PROBE = {
  operationId: "probe",
  summary: "Get an order",
  parameters: [{ name: "id", in: "path", required: true, schema: { type: "string" } }],
  responses: { 200: { description: "OK", content: { "application/json": { schema: { type: "object" } } } } },
};

const MOCK = `
const server = require("node:http").createServer((request, response) => {
  response.writeHead(request.url === "/probe/o_1" ? 200 : 404, { "content-type": "application/json" });
  response.end(${JSON.stringify(ANSWER)});
});
server.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));`;

/** The description with the mock as its only server, and no token URL. */
function forMock(name: string, url: string): string {
  const isAddress = (key: string, value: unknown): boolean =>
    key === "securitySchemes" || (["servers", "security"].includes(key) && Array.isArray(value));
  const text = readFileSync(corpusPath("openapi", name), "utf8");
  const document = JSON.parse(text, (key, value) => (isAddress(key, value) ? undefined : value));
  return JSON.stringify({
    ...document,
    servers: [{ url }],
    paths: { ...document.paths, "/probe/{id}": { get: PROBE } },
  });
}

async function start(
  cwd: string,
  [command, ...args]: [string, ...string[]],
): Promise<{ client: Client; seconds: number; tools: { name: string }[] }> {
  const began = performance.now();
  const client = new Client({ name: "bench", version: "1" });
  try {
    await client.connect(new StdioClientTransport({ command, args, cwd, stderr: "ignore" }));
    const { tools } = await client.listTools();
    return { client, seconds: (performance.now() - began) / 1000, tools };
  } catch (error) {
    await client.close();
    throw error;
  }
}

async function callsASecond(client: Client, name: string, atOnce: number): Promise<number> {
  const began = performance.now();
  let calls = 0;
  const caller = async (): Promise<void> => {
    for (; performance.now() - began < CALLING_MS; calls++) {
      const { content } = await client.callTool({ name, arguments: { id: "o_1" } });
      if (!JSON.stringify(content).includes("shipped"))
        throw new Error(`A call failed: ${JSON.stringify(content)}`);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, caller));
  return Math.round((calls * 1000) / (performance.now() - began));
}

async function measure(server: ApiServer, root: string, description: string, url: string): Promise<object> {
  mkdirSync(root);
  const began = performance.now();
  server.prepare?.(root, description, url);
  const preparing = (performance.now() - began) / 1000;
  const command = server.command(description, url);
  const timeStarts = async (before?: (root: string) => void): Promise<string> => {
    const times: number[] = [];
    while (times.length < STARTS) {
      before?.(root);
      const { client, seconds } = await start(root, command);
      await client.close();
      times.push(seconds);
    }
    return median(times).toFixed(2);
  };
  const cold = server.forget && (await timeStarts(server.forget));
  const warm = await timeStarts();
  const { client, tools } = await start(root, command);
  try {
    const probe = tools.find(({ name }) => /probe/i.test(name))?.name ?? "";
    // Warms the server up.
    await callsASecond(client, probe, 16);
    return {
      Tools: tools.length,
      "List, MB": (Buffer.byteLength(JSON.stringify(tools)) / 1e6).toFixed(2),
      "Set-up, s": server.prepare ? preparing.toFixed(2) : "none",
      "Cold start, s": cold ?? warm,
      "Warm start, s": warm,
      "GETs/s, 1": await callsASecond(client, probe, 1),
      "GETs/s, 16": await callsASecond(client, probe, 16),
    };
  } finally {
    await client.close();
  }
}

if (!corpus) {
  console.error("This benchmark needs real API descriptions: set TOOLC_CORPUS.");
  process.exit(2);
}
// The client warns of each format that it does not know in a server's output schemas.
console.warn = () => {};
const folder = mkdtempSync(join(tmpdir(), "toolc-bench-"));
const mock = spawn(NODE, ["-e", MOCK], { stdio: ["ignore", "pipe", "inherit"] });
try {
  const url = String((await once(mock.stdout, "data"))[0]).trim();
  for (const name of DESCRIPTIONS.filter((name) => ONLY.test(name))) {
    const description = join(folder, name);
    writeFileSync(description, forMock(name, url));
    const rows = [];
    for (const [index, server] of API_SERVERS.entries()) {
      const figures = await measure(server, `${description}-${index}`, description, url).catch((error) => {
        console.error(
          `${server.name} failed on ${name}: ${String(error.message).replace(/\s+/g, " ").slice(0, 300)}`,
        );
        return { Tools: "failed" };
      });
      rows.push({ Server: server.name, ...figures });
    }
    printTable(`${name}: from start to the tool list, and GETs to a loopback mock, 1 and 16 at once`, rows);
  }
} finally {
  mock.kill();
  rmSync(folder, { recursive: true, force: true });
}
