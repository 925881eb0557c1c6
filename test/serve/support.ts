import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll } from "vitest";
import { cli } from "../support/command.js";
import { contract, tempDirectory, writeFiles } from "../support/project.js";

const cleanUps = [];
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

/** A project with no package.json and no node_modules. */
export function bareProject(files) {
  const root = tempDirectory();
  writeFiles(root, files);
  return root;
}

export const variable = (name) => `\${${name}}`;

const input = { type: "object", properties: { id: { type: "string", maxLength: 20 } }, required: ["id"] };

/** Contracts for the backend `api`. */
export const read = (name, more) =>
  contract(name, { input, backend: { name: "api", request: "GET /orders/{id}" }, ...more });
export const write = (name, more) =>
  contract(name, {
    input,
    idempotency: { class: "non_idempotent_write", key: ["id"], scope: "principal" },
    backend: { name: "api", request: "POST /refunds/{id}" },
    ...more,
  });

/** A loopback server that answers with what `respond` returns, as JSON, and with 404 for nothing. */
export async function loopback(respond) {
  const server = createServer(async (request, response) => {
    const body = await respond(request.resume());
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  cleanUps.push(close);
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** An API that numbers its requests. It holds those whose path has "slow" until `release`. */
export async function mockApi() {
  const requests = [];
  const held = [];
  const { url } = await loopback(async ({ url: path, headers }) => {
    const number = requests.push({ path, headers });
    if (path.includes("slow")) await new Promise((resolve) => held.push(resolve));
    return { path, number };
  });
  return { url, requests, held, release: () => held.splice(0).map((resolve) => resolve()) };
}

async function connect(transport, { modern = false, onAsk }) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: onAsk ? { elicitation: {} } : {},
      ...(modern && { versionNegotiation: { mode: "auto" } }),
    },
  );
  if (onAsk) client.setRequestHandler("elicitation/create", ({ params }) => onAsk(params));
  await client.connect(transport);
  cleanUps.push(() => client.close());
  const { tools } = await client.listTools();
  const call = async (name, args = {}) =>
    JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
  return { client, transport, tools, names: tools.map(({ name }) => name), call };
}

/** The official client, which starts `toolc serve` from another folder. */
export async function overStdio(root, args = [], { env, ...options } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [cli, "serve", "--root", root, ...args],
    cwd: tempDirectory(),
    env,
    stderr: "pipe",
  });
  let log = "";
  transport.stderr.on("data", (chunk) => {
    log += chunk;
  });
  return { ...(await connect(transport, options)), log: () => log };
}

export function overHttp({ url }, token, options = {}) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }), options);
}

/** Starts the real command, and waits until it serves or has ended. */
export async function start(root, args = [], env = {}) {
  const child = spawn(process.execPath, [cli, "serve", ...args], {
    cwd: root,
    env: { PATH: process.env.PATH, ...env },
  });
  const exited = once(child, "close").then(([code]) => code);
  const server = { child, exited, stdout: "", stderr: "" };
  cleanUps.push(() => child.kill("SIGKILL") && exited);
  child.stdout.on("data", (chunk) => {
    server.stdout += chunk;
  });
  await new Promise((resolve) => {
    exited.then(resolve);
    child.stderr.on("data", (chunk) => {
      server.stderr += chunk;
      if (/Serving \d.*\n/.test(server.stderr)) resolve();
    });
  });
  server.url = /Serving .* at (\S+)/.exec(server.stderr)?.[1];
  return server;
}

/** The exit code and the message of a start that must fail. */
export async function refusal(root, args, env) {
  const server = await start(root, args, env);
  server.child.kill();
  return `${await server.exited} ${server.stdout}${server.stderr}`;
}
