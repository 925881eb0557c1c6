import { fork } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { run, toolc } from "../support/command.js";
import { repository, tempDirectory } from "../support/project.js";
import { buildDesk } from "./desk/build.js";
import { operator as operatorIn } from "./operator.js";
import { onEachStore } from "./stores.js";

const [release1, release2] = [tempDirectory(), tempDirectory()];
beforeAll(() => {
  buildDesk(release1);
  buildDesk(release2, { payVersions: 2 });
});

/** An application in another process. */
async function startApp(place, root = release1) {
  const child = fork(new URL("desk/app.js", import.meta.url), [root, place], { execArgv: [] });
  const exit = once(child, "exit");
  const answer = () => Promise.race([once(child, "message"), exit]).then(([message]) => message);
  onTestFinished(() => void child.kill("SIGKILL"));
  await answer();
  return {
    call: (request) => child.send(request) && answer(),
    kill: () => child.kill("SIGKILL") && exit,
    stop: () => child.send("stop") && exit,
  };
}

const operator = (place) => operatorIn(place, release1);

onEachStore("the commands", (newPlace) => {
  test("an approval outlives its process, and is decided from another", async () => {
    const place = await newPlace();
    const { text, json, refusal } = operator(place);
    const [wanted, unwanted] = ["1", "2"].map((invoice) => ({ tool: "refund", invoice, memo: "late" }));
    const first = await startApp(place);
    const ids = [(await first.call(wanted)).approval.id, (await first.call(unwanted)).approval.id];
    await first.kill();

    expect(text("ledger", "show", ids[0])).toMatch(/pending_approval.*"memo": "late".*toolc ledger approve/s);
    expect(text("ledger", "approve", ids[0], "--by", "kim")).toContain("approved by kim");
    expect(json("ledger", "deny", ids[1]).state).toBe("denied");
    expect(refusal("ledger", "deny", ids[0])).toContain("already approved by kim");

    const second = await startApp(place);
    expect(await second.call(wanted)).toMatchObject({ state: "succeeded", runs: 1 });
    expect(await second.call(unwanted)).toMatchObject({ state: "rejected", runs: 1 });
  });

  test("list leads with what needs a person, and settle frees or answers the write", async () => {
    const place = await newPlace();
    const { text, json } = operator(place);
    const app = await startApp(place);
    const [paid, unpaid] = ["1", "2"].map((invoice) => ({ invoice, memo: "lose the answer" }));
    await app.call({ tool: "refund", invoice: "0" });
    const ids = [(await app.call(paid)).unknownWrite, (await app.call(unpaid)).unknownWrite];
    await app.call({ invoice: "3" });

    const order = `^Outcome unknown:.*${ids.join(".*")}.*ledger settle.*Waiting for.*ledger approve.*Latest.*succeeded`;
    expect(text("ledger", "list")).toMatch(new RegExp(order, "s"));
    expect(json("ledger", "list", "--state", "outcome_unknown", "--limit", "1")).toMatchObject([
      { id: ids[0] },
    ]);

    text("ledger", "settle", ids[0], "succeeded", "--output", '{"receipt":"by hand"}');
    text("ledger", "settle", ids[1], "failed");
    const again = await app.call({ ...paid, task: "t2" });
    expect(again).toMatchObject({ replayed: true, output: { receipt: "by hand" }, runs: 3 });
    expect(await app.call({ invoice: "2", task: "t2" })).toMatchObject({ state: "succeeded", runs: 4 });
  });

  test("disable stops a tool in another process from its very next call", async () => {
    const place = await newPlace();
    const { text, json, refusal } = operator(place);
    const app = await startApp(place);
    await app.call({ invoice: "1" });
    expect(refusal("disable", "refnud")).toMatch(/Nothing was disabled.*Did you mean "refund"/);
    expect(json("disable", "pay")).toEqual({ disabled: ["pay"] });
    expect(await app.call({ invoice: "2" })).toMatchObject({ state: "rejected", runs: 1 });
    expect(await app.call({ tool: "mail", invoice: "2" })).toMatchObject({ state: "succeeded" });
    expect(text("enable", "pya")).toMatch(/was not disabled.*Disabled: pay/s);
    text("enable", "pay");
    expect(await app.call({ invoice: "3" })).toMatchObject({ state: "succeeded" });
  });

  test("stats counts by version, prune keeps duplicates from running, and forget does not", async () => {
    const place = await newPlace();
    const { text, json } = operator(place);
    const old = await startApp(place);
    for (const request of [{ invoice: "1" }, { invoice: "1", task: "t2" }, { invoice: ["?"] }])
      await old.call(request);
    await old.stop();
    const current = await startApp(place, release2);
    await current.call({ invoice: "2", principal: "007" });
    await current.stop();

    const stats = text("ledger", "stats").replace(/ +/g, " ");
    expect(stats).toMatch(/^pay v1 \w+ 3 66.6% 0 1 \d 0 0 0 0\npay v2 \w+ 1 100% 0 0 1 0 0 0 0$/m);
    expect(stats).toMatch(/Old versions still in use:\n.*\npay v1 2 20\S+\n$/);

    const app = await startApp(place, release2);
    expect(json("ledger", "prune")).toEqual({ pruned: 0 });
    expect(json("ledger", "prune", "--older-than", "0s")).toEqual({ pruned: 4 });
    expect(await app.call({ invoice: "1", task: "t3" })).toMatchObject({
      error: { code: "ALREADY_DONE" },
      runs: 0,
    });
    expect(json("ledger", "forget", "007")).toEqual({ erased: 4 });
    expect(new Set(json("ledger", "list").map(({ principal }) => principal))).toEqual(new Set(["ann"]));
  });

  test("any text is kept apart, and none reaches the terminal as a control code", async () => {
    const place = await newPlace();
    const { text, json } = operator(place);
    const app = await startApp(place);
    const hostile = "\u001b[2J\u009b\u202e\u200b\r\nfake\0";
    const principals = [`${hostile}\ud800`, `${hostile}\ud801`, "x".repeat(100_000)];
    for (const principal of principals) await app.call({ tool: "refund", invoice: hostile, principal });
    const calls = json("ledger", "list");
    expect(calls.map(({ principal }) => principal).sort()).toEqual(principals);
    const { id } = calls.find(({ principal }) => principal === principals[0]);
    for (const args of [["list"], ["show", id], ["show", id, "--format", "json"]]) {
      expect(text("ledger", ...args)).not.toMatch(/[^ -~…\n]|^fake/m);
    }
  });

  test("a place with no ledger is refused, and gets none", async () => {
    const { refusal } = operator(await newPlace());
    for (const args of [
      ["disable", "pay"],
      ["ledger", "list"],
    ]) {
      expect(refusal(...args)).toMatch(/no such file|holds no toolc ledger/);
    }
  });
});

test("a file that is not a ledger is left as it was", () => {
  const folder = tempDirectory();
  writeFileSync(join(folder, "empty.db"), "");
  expect(toolc(folder, ["ledger", "stats", "--ledger", "empty.db"]).stderr).toContain(
    "holds no toolc ledger",
  );
  expect([readdirSync(folder), readFileSync(join(folder, "empty.db"), "utf8")]).toEqual([["empty.db"], ""]);
});

test.each([
  ["ledger", "Name an action"],
  ["ledger lsit", 'Did you mean "list"'],
  ["ledger list", "set TOOLC_LEDGER"],
  ["ledger list --stat failed", 'Did you mean "--state"'],
  ["ledger list --state faild", 'Did you mean "failed"'],
  ["ledger list --limit many", "whole number"],
  ["ledger list --since yesterday", "an age such as"],
  ["ledger audit --until 2027-02-30", "an age such as"],
  ["ledger audit 1 --by kim", "not both"],
  ["ledger approve", "either the ids of calls, or a filter"],
  ["ledger approve 1 --tool pay", "either the ids of calls, or a filter"],
  ["ledger approve --tool pay --confirm yes", "takes the token"],
  ["ledger repin pay --to 1.5", "a version's number"],
  ["ledger prune --older-than 30", "such as 30d"],
  ["ledger settle 1 succeeded --output {id:1}", "cannot be read as JSON"],
  ["ledger list postgres://ann:secret@127.0.0.1/shop", "Unknown argument"],
  ["ledger list --ledger postgress://ann:secret@127.0.0.1/shop", "starts with postgres://"],
  ["ledger list --ledger postgres://ann:se/secret@127.0.0.1/shop", "user:password@host"],
])("toolc %s", (line, message) => {
  const stderr = operator("").refusal(...line.split(" "));
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("secret");
});

test("help does not show the URL in the environment", () => {
  const help = operator("postgres://ann:secret@127.0.0.1/shop").text("ledger", "list", "--help");
  expect(help).toMatch(/^(?!.*secret).*TOOLC_LEDGER/s);
});

test("without pg, a PostgreSQL ledger says what to install", () => {
  const folder = tempDirectory();
  cpSync(join(repository, "dist"), folder, { recursive: true });
  const peer = "node_modules/@opentelemetry/api";
  cpSync(join(repository, peer), join(folder, peer), { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  const script = `const { postgresLedger } = await import("./postgres.js");
    await postgresLedger("postgres://127.0.0.1/shop").read(["a"]).catch(({ message }) => console.log(message));`;
  expect(run(folder, process.execPath, ["--input-type=module", "-e", script]).stdout).toContain(
    "npm install pg",
  );
});
