import { expect, onTestFinished, test, vi } from "vitest";
import { send, testGateway, told } from "../support/gateway.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();
const ANN = { to: "ann" };

class GatewayTimeout extends Error {}
const explode = () => Promise.reject(new GatewayTimeout("SECRET"));

function linesOfStandardError() {
  const lines = [];
  const spy = vi.spyOn(console, "error").mockImplementation((_, line) => lines.push(line));
  onTestFinished(() => spy.mockRestore());
  return lines;
}

test("with no onError, an exception writes one line without its text, and names the command that settles it", async () => {
  const lines = linesOfStandardError();
  const task = await testGateway(tools, { send: explode, look: explode }, { onError: undefined }).open();
  const { unknownWrite } = await send(task, "send", ANN, "a\n\u001b[2J\u2028");
  await send(task, "look", {}, "b");
  expect(lines).toEqual([
    expect.stringMatching(
      new RegExp(`^toolc: GatewayTimeout .* of send .*"c1".*"t1".*toolc ledger settle ${unknownWrite} `),
    ),
    expect.stringMatching(/^toolc: GatewayTimeout .* of look .*call "b".*`onError`/),
  ]);
  expect(lines.join()).not.toMatch(/SECRET|[^ -~]/);
});

test("so does a timeout that leaves a write unknown", async () => {
  const lines = linesOfStandardError();
  const { open } = testGateway(tools, { hasty_send: () => new Promise(() => {}) }, { onError: undefined });
  const { unknownWrite } = await send(await open(), "hasty_send", ANN);
  expect(lines).toEqual([expect.stringContaining(`toolc ledger settle ${unknownWrite}`)]);
});

test("with an onError, nothing is written, and it is told which write to settle", async () => {
  const lines = linesOfStandardError();
  const { open, errors } = testGateway(tools, { send: explode });
  const { unknownWrite } = await send(await open(), "send", ANN);
  expect([lines, errors]).toMatchObject([[], [{ stage: "run", unknownWrite }]]);
});

test.each([
  ["look", { look: explode }, {}, "run"],
  ["shell", { shell: explode }, {}, "run"],
  ["ping", { ping: { check: explode } }, {}, "check"],
  ["ping", {}, { authorize: explode }, "authorize"],
])(
  "describeError words an exception for the model alone: %s, case %#",
  async (tool, executors, options, stage) => {
    const describeError = (error, origin) =>
      `${origin.stage} of ${origin.tool}: ${error.message}${"!".repeat(5000)}`;
    const { open, events, errors } = testGateway(tools, executors, { ...options, describeError });
    const call = await send(await open(), tool);
    expect(told(call).details).toContain(`${stage} of ${tool}: SECRET`);
    expect(JSON.stringify([events, call.error])).not.toContain("SECRET");
    expect(errors).toHaveLength(1);
  },
);

test.each([() => undefined, explode, () => JSON.parse("{")])(
  "a describeError that gives no text changes nothing: %#",
  async (describeError) => {
    const call = await send(await testGateway(tools, { look: explode }, { describeError }).open(), "look");
    expect(told(call)).toEqual({ code: "EXECUTION_FAILED", retryable: false });
  },
);
