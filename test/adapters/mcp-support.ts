import { once } from "node:events";
import { createServer } from "node:http";
import { Client as ClientV2, StreamableHTTPClientTransport as HttpV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { mcpServer } from "toolc/mcp";
import { onTestFinished } from "vitest";

export const CLIENTS = ["v1", "v2 of 2025", "v2 of 2026"];

/** Serves a fetch function on the loopback interface, for one test. `drop` cuts those with a request under way. */
export async function listen(fetch) {
  const server = createServer(toNodeHandler({ fetch }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const open = new Set();
  server.on("request", (_, response) => open.add(response.on("close", () => open.delete(response))));
  const drop = () => Promise.all([...open].map((response) => once(response.destroy(), "close")));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: new URL(`http://127.0.0.1:${server.address().port}/mcp`), drop };
}

/** The `authorization` header is the principal's id. Unless told otherwise, the caller approves. */
export function serveGateway(gateway, options = {}) {
  const principal = ({ http }) => {
    const id = http.req.headers.get("authorization");
    return id ? { id } : undefined;
  };
  return listen(
    createMcpHandler(() => mcpServer(gateway, { principal, approver: "caller", ...options })).fetch,
  );
}

/** One session of the 2025 revision, in which the server can ask the client's user. */
export async function serveSession(gateway, options = {}) {
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => "session" });
  await mcpServer(gateway, { principal: () => ({ id: "u1" }), approver: "caller", ...options }).connect(
    transport,
  );
  return listen((request) => transport.handleRequest(request));
}

/**
 * An official client that has listed the tools, so that it checks results against their schemas. `place` has a
 * `url` or a `command`. With `onAsk`, it declares elicitation.
 */
export async function connect(kind, place, { as = "u1", onAsk } = {}) {
  const isV1 = kind === "v1";
  const client = new (isV1 ? ClientV1 : ClientV2)(
    { name: "test", version: "1" },
    {
      capabilities: onAsk ? { elicitation: {} } : {},
      ...(kind === "v2 of 2026" && { versionNegotiation: { mode: "auto" } }),
    },
  );
  if (onAsk)
    client.setRequestHandler(isV1 ? ElicitRequestSchema : "elicitation/create", ({ params }) =>
      onAsk(params),
    );
  const requestInit = { headers: as ? { authorization: as } : {} };
  await client.connect(
    place.url
      ? new (isV1 ? HttpV1 : HttpV2)(place.url, { requestInit })
      : new (isV1 ? StdioV1 : StdioV2)(place),
  );
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const call = (name, input = {}, _meta = undefined) => client.callTool({ name, arguments: input, _meta });
  return { client, tools, call };
}

/** One request of the 2026 revision, for a test that plays the client's part in an approval. */
export const rawCall = async (place, as, params) => (await rawResponse(place, as, params)).json();

export function rawResponse({ url }, as, params, headers = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
  };
  return fetch(url, {
    method: "POST",
    headers: {
      authorization: as,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": params.name,
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { ...params, _meta } }),
  });
}

export const said = (result) => JSON.parse(result.content[0].text);

/** A result in a word: its error's code, "replayed" or "ok". */
export const gist = (result) => said(result)?.error?.code ?? (said(result)?.replayed ? "replayed" : "ok");
