import { spawn } from "node:child_process";
import { on } from "node:events";
import { createInterface } from "node:readline";
import { scriptedResponse, scriptedStream } from "../../dist/testing.js";
import { deepList } from "./excessive-answers.js";
import { CLI, NODE } from "./process.js";

/** What a client of `toolc serve` can send without bound. */
interface Request {
  title: string;
  path: string;
  expected: number;
  body(): string;
}

const TOKENS = { TOOLC_TOKEN: "m".repeat(32), TOOLC_TASKS_TOKEN: "t".repeat(32) };
const TASK = { conversation: "c", id: "t", principal: { id: "u" }, provider: "anthropic" };

/** `part` stands where the body has "@". */
const request = (
  title: string,
  path: string,
  expected: number,
  body: object,
  part: () => string,
): Request => ({
  title: `${path}: ${title}`,
  path,
  expected,
  body: () => JSON.stringify(body).replace('"@"', part),
});
const open = (title: string, expected: number, task: object, part: () => string): Request =>
  request(title, "/v1/tasks/open", expected, { task: { ...TASK, ...task } }, part);
const deep = (): string => deepList(100_000);
const long = (): string => `"${"x".repeat(50e6)}"`;
const calling = (sent: unknown) => ({ calls: [{ name: "note", arguments: sent }] });
const hello = (meta: object): object => ({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "a", version: "1" },
    _meta: meta,
  },
});

export const REQUESTS: Request[] = [
  open("100,000 levels in `context`", 413, { context: { a: "@" } }, deep),
  open("100,000 levels in `principal`", 413, { principal: { id: "u", a: "@" } }, deep),
  open("15 million levels in `known`", 413, { known: "@" }, () => deepList(15e6)),
  open("500,000 values in `known`", 200, { known: "@" }, () =>
    JSON.stringify(Array.from({ length: 5e5 }, (_, n) => `v${n}`)),
  ),
  open("100,000 dots in a name of `context`", 400, { context: "@" }, () => `{"${"a.".repeat(1e5)}":1}`),
  open("50 MB", 413, { context: { a: "@" } }, long),
  request(
    "100,000 levels in `response`",
    "/v1/tasks/handle",
    413,
    { task: TASK, response: scriptedResponse("anthropic", calling({ free: "@" })) },
    deep,
  ),
  {
    title: "/v1/tasks/handle: `events` that spell 100,000 levels",
    path: "/v1/tasks/handle",
    expected: 200,
    body: () =>
      JSON.stringify({
        task: TASK,
        events: [...scriptedStream("anthropic", calling(`{"free":${deep()}}`), { chunk: 1000 })],
      }),
  },
  request("100,000 levels", "/mcp", 200, hello({ a: "@" }), deep),
  request("50 MB", "/mcp", 413, hello({ a: "@" }), long),
];

/** Sends one request to a new server, which must answer an ordinary one afterwards. */
export async function sendToServer(
  root: string,
  node: string[],
  { path, body }: Request,
  signal: AbortSignal,
): Promise<{ status: number; seconds: number }> {
  const child = spawn(NODE, [...node, CLI, "serve", "--http", "0"], {
    cwd: root,
    env: { ...process.env, ...TOKENS },
    stdio: ["ignore", "ignore", "pipe"],
  });
  try {
    let origin: string | undefined;
    for await (const [line] of on(createInterface(child.stderr), "line", { signal })) {
      origin = /^toolc: Serving .* at (http:\/\/[^/]+)/.exec(line)?.[1];
      if (origin) break;
    }
    const post = async (to: string, text: string): Promise<number> => {
      const headers = {
        authorization: `Bearer ${to === "/mcp" ? TOKENS.TOOLC_TOKEN : TOKENS.TOOLC_TASKS_TOKEN}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      };
      const response = await fetch(`${origin}${to}`, { method: "POST", headers, body: text, signal });
      await response.text();
      return response.status;
    };
    const [text, start] = [body(), performance.now()];
    const status = await post(path, text);
    const seconds = (performance.now() - start) / 1000;
    if ((await post("/v1/approvals/list", "{}")) !== 200) throw new Error("It has stopped answering.");
    return { status, seconds };
  } finally {
    child.kill("SIGKILL");
  }
}
