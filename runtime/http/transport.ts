import type { Agent, IncomingHttpHeaders, IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { BackendError } from "../core/backend-error.js";

// node:http, not fetch: its socket shows whether a request can have left, and the connection is ours to choose.
// Node's modules are asked for at their first use. From Node 22 on, to import node:http is to load all of fetch too.

export interface Outgoing {
  /** Only its scheme, host and port are used. */
  origin: URL;
  method: string;
  /** The path and the query, encoded. */
  target: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  body?: Uint8Array | undefined;
  /**
   * Such a request gets a new connection. A server may close an idle one just as a request leaves on it, which looks
   * the same as a lost answer, and Deno then sends the request again unasked.
   */
  writes: boolean;
  /** To give up before the call does, which would leave a write that was never sent unknown. */
  connectMs: number;
  maxBytes: number;
}

export interface Incoming {
  status: number;
  headers: IncomingHttpHeaders;
  /** Decompressed, or why it was not read. */
  body: Buffer | BodyFault;
}

export type BodyFault = "too-large" | "cut-off" | "corrupt";

export const LONGEST_CONNECT_MS = 10_000;

const DECODERS = new Map<string, "unzip" | "brotliDecompress">([
  ["gzip", "unzip"],
  ["x-gzip", "unzip"],
  ["deflate", "unzip"],
  ["br", "brotliDecompress"],
]);
const singleUseAgents = new WeakMap<Agent, Agent>();

/** Sends one request, once. Throws a `BackendError` if no status comes back. `who` starts its message. */
export async function transmit(who: string, request: Outgoing, signal: AbortSignal): Promise<Incoming> {
  const incoming = await roundTrip(who, request, signal);
  const { body, headers } = incoming;
  const encoding = headers["content-encoding"]?.toLowerCase();
  const decoder = encoding === undefined ? undefined : DECODERS.get(encoding);
  if (!decoder || typeof body === "string" || body.length === 0) return incoming;
  const zlib = process.getBuiltinModule("node:zlib");
  try {
    const decode = promisify<Buffer, { maxOutputLength: number }, Buffer>(zlib[decoder]);
    return { ...incoming, body: await decode(body, { maxOutputLength: request.maxBytes }) };
  } catch (error) {
    return { ...incoming, body: error instanceof RangeError ? "too-large" : "corrupt" };
  }
}

function roundTrip(who: string, request: Outgoing, signal: AbortSignal): Promise<Incoming> {
  const { origin, method, target, headers, body, maxBytes } = request;
  const isSecure = origin.protocol === "https:";
  const client = isSecure ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
  return new Promise((resolve, reject) => {
    let mayBeSent = false;
    let isAnswered = false;
    let timer: NodeJS.Timeout | undefined;
    const fail = (error?: unknown): void => {
      if (isAnswered) return;
      // Only the code, since a message may quote the request.
      const why = signal.aborted ? "timed out or cancelled" : (Object(error).code ?? "no reason given");
      reject(
        mayBeSent
          ? new BackendError("lost", `${who} did not answer (${why}).`)
          : new BackendError("unavailable", `${who} was not reached (${why}). Nothing was sent.`),
      );
    };
    if (signal.aborted) return fail();
    const outgoing = client.request({
      hostname: origin.hostname.replace(/^\[|\]$/g, ""),
      port: origin.port,
      method,
      path: target,
      headers: body ? { ...headers, "content-length": body.length } : headers,
      agent: request.writes ? singleUseAgent(client) : undefined,
    });
    mayBeSent = true;
    const abort = (): void => void outgoing.destroy(new Error("aborted"));
    signal.addEventListener("abort", abort);
    // Only the first socket counts: a second one means a resend.
    outgoing.once("socket", (socket) => {
      // The one proof that nothing left: the connection was seen being made, and never was.
      if (!socket.connecting) return;
      mayBeSent = false;
      timer = setTimeout(
        () => outgoing.destroy(Object.assign(new Error(), { code: "ETIMEDOUT" })),
        request.connectMs,
      );
      socket.once(isSecure ? "secureConnect" : "connect", () => {
        clearTimeout(timer);
        mayBeSent = true;
      });
    });
    outgoing.on("error", fail).on("close", () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      fail();
    });
    outgoing.on("response", (response) => {
      isAnswered = true;
      collect(response, maxBytes, (body) =>
        resolve({ status: response.statusCode as number, headers: response.headers, body }),
      );
    });
    outgoing.end(body);
  });
}

function collect(response: IncomingMessage, maxBytes: number, done: (body: Incoming["body"]) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  const cutOff = (): void => done("cut-off");
  response.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= maxBytes) chunks.push(chunk);
    else {
      done("too-large");
      response.destroy();
    }
  });
  response.on("end", () => done(Buffer.concat(chunks)));
  response.on("error", cutOff).on("close", cutOff);
}

/** It has the global agent's options, which may hold the application's proxy or certificates. */
function singleUseAgent({
  Agent,
  globalAgent,
}: typeof import("node:http") | typeof import("node:https")): Agent {
  const agent =
    singleUseAgents.get(globalAgent) ??
    new Agent({ ...Reflect.get(globalAgent, "options"), keepAlive: false });
  singleUseAgents.set(globalAgent, agent);
  return agent;
}
