import { expect, it } from "vitest";
import { connect, imported } from "./support.js";

const MODULE = `
import { ToolMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import { DynamicStructuredTool, DynamicTool, StructuredTool, tool } from "@langchain/core/tools";
import { Command } from "@langchain/langgraph";
import { z } from "zod";
import { z as z3 } from "zod/v3";

const record = async (input, config) => {
  config.context.seen.push({ input, config });
  return { paid: true };
};
const payment = (z) =>
  z.object({
    dollars: z.number().transform((dollars) => dollars * 100),
    account: z.string().refine(async (id) => id !== "closed", "This account is closed."),
    request: z.string().default(() => crypto.randomUUID()),
  });
const make = (name, func, more = {}) => tool(func, { name, description: "Do it.", schema: z.object({}), ...more });
const message = (content, config, status) => new ToolMessage({ content, status, tool_call_id: config.toolCallId });

class Doubler extends StructuredTool {
  name = "double";
  description = "Double it.";
  schema = z.object({ n: z.number() });
  #factor = 2;
  async _call({ n }) {
    return String(n * this.#factor);
  }
}

export const payTool = make("pay4", record, { schema: payment(z) });
export default [
  payTool,
  make("pay3", record, { schema: payment(z3) }),
  new Doubler(),
  new DynamicTool({ name: "shout", description: "Shout.", func: async (text) => text.toUpperCase() }),
  new DynamicStructuredTool({
    name: "raw",
    description: "Do it.",
    schema: { type: "object", properties: { s: { type: "string" } } },
    func: async ({ s }) => s,
  }),
  RunnableLambda.from(({ n }) => n + 1).asTool({ name: "next", description: "Add.", schema: z.object({ n: z.number() }) }),
  make("report", () => ["Two rows.", { secret: 1 }], { responseFormat: "content_and_artifact", returnDirect: true }),
  make("breaks", () => Promise.reject(new Error("Reset."))),
  make("complains", (_, config) => message("Out of stock.", config, "error")),
  make("commands", (_, config) => new Command({ update: { messages: [message("Noted.", config)] } })),
  make("steers", (_, config) => new Command({ update: { name: "Ada", messages: [message("Noted.", config)] } })),
  make("pictured", () => [
    { type: "text", text: "A dot." },
    { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
  ]),
  make("rows", () => [{ type: "file", name: "a.txt" }]),
  make("streams", async function* () {
    yield "Loading";
    return "Ready.";
  }),
];
`;

const project = imported({ "tools.ts": MODULE });
const call = await connect(project.root);

it("imports every tool", () => {
  expect(project.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
});

it.each(["pay4", "pay3"])("parses the input of %s once, and refuses what a refinement does", async (name) => {
  const { output, seen } = await call(name, { dollars: 2, account: "a" });
  expect(output).toEqual({ paid: true });
  expect(seen.map(({ input }) => input.dollars)).toEqual([200]);
  const refused = await call(name, { dollars: 2, account: "closed" });
  expect(refused).toMatchObject({ seen: [], error: { retryable: true } });
  expect(refused.result).toContain("account: This account is closed.");
  expect(project.said(name)).toMatch(/default of `request`.*refinements on `account`/s);
});

it("fills the config in from ctx", async () => {
  const { seen } = await call("pay4", { dollars: 2, account: "a" }, { configurable: { user: "u1" } });
  expect(seen[0].config).toMatchObject({
    toolCall: { id: "call_1" },
    toolCallId: "call_1",
    configurable: { thread_id: "c1", user: "u1" },
  });
  expect(seen[0].config.signal).toBeInstanceOf(AbortSignal);
});

it.each([
  ["double", { n: 2 }, "4"],
  ["shout", { input: "hi" }, "HI"],
  ["raw", { s: "{ not JSON" }, "{ not JSON"],
  ["next", { n: 1 }, 2],
  ["report", {}, "Two rows."],
  ["commands", {}, "Noted."],
  ["rows", {}, [{ type: "file", name: "a.txt" }]],
])("answers %s with its content", async (name, input, output) => {
  expect(await call(name, input)).toMatchObject({ state: "succeeded", output });
});

it("reports artifacts, returnDirect and commands", () => {
  expect(project.said("report")).toMatch(/`returnDirect`.*artifact is dropped/s);
  expect(project.diagnostics.map(({ message }) => message).join()).toContain("outside a graph");
});

it.each(["breaks", "steers"])("leaves the outcome of %s unknown", async (name) => {
  const { error, errors } = await call(name, {});
  expect([error.code, errors.length]).toEqual(["OUTCOME_UNKNOWN", 1]);
});

it("takes a message with the status error for no success", async () => {
  const { state, result } = await call("complains", {});
  expect(state).not.toBe("succeeded");
  expect(result).toContain("Out of stock.");
});

it("attaches the files among content blocks", async () => {
  expect(await call("pictured", {})).toMatchObject({
    result: "A dot.",
    attachments: [{ mediaType: "image/png", data: "AAAA" }],
  });
});

it("reports what a generator yields as progress", async () => {
  expect(await call("streams", {})).toMatchObject({ output: "Ready.", progress: [{ message: "Loading" }] });
});
