import assert from "node:assert/strict";
import { on } from "node:events";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { mock } from "node:test";
import { tools } from "../../generated/index.js";
import { listenOnHttp } from "../../generator/cli/serve/http.js";
import { Service } from "../../generator/cli/serve/service.js";
import { listenOnStdio } from "../../generator/cli/serve/stdio.js";
import { createGateway } from "../../runtime/gateway/gateway.js";
import { memoryLedger } from "../../runtime/ledger/memory.js";
import { scriptedResponse, scriptedStream } from "../../runtime/testing/scripted.js";
import { MODEL_PROVIDERS } from "../arguments/forms.js";
import { jsonLike } from "./files.js";

// The listeners of `toolc serve`, in this process, since starting the command would take most of a test's time.

const OWNER = { principal: { id: "ada" }, tags: "all" };
const TOKENS = { TOOLC_TOKEN: "m".repeat(32), TOOLC_TASKS_TOKEN: "t".repeat(32) };
/** The words of an exception that no check of toolc's threw. */
const ACCIDENT =
  /is not a function|is not iterable|Cannot (read|convert|destructure|use 'in')|call stack|Received /;

function openService() {
  const gateway = createGateway({
    tools: { get_order: tools.get_order },
    executors: { get_order: { run: (_, ctx) => ctx.fail("ORDER_NOT_FOUND") } },
    authorize: () => "allow",
    ledger: memoryLedger(),
    replays: () => {},
  });
  return new Service(gateway, [], {}, { context: {}, approver: "operator" });
}

async function overHttp() {
  const service = openService();
  const { env } = process;
  process.env = { ...env, ...TOKENS };
  const listener = await listenOnHttp(service, OWNER, {}, { port: 0 }).finally(() => {
    process.env = env;
  });
  const [origin] = /http:\/\/[^/]+/.exec(listener.place);
  async function post(path, body, more) {
    const headers = {
      authorization: `Bearer ${path === "/mcp" ? TOKENS.TOOLC_TOKEN : TOKENS.TOOLC_TASKS_TOKEN}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...more,
    };
    const response = await fetch(origin + path, { method: "POST", headers, body });
    const text = await response.text();
    assert(response.status < 500 && !ACCIDENT.test(text), `${response.status} ${text}`);
    return { response, text };
  }
  return { post, close: () => listener.close(() => service.close()) };
}

const CALL = { name: "get_order", arguments: { order_id: "ord_1" } };

function tasksRequest(random, conversation) {
  const provider = random.pick(MODEL_PROVIDERS);
  const plain = { conversation, id: "t", principal: { id: "ada" }, context: { account: 1 } };
  const options = { tools: ["get_order"], policy: { require: ["get_order"] }, known: ["ord_1"], choices: {} };
  const task = {
    ...plain,
    provider,
    ...(random.chance(0.5) && { ...options, extraTools: [], trace: { id: "a" } }),
  };
  const script = { id: "r", text: "Now.", calls: [{ id: "c", ...CALL }] };
  return random.pick([
    ["tasks/open", { task }],
    ["tasks/call", { task: plain, call: { id: "c", ...CALL }, version: 1 }],
    ["tasks/handle", { task, response: scriptedResponse(provider, script) }],
    ["tasks/handle", { task, events: [...scriptedStream(provider, script)] }],
    ["approvals/list", { principal: "ada" }],
    [random.pick(["approvals/approve", "approvals/deny"]), { id: "a", by: "ada", reason: "Fine." }],
    ["writes/settle", { id: "a", outcome: "succeeded", output: {}, by: "ada" }],
  ]);
}

export async function tasksTarget() {
  const { post, close } = await overHttp();
  let conversations = 0;
  return {
    make(random) {
      const [path, body] = tasksRequest(random, `c${conversations++}`);
      return { path, body: jsonLike(random, body) };
    },
    async check({ path, body }) {
      const { response, text } = await post(`/v1/${path}`, body);
      assert.equal(typeof JSON.parse(text).error?.message, response.ok ? "undefined" : "string");
      return response.ok ? "accepted" : response.status;
    },
    close,
  };
}

const message = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const CLIENT = { name: "fuzz", version: "1" };
const INITIALIZE = message(0, "initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: CLIENT,
});
const MESSAGES = [
  INITIALIZE,
  message(1, "tools/list", {}),
  message(2, "tools/call", CALL),
  message(3, "tools/call", { ...CALL, _meta: { progressToken: 1, traceparent: "00-1-2-01" } }),
  message(undefined, "notifications/cancelled", { requestId: 99 }),
];
const makeMessage = (random) => jsonLike(random, JSON.parse(JSON.stringify(random.pick(MESSAGES))));
const PROBE = JSON.stringify(message("probe", "tools/list", {}));

export async function mcpHttpTarget() {
  const { post, close } = await overHttp();
  const { response } = await post("/mcp", JSON.stringify(INITIALIZE));
  const session = { "mcp-session-id": response.headers.get("mcp-session-id") };
  return {
    make: makeMessage,
    async check(body) {
      const { status } = (await post("/mcp", body, session)).response;
      assert.match((await post("/mcp", PROBE, session)).text, /get_order/);
      return status < 300 ? "accepted" : status;
    },
    close,
  };
}

export async function stdioTarget() {
  const [service, input, output] = [openService(), new PassThrough(), new PassThrough()];
  const stdin = mock.getter(process, "stdin", () => input);
  const listener = listenOnStdio(service, OWNER, output);
  stdin.mock.restore();
  const lines = on(createInterface(output), "line", { close: ["close"] });
  void listener.ended.then(() => output.end());
  input.write(`${JSON.stringify(INITIALIZE)}\n`);
  await lines.next();
  return {
    make: (random) => makeMessage(random).replaceAll("\n", " "),
    async check(line) {
      // Each line that is no message is logged.
      const log = mock.method(process.stderr, "write", () => true);
      try {
        input.write(`${line}\n${PROBE}\n`);
        for (;;) {
          const { value: [text] = [] } = await lines.next();
          assert(text && !ACCIDENT.test(text), text ?? "the server has stopped");
          if (JSON.parse(text).id === "probe") return log.mock.callCount() > 0 ? "logged" : "accepted";
        }
      } finally {
        mock.reset();
      }
    },
    close: () => listener.close(() => service.close()),
  };
}
