import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { setTimeout } from "node:timers/promises";
import { hostHeaderValidation, originValidation, toNodeHandler } from "@modelcontextprotocol/node";
import {
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  verifyBearerToken,
} from "@modelcontextprotocol/server";
import { expandVariables } from "../../../runtime/core/variables.js";
import type { ServeSettings } from "../../config/serve-format.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { mcpEndpoint } from "./endpoint.js";
import type { Grant } from "./grant.js";
import { resourceMetadata } from "./jwt.js";
import type { Listener } from "./listener.js";
import { describeThrown, log } from "./log.js";
import type { Service } from "./service.js";
import { TASKS_PATH, tasksEndpoint } from "./tasks-endpoint.js";
import { tasksTokenDigest, tokenVerifier } from "./tokens.js";

const PATH = "/mcp";
/** How long the last answers have to leave. A client that listens for changes would never hang up. */
const GRACE_MS = 1000;

export async function listenOnHttp(
  service: Service,
  owner: Grant,
  written: ServeSettings,
  { port, host = "127.0.0.1" }: { port: number; host?: string | undefined },
): Promise<Listener> {
  const settings = withVariables(written);
  const { url, hosts = [], origins = [], maxBytes: maxRequestBodySize, jwt } = settings;
  if (url !== undefined && !(/^https?:\/\//.test(url) && URL.canParse(url)))
    throw new UsageError("`serve.url` in toolc.yaml must be a URL, such as https://tools.example.com/mcp.");
  const publicUrl = url === undefined ? undefined : new URL(url);
  const tasksDigest = tasksTokenDigest();
  const verifier = await tokenVerifier(settings, owner, service, tasksDigest);
  const hostName = isIPv6(host) ? `[${host}]` : host;
  const named = [...hosts, ...(publicUrl ? [publicUrl.hostname] : [])];
  const isEverywhere = host === "0.0.0.0" || host === "::";
  const guards = [
    hostHeaderValidation([...localhostAllowedHostnames(), ...named, ...(isEverywhere ? [] : [hostName])]),
    originValidation([...localhostAllowedOrigins(), ...origins]),
  ];
  const endpoint = mcpEndpoint(service, maxRequestBodySize);
  const serveMcp = toNodeHandler(endpoint, { maxRequestBodySize });
  const serveTasks = tasksEndpoint(service, tasksDigest, maxRequestBodySize);
  const posts = new Set<Promise<unknown>>();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!guards.every((passes) => passes(request, response))) return;
    // With no body, since none is read until the token is checked.
    const reply = (respond: (head: Request) => Response): Promise<void> =>
      toNodeHandler({ fetch: async (head) => respond(head) })(request, response, {});
    if (!server.listening) return reply(() => new Response("The server is stopping.\n", { status: 503 }));
    const resource = publicUrl ?? new URL(PATH, `http://${request.headers.host}`);
    const metadataUrl = jwt && getOAuthProtectedResourceMetadataUrl(resource);
    const [path = ""] = String(request.url).split("?");
    if (path.startsWith(TASKS_PATH) && path !== resource.pathname) return serveTasks(path, request, response);
    if (!verifier) return reply(() => new Response("MCP is off, since it has no tokens.\n", { status: 404 }));
    if (jwt && metadataUrl && path === new URL(metadataUrl).pathname)
      return reply((head) => resourceMetadata(head, jwt, resource, service.tags));
    if (path !== PATH && path !== resource.pathname)
      return reply(() => new Response(`MCP is served at ${resource.pathname}.\n`, { status: 404 }));

    const options = { verifier, resourceMetadataUrl: metadataUrl };
    const auth = await verifyBearerToken(request.headers.authorization, options).catch((error) =>
      reply(() => bearerAuthChallengeResponse(error, options)),
    );
    if (auth) await serveMcp(Object.assign(request, { auth }), response);
  }

  const server = createServer((request, response) => {
    const answered = answer(request, response).catch((error) => {
      log(`A request failed with ${describeThrown(error)}.`);
      response.destroy();
    });
    if (request.method !== "POST") return;
    posts.add(answered);
    void answered.then(() => posts.delete(answered));
  });
  const taken = await listen(server, port, host);
  if (isEverywhere && named.length === 0)
    log("Only requests for localhost are answered. Give this server's name as `serve.url` in toolc.yaml.");

  const origin = `http://${isEverywhere ? "localhost" : hostName}:${taken}`;
  const places = [verifier && `at ${origin}${PATH}`, tasksDigest && `to tasks at ${origin}${TASKS_PATH}`];
  return {
    place: places.filter(Boolean).join(" and "),
    async close(finishCalls) {
      server.close();
      await finishCalls();
      await Promise.race([Promise.all(posts), setTimeout(GRACE_MS)]);
      await endpoint.close();
      server.closeAllConnections();
    },
  };
}

function withVariables(written: ServeSettings): ServeSettings {
  try {
    return expandVariables("serve", written, process.env).settings;
  } catch (error) {
    throw new UsageError((error as Error).message.replace("The backend serve", "`serve` in toolc.yaml"));
  }
}

/** Returns the port that it got. */
async function listen(server: Server, port: number, host: string): Promise<number> {
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new UsageError(
      `${error.message}. Choose another port with --http, or another address with --host.`,
    );
  });
  return (server.address() as AddressInfo).port;
}
