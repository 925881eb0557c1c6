import { randomUUID } from "node:crypto";
import {
  type AuthInfo,
  createMcpHandler,
  isLegacyRequest,
  type McpHttpHandler,
  type McpServer,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import { grantOf } from "./grant.js";
import type { Service } from "./service.js";

/** Clients seldom end their sessions. Past either limit, the one that was used longest ago is closed. */
const MAX_SESSIONS = 10_000;
const MAX_SESSIONS_EACH = 100;

interface Session {
  transport: Transport;
  principal: string;
}

/** Serves requests whose token has been checked. Clients of 2025-11-25 get sessions, so that they can be asked. */
export function mcpEndpoint(
  service: Service,
  maxRequestBodySize: number | undefined,
): Pick<McpHttpHandler, "fetch" | "close"> {
  const serverFor = (auth: AuthInfo | undefined): McpServer =>
    service.serverFor(grantOf(auth).tags, ({ http }) => grantOf(http?.authInfo));
  const modern = createMcpHandler(({ authInfo }) => serverFor(authInfo), {
    legacy: "reject",
    maxRequestBodySize,
  });
  /** In the order of their last use. */
  const sessions = new Map<string, Session>();

  function keep(key: string, session: Session): void {
    const all = [...sessions.set(key, session).values()];
    const own = all.filter(({ principal }) => principal === session.principal);
    if (own.length > MAX_SESSIONS_EACH) void own[0]?.transport.close();
    else if (all.length > MAX_SESSIONS) void all[0]?.transport.close();
  }

  async function serveLegacy(request: Request, authInfo: AuthInfo | undefined): Promise<Response> {
    const { principal, tags } = grantOf(authInfo);
    // Only its owner may use a session, and only while the token gives the tools that it was opened with.
    const keyOf = (id: string | undefined): string => JSON.stringify([id, principal.id, tags]);
    const id = request.headers.get("mcp-session-id");
    if (id) {
      const key = keyOf(id);
      const session = sessions.get(key);
      if (!session) return new Response("There is no such session. Start a new one.\n", { status: 404 });
      sessions.delete(key);
      sessions.set(key, session);
      return session.transport.handleRequest(request, { authInfo });
    }
    const transport: Transport = new Transport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (given) => keep(keyOf(given), { transport, principal: principal.id }),
      maxRequestBodySize,
    });
    transport.onclose = () => void sessions.delete(keyOf(transport.sessionId));
    await serverFor(authInfo).connect(transport);
    return transport.handleRequest(request, { authInfo });
  }

  return {
    fetch: async (request, options) =>
      (await isLegacyRequest(request, undefined, { maxRequestBodySize }))
        ? serveLegacy(request, options?.authInfo)
        : modern.fetch(request, options),
    async close() {
      await Promise.all([
        modern.close(),
        ...[...sessions.values()].map(({ transport }) => transport.close()),
      ]);
    },
  };
}
