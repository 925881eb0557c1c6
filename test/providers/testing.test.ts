import { join } from "node:path";
import { generate } from "toolc";
import {
  ExecutorFailure,
  encodeCall,
  manualClock,
  scriptedResponse,
  scriptedStream,
  testContext,
} from "toolc/testing";
import { describe, expect, test } from "vitest";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { tsc } from "../support/command.js";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { codeOf } from "./doc-code.js";
import { read, readStream } from "./support.js";

const documented = tempProject(codeOf("reference/testing.md", "Your own tests"), ["vitest"]);
await generate({ root: documented });

describe("the documented tests", async () => {
  test("compile", () => expect(tsc(documented)).toBe(""));
  await import(join(documented, "executor.test.ts"));
  await import(join(documented, "gateway.test.ts"));
});

const shape = (key) => ({
  type: "object",
  required: [key],
  properties: { [key]: { type: "object", additionalProperties: { type: "string" } } },
});
const tools = await compileTools([
  contract("host.tag", {
    input: { type: "object", properties: { "the change": { anyOf: [shape("add"), shape("drop")] } } },
  }),
]);

test.each([undefined, ...PROVIDERS])(
  "a call encoded for %s reaches the executor as it was meant",
  async (provider) => {
    const { open, runs } = testGateway(tools);
    const task = await open("t1", { provider });
    const input = { "the change": { drop: { tier: "web" } } };
    await task.call({ id: "1", ...encodeCall(task, "host.tag", input) });
    expect(runs).toMatchObject([{ input }]);
    expect(() => encodeCall(task, "host_tag", input)).toThrow('Did you mean "host.tag"?');
  },
);

test.each(MODEL_PROVIDERS)("a script for %s ends as it says, whole or streamed", async (provider) => {
  const extra =
    { anthropic: ["malformed", "paused"], gemini: ["malformed"], bedrock: ["malformed"] }[provider] ?? [];
  const refused = provider === "gemini-interactions" ? [] : ["refused"];
  for (const end of ["finished", "cut-off", "failed", "incomplete", ...refused, ...extra]) {
    expect(read(provider, scriptedResponse(provider, { text: "Hi.", end })).ending).toBe(end);
    expect((await readStream(provider, scriptedStream(provider, { text: "Hi.", end }))).ending).toBe(end);
  }
});

test("a script that cannot be played is refused", () => {
  expect(() => scriptedResponse("openai", { end: "paused" })).toThrow('cannot end as "paused"');
  expect(() => scriptedResponse("mcp", {})).toThrow("not a model API");
  expect(() => scriptedStream("openai", {}, { chunk: 0 })).toThrow("at least 1");
});

test("a test context has its own key, and fails with a code and details", () => {
  const ctx = testContext({ principal: { id: "u7" } });
  expect([ctx.principal.id, ctx.signal.aborted]).toEqual(["u7", false]);
  expect(ctx.idempotencyKey).not.toBe(testContext().idempotencyKey);
  expect(() => ctx.fail("GONE", { left: 0 })).toThrow(new ExecutorFailure("GONE", { left: 0 }));
});

test("a manual clock moves only forwards, and only when told", () => {
  const clock = manualClock(new Date(1000));
  clock.advance(500);
  expect(() => clock.advance(-1)).toThrow(RangeError);
  expect(clock.now()).toBe(1500);
});
