import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import { text } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { EventStreamCodec } from "@smithy/eventstream-codec";
import OpenAI from "openai";
import { scriptedResponse, scriptedStream } from "toolc/testing";
import { onTestFinished } from "vitest";
import { refusalOf } from "./provider-rules.js";

const openai = (baseURL) => new OpenAI({ baseURL, apiKey: "test", maxRetries: 0 });
const google = (baseUrl) => new GoogleGenAI({ apiKey: "test", vertexai: false, httpOptions: { baseUrl } });
const CLIENTS = {
  openai,
  "openai-chat": openai,
  anthropic: (baseURL) => new Anthropic({ baseURL, apiKey: "test", maxRetries: 0 }),
  gemini: google,
  "gemini-interactions": google,
  bedrock: (endpoint) =>
    new BedrockRuntimeClient({
      endpoint,
      region: "us-east-1",
      defaultsMode: "standard",
      credentials: { accessKeyId: "test", secretAccessKey: "test" },
      maxAttempts: 1,
    }),
};

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (string) => Buffer.from(string),
);

function frame(provider, event) {
  if (provider !== "bedrock") {
    const name = event.type ?? event.event_type;
    return `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  }
  const [[name, body]] = Object.entries(event);
  const kind = name.endsWith("Exception") ? "exception" : "event";
  const headers = {
    ":message-type": { type: "string", value: kind },
    [`:${kind}-type`]: { type: "string", value: name },
    ":content-type": { type: "string", value: "application/json" },
  };
  return codec.encode({ headers, body: Buffer.from(JSON.stringify(body)) });
}

/**
 * A provider on the loopback interface, for one test, and its official SDK. Each request that keeps the
 * provider's rules gets the next of `turns`: a script, or `{ raw }` with the very body or events to send.
 */
export async function modelServer(provider, turns, { http1 = false } = {}) {
  const requests = [];
  const server = (provider === "bedrock" && !http1 ? createHttp2Server : createServer)(
    async (request, response) => {
      const body = JSON.parse(await text(request));
      const turn = turns[requests.length];
      const message = refusalOf(provider, body) ?? (turn ? undefined : "the script has no more turns");
      if (message) {
        response.writeHead(400, {
          "content-type": "application/json",
          "x-amzn-errortype": "ValidationException",
        });
        response.end(JSON.stringify({ message, error: { code: 400, message } }));
        return;
      }
      requests.push(body);
      if (!body.stream && !/stream/i.test(request.url)) {
        response.writeHead(200, { "content-type": "application/json" });
        response.end(
          typeof turn.raw === "string"
            ? turn.raw
            : JSON.stringify(turn.raw ?? scriptedResponse(provider, turn)),
        );
        return;
      }
      const type = provider === "bedrock" ? "application/vnd.amazon.eventstream" : "text/event-stream";
      response.writeHead(200, { "content-type": type });
      for (const event of turn.raw ?? scriptedStream(provider, turn, { chunk: 5 }))
        response.write(frame(provider, event));
      response.end();
    },
  );
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return { requests, url, client: CLIENTS[provider](url) };
}
