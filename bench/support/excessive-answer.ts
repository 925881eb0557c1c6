// Calls a loopback backend that gives the answer which the first argument names, and prints what the model is told.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { createGateway, memoryLedger } from "../../dist/runtime.js";
import { ANSWERS } from "./excessive-answers.js";

const { tool, send } = ANSWERS.find(({ title }) => title === process.argv[2]) as (typeof ANSWERS)[number];
const GREETING = {
  protocolVersion: "2025-11-25",
  capabilities: { tools: {} },
  serverInfo: { name: "a", version: "1" },
};

const server = createServer(async (request, response) => {
  const { id, method } = JSON.parse((await text(request)) || "{}");
  if (method === undefined || method === "tools/call") return send(response, id);
  if (id === undefined) return void response.writeHead(202).end();
  const members =
    method === "initialize" ? { result: GREETING } : { error: { code: -32601, message: "Unknown." } };
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id, ...members }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

let cause = "";
const gateway = createGateway({
  tools: (await import(pathToFileURL("generated/index.ts").href)).tools,
  executors: {},
  authorize: () => "allow",
  ledger: memoryLedger(),
  onEvent: () => {},
  onError(error) {
    cause = `, from ${(error as Error).name}`;
  },
  replays: () => {},
  env: { URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, KEY: "sk_a1b2c3d4e5f6" },
});
const task = await gateway.task({ conversation: "c", id: "t", principal: { id: "u" } });
const { state, error } = await task.call({ id: "call_1", name: tool, arguments: {} });
console.log((error?.code ?? state) + cause);
await gateway.close();
server.close().closeAllConnections();
