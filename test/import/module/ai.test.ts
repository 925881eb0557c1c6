import { fromAiTool, toolNamed } from "toolc/wrap";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { connect, imported } from "./support.js";

const MODULE = `
import { dynamicTool, jsonSchema, tool } from "ai";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";

const record = async (input, options) => {
  options.context.seen.push({ input, options });
  return "done";
};
const make = (inputSchema, more = {}) => tool({ description: "Do it.", inputSchema, execute: record, ...more });
const payment = (z) =>
  z.object({
    dollars: z.number().transform((dollars) => dollars * 100),
    count: z.string().transform(Number).pipe(z.number().min(1)).optional(),
    account: z.string().refine(async (id) => id !== "closed", "This account is closed."),
    tags: z.array(z.object({ code: z.string().regex(/^[a-z]+$/i) })).readonly(),
    limit: z.number().int().default(10),
    request: z.string().default(() => crypto.randomUUID()),
    day: z.string().default(() => new Date().toISOString().slice(0, 10)),
    at: z.coerce.date().optional(),
    born: z.date().optional(),
  });
const standard = {
  "~standard": {
    version: 1,
    vendor: "other",
    validate: ({ n }) => (n % 2 ? { issues: [{ message: "Must be even.", path: [{ key: "n" }] }] } : { value: { half: n / 2 } }),
    jsonSchema: { input: () => ({ type: "object", properties: { n: { type: "integer" } }, required: ["n"] }) },
  },
};
const text = { type: "object", properties: { s: { type: "string" } }, required: ["s"] };
const none = z.object({});

export const tools = {
  pay4: make(payment(z)),
  pay3: make(payment(z3)),
  small: make(mini.object({ s: mini.string() })),
  halve: make(standard),
  plain: dynamicTool({ description: "Do it.", inputSchema: jsonSchema(text), execute: record }),
  validated: make(() =>
    jsonSchema(text, {
      validate: ({ s }) => (s ? { success: true, value: s.toUpperCase() } : { success: false, error: new Error("Empty.") }),
    }),
  ),
  in_place: make(z.object({ list: z.any().transform((list) => (list.push("x"), list)) })),
  always: make(z.object({ n: z.number().refine((n) => n !== 13, "Unlucky.") }), { needsApproval: true }),
  sometimes: make(none, { needsApproval: () => false, onInputAvailable() {} }),
  scoped: make(none, { contextSchema: z.looseObject({ tenant: z.string() }) }),
  breaks: make(none, { execute: () => Promise.reject(new Error("Reset.")) }),
  streams: make(none, {
    async *execute() {
      yield { status: "loading" };
      yield { status: "ready" };
    },
  }),
  described: make(none, { outputSchema: z.object({ id: z.string() }), execute: () => ({ id: "a", more: 1 }) }),
  redacted: make(none, {
    async *execute() {
      yield { name: "Ada", card: "4242" };
    },
    toModelOutput: ({ output }) => ({ type: "json", value: { name: output.name } }),
  }),
  pictured: make(none, {
    toModelOutput: () => ({
      type: "content",
      value: [
        { type: "text", text: "A dot." },
        { type: "file", mediaType: "image/png", data: { type: "data", data: "AAAA" } },
        { type: "image-url", url: "https://example.com/a.png" },
      ],
    }),
  }),
  complains: make(none, { toModelOutput: () => ({ type: "error-text", value: "Out of stock." }) }),
  unshown: make(none, { toModelOutput: () => JSON.parse("{") }),
};
`;

const project = imported({ "tools.ts": MODULE });
const call = await connect(project.root);

it("imports every tool", () => {
  expect(project.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
});

describe.each(["pay4", "pay3"])("the Zod schema of %s", (name) => {
  const input = { dollars: 2, account: "a", tags: [{ code: "AB" }] };

  it("gives the contract its input side", () => {
    const { required, properties } = project.contract(name).input;
    expect(required).toEqual(["dollars", "account", "tags"]);
    expect(properties).toMatchObject({ dollars: { type: "number" }, count: { type: "string" } });
    expect(properties.limit).toEqual({ type: "integer", description: "Default: 10." });
    expect(properties.at).toEqual({ type: "string", format: "date-time" });
  });

  it("parses the input once, with its transforms and defaults", async () => {
    const { state, seen } = await call(name, { ...input, count: "3", at: "2027-01-02T03:04:05Z" });
    expect(state).toBe("succeeded");
    expect(seen).toHaveLength(1);
    expect(seen[0].input).toMatchObject({
      dollars: 200,
      count: 3,
      limit: 10,
      at: new Date("2027-01-02T03:04:05Z"),
    });
  });

  it("computes a default afresh for each call", async () => {
    expect(project.contract(name).input.properties).toMatchObject({ request: { type: "string" } });
    expect(project.contract(name).input.properties.day).toEqual({ type: "string" });
    const [first, second] = [await call(name, input), await call(name, input)];
    expect(first.seen[0].input.request).not.toBe(second.seen[0].input.request);
  });

  it("tells the model of a failed refinement, and runs nothing", async () => {
    const { error, result, seen } = await call(name, { ...input, account: "closed" });
    expect(error).toMatchObject({ kind: "INVALID_ARGUMENT", retryable: true });
    expect(result).toContain("account: This account is closed.");
    expect(seen).toEqual([]);
  });

  it("reports what the contract cannot say", () => {
    expect(project.said(name)).toContain("refinements on `count`, `account` and `tags[].code`");
    expect(project.said(name)).toContain("takes a date as `born`");
    expect(project.said(name)).toContain("default of `request` and `day`");
    expect(project.said(name)).not.toContain("`at`");
  });
});

it("imports the same contracts a second time", () => {
  expect(project.again().status).toBe(0);
});

it.each([
  ["small", { s: "a" }, { s: "a" }],
  ["halve", { n: 4 }, { half: 2 }],
  ["plain", { s: "a" }, { s: "a" }],
  ["validated", { s: "a" }, "A"],
  ["in_place", { list: [] }, { list: ["x"] }],
])("gives %s what its own schema makes of the input", async (name, input, parsed) => {
  expect((await call(name, input)).seen.map(({ input }) => input)).toEqual([parsed]);
});

it("passes on the issues of other schemas", async () => {
  expect((await call("halve", { n: 3 })).result).toContain("n: Must be even.");
  expect((await call("validated", { s: "" })).result).toContain("Empty.");
  expect(project.said("plain")).toBe("");
});

it("fills the options in from ctx", async () => {
  const [{ options }] = (await call("scoped", {}, { tenant: "t" })).seen;
  expect(options).toMatchObject({ toolCallId: "call_1", messages: [], context: { tenant: "t" } });
  expect(options.abortSignal).toBeInstanceOf(AbortSignal);
});

it("runs nothing with a context that contextSchema refuses", async () => {
  const { error, seen, errors } = await call("scoped", {});
  expect([error.code, seen]).toEqual(["CHECK_FAILED", []]);
  expect(errors[0].message).toContain("tenant");
});

it("still parses the input where the user has replaced check", async () => {
  const inputSchema = z.object({ n: z.number().refine((n) => n !== 13) });
  const { run } = fromAiTool({ inputSchema, execute: () => "done" });
  await expect(run({ n: 13 }, {})).rejects.toMatchObject({ outcome: "refused" });
});

it("stops the start if a tool has left its module", () => {
  expect(() => fromAiTool(undefined)).toThrow("Does its module still export it?");
  expect(() => toolNamed([{ name: "a" }], "b")).toThrow('no tool named "b"');
});

it("asks for approval only of input that passes its refinements", async () => {
  expect((await call("always", { n: 1 })).state).toBe("pending_approval");
  expect((await call("always", { n: 13 })).result).toContain("Unlucky.");
});

it("always asks where a function decided, and says so", async () => {
  expect((await call("sometimes", {})).state).toBe("pending_approval");
  expect(project.said("sometimes")).toMatch(/asks every time.*`onInputAvailable`/s);
});

it("leaves the outcome of a write that threw unknown", async () => {
  expect((await call("breaks", {})).error.code).toBe("OUTCOME_UNKNOWN");
});

it("reports a generator's values as progress, and answers with the last", async () => {
  const { output, progress } = await call("streams", {});
  expect(output).toEqual({ status: "ready" });
  expect(progress[0]).toMatchObject({ progress: 1, message: '{"status":"loading"}' });
});

it("describes a result by outputSchema, and drops nothing", async () => {
  expect(project.contract("described").output.required).toEqual(["id"]);
  expect((await call("described", {})).output).toEqual({ id: "a", more: 1 });
});

describe("toModelOutput", () => {
  it("decides all that is shown", async () => {
    const { result, progress } = await call("redacted", {});
    expect(result).toBe('{"name":"Ada"}');
    expect(JSON.stringify(progress)).not.toContain("4242");
  });

  it("may give files", async () => {
    const { result, attachments } = await call("pictured", {});
    expect(result).toMatch(/^A dot\.\n.*example\.com\/a\.png/);
    expect(attachments).toEqual([{ mediaType: "image/png", data: "AAAA" }]);
  });

  it("may give an error, which is no success", async () => {
    const { state, result } = await call("complains", {});
    expect(state).not.toBe("succeeded");
    expect(result).toContain("Out of stock.");
  });

  it("may throw, which withholds the result of a write that is done", async () => {
    const { state, output, seen } = await call("unshown", {});
    expect([state, output, seen.length]).toEqual(["succeeded", undefined, 1]);
  });
});
