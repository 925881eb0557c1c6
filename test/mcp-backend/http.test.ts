// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how settings name a variable
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { listen } from "../adapters/mcp-support.js";
import { brief, latch, send } from "../support/gateway.js";
import { boundTools, gatewayOf } from "./support.js";

const tools = await boundTools({ look: {}, order: { idempotency: "non_idempotent_write" } });
const TOKEN = "tok-0123456789abcdef";

/** An official server of one revision. `intercept` may answer a call in its place. */
async function start(revision, intercept = () => {}) {
  const effects = [];
  const requests = [];
  const sessions = new Map();
  const hanging = latch();
  const make = () => {
    const server = new McpServer({ name: "shop", version: "1" });
    const inputSchema = z.object({ how: z.string().meta({ "x-mcp-header": "How" }).optional() });
    for (const name of ["look", "order"]) {
      server.registerTool(name, { inputSchema }, async ({ how }, { mcpReq }) => {
        effects.push(name);
        if (how === "ask") return { resultType: "input_required", requestState: "again" };
        if (how === "hang") {
          const params = { progressToken: mcpReq._meta.progressToken, progress: 1 };
          await mcpReq.notify({ method: "notifications/progress", params });
          await new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve));
          effects.push("cancelled");
        }
        return { content: [{ type: "text", text: "Done." }] };
      });
    }
    return server;
  };
  async function withSessions(request) {
    const id = request.headers.get("mcp-session-id");
    if (id)
      return sessions.get(id)?.handleRequest(request) ?? new Response("No such session", { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await make().connect(transport);
    return transport.handleRequest(request);
  }
  const serve = revision === 2025 ? withSessions : createMcpHandler(make, { legacy: "reject" }).fetch;
  const { url, drop } = await listen(async (request) => {
    requests.push(request);
    const isCall = (await request.clone().text()).includes("tools/call");
    return (isCall && intercept(request)) || serve(request);
  });
  const settings = { mcp: "https://unused.invalid/mcp", headers: { Authorization: "Bearer ${TOKEN}" } };
  const made = gatewayOf(tools, settings, { env: { TOKEN, TOOLC_SHOP_URL: url.href } });
  const task = await made.open();
  const hang = async (name, signal) =>
    (await made.open("t2", { signal })).call(
      { id: "hang", name, arguments: { how: "hang" } },
      { onProgress: hanging.resolve },
    );
  return { ...made, task, effects, requests, sessions, drop, hang, hanging: hanging.promise };
}

describe.each([2025, 2026])("a server of %i", (revision) => {
  test("is called at the overriding address, with its headers, and holds no stream open", async () => {
    const { task, requests } = await start(revision);
    expect((await send(task, "order", { how: "now" })).result).toBe("Done.");
    expect(
      new Set(requests.map(({ method, headers }) => `${method} ${headers.get("authorization")}`)),
    ).toEqual(new Set([`POST Bearer ${TOKEN}`]));
    expect(requests.at(-1).headers.get("mcp-param-how")).toBe(revision === 2026 ? "now" : null);
  });

  test("that is cut off during a write leaves it unknown at once, and gets it once", async () => {
    const { task, effects, drop, hang, hanging } = await start(revision);
    const call = hang("order");
    await hanging;
    await drop();
    expect((await call).state).toBe("outcome_unknown");
    expect(brief(await send(task, "look"))).toBe("succeeded");
    expect(effects.filter((name) => name === "order")).toHaveLength(1);
  });

  test("hears of a cancelled read", async () => {
    const { effects, hang, hanging } = await start(revision);
    const controller = new AbortController();
    const call = hang("look", controller.signal);
    await hanging;
    controller.abort();
    await call;
    await vi.waitFor(() => expect(effects).toEqual(["look", "cancelled"]), { timeout: 10_000 });
  });
});

test("an expired session is opened again, the write runs once, and close ends the session", async () => {
  const { gateway, task, effects, sessions } = await start(2025);
  await send(task, "look");
  sessions.clear();
  expect(brief(await send(task, "order"))).toBe("succeeded");
  expect([effects, sessions.size]).toEqual([["look", "order"], 1]);
  await gateway.close();
  expect(sessions.size).toBe(0);
});

test("a write to a server that has stopped listening was never sent", async () => {
  const serve = toNodeHandler(
    createMcpHandler(() => {
      const server = new McpServer({ name: "shop", version: "1" });
      server.registerTool("look", {}, () => ({ content: [] }));
      return server;
    }),
  );
  const server = createServer((request, response) => {
    response.shouldKeepAlive = false;
    serve(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const task = await gatewayOf(tools, { mcp: `http://127.0.0.1:${server.address().port}/mcp` }).open();
  expect(brief(await send(task, "look"))).toBe("succeeded");
  await once(server.close(), "close");
  expect(brief(await send(task, "order"))).toBe("failed BACKEND_UNAVAILABLE");
});

test("a tool that asks for input is not called again", async () => {
  const { task, effects } = await start(2026);
  const call = await send(task, "order", { how: "ask" });
  expect([brief(call), effects]).toEqual(["failed BACKEND_ERROR", ["order"]]);
  expect(call.result).toContain("asked for more input");
});

test.each([
  [401, "failed BACKEND_REFUSED"],
  [429, "failed BACKEND_UNAVAILABLE"],
  [408, "outcome_unknown OUTCOME_UNKNOWN"],
  [502, "outcome_unknown OUTCOME_UNKNOWN"],
])("HTTP %i to a write is %s, and quotes no credential", async (status, expected) => {
  const refuse = vi.fn(({ headers }) => new Response(`Not ${headers.get("authorization")}`, { status }));
  const { task, events, errors } = await start(2026, refuse);
  const call = await send(task, "order");
  expect([brief(call), refuse.mock.calls.length]).toEqual([expected, 1]);
  expect(JSON.stringify([call, events, errors])).not.toContain(TOKEN);
});

test("a redirect is not followed, within the server or to another", async () => {
  const heard = vi.fn(() => new Response());
  for (const location of [(await listen(heard)).url.href, "/elsewhere"]) {
    const { task, requests } = await start(
      2026,
      () => new Response(null, { status: 307, headers: { location } }),
    );
    expect((await send(task, "order")).state).toBe("outcome_unknown");
    expect(requests.filter(({ url }) => !url.endsWith("/mcp"))).toEqual([]);
  }
  expect(heard).not.toHaveBeenCalled();
});
