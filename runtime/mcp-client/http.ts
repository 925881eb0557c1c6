import {
  INTERNAL_ERROR,
  type JSONRPCMessage,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { MAX_MESSAGE_BYTES } from "./limits.js";

/** The `data` of the error that stands for an answer which never came. */
export const STREAM_ENDED = Symbol("stream ended");

/** An HTTP answer that is no MCP message. */
export class StatusError extends Error {
  constructor(readonly response: Response) {
    const target = response.headers.get("location");
    super(`it answered with HTTP ${response.status}${target ? `, a redirect to ${target}` : ""}`);
  }
}

type SendOptions = Parameters<StreamableHTTPClientTransport["send"]>[1];

/** The SDK's transport, which follows no redirect, holds nothing open while idle, and notices a lost answer. */
export class HttpTransport extends StreamableHTTPClientTransport {
  constructor(url: string, headers: Record<string, string> | undefined) {
    super(new URL(url), { requestInit: { headers, redirect: "manual" }, fetch: request });
  }

  /** Left alone, the SDK waits until its timeout for an answer whose stream has ended. */
  override send(message: JSONRPCMessage | JSONRPCMessage[], options?: SendOptions): Promise<void> {
    if (!("method" in message && "id" in message)) return super.send(message, options);
    const error = { code: INTERNAL_ERROR, message: "the connection was lost", data: STREAM_ENDED };
    // If the request has had its answer by then, the SDK passes this one over.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

async function request(url: string | URL, init: RequestInit = {}): Promise<Response> {
  // The stream for a server's own messages would keep a finished script alive, and none of them is of use.
  if (init.method === "GET" && !new Headers(init.headers).has("last-event-id"))
    return new Response(null, { status: 405 });
  // `fetch` leaves its listener on a signal until a collection, and the SDK has one signal for a whole session.
  const response = await fetch(url, { ...init, signal: init.signal && AbortSignal.any([init.signal]) });
  const { status, body } = response;
  // The SDK reads the other refusals, to tell the revisions apart. Of these it would lose the headers.
  if ((status >= 300 && status < 400) || status === 429) {
    await body?.cancel();
    throw new StatusError(response);
  }
  return body ? new Response(body.pipeThrough(capped()), response) : response;
}

function capped(): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > MAX_MESSAGE_BYTES) controller.error(new RangeError("its answer is too long"));
      else controller.enqueue(chunk);
    },
  });
}
