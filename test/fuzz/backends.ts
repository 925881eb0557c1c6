import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as textOf } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { readMcpServers } from "../../generator/import/mcp/read.js";
import { isBackendError } from "../../runtime/core/backend-error.js";
import { httpBackend } from "../../runtime/http/index.js";
import { mcpBackend } from "../../runtime/mcp-client/index.js";
import { importOutcome } from "./descriptions.js";
import { inMemory, jsonLike, remix } from "./files.js";
import { mutateText } from "./mutate.js";

const SECRET = "sk_a1b2c3d4e5f6";
const HEADERS = { authorization: `Bearer \${KEY}` };

async function loopback(respond) {
  const server = createServer(async (request, response) => respond(await textOf(request), response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** A call gives an output or a `BackendError`, and neither holds the credential. */
async function outcomeOfCall(client, backend) {
  const tool = { backend, idempotency: { class: "read_only" }, timeoutMs: 60_000, attachments: ["*/*"] };
  const ctx = { signal: new AbortController().signal, attach() {}, progress() {} };
  const [outcome, said] = await client.run(tool, {}, ctx).then(
    (output) => ["accepted", output],
    (error) => {
      if (!isBackendError(error)) throw error;
      return [error.outcome, [error.message, error.detail]];
    },
  );
  assert(!JSON.stringify(said).includes(SECRET), "the credential was passed on");
  return outcome;
}

const BODY = { id: 1, items: [{ key: SECRET }], error: { message: `No ${SECRET}.` } };
const ANSWER_HEADERS = {
  "content-type": ["application/json", "application/json; charset=utf-16le", "text/html", "image/png"],
  "content-disposition": ['attachment; filename="a.png"'],
  "retry-after": ["1", "Mon, 04 Jan 2027 10:00:00 GMT"],
  link: [`</a?page=2&key=${SECRET}>; rel="next"`],
  location: ["/b"],
};

export async function httpAnswerTarget() {
  let answer: { status: number; headers: object; body: string; zipped: boolean };
  const { url, stop } = await loopback((_, response) => {
    const { status, headers, body, zipped } = answer;
    response.writeHead(status, headers).end(zipped ? gzipSync(body) : body);
  });
  // With a credential, no redirect is followed.
  const client = httpBackend("api", { url, headers: HEADERS }).open({ KEY: SECRET });
  return {
    make(random) {
      const value = (one) => (random.chance(0.3) ? mutateText(random, one, [...'<>;="%?, -9']) : one);
      const chosen = Object.entries(ANSWER_HEADERS).filter(() => random.chance(0.7));
      const headers = Object.fromEntries(chosen.map(([name, values]) => [name, value(random.pick(values))]));
      const zipped = random.chance(0.2);
      if (random.chance(zipped ? 0.9 : 0.05))
        headers["content-encoding"] = random.pick(["gzip", "gzip", "br"]);
      const status = random.pick([200, 200, 200, 204, 302, 400, 429, 500]);
      return { status, headers, body: jsonLike(random, BODY), zipped };
    },
    check(input) {
      answer = input;
      return outcomeOfCall(client, { name: "api", request: "GET /a" });
    },
    close: stop,
  };
}

/** An MCP server whose answer to `method` has the members that `give` returns. */
function mcpServer(method, give) {
  const serverInfo = { name: "shop", version: "1" };
  return loopback((text, response) => {
    const request = JSON.parse(text);
    if (request.id === undefined) return response.writeHead(202).end();
    const members = {
      initialize: () => ({
        result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo },
      }),
      [method]: give,
    }[request.method]?.() ?? { error: { code: -32601, message: "Unknown." } };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...members }));
  });
}

const CONTENT = [
  { type: "text", text: `The key is ${SECRET}.` },
  { type: "image", mimeType: "image/png", data: "AAAA" },
  { type: "resource", resource: { uri: "file:///a", text: "a" } },
  { type: "resource_link", uri: "file:///b", name: "b" },
];

export async function mcpAnswerTarget() {
  let members: object;
  const { url, stop } = await mcpServer("tools/call", () => members);
  const client = mcpBackend("shop", { mcp: url, headers: HEADERS }).open({ KEY: SECRET });
  return {
    make: (random) =>
      random.chance(0.8)
        ? {
            result: remix(random, { content: CONTENT, structuredContent: BODY, isError: random.chance(0.2) }),
          }
        : { error: remix(random, { code: -32602, message: `No ${SECRET}.`, data: BODY }) },
    check(input) {
      members = input;
      return outcomeOfCall(client, { name: "shop", tool: "look" });
    },
    close: () => client.close().then(stop),
  };
}

const SCHEMA = {
  type: "object",
  properties: { at: { type: "string", format: "date", default: "2027-01-04" } },
};
const TOOL = { name: "look", description: "Look.", inputSchema: SCHEMA, outputSchema: SCHEMA };
const LIST = { tools: [TOOL, { ...TOOL, name: "see", annotations: { readOnlyHint: true }, execution: {} }] };

export async function mcpListTarget() {
  let result: unknown;
  const { url, stop } = await mcpServer("tools/list", () => ({ result }));
  return {
    make: (random) => remix(random, LIST),
    check(input) {
      result = input;
      return importOutcome(inMemory({}), (context) => readMcpServers({ file: url }, context));
    },
    close: stop,
  };
}
