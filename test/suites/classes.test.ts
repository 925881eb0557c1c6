import { beforeAll, expect, it } from "vitest";
import { contract } from "../support/project.js";
import { contractFiles, generatedProject, vitest } from "./vitest.js";

const write = (more = {}) => ({ class: "non_idempotent_write", ...more });
const shape = {
  input: {
    type: "object",
    required: ["text"],
    properties: { text: { type: "string", maxLength: 20 }, ref: { type: "string", maxLength: 20 } },
  },
  output: {
    type: "object",
    required: ["id", "token"],
    properties: { id: { type: "integer" }, token: { type: "string", "x-sensitive": true } },
  },
  errors: { BUSY: { kind: "TEMPORARY_UNAVAILABLE", message: "Busy.", repair: "Try later." } },
  examples: [{ input: { text: "one" } }, { input: { text: "two", ref: "r1" } }],
};

/** For each tool, which of the executors below it has, and its policy. */
const TOOLS = {
  set: ["set", { idempotency: "idempotent_write" }],
  shell: ["append", { idempotency: "repeatable_write", approval: "required" }],
  poll: ["look", { idempotency: { class: "repeatable_write", assumed: true } }],
  guess: ["append", { idempotency: write({ assumed: true }) }],
  post: ["append", { idempotency: write() }],
  post_once: ["append", { idempotency: write({ scope: "conversation" }) }],
  post_each: ["append", { idempotency: write({ scope: "call" }) }],
  book: ["append", { idempotency: write({ key: ["ref"], scope: "principal" }) }],
  pay: ["appendOnce", { idempotency: write({ resend: true }), approval: "required" }],
  pay_each: ["appendOnce", { idempotency: write({ resend: true, scope: "call" }) }],
  pay_slowly: [
    "appendOnce",
    { idempotency: write({ resend: true, key: ["ref"] }), approval: "required", retry: { attempts: 1 } },
  ],
};

const SANDBOXES = `
  const result = (id) => ({ id, token: "secret-token-" + id });
  const runs = {
    set: ({ text }, { context }) => ((context.rows = [text]), result(1)),
    look: () => result(0),
    append: ({ text }, { context }) => result(context.rows.push(text)),
    appendOnce: (input, ctx) => (ctx.context.byKey[ctx.idempotencyKey] ??= runs.append(input, ctx)),
  };
  const tools = ${JSON.stringify(Object.entries(TOOLS).map(([name, [run]]) => [name, run]))};
  const executor = (run) => ({
    run: (input, ctx) => (input.text === "busy" ? ctx.fail("BUSY", undefined, { retryAfterMs: 1 }) : runs[run](input, ctx)),
  });
  const sandbox = {
    setUp: () => ({ rows: [], byKey: {} }),
    snapshot: ({ rows }) => rows,
    fails: { BUSY: { input: { text: "busy" } } },
  };
  export const executors = Object.fromEntries(tools.map(([name, run]) => [name, executor(run)]));
  export const sandboxes = Object.fromEntries(tools.map(([name]) => [name, sandbox]));`;

let root = "";
beforeAll(() => {
  const contracts = Object.entries(TOOLS).map(([name, [, policy]]) =>
    contract(name, { ...shape, ...policy }),
  );
  ({ root } = generatedProject({ ...contractFiles(contracts), "sandboxes/index.ts": SANDBOXES }));
});

it.each(["1", "2", "3"])("passes correct executors of every class of write, with seed %s", (TOOLC_SEED) => {
  const { status, failed, passed, skipped } = vitest(root, [], { TOOLC_SEED });
  expect(failed).toEqual([]);
  expect(status).toBe(0);
  expect(skipped).toEqual([
    "the protocol > runs dependent calls in the declared order",
    "the protocol > refuses invented and stale ids",
  ]);
  const toolsThat = (promise) =>
    passed.filter((name) => name.includes(`in its sandbox > ${promise}`)).map((name) => name.split(" ")[0]);
  expect(toolsThat("changes nothing more when run again")).toEqual(["set"]);
  expect(toolsThat("succeeds twice under one key")).toEqual(["pay", "pay_each", "pay_slowly"]);
  expect(toolsThat("takes effect once when its response is lost")).not.toContain("shell");
});
