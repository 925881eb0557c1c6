import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { toolc } from "../support/command.js";
import { describePostgres } from "../support/postgres.js";
import { contract, repository, writeFiles } from "../support/project.js";
import {
  bareProject,
  loopback,
  mockApi,
  overStdio,
  read,
  refusal,
  start,
  variable,
  write,
} from "./support.js";

const until = (check) => vi.waitFor(check, { timeout: 20_000 });

async function shop(files = {}) {
  const api = await mockApi();
  const root = bareProject({
    "toolc.yaml": { backends: { api: { url: api.url } } },
    "contracts/get_order.yaml": read("get_order"),
    "contracts/refund.yaml": write("refund"),
    ...files,
  });
  return { api, root };
}

/** Plays a client by hand, so that the test decides when stdin ends. */
function send({ child }, name, args) {
  const clientInfo = { name: "test", version: "1" };
  const messages = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } },
    { id: 2, method: "tools/call", params: { name, arguments: args } },
  ];
  for (const message of messages) child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

const calls = (root) => JSON.parse(toolc(root, ["ledger", "list", "--format", "json"]).stdout);

describe("executors beside backends, with nothing installed", () => {
  let api: Awaited<ReturnType<typeof mockApi>>;
  let root: string;
  let served: Awaited<ReturnType<typeof overStdio>>;
  beforeAll(async () => {
    const closed = await loopback(() => ({}));
    closed.close();
    ({ api, root } = await shop({
      "contracts/greet.yaml": contract("greet"),
      "contracts/crash.yaml": contract("crash"),
      "contracts/get_stock.yaml": read("get_stock", { backend: { name: "down", request: "GET /{id}" } }),
      "contracts/get_account.yaml": contract("get_account", {
        backend: {
          name: "api",
          request: "GET /accounts/{id}",
          fields: { id: { from: "context.account.id" } },
        },
      }),
      "contracts/echo.yaml": contract("echo", {
        input: { type: "object", properties: { message: { type: "string" } } },
        backend: { name: "everything" },
      }),
      "contracts/close_order.yaml": write("close_order", { approval: "required" }),
      "contracts/hurry.yaml": write("hurry", { timeout: "200ms" }),
      "contracts/follow_up.yaml": read("follow_up", {
        input: {
          type: "object",
          properties: { id: { type: "string", "x-from": "greet.hello" } },
          required: ["id"],
        },
      }),
      "executors/index.ts": `
        enum Kind { Closed = "closed" }
        export const executors = {
          greet: { run: (_: object, ctx: any) => ({ hello: ctx.principal.id }) },
          crash: { run() { throw new RangeError("hunter2"); } },
          get_order: { check({ id }: any) { if (id === Kind.Closed) throw new Error(); } },
        };
        setInterval(() => {}, 1000);`,
    }));
    const everything = join(repository, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    const output = { type: "object", properties: { hello: { type: "string" } } };
    writeFiles(root, {
      "contracts/greet.yaml": contract("greet", { output }),
      "toolc.yaml": {
        backends: {
          api: { url: api.url, headers: { "X-Key": variable("API_KEY") } },
          down: { url: closed.url },
          everything: { command: process.execPath, args: [everything] },
        },
      },
    });
    const onAsk = ({ message }) => ({
      action: message.includes("o-yes") ? "accept" : "decline",
      content: {},
    });
    const args = ["--context", "account.id=acc_7", "--principal", "kim"];
    served = await overStdio(root, args, { env: { API_KEY: "k-123456" }, onAsk });
  });

  it("calls an HTTP backend, an MCP backend and an executor", async () => {
    expect(await served.call("get_order", { id: "o1" })).toMatchObject({ path: "/orders/o1" });
    expect(api.requests.at(-1).headers["x-key"]).toBe("k-123456");
    const echoed = await served.client.callTool({ name: "echo", arguments: { message: "hi" } });
    expect(echoed.content[0].text).toContain("Echo: hi");
    expect(await served.call("greet")).toEqual({ hello: "kim" });
  });

  it("checks arguments, sources and an executor's own check before a backend is called", async () => {
    await served.call("greet");
    const before = api.requests.length;
    expect(await served.call("get_order", { id: "x".repeat(21) })).toHaveProperty("error");
    expect(await served.call("get_order", { id: "closed" })).toHaveProperty("error.code", "CHECK_FAILED");
    expect(await served.call("follow_up", { id: "invented" })).toHaveProperty("error");
    expect(api.requests).toHaveLength(before);
    expect(await served.call("follow_up", { id: "kim" })).toMatchObject({ path: "/orders/kim" });
  });

  it("takes a field from --context", async () => {
    expect(await served.call("get_account")).toMatchObject({ path: "/accounts/acc_7" });
  });

  it("asks for approval with no serve.ts", async () => {
    expect(await served.call("close_order", { id: "o-no" })).toHaveProperty("error");
    expect(await served.call("close_order", { id: "o-yes" })).toMatchObject({ path: "/refunds/o-yes" });
    expect(api.requests.map(({ path }) => path)).not.toContain("/refunds/o-no");
  });

  it("logs why a backend failed, and of an executor's exception only its class and place", async () => {
    expect(await served.call("get_stock", { id: "s" })).toHaveProperty("error.code", "BACKEND_UNAVAILABLE");
    await served.call("crash");
    await until(() => expect(served.log()).toMatch(/crash, at the stage "run": RangeError at .*index\.ts:5/));
    expect(served.log()).toMatch(/get_stock, at the stage "run": .*down.*ECONNREFUSED/);
    expect(served.log()).not.toContain("hunter2");
  });

  it("prints a command that settles a write which timed out", async () => {
    expect(await served.call("hurry", { id: "slow" })).toHaveProperty("error.code", "OUTCOME_UNKNOWN");
    const [, command] = await until(() => /toolc (ledger settle \S+ succeeded)/.exec(served.log()).slice());
    expect(toolc(root, command.split(" "))).toMatchObject({ status: 0, stderr: "" });
    expect(await served.call("hurry", { id: "slow" })).not.toHaveProperty("error.code", "OUTCOME_UNKNOWN");
  });

  it("is reached by disable and enable with no --ledger", async () => {
    expect(toolc(root, ["disable", "greet", "--force"]).status).toBe(0);
    expect(await served.call("greet")).toHaveProperty("error");
    expect(toolc(root, ["enable", "greet"]).status).toBe(0);
    expect(await served.call("greet")).toEqual({ hello: "kim" });
  });

  it("writes only a folder that git ignores", () => {
    expect(readFileSync(join(root, ".toolc/.gitignore"), "utf8")).toBe("*\n");
    expect(existsSync(join(root, "generated"))).toBe(false);
  });
});

it("serves an API description straight after its import, and after generate", async () => {
  const api = await mockApi();
  const get = {
    operationId: "listOrders",
    summary: "List the orders",
    responses: { 200: { description: "OK" } },
  };
  const root = bareProject({
    "api.yaml": {
      openapi: "3.1.0",
      info: { title: "Shop", version: "1" },
      servers: [{ url: api.url }],
      paths: { "/orders": { get } },
    },
  });
  for (const command of [["import", "api.yaml"], ["generate"]]) {
    expect(toolc(root, command).status).toBe(0);
    const { names, call } = await overStdio(root);
    expect(await call(names[0])).toMatchObject({ path: "/orders" });
  }
});

describe("starting again", () => {
  it("starts several at once, and keeps the ledger and the snapshot for the next", async () => {
    const { api, root } = await shop();
    const servers = await Promise.all([overStdio(root), overStdio(root), overStdio(root)]);
    await Promise.all(servers.map(({ call }) => call("refund", { id: "p1" })));
    await Promise.all(servers.map(({ client }) => client.close()));
    const stored = statSync(join(root, ".toolc/snapshot")).mtimeMs;

    const next = await overStdio(root, [], { modern: true });
    expect(next.tools).toEqual(servers[0].tools);
    expect(await next.call("refund", { id: "p1" })).toHaveProperty("replayed", true);
    expect(api.requests).toHaveLength(1);
    expect(statSync(join(root, ".toolc/snapshot")).mtimeMs).toBe(stored);

    writeFiles(root, { "contracts/get_order.yaml": read("get_order", { purpose: "Do new thing." }) });
    rmSync(join(root, "contracts/refund.yaml"));
    expect((await overStdio(root)).tools).toMatchObject([{ description: "Do new thing." }]);
  });
});

describePostgres("a PostgreSQL ledger", (postgres) => {
  it("is taken from --ledger", async () => {
    const url = await postgres.database();
    const { root } = await shop();
    const { call, client } = await overStdio(root, ["--ledger", url]);
    await call("refund", { id: "p1" });
    await client.close();
    expect(toolc(root, ["ledger", "list", "--ledger", url]).stdout).toMatch(/succeeded/);
  });
});

describe("stopping", () => {
  it.each(["stdin", "SIGINT", "SIGTERM"])(
    "lets a running write finish on %s, and a later signal",
    async (how) => {
      const { api, root } = await shop();
      const server = await start(root);
      send(server, "refund", { id: "slow" });
      await until(() => expect(api.held).toHaveLength(1));
      if (how === "stdin") server.child.stdin.end();
      else server.child.kill(how);
      await until(() => expect(server.stderr).toContain("Stopping"));
      server.child.kill("SIGTERM");
      api.release();
      expect(await server.exited).toBe(0);
      expect(calls(root)).toMatchObject([{ state: "succeeded" }]);
      if (how !== "stdin") expect(server.stdout).toContain("/refunds/slow");
    },
  );

  it("lets a running write finish after an exception that nothing catches", async () => {
    const { api, root } = await shop({
      "executors/index.mjs": `
        export const executors = {};
        process.on("SIGUSR2", () => Promise.reject(new RangeError()));`,
    });
    const server = await start(root);
    send(server, "refund", { id: "slow" });
    await until(() => expect(api.held).toHaveLength(1));
    server.child.kill("SIGUSR2");
    await until(() => expect(server.stderr).toContain("Nothing caught RangeError"));
    api.release();
    expect(await server.exited).toBe(2);
    expect(calls(root)).toMatchObject([{ state: "succeeded" }]);
  });

  it("keeps stdout to the protocol, and ends although an executor holds a timer", async () => {
    const root = bareProject({
      "package.json": { type: "module" },
      "contracts/greet.yaml": contract("greet"),
      "executors/index.ts": `
        import { stdout } from "node:process";
        console.log("noise 1");
        setInterval(() => {}, 1000);
        const run = () => [console.info("noise 2"), process.stdout.write("noise 3"), stdout.write("noise 4")].length;
        export const executors = { greet: { run } };`,
    });
    const server = await start(root, ["--ledger", "own.db"]);
    send(server, "greet", {});
    await until(() => expect(server.stdout).toContain('"id":2'));
    server.child.stdin.end();
    expect(await server.exited).toBe(0);
    expect(server.stdout.trimEnd().split("\n").map(JSON.parse)).toMatchObject([{ id: 1 }, { id: 2 }]);
    expect(server.stderr.match(/noise/g)).toHaveLength(4);
    expect(["own.db", ".toolc/ledger.db"].map((file) => existsSync(join(root, file)))).toEqual([true, false]);
  });
});

describe("serve.ts", () => {
  it("gives authorize, context, choices and onError", async () => {
    const { root } = await shop({
      "contracts/get_order.yaml": read("get_order", {
        input: {
          type: "object",
          properties: { id: { type: "string", "x-choices": true } },
          required: ["id"],
        },
        backend: {
          name: "api",
          request: "GET /{a}/{b}/{id}",
          fields: { a: { from: "context.a" }, b: { from: "context.b" } },
        },
      }),
      "serve.ts": `
        export function authorize({ tool }: { tool: string }) {
          if (tool === "refund") throw new Error("no refunds");
          return "allow";
        }
        export const context = (_request: unknown, principal: { id: string }) => ({ a: principal.id });
        export const choices = { "get_order.id": ["o1"] };
        export const onError = (error: Error) => console.log(error.message);`,
    });
    const { call, log } = await overStdio(root, ["--context", "b=two"]);
    expect(await call("get_order", { id: "o1" })).toMatchObject({ path: "/local/two/o1" });
    expect(await call("get_order", { id: "o2" })).toHaveProperty("error");
    expect(await call("refund", { id: "o1" })).toHaveProperty("error");
    await until(() => expect(log()).toContain("no refunds"));
  });
});

describe.concurrent("a start that is refused", () => {
  it.each([
    [["--http"], "Not enough arguments following: http"],
    [["--host", "localhost"], "--host needs --http <port> too."],
  ])("takes %j for wrong usage", async (args, message) => {
    expect(await refusal(bareProject({}), args)).toBe(`2 toolc: ${message}\n`);
  });

  const fromContext = { name: "api", request: "GET /{a}", fields: { a: { from: "context.account_id" } } };
  it.each([
    [
      "an error in a contract",
      { "contracts/a.yaml": "name: a\nversion: x\n" },
      /^1 .*contracts\/a\.yaml:2:10/s,
    ],
    ["an unknown backend", { "toolc.yaml": {} }, /^1 .*There is no backend `api`/s],
    [
      "a missing variable",
      { "toolc.yaml": { backends: { api: { url: variable("API_URL") } } } },
      /^2 toolc: The backend api needs .*: API_URL\.\n$/,
    ],
    [
      "a missing executor",
      { "contracts/a.yaml": contract("a") },
      /^2 .*no executor: a\. Run `toolc generate`/,
    ],
    ["executors with no index", { "executors/refund.ts": "" }, /^2 .*index\.ts must export the object/],
    [
      "a missing context",
      { "contracts/a.yaml": contract("a", { backend: fromContext }) },
      /^2 .*Add --context account_id=<value>/,
    ],
    ["a misspelt export", { "serve.mjs": "export const authorise = () => 'deny'" }, /^2 .*mean `authorize`/],
    ["an export of the wrong type", { "serve.js": "exports.authorize = 'deny'" }, /^2 .*as a function/],
    ["a default function", { "serve.mts": "export default () => 'deny'" }, /^2 .*exports `default`/],
    ["no export", { "serve.ts": "function authorize() {}" }, /^2 .*exports nothing/],
    ["a file that is no ledger", { ".toolc/ledger.db": "text ".repeat(99) }, /^2 toolc: .*ledger\.db.*\n$/],
  ])("says what is wrong with %s", async (_, files, expected) => {
    expect(await refusal((await shop(files)).root)).toMatch(expected);
  });
});

describe("governing it", () => {
  it("leaves an approval to an operator with --approver operator", async () => {
    const { root } = await shop({
      "contracts/close_order.yaml": write("close_order", { approval: "required" }),
    });
    const onAsk = vi.fn(() => ({ action: "accept", content: {} }));
    const { call } = await overStdio(root, ["--approver", "operator"], { onAsk });
    const { approval } = await call("close_order", { id: "o1" });
    expect(toolc(root, ["ledger", "approve", approval]).status).toBe(0);
    expect([await call("close_order", { id: "o1" }), onAsk.mock.calls]).toMatchObject([{ number: 1 }, []]);
  });

  it("refuses an age to prune at that it cannot read", async () => {
    expect(await refusal((await shop()).root, ["--prune", "30"])).toMatch(/^2 .*such as 90d; or never/s);
  });
});
