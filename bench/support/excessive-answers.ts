import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";

/** What a backend can answer without bound. `id` is that of an MCP request. */
interface Answer {
  title: string;
  tool: "via_http" | "via_mcp";
  expected: RegExp;
  send(response: ServerResponse, id: number): void;
}

const contract = (name: string, backend: object): string =>
  JSON.stringify({
    name,
    version: 1,
    purpose: "Read.",
    idempotency: "read_only",
    input: { type: "object" },
    backend,
  });
const SETTINGS = { headers: { Authorization: `Bearer \${KEY}` } };

export const BACKEND_PROJECT = {
  "toolc.yaml": JSON.stringify({
    backends: { api: { url: `\${URL}`, ...SETTINGS }, shop: { mcp: `\${URL}`, ...SETTINGS } },
  }),
  "contracts/via_http.yaml": contract("via_http", { name: "api", request: "GET /a" }),
  "contracts/via_mcp.yaml": contract("via_mcp", { name: "shop" }),
};

export const deepList = (levels: number): string => "[".repeat(levels) + "]".repeat(levels);
const JSON_TYPE = { "content-type": "application/json" };

function* repeated(start: string, piece: string): Generator<string> {
  yield start;
  for (const text = piece.repeat(65_536 / piece.length); ; ) yield text;
}

const whole =
  (body: (id: number) => string, status = 200): Answer["send"] =>
  (response, id) =>
    response.writeHead(status, JSON_TYPE).end(body(id));
const endless =
  (start: string, piece: string, headers = JSON_TYPE, status = 200): Answer["send"] =>
  (response) =>
    Readable.from(repeated(start, piece)).pipe(response.writeHead(status, headers));
const result = (members: string): Answer["send"] =>
  whole((id) => `{"jsonrpc":"2.0","id":${id},"result":{"content":[],${members}}}`);

const http = (title: string, expected: RegExp, send: Answer["send"]): Answer => ({
  title: `HTTP: ${title}`,
  tool: "via_http",
  expected,
  send,
});
const mcp = (title: string, expected: RegExp, send: Answer["send"]): Answer => ({
  title: `MCP: ${title}`,
  tool: "via_mcp",
  expected,
  send,
});

/** Any other exception is an accident. */
const FAILED = /, from BackendError/;
const EVENTS = { "content-type": "text/event-stream" };

export const ANSWERS: Answer[] = [
  http(
    "a small answer, to compare with",
    /succeeded/,
    whole(() => "{}"),
  ),
  http("an endless answer", FAILED, endless("[", "1,")),
  http("an endless error", /BACKEND_REFUSED/, endless("", "x", JSON_TYPE, 400)),
  http("2 GB in gzip", FAILED, (response) =>
    response
      .writeHead(200, { ...JSON_TYPE, "content-encoding": "gzip" })
      .end(Buffer.concat(new Array(2000).fill(gzipSync(" ".repeat(1e6))))),
  ),
  http(
    "100,000 levels",
    FAILED,
    whole(() => deepList(100_000)),
  ),
  mcp("an endless answer", FAILED, endless("[", "1,")),
  mcp("an endless event", FAILED, endless("data: ", "x", EVENTS)),
  mcp("endless comments", FAILED, endless("", ": still here\n\n\n\n", EVENTS)),
  mcp("100,000 levels", FAILED, (response, id) =>
    result(`"structuredContent":{"a":${deepList(100_000)}}`)(response, id),
  ),
  mcp("an error of 100,000 levels", /BACKEND_ERROR/, (response, id) =>
    result(`"isError":true,"structuredContent":{"a":${deepList(100_000)}}`)(response, id),
  ),
];
