import { beforeAll, expect, it } from "vitest";
import { contractFiles, generatedProject, vitest } from "./vitest.js";
import { TOOLS, WRITE_CONTRACTS } from "./write-classes.js";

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
  ({ root } = generatedProject({ ...contractFiles(WRITE_CONTRACTS), "sandboxes/index.ts": SANDBOXES }));
});

it.each(["1", "2"])("passes correct executors of every class of write, with seed %s", (TOOLC_SEED) => {
  const { status, failed, passed, skipped } = vitest(root, [], { TOOLC_SEED });
  expect(failed).toEqual([]);
  expect(status).toBe(0);
  expect(skipped.filter((name) => !name.includes("second principal"))).toEqual([]);
  const toolsThat = (promise) =>
    passed.filter((name) => name.includes(`in its sandbox > ${promise}`)).map((name) => name.split(" ")[0]);
  expect(toolsThat("changes nothing more when run again")).toEqual(["set"]);
  expect(toolsThat("succeeds twice under one key")).toEqual(["pay", "pay_each", "pay_slowly"]);
  expect(toolsThat("takes effect once when its response is lost")).not.toContain("shell");
});
