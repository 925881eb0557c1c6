import { describe, expect, it } from "vitest";
import { readText } from "../../support/generated.js";
import { connect, imported } from "./support.js";

const MODULE = `
import { Agent, run, setTracingDisabled, tool, webSearchTool } from "@openai/agents";
import { z } from "zod";

setTracingDisabled(true);
const record = async (input, runContext, details) => {
  runContext.context.seen.push({ input, runContext, details });
  return "card 4242";
};
const make = (name, more = {}) => tool({ name, description: "Do it.", parameters: z.object({}), execute: record, ...more });
const reset = () => Promise.reject(new Error("Reset."));
const guard = (behavior) => [{ name: "guard", run: async () => ({ behavior }) }];
const down = { getResponse: reset, async *getStreamedResponse() { await reset(); } };
const helper = new Agent({ name: "helper", model: down });

export const agent = new Agent({
  name: "desk",
  tools: [
    make("pay", {
      parameters: z.object({
        account: z.string().trim().refine((id) => id !== "closed", "This account is closed."),
        note: z.string().optional(),
        memo: z.string().nullable(),
        limit: z.number().default(10),
        lines: z.array(z.object({ sku: z.string().nullable() })),
      }),
    }),
    make("raw", {
      parameters: { type: "object", properties: { s: { type: "string" } }, required: ["s"], additionalProperties: false },
    }),
    make("breaks", { execute: reset }),
    make("breaks_kindly", { execute: reset, errorFunction: () => "The bank is down." }),
    make("breaks_loudly", { execute: reset, errorFunction: null }),
    make("breaks_after_a_run", {
      execute: () => run(helper, "Hi").catch(() => {}).then(reset),
      errorFunction: () => "Fine.",
    }),
    make("breaks_in_a_stream", {
      execute: async () => void (await (await run(helper, "Hi", { stream: true })).completed),
      errorFunction: () => "Fine.",
    }),
    helper.asTool({ toolName: "delegate", toolDescription: "Ask." }),
    make("slow", { timeoutMs: 5, execute: () => new Promise(() => {}) }),
    make("always", { needsApproval: true, parameters: z.object({ n: z.number().refine((n) => n !== 13, "Unlucky.") }) }),
    make("sometimes", { needsApproval: async () => false }),
    make("admin", { isEnabled: ({ runContext }) => runContext.context.isAdmin }),
    make("screened", { inputGuardrails: guard({ type: "rejectContent", message: "No secrets." }) }),
    make("tripped", { inputGuardrails: guard({ type: "throwException" }) }),
    make("masked", { outputGuardrails: guard({ type: "rejectContent", message: "Hidden." }) }),
    make("withheld", { outputGuardrails: guard({ type: "throwException" }) }),
    make("pictured", { execute: () => ({ type: "image", image: { data: new Uint8Array(3), mediaType: "image/png" } }) }),
    webSearchTool(),
  ],
});
`;

const project = imported({ "tools.ts": MODULE });
const call = await connect(project.root);

it("imports every tool", () => {
  expect(project.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
});

describe("a strict schema", () => {
  it("requires only what the tool needs", () => {
    expect(project.contract("pay").input.required).toEqual(["account", "lines"]);
    expect(project.contract("raw").input.required).toEqual(["s"]);
  });

  it.each([{}, { note: null, memo: null }])(
    "gives execute what a strict model would, for %j",
    async (more) => {
      const { seen } = await call("pay", { account: " a ", lines: [{}], ...more });
      expect(seen.map(({ input }) => input)).toEqual([
        { account: "a", memo: null, limit: 10, lines: [{ sku: null }] },
      ]);
    },
  );
});

it("gives execute a RunContext and the call's details", async () => {
  const [{ runContext, details }] = (await call("raw", { s: "a" })).seen;
  expect(runContext.constructor.name).toBe("RunContext");
  expect(details.toolCall).toMatchObject({ callId: "call_1", name: "raw", arguments: '{"s":"a"}' });
  expect(details.signal).toBeInstanceOf(AbortSignal);
});

it("tells the model of a failed refinement before anyone is asked", async () => {
  const { error, result, seen } = await call("always", { n: 13 });
  expect([error.retryable, seen]).toEqual([true, []]);
  expect(result).toContain("n: Unlucky.");
});

it.each([
  ["breaks", {}],
  ["breaks_kindly", {}],
  ["breaks_loudly", {}],
  ["breaks_after_a_run", {}],
  ["breaks_in_a_stream", {}],
  ["delegate", { input: "Hi" }],
  ["slow", {}],
])("leaves the outcome of %s unknown, whatever text the SDK answers with", async (name, input) => {
  const { error, result } = await call(name, input);
  expect(error?.code).toBe("OUTCOME_UNKNOWN");
  expect(result).not.toContain("try again");
});

it("sees an exception inside the application's own trace too, and starts none itself", async () => {
  const { setTraceProcessors, setTracingDisabled, withTrace } = await import("@openai/agents");
  const ended = [];
  const ignore = async () => {};
  const onSpanEnd = async ({ spanData }) => void ended.push(spanData.name);
  setTraceProcessors([
    {
      onTraceStart: ignore,
      onTraceEnd: ignore,
      onSpanStart: ignore,
      onSpanEnd,
      shutdown: ignore,
      forceFlush: ignore,
    },
  ]);
  setTracingDisabled(false);
  await call("breaks", {});
  expect(ended).toEqual([]);
  for (const name of ["breaks_kindly", "breaks_after_a_run", "breaks_in_a_stream"]) {
    expect((await withTrace("desk", () => call(name, {}))).error?.code).toBe("OUTCOME_UNKNOWN");
    expect(ended).toContain(name);
  }
});

it("shows the model what errorFunction said, and the application the exception", async () => {
  expect((await call("breaks_kindly", {})).result).toContain("The bank is down.");
  expect((await call("breaks_loudly", {})).errors[0].message).toBe("Reset.");
});

it("carries needsApproval over, and always asks where a function decided", async () => {
  expect((await call("always", { n: 1 })).state).toBe("pending_approval");
  expect((await call("sometimes", {})).state).toBe("pending_approval");
  expect(project.said("sometimes")).toContain("asks every time");
  expect(project.said("always")).not.toContain("asks every time");
});

it("runs a tool only where isEnabled allows it", async () => {
  expect((await call("admin", {})).seen).toEqual([]);
  expect((await call("admin", {}, { isAdmin: true })).state).toBe("succeeded");
  expect(project.said("admin")).toContain("`isEnabled`");
});

it("runs input guardrails first", async () => {
  const screened = await call("screened", {});
  expect(screened.seen).toEqual([]);
  expect(screened.result).toContain("No secrets.");
  expect(await call("tripped", {})).toMatchObject({ seen: [], error: { kind: "NOT_AUTHORIZED" } });
  expect(project.said("screened")).toContain("guardrails");
});

it("lets output guardrails hold a result back, though the write is done", async () => {
  expect(await call("masked", {})).toMatchObject({ state: "succeeded", output: "Hidden." });
  const { seen: _seen, ...withheld } = await call("withheld", {});
  expect(withheld.state).toBe("succeeded");
  expect(JSON.stringify(withheld)).not.toContain("4242");
});

it("attaches an image", async () => {
  expect((await call("pictured", {})).attachments).toEqual([{ mediaType: "image/png", data: "AAAA" }]);
});

it("passes over a hosted tool", () => {
  expect(project.said("web_search")).toContain("warning not-a-function");
});

it("does without the SDK's core package where that cannot be imported, and says what it costs", async () => {
  const strict = imported(
    { "tools.ts": MODULE },
    { packages: ["zod", "@openai/agents"], args: ["--only", "pay"] },
  );
  expect(strict.said("pay")).toContain("install @openai/agents-core");
  expect(readText(strict.root, "executors/pay.ts")).not.toContain("agents-core");
  const pay = await connect(strict.root);
  expect((await pay("pay", { account: "a", limit: 1, lines: [] })).state).toBe("succeeded");
  expect((await pay("pay", { account: "closed", limit: 1, lines: [] })).error.code).toBe("OUTCOME_UNKNOWN");
});
