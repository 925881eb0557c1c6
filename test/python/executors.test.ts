import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../serve/support.js";
import { writeFiles } from "../support/project.js";
import { object } from "../support/schemas.js";
import { describeInPython, gatewayOn, gist, inPython, pythonEnv, pythonProject } from "./support.js";

const input = object({ how: { type: "string" } }, ["how"]);
const errors = {
  BUSY: { kind: "CONFLICT", message: "Busy.", repair: "Wait." },
};
const WRITE = { input, errors, idempotency: "non_idempotent_write", attachments: ["image/png"] };

const ACT = `
import asyncio, os, sys, time
from pathlib import Path
from generated import Failure, Principal
from generated.tools.act import Context

def effect(ctx):
    with open("effects", "a") as file:
        file.write(ctx.idempotency_key + "\\n")

def run(input, ctx):
    match input.how:
        case "ids":
            print("What an executor prints is no message.")
            return [ctx.principal.id, ctx.principal.model_extra, ctx.conversation_id, ctx.task_id, ctx.call_id, len(ctx.idempotency_key)]
        case "fail":
            ctx.fail("BUSY", {"left": 3}, retry_after_ms=5)
        case "undeclared":
            ctx.fail("OTHER")
        case "another's fail":
            Context(principal=Principal(id="x"), idempotency_key="k").fail("BUSY")
        case "raise":
            raise KeyError("a secret")
        case "exit":
            sys.exit(0)
        case "die":
            effect(ctx)
            os._exit(1)
        case "no JSON":
            return object()
        case "NaN":
            return float("nan")
        case "odd":
            return [2**70, "\\ud83d", b"bytes"]
        case "extras":
            ctx.progress(1, 2, "half")
            ctx.attach("image/png", b"picture", "a.png")
            ctx.progress(2, 2)
            return "done"
        case "variables":
            return [os.environ.get("API_KEY"), os.environ.get("OTHER_KEY")]
        case "slow":
            ctx.aborted.wait(30)
            while not Path("go on").exists():
                time.sleep(0.01)
            effect(ctx)
            return "late"
`;
const FROM_ACT = "from .act import run\n";

const effectsIn = (root) =>
  existsSync(join(root, "py/effects"))
    ? readFileSync(join(root, "py/effects"), "utf8").trim().split("\n")
    : [];

function projectWith(fields = {}, files = {}, settings = {}) {
  const contracts = [inPython("act", { ...WRITE, ...fields }), inPython("look", { input, errors })];
  return pythonProject(
    contracts,
    { "py/executors/act.py": ACT, "py/executors/look.py": FROM_ACT, ...files },
    settings,
  );
}

describeInPython("executors in Python", () => {
  test("end as they would in TypeScript", async () => {
    const { call, errors } = await gatewayOn(await projectWith());
    const endings = {};
    for (const how of [
      "fail",
      "undeclared",
      "another's fail",
      "raise",
      "exit",
      "no JSON",
      "NaN",
      "ids",
      "die",
    ])
      endings[how] = [gist(await call("act", { how })), gist(await call("look", { how }))].reverse();
    expect(endings).toEqual({
      fail: ["failed BUSY", "failed BUSY"],
      undeclared: ["failed EXECUTION_FAILED", "failed EXECUTION_FAILED"],
      "another's fail": ["failed EXECUTION_FAILED", "outcome_unknown OUTCOME_UNKNOWN"],
      raise: ["failed EXECUTION_FAILED", "outcome_unknown OUTCOME_UNKNOWN"],
      exit: ["failed EXECUTION_FAILED", "outcome_unknown OUTCOME_UNKNOWN"],
      "no JSON": ["failed EXECUTION_FAILED", "succeeded"],
      NaN: ["failed EXECUTION_FAILED", "succeeded"],
      die: ["failed BACKEND_UNAVAILABLE", "outcome_unknown OUTCOME_UNKNOWN"],
      ids: ["succeeded", "succeeded"],
    });
    expect(errors.find(({ name }) => name === "KeyError").stack).toMatch(
      /^KeyError: 'a secret'\n +at run \(.*act\.py:\d+\)/,
    );
  });

  test("get the call's ids, and give details, files, progress and odd values", async () => {
    const { call, open } = await gatewayOn(await projectWith());
    const task = await open({ conversation: "chat", principal: { id: "ada", roles: ["admin"] } });
    const ids = await task.call({ id: "one", name: "act", arguments: { how: "ids" } });
    expect(ids.output).toEqual(["ada", { roles: ["admin"] }, "chat", "t", "one", 32]);
    const { result, error } = await call("act", { how: "fail" });
    expect([JSON.parse(result).error.details, error.retryAfterMs]).toEqual([{ left: 3 }, 5]);
    expect((await call("look", { how: "odd" })).output).toEqual([
      "1180591620717411303424",
      "\ud83d",
      "Ynl0ZXM=",
    ]);

    const reports = [];
    const onProgress = ({ progress, message }) => reports.push([progress, message]);
    const extras = await task.call({ id: "two", name: "act", arguments: { how: "extras" } }, { onProgress });
    expect(extras.attachments).toEqual([{ mediaType: "image/png", data: btoa("picture"), name: "a.png" }]);
    expect(reports).toEqual([
      [1, "half"],
      [2, undefined],
    ]);
  });

  test("get only their own variables, and give none away", async () => {
    const root = await projectWith({}, {}, { env: { API_KEY: "$" + "{API_KEY}" } });
    const { call } = await gatewayOn(root, { env: { API_KEY: "sk-0123456789abcdef", OTHER_KEY: "x" } });
    expect((await call("look", { how: "variables" })).output).toEqual(["[redacted]", null]);
  });

  test("a write whose process dies is found by reconcile in the next one, and not done again", async () => {
    const reconcile = `${ACT}
from generated import Succeeded

async def reconcile(input, ctx):
    return Succeeded("found") if ctx.idempotency_key in Path("effects").read_text() else "failed"
`;
    const root = await projectWith({}, { "py/executors/act.py": reconcile });
    const { call, open } = await gatewayOn(root);
    const task = await open();
    expect((await call("act", { how: "die" }, task)).state).toBe("outcome_unknown");
    expect(await call("act", { how: "die" }, task)).toMatchObject({ state: "succeeded", output: "found" });
    expect(effectsIn(root)).toHaveLength(1);
  });

  test("a write that outlasts its timeout cannot be taken for failed, and its late success counts", async () => {
    const hasty = `${ACT}\ndef reconcile(input, ctx):\n    return "failed"\n`;
    const root = await projectWith({ timeout: "200ms" }, { "py/executors/act.py": hasty });
    const { call, open } = await gatewayOn(root, { limits: { leaseMs: 300 } });
    await call("look", { how: "ids" });
    const task = await open();
    expect(gist(await call("act", { how: "slow" }, task))).toBe("outcome_unknown OUTCOME_UNKNOWN");
    await new Promise((resolve) => setTimeout(resolve, 900));
    expect((await call("act", { how: "slow" }, task)).error.code).toBe("OUTCOME_UNKNOWN");
    writeFiles(root, { "py/go on": "" });
    await expect.poll(() => effectsIn(root)).toHaveLength(1);
    await expect
      .poll(async () => (await call("act", { how: "slow" }, task)).error?.code)
      .not.toBe("OUTCOME_UNKNOWN");
    expect(effectsIn(root)).toHaveLength(1);
  });

  test("a write that blocks the loop ends with a gateway that is killed", async () => {
    const act = `
import time
from pathlib import Path

async def run(input, ctx):
    Path("effects").write_text("begun")
    time.sleep(1)
    Path("effects").write_text("done")
`;
    const root = await projectWith({}, { "py/executors/act.py": act, "py/executors/look.py": ACT });
    const token = "t".repeat(32);
    const { url, child } = await start(root, ["--http", "0"], { ...pythonEnv(), TOOLC_TASKS_TOKEN: token });
    const body = {
      task: { conversation: "c", id: "t", principal: { id: "ada" } },
      call: { id: "1", name: "act", arguments: { how: "" } },
    };
    const sent = fetch(`${url}tasks/call`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    }).catch(() => {});
    await expect.poll(() => effectsIn(root), { timeout: 20_000, interval: 10 }).toEqual(["begun"]);
    child.kill("SIGKILL");
    await Promise.all([sent, new Promise((resolve) => setTimeout(resolve, 1500))]);
    expect(effectsIn(root)).toEqual(["begun"]);
  });

  test("an async read is cancelled with its task", async () => {
    const look = `
import asyncio
from pathlib import Path

async def run(input, ctx):
    try:
        ctx.progress(0)
        await asyncio.sleep(60)
    finally:
        Path("effects").write_text("cancelled")
`;
    const root = await projectWith({}, { "py/executors/look.py": look });
    const controller = new AbortController();
    const task = await (await gatewayOn(root)).open({ signal: controller.signal });
    const onProgress = () => controller.abort();
    const { error } = await task.call({ id: "1", name: "look", arguments: { how: "" } }, { onProgress });
    expect(error.code).toBe("ABORTED");
    await expect.poll(() => effectsIn(root)).toEqual(["cancelled"]);
  });

  test("more plain functions than the default pool has threads run at once", async () => {
    const look = `
import threading
everyone = threading.Barrier(60, timeout=20)

def run(input, ctx):
    return everyone.wait()
`;
    const { call } = await gatewayOn(await projectWith({}, { "py/executors/look.py": look }));
    const calls = await Promise.all(Array.from({ length: 60 }, () => call("look", { how: "" })));
    expect(new Set(calls.map(gist))).toEqual(new Set(["succeeded"]));
  });

  test("check comes before the approval, after a check in TypeScript", async () => {
    const checking = `${ACT}\ndef check(input, ctx):\n    if input.how == "no":\n        ctx.fail("BUSY")\n`;
    const root = await projectWith({ approval: "required" }, { "py/executors/act.py": checking });
    const executors = { act: { check: ({ how }, ctx) => how === "never" && ctx.fail("BUSY") } };
    const { call } = await gatewayOn(root, { executors });
    const endings = [];
    for (const how of ["no", "never", "ids"]) endings.push(gist(await call("act", { how })));
    expect(endings).toEqual(["rejected BUSY", "rejected BUSY", "pending_approval"]);
  });

  test.each([
    [
      "a new field",
      {
        "contracts/act/v1.yaml": inPython("act", {
          ...WRITE,
          input: object({ ...input.properties, more: { default: 1 } }),
        }),
      },
      "does not fit the model of act",
    ],
    [
      "a new version",
      { "contracts/act/v2.yaml": inPython("act", { ...WRITE, version: 2 }) },
      "lacks version 2 of act",
    ],
    [
      "an executor that does not import",
      { "py/executors/look.py": "import nothing_of_the_kind" },
      "No module named 'nothing_of_the_kind'",
    ],
  ])("after %s, nothing runs, and the application is told why", async (_, edits, why) => {
    const root = await projectWith();
    writeFiles(root, edits);
    const { call, errors } = await gatewayOn(root);
    expect((await call("act", { how: "die" })).error.code).toBe("BACKEND_UNAVAILABLE");
    expect([errors[0].message, effectsIn(root)]).toEqual([expect.stringContaining(why), []]);
  });

  test("the fields that the binding gives arrive in the input, under the names that it chooses", async () => {
    const fields = {
      how: { name: "manner" },
      account: { from: "context.account" },
      key: { from: "idempotencyKey" },
    };
    const backend = { name: "py", tool: "perform", fields };
    const perform =
      "def run(input, ctx):\n    return [input.manner, input.account, input.key == ctx.idempotency_key]\n";
    const root = await pythonProject([inPython("act", { ...WRITE, backend })], {
      "py/executors/perform.py": perform,
    });
    const { call, open } = await gatewayOn(root);
    expect((await call("act", { how: "so" }, await open({ context: { account: 7 } }))).output).toEqual([
      "so",
      7,
      true,
    ]);
  });
});
