// CPU time of one read whose executor does nothing: JSON text in, the result for the model out. Every
// contender parses and validates the same arguments: five plain fields, or a nested order with formats. toolc also
// authorizes the call, reads the ledger, and checks the output. No model and no network take part.
// BENCH_ONLY is a pattern for the contenders to run.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import * as search from "./support/search-tool.js";
import { median, printTable } from "./support/table.js";

const CALLS = Number(process.env.BENCH_CALLS ?? 10_000);
const ROUNDS = Number(process.env.BENCH_RUNS ?? 7);
const FIRST_CALLS = 1000;
const CALLS_PER_TURN = 50;
const ONLY = new RegExp(process.env.BENCH_ONLY ?? "");

const order = {
  schema: z.strictObject({
    request_id: z.uuid(),
    customer: z.strictObject({
      email: z.email(),
      name: z.string().min(1).max(100),
      address: z.strictObject({
        street: z.string(),
        city: z.string(),
        country: z.string().regex(/^[A-Z]{2}$/),
      }),
    }),
    items: z
      .array(z.strictObject({ product_id: z.uuid(), quantity: z.int().min(1), gift: z.boolean() }))
      .min(1)
      .max(50),
    delivery: z.strictObject({
      speed: z.enum(["standard", "express"]),
      after: z.iso.datetime({ offset: true }),
      before: z.iso.datetime({ offset: true }),
    }),
  }),
  input: {
    request_id: "9b2f6c1e-4d3a-4f8b-a1c7-2e5d8f0b3a69",
    customer: {
      email: "ann.lee@example.com",
      name: "Ann Lee",
      address: { street: "12 Mill Lane", city: "Leeds", country: "GB" },
    },
    items: [
      { product_id: "1c0e7a52-8b4f-4e19-9d36-7f2a5c8e1b04", quantity: 2, gift: false },
      { product_id: "6d3b9f80-2a71-4c5e-b8e4-0a9c4d7f6e13", quantity: 1, gift: true },
      { product_id: "e84a1d27-5f60-4b93-8c2d-3b7e9a0f5c48", quantity: 5, gift: false },
    ],
    delivery: { speed: "express", after: "2026-03-02T09:00:00Z", before: "2026-03-04T17:30:00+01:00" },
  },
};
const SHAPES = { "five plain fields": search, "a nested order with formats": order };
type Shape = keyof typeof SHAPES;

// A process that measures one contender is given these.
const [label, project, shape = "five plain fields"] = process.argv.slice(2) as [string?, string?, Shape?];
const { name, description } = search;
const { schema, input } = SHAPES[shape];
const text = JSON.stringify(input);

let executed = 0;
const execute = async (_input: unknown): Promise<{ count: number }> => ({ count: ++executed });

/** Makes this many calls. */
type Contender = (calls: number) => Promise<void>;

const oneByOne =
  (call: (id: string) => Promise<unknown>): Contender =>
  async (calls) => {
    for (let index = 0; index < calls; index++) await call(`call_${executed}`);
  };

const inTurns =
  (turn: (ids: string[]) => Promise<unknown>): Contender =>
  async (calls) => {
    for (let done = 0; done < calls; done += CALLS_PER_TURN) {
      await turn(Array.from({ length: CALLS_PER_TURN }, (_, index) => `call_${executed + index}`));
    }
  };

async function toolc(root: string, onEvent?: () => void) {
  const { createGateway, memoryLedger } = await import("../dist/runtime.js");
  const tools = await search.loadSearch(root);
  const executors = { [name]: { run: execute } };
  const gateway = createGateway({
    tools,
    executors,
    authorize: () => "allow",
    ledger: memoryLedger(),
    onEvent,
  });
  return (id: string) => gateway.task({ provider: "openai", conversation: "c", id, principal: { id: "u" } });
}

async function toolcCall(root: string, onEvent?: () => void): Promise<Contender> {
  const task = await (await toolc(root, onEvent))("t");
  return oneByOne((id) => task.call({ id, name, arguments: text }));
}

async function toolcHandle(root: string): Promise<Contender> {
  const open = await toolc(root);
  return inTurns(async (ids) => {
    const output = ids.map((call_id) => ({ type: "function_call", call_id, name, arguments: text }));
    await (await open(`t${executed}`)).handle({ id: `resp_${executed}`, status: "completed", output });
  });
}

const PEERS: Record<string, () => Promise<Contender>> = {
  async "OpenAI Agents, tool.invoke alone"() {
    const { tool, RunContext, setTracingDisabled } = await import("@openai/agents");
    setTracingDisabled(true);
    const peer = tool({ name, description, parameters: schema, execute });
    const context = new RunContext();
    return oneByOne(async () => JSON.stringify(await peer.invoke(context, text)));
  },
  async "OpenAI Agents, run"() {
    const { Agent, run, setTracingDisabled, tool, Usage } = await import("@openai/agents");
    setTracingDisabled(true);
    const tools = [tool({ name, description, parameters: schema, execute })];
    let output: object[] = [];
    const model = {
      getResponse: async () => ({ usage: new Usage(), output }),
      async *getStreamedResponse() {},
    };
    const agent = new Agent({ name: "bench", tools, model, toolUseBehavior: "stop_on_first_tool" });
    return inTurns((ids) => {
      output = ids.map((callId) => ({ type: "function_call", callId, name, arguments: text }));
      return run(agent, "Go.");
    });
  },
  async "LangChain, tool.invoke"() {
    const { tool } = await import("@langchain/core/tools");
    const peer = tool(execute, { name, description, schema });
    return oneByOne((id) => peer.invoke({ type: "tool_call", id, name, args: JSON.parse(text) }));
  },
  async "AI SDK, generateText"() {
    const { generateText, tool } = await import("ai");
    const { MockLanguageModelV4 } = await import("ai/test");
    const tools = { [name]: tool({ description, inputSchema: schema, execute }) };
    return inTurns((ids) => {
      const doGenerate = async () => ({
        content: ids.map((toolCallId) => ({ type: "tool-call", toolCallId, toolName: name, input: text })),
        finishReason: { unified: "tool-calls", raw: undefined },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      });
      return generateText({ model: new MockLanguageModelV4({ doGenerate }), tools, prompt: "Go." });
    });
  },
};

const CONTENDERS: Record<string, (root: string) => Promise<Contender>> = {
  "toolc, task.call": toolcCall,
  "toolc, task.call with onEvent": (root) => toolcCall(root, () => {}),
  "toolc, task.handle": toolcHandle,
  ...PEERS,
  "No library: JSON.parse, executor, JSON.stringify": async () =>
    oneByOne(async () => JSON.stringify(await execute(JSON.parse(text)))),
};

/** The first round is the process's first calls; the others are warm. */
async function measure(label: string, root: string): Promise<number[]> {
  const contender = await (CONTENDERS[label] as (typeof CONTENDERS)[string])(root);
  const rounds: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const calls = round === 0 ? FIRST_CALLS : CALLS;
    const [before, start] = [executed, process.cpuUsage()];
    await contender(calls);
    const { user, system } = process.cpuUsage(start);
    if (executed - before < calls)
      throw new Error(`${label} ran only ${executed - before} of ${calls} calls.`);
    rounds.push((user + system) / (executed - before));
  }
  return rounds;
}

/** zod writes a pattern beside each format. A contract has the format alone, so each side checks it once. */
function schemaOf(side: z.ZodType): object {
  const written = z.toJSONSchema(side, {
    override({ jsonSchema }) {
      if (jsonSchema.format) delete jsonSchema.pattern;
    },
  });
  return { ...written, $schema: undefined };
}

async function compile(root: string, shape: Shape): Promise<void> {
  const sides = { input: schemaOf(SHAPES[shape].schema), output: schemaOf(search.output) };
  const contract = { name, version: 1, purpose: description, idempotency: "read_only", ...sides };
  mkdirSync(join(root, "contracts"));
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  writeFileSync(join(root, "contracts", "tool.yaml"), JSON.stringify(contract));
  await (await import("../dist/index.js")).generate({ root });
}

async function compare(root: string, shape: Shape): Promise<void> {
  await compile(root, shape);

  // A process for each, since some switch on async hooks, which slow down every promise.
  const labels = Object.keys(CONTENDERS).filter((label) => ONLY.test(label));
  const results = labels.map((label) => {
    const args = [...process.execArgv, fileURLToPath(import.meta.url), label, root, shape];
    const [first, ...warm] = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
    return { label, first, warm: median(warm) };
  });
  const fastest = Math.min(...results.filter(({ label }) => label in PEERS).map(({ warm }) => warm));
  printTable(
    `CPU for one no-op read of ${shape} (handle, run and generateText take turns of ${CALLS_PER_TURN} calls)`,
    results.map(({ label, first, warm }) => ({
      Through: label,
      [`µs, first ${FIRST_CALLS} calls`]: first.toFixed(1),
      "µs, warm": warm.toFixed(1),
      "Warm, over the fastest peer": (warm / fastest).toFixed(2),
    })),
  );
}

if (label && project) {
  console.log(JSON.stringify(await measure(label, project)));
} else {
  for (const shape of Object.keys(SHAPES) as Shape[]) {
    const root = mkdtempSync(join(tmpdir(), "toolc-bench-"));
    await compare(root, shape).finally(() => rmSync(root, { recursive: true, force: true }));
  }
}
