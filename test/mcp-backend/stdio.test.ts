// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how settings name a variable
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { connect, serveGateway } from "../adapters/mcp-support.js";
import { run } from "../support/command.js";
import { brief, latch, responseOf, send, told } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";
import { boundTools, compile, gatewayOf, isRunning, shop } from "./support.js";

const ONCE = "non_idempotent_write";
const tools = await boundTools({
  look: {},
  slow: { timeout: "2m" },
  put: { idempotency: "idempotent_write" },
  shell: { idempotency: "repeatable_write" },
  order: { idempotency: ONCE },
  pay: {
    idempotency: { class: ONCE, key: ["id"] },
    input: {
      type: "object",
      required: ["id"],
      properties: { id: { type: "string" }, how: { type: "string" } },
    },
  },
  bound: {
    backend: {
      name: "shop",
      tool: "their-name",
      fields: {
        how: { name: "mode" },
        account: { from: "context.account", name: "accountId" },
        v: { value: 2 },
      },
    },
  },
});
const PATIENT = { timeout: 10_000 };

async function start(env, options) {
  const server = shop(env);
  const made = gatewayOf(tools, server.settings, options);
  return { ...server, ...made, task: await made.open() };
}

describe("the process", () => {
  test("starts at the first call, is shared by overlapping calls, and has ended once close returns", async () => {
    const { gateway, open, pids } = await start();
    expect(pids()).toEqual([]);
    const calls = await Promise.all(["a", "b", "c"].map(async (id) => send(await open(id), "look")));
    expect(calls.map(({ result }) => result)).toEqual(["Done.", "Done.", "Done."]);
    expect(pids().map(isRunning)).toEqual([true]);
    await gateway.close();
    expect(pids().map(isRunning)).toEqual([false]);
  });

  test("is stopped by close even if it ignores the end of its input and a launcher has started it", async () => {
    const { settings, pids } = shop({ MODE: "stubborn" });
    const launch = `require("node:child_process").spawn(process.execPath, [process.argv[1]], { stdio: "inherit" })`;
    const { gateway, open } = gatewayOf(tools, { ...settings, args: ["-e", launch, ...settings.args] });
    expect((await send(await open(), "look")).result).toBe("Done.");
    await gateway.close();
    await vi.waitFor(() => expect(pids().map(isRunning)).toEqual([false]), PATIENT);
  });

  test("neither keeps a finished script alive nor outlives it, and writes nothing to its output", async () => {
    const { settings, pids } = shop({ MODE: "stubborn" });
    const root = tempProject(
      {
        "toolc.yaml": { tests: false, backends: { shop: settings } },
        "contracts/look.yaml": contract("look", { backend: { name: "shop" } }),
        "main.ts": `
        import { createGateway, memoryLedger } from "toolc/runtime";
        import { tools } from "./generated/index.js";
        const gateway = createGateway({ tools, authorize: () => "allow", ledger: memoryLedger() });
        const task = await gateway.task({ conversation: "c", id: "t", principal: { id: "u" } });
        console.log((await task.call({ id: "1", name: "look", arguments: {} })).result);`,
      },
      ["tsx"],
    );
    await compile(root);
    expect(run(root, process.execPath, ["--import", "tsx", "main.ts"])).toEqual({
      status: 0,
      stdout: "Done.\n",
      stderr: "",
    });
    await vi.waitFor(() => expect(pids().map(isRunning)).toEqual([false]), PATIENT);
  });

  test("that has died while idle is started again, and a write runs once", async () => {
    const { task, pids, effects } = await start();
    await send(task, "look");
    process.kill(pids()[0], "SIGKILL");
    await vi.waitFor(() => expect(() => process.kill(pids()[0], 0)).toThrow(), PATIENT);
    expect(brief(await send(task, "order"))).toBe("succeeded");
    expect([pids().length, effects()]).toEqual([2, ["look {}", "order {}"]]);
  });

  test("that cannot start is unavailable, says why without its key, and is not started for every call", async () => {
    const env = { KEY: "sk-0123456789abcdef" };
    const { open, pids, errors } = await start({ MODE: "broken", SHOP_KEY: "${KEY}" }, { env });
    const now = vi.spyOn(performance, "now").mockReturnValue(0);
    for (let n = 0; n < 6; n++)
      expect(brief(await send(await open(`t${n}`), "order", { n }))).toBe("failed BACKEND_UNAVAILABLE");
    expect(pids()).toHaveLength(2);
    now.mockReturnValue(60_000);
    await send(await open("later"), "order");
    now.mockRestore();
    expect(pids()).toHaveLength(3);
    expect(errors[0]).toMatch(/exit code 3\. Its stderr ends:\n.*The key \[redacted\] has expired/s);
  });

  test("whose program is missing is unavailable", async () => {
    const { open, errors } = gatewayOf(tools, { command: "no-such-program" });
    expect(brief(await send(await open(), "order"))).toBe("failed BACKEND_UNAVAILABLE");
    expect(errors[0]).toContain("the program no-such-program");
  });

  test("may speak only the newer revision", async () => {
    const { open } = gatewayOf(tools, {
      command: process.execPath,
      args: [join(import.meta.dirname, "modern.js")],
    });
    expect((await send(await open(), "look")).result).toBe("Modern.");
  });
});

describe("a server that is killed during", () => {
  test("a read is started again, and the read is retried", async () => {
    const { task, effects } = await start();
    expect((await send(task, "look", { how: "die once" })).result).toBe("Done.");
    expect(effects()).toHaveLength(2);
  });

  test("an idempotent write gets it again", async () => {
    const { task, effects } = await start();
    expect(brief(await send(task, "put", { how: "die once" }))).toBe("succeeded");
    expect(effects()).toHaveLength(2);
  });

  test("any other write leaves it unknown, and it is not sent again", async () => {
    const { task, effects } = await start();
    expect((await send(task, "order", { how: "die once" })).state).toBe("outcome_unknown");
    expect((await send(task, "order", { how: "die once" })).state).toBe("rejected");
    expect(brief(await send(task, "look"))).toBe("succeeded");
    expect(effects()).toEqual(['order {"how":"die once"}', "look {}"]);
  });
});

describe("isError", () => {
  test.each(["look", "put", "shell", "order"])(
    "of %s reaches the model with its text, and is not retried",
    async (name) => {
      const { task, effects } = await start();
      const call = await send(task, name, { how: "fail" });
      expect([brief(call), told(call).details]).toEqual(["failed BACKEND_ERROR", "Out of stock."]);
      expect(effects()).toHaveLength(1);
      expect(brief(await send(task, name, { how: "better" }))).toBe("succeeded");
    },
  );

  test.each(["look", "put", "shell"])(
    "of %s does not stop the same call from running again",
    async (name) => {
      const { task, effects } = await start();
      await send(task, name, { how: "fail" });
      expect(brief(await send(task, name, { how: "fail" }))).toBe("failed BACKEND_ERROR");
      expect(effects()).toHaveLength(2);
    },
  );

  test("of a non-idempotent write leaves the same call in doubt", async () => {
    const { task, effects } = await start();
    await send(task, "order", { how: "fail" });
    expect(brief(await send(task, "order", { how: "fail" }))).toBe("rejected CONFIRM_REPEAT");
    expect(effects()).toHaveLength(1);
  });

  test("is never called done to a client that cannot ask its user", async () => {
    const { gateway, effects } = await start();
    const { call } = await connect("v2", await serveGateway(gateway));
    await call("order", { how: "fail" });
    const { error } = JSON.parse((await call("order", { how: "fail" })).content[0].text);
    expect(error).toMatchObject({
      code: "CONFIRM_REPEAT",
      retryable: false,
      message: expect.stringContaining("may have taken effect. Look to see"),
    });
    expect(effects()).toHaveLength(1);
  });

  test("of a write with a key leaves that key unknown, while others run", async () => {
    const { task, effects } = await start();
    const call = await send(task, "pay", { id: "1", how: "fail" });
    expect([call.state, told(call).details]).toEqual(["outcome_unknown", "Out of stock."]);
    expect((await send(task, "pay", { id: "1", how: "fail" })).state).toBe("rejected");
    expect(brief(await send(task, "pay", { id: "2" }))).toBe("succeeded");
    expect(effects()).toHaveLength(2);
  });
});

test.each([
  [-32602, "Unknown tool: order", "failed BACKEND_REFUSED"],
  [-32601, "Method not found", "failed BACKEND_REFUSED"],
  [-32602, "Invalid tools/call result: no content", "failed BACKEND_ERROR"],
  [-32603, "The database is gone", "failed BACKEND_ERROR"],
])("the JSON-RPC error %i, %s, is %s", async (code, message, expected) => {
  const call = await send((await start()).task, "order", { error: { code, message } });
  expect([brief(call), told(call).details]).toEqual([expected, message]);
});

test("an answer that is no result leaves a write unknown", async () => {
  const call = await send((await start()).task, "order", { result: { content: "Done." } });
  expect(call.state).toBe("outcome_unknown");
});

test("progress reaches the application, the SDK's timeout is past the contract's, and an abort reaches the server", async () => {
  const { open, effects } = await start();
  const timers = vi.spyOn(globalThis, "setTimeout");
  const controller = new AbortController();
  const heard = latch();
  const task = await open("t2", { provider: "anthropic", signal: controller.signal });
  await send(task, "look");
  timers.mockClear();
  const turn = task.handle(responseOf([["slow", { how: "hang" }]], {}, "anthropic"), {
    onProgress: heard.resolve,
  });
  expect(await heard.promise).toMatchObject({ progress: 1, total: 2, message: "Half" });
  expect(timers.mock.calls.map(([, ms]) => ms)).not.toContain(60_000);
  timers.mockRestore();
  controller.abort();
  await turn;
  await vi.waitFor(() => expect(effects()).toContain("cancelled"), PATIENT);
});

test("a server's own requests are refused", async () => {
  const { task } = await start();
  for (const method of ["roots/list", "sampling/createMessage", "elicitation/create"])
    expect(JSON.parse((await send(task, "look", { how: "ask", method })).result).code).toBe(-32601);
});

test("the binding names the tool, renames fields and supplies others", async () => {
  const { open, effects } = await start();
  await send(await open("t2", { context: { account: "a1" } }), "bound", { how: "x", accountId: "a2" });
  expect(effects()).toEqual(['their-name {"mode":"x","accountId":"a1","v":2}']);
});

describe("variables", () => {
  const env = { KEY: "sk-0123456789abcdef", DATA: import.meta.dirname, OTHER: "not-for-the-shop" };

  test("reach the server only if they are named for it, and no credential comes back", async () => {
    vi.stubEnv("OTHER", env.OTHER);
    const { task, events } = await start({ SHOP_KEY: "${KEY}", DATA: "${DATA}" }, { env });
    const calls = [
      await send(task, "order", { how: "env" }),
      await send(task, "look", { how: "env", fails: true }),
    ];
    vi.unstubAllEnvs();
    const { HOME, LOGNAME, PATH, SHELL, TERM, USER, LOG, ...others } = JSON.parse(calls[0].result);
    expect(others).toEqual({ SHOP_KEY: "[redacted]", DATA: env.DATA });
    expect(JSON.stringify([calls, events])).not.toContain(env.KEY);
  });

  test("that are missing stop the gateway's start", () => {
    expect(() => gatewayOf(tools, shop({ A: "${NOT_SET}" }).settings, { env })).toThrow(/shop.*NOT_SET/);
  });
});
