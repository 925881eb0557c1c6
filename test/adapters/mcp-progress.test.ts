import { setTimeout as sleep } from "node:timers/promises";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { mcpServer } from "toolc/mcp";
import { expect, onTestFinished, test, vi } from "vitest";
import { compileTools, latch, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { CLIENTS, connect, said, serveGateway } from "./mcp-support.js";

const tools = await compileTools([contract("build", { idempotency: "idempotent_write" })]);

const isIncreasing = (values) => values.every((value, index) => index === 0 || value > values[index - 1]);

test("a silent tool outlasts the timeout of each client", async () => {
  const { gateway } = testGateway(tools, { build: () => sleep(3500, { built: true }) });
  const place = await serveGateway(gateway);
  const calls = CLIENTS.map(async (kind) => {
    const { client } = await connect(kind, place, { as: kind });
    const beats = [];
    const onprogress = ({ progress }) => beats.push(progress);
    const options = { timeout: 2500, resetTimeoutOnProgress: true, onprogress };
    const result = await client.callTool({ name: "build" }, ...(kind === "v1" ? [undefined] : []), options);
    expect([said(result), beats.length >= 2, isIncreasing(beats)]).toEqual([{ built: true }, true, true]);
  });
  await Promise.all(calls);
});

/** One call on the older revision, with every message that the server sends for it. Heartbeats wait for `beat`. */
async function startCall(_meta, { authorize = () => "allow", onAsk = () => {} } = {}) {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const [started, finish, answered] = [latch(), latch(), latch()];
  const build = (_, ctx) => {
    started.resolve(ctx);
    return finish.promise;
  };
  const { gateway } = testGateway(tools, { build }, { authorize });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await mcpServer(gateway, { principal: () => ({ id: "u" }), approver: "caller" }).connect(far);
  const post = (message) => near.send({ jsonrpc: "2.0", ...message });
  const progress = [];
  const initialized = latch();
  near.onmessage = ({ id, method, params }) => {
    if (method === "notifications/progress") progress.push(params);
    else if (method) post({ id, result: onAsk() });
    else (id === "init" ? initialized : answered).resolve(progress.length);
  };
  const clientInfo = { name: "test", version: "1" };
  const params = { protocolVersion: "2025-11-25", capabilities: { elicitation: {} }, clientInfo };
  await post({ id: "init", method: "initialize", params });
  await initialized.promise;
  const timersBefore = vi.getTimerCount();
  await post({ id: "call", method: "tools/call", params: { name: "build", _meta } });
  return {
    ctx: await started.promise,
    progress,
    post,
    timers: () => vi.getTimerCount() - timersBefore,
    /** How many notifications came before the result. */
    end() {
      finish.resolve({});
      return answered.promise;
    },
  };
}

const beat = () => vi.advanceTimersByTimeAsync(1000);

test("heartbeats rise strictly, and leave the executor's own figures as they are", async () => {
  const { ctx, progress, end, timers } = await startCall({ progressToken: 0 });
  await beat();
  ctx.progress({ progress: 0, total: 1 });
  ctx.progress({ progress: 0.01, total: 1, message: `Compiling ${"😀"[0]}` });
  await beat();
  ctx.progress({ progress: 0.02, total: 1 });
  ctx.progress({ progress: 0, total: 1, message: "Again" });
  ctx.progress({ progress: 2 ** 60, total: 2 ** 60 });
  await beat();
  expect(await end()).toBe(8);

  const near = (value) => expect.closeTo(value, 4);
  expect(progress.slice(0, 7)).toEqual(
    [
      { progress: 0 },
      { progress: near(0), total: 1 },
      { progress: 0.01, total: 1, message: "Compiling \ufffd" },
      { progress: near(0.01), total: 1, message: "Compiling \ufffd" },
      { progress: 0.02, total: 1 },
      { progress: near(0.02), total: 1, message: "Again" },
      { progress: 2 ** 60, total: 2 ** 60 },
    ].map((sent) => ({ progressToken: 0, ...sent })),
  );
  expect([isIncreasing(progress.map((sent) => sent.progress)), progress[7].total]).toEqual([
    true,
    progress[7].progress,
  ]);
  ctx.progress({ progress: 2 ** 61 });
  await beat();
  expect([progress.length, timers()]).toEqual([8, 0]);
});

test("progress goes on rising after an approval within the request", async () => {
  let waits = 2;
  const authorize = async () => {
    if (waits-- > 0) await beat();
    return "ask";
  };
  const onAsk = () => ({ action: "accept", content: {} });
  const { ctx, progress, end } = await startCall({ progressToken: "t" }, { authorize, onAsk });
  ctx.progress({ progress: 0 });
  expect(await end()).toBeGreaterThanOrEqual(2);
  expect(isIncreasing(progress.map((sent) => sent.progress))).toBe(true);
});

test("a flood of reports is thinned, and the latest goes with the next heartbeat", async () => {
  const { ctx, progress, end } = await startCall({ progressToken: "t" });
  for (let done = 1; done <= 10_000; done++) ctx.progress({ progress: done });
  await beat();
  expect([await end(), progress.at(-1).progress]).toEqual([101, 10_000]);
});

test("a request without a token gets no progress and has no timer", async () => {
  const { ctx, end, timers } = await startCall(undefined);
  ctx.progress({ progress: 1 });
  expect([timers(), await end()]).toEqual([0, 0]);
});

test("a cancelled request gets no more progress, though its write goes on", async () => {
  const { ctx, progress, post, end, timers } = await startCall({ progressToken: "t" });
  await post({ method: "notifications/cancelled", params: { requestId: "call" } });
  await beat();
  ctx.progress({ progress: 1 });
  await beat();
  expect([progress, timers()]).toEqual([[], 0]);
  end();
});
