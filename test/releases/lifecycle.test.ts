import { fork } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { toolc } from "../support/command.js";
import { brief } from "../support/gateway.js";
import { describePostgres } from "../support/postgres.js";
import { contract, repository, tempDirectory, tempProject } from "../support/project.js";

const REFUND = `name: refund
version: 1
purpose: Pay a payment back.
idempotency: { class: non_idempotent_write, key: [payment], scope: principal }
approval: required
input:
  type: object
  required: [payment, card, euros]
  properties:
    payment: { type: string }
    card: { type: string, x-sensitive: true }
    euros: { type: integer }
output:
  type: object
  required: [receipt]
  properties: { receipt: { type: string } }
`;

const edit = (file, change) => writeFileSync(file, change(readFileSync(file, "utf8")));

describePostgres("a payment tool's whole life", (server) => {
  test("a bump, a rolling deploy, a rollback, a rename and retirement double nothing and strand nobody", async () => {
    const ledger = await server.schema();
    const bank = join(tempDirectory(), "refunds.txt");
    const succeed = (root, ...args) => {
      const { status, stdout, stderr } = toolc(root, args, { TOOLC_LEDGER: ledger });
      expect({ status, stdout, stderr }).toMatchObject({ status: 0 });
      return stdout;
    };
    const operate = (...args) => succeed(tempDirectory(), "ledger", ...args);

    /** The next release, which must pass the check that CI would make. */
    function release(before, change) {
      const root = tempProject({});
      for (const path of ["contracts", "toolc.yaml"])
        cpSync(join(before, path), join(root, path), { recursive: true });
      change(root);
      succeed(root, "breaking", "--against", before);
      succeed(root, "generate");
      return root;
    }

    async function start(root) {
      const execArgv = ["--import", join(repository, "node_modules/tsx/dist/loader.mjs")];
      const child = fork(join(import.meta.dirname, "server.js"), [root, ledger, bank], {
        execArgv,
        silent: true,
      });
      onTestFinished(() => void child.kill());
      const process = { log: "", stop: () => child.kill() };
      child.stderr.on("data", (text) => {
        process.log += text;
      });
      await once(child, "message");
      process.send = async (request) => {
        child.send(request);
        const [turn] = await once(child, "message");
        const [call] = turn.calls;
        return { ...request, ...call, gist: brief(call), response: turn.response };
      };
      return process;
    }

    let tasks = 0;
    const ask = (process, conversation, payment) =>
      process.send({ conversation, payment, task: `t${++tasks}` });
    const resume = (process, { conversation, task, response }, more) =>
      process.send({ conversation, task, response, ...more });
    const approve = ({ approval }) => operate("approve", approval.id, "--by", "kim");
    async function refund(process, conversation, payment, more) {
      const asked = await ask(process, conversation, payment);
      approve(asked);
      return resume(process, asked, more);
    }

    const first = tempProject({
      "toolc.yaml": "providers: [openai]\nexecutors: false\ntests: false\n",
      "contracts/refund/v1.yaml": REFUND,
      "contracts/look/v1.yaml": contract("look"),
    });
    succeed(first, "generate");
    const old = await start(first);
    expect((await refund(old, "early", "p1")).gist).toBe("succeeded");
    const waiting = await ask(old, "early", "p2");

    // A bump, and a rolling deploy: both processes get the same conversations at once.
    const second = release(first, (root) => {
      succeed(root, "bump", "refund");
      edit(
        join(root, "contracts/refund/v2.yaml"),
        (text) =>
          `${text.replaceAll("euros", "cents")}changes:\n  - rename: { from: euros, to: cents }\n  - convert: cents\n`,
      );
    });
    const bumped = await start(second);
    expect((await ask(bumped, "early", "p2")).approval.id).toBe(waiting.approval.id);
    approve(waiting);
    const raced = await Promise.all([resume(old, waiting), resume(bumped, waiting)]);
    expect(raced.map(({ gist }) => gist).sort()).toEqual(["succeeded", "succeeded replayed"]);
    expect(await ask(bumped, "ahead", "p1")).toMatchObject({ version: 2, state: "rejected" });
    expect(await refund(bumped, "ahead", "p3")).toMatchObject({ version: 2, gist: "succeeded" });
    const raisedAhead = await ask(bumped, "early", "p4");

    // A rollback. The refusal says what to run.
    bumped.stop();
    expect((await ask(old, "ahead", "p5")).gist).toBe("rejected TEMPORARY_UNAVAILABLE");
    await expect.poll(() => old.log).toContain("toolc ledger repin refund --to 1");
    await expect
      .poll(() => operate("stats"), { timeout: 30_000 })
      .toContain("toolc ledger repin refund --to 1");
    operate("repin", "refund", "--to", "1");
    expect(await refund(old, "ahead", "p5")).toMatchObject({ version: 1, gist: "succeeded" });
    expect((await ask(old, "ahead", "p3")).gist).toBe("rejected ALREADY_DONE");
    expect((await resume(old, raisedAhead)).gist).toBe("rejected TEMPORARY_UNAVAILABLE");
    expect((await refund(old, "early", "p4")).gist).toBe("succeeded");

    // A rename, with an unknown outcome open and an approval waiting.
    const lost = await refund(old, "early", "p6", { losesAnswer: true });
    expect(lost.gist).toBe("outcome_unknown OUTCOME_UNKNOWN");
    expect(operate("show", lost.unknownWrite)).toContain("Its executor threw Error.");
    const beforeRename = await ask(old, "early", "p7");
    const third = release(first, (root) => succeed(root, "rename", "refund", "refund_payment"));
    const renamed = await start(third);
    for (const conversation of ["early", "late"]) {
      expect(await ask(renamed, conversation, "p6")).toMatchObject({
        tool: "refund_payment",
        gist: "rejected OUTCOME_UNKNOWN",
        unknownWrite: lost.unknownWrite,
      });
      expect((await ask(renamed, conversation, "p1")).gist).toBe("succeeded replayed");
    }
    approve(beforeRename);
    expect((await resume(renamed, beforeRename)).gist).toBe("succeeded");
    expect((await refund(renamed, "late", "p8")).gist).toBe("succeeded");
    expect((await ask(old, "late", "p8")).gist).toBe("succeeded replayed");
    operate("settle", lost.unknownWrite, "succeeded", "--output", '{"receipt":"r-p6"}', "--by", "lee");
    expect(await ask(renamed, "late", "p6")).toMatchObject({ replayed: true, output: { receipt: "r-p6" } });
    old.stop();

    // Retirement, by way of `deprecated`.
    const fourth = release(third, (root) =>
      edit(join(root, "contracts/refund_payment/v1.yaml"), (text) => `${text}deprecated: true\n`),
    );
    const retired = await start(
      release(fourth, (root) => rmSync(join(root, "contracts/refund_payment"), { recursive: true })),
    );
    renamed.stop();
    for (const conversation of ["early", "ahead", "late"])
      expect(await ask(retired, conversation, "p9")).toMatchObject({ tool: "look", gist: "succeeded" });

    const payments = ["p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8"];
    expect(readFileSync(bank, "utf8").trim().split("\n").sort()).toEqual(payments.map((id) => `${id} 500`));
    const audit = operate("audit");
    for (const told of [...payments, "ann", "kim", "lee", "[hidden]"]) expect(audit).toContain(told);
    expect(audit + operate("audit", "--format", "json")).not.toContain("4111");
  }, 300_000);
});
