import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { run, toolc } from "../support/command.js";
import { responseOf } from "../support/gateway.js";
import { repository, tempDirectory, tempProject, writeFiles } from "../support/project.js";
import { object } from "../support/schemas.js";
import { filesOf, integer, OUTPUT, rename, set, text, versionsOf } from "./support.js";

const all = (properties) => object(properties, Object.keys(properties));
const keyed = (key) => ({ idempotency: { class: "non_idempotent_write", key: [key] } });
const VERSIONS = versionsOf(
  {
    ...keyed("payment"),
    input: all({ payment: text, euros: { type: "number" }, reason: { enum: ["broken"] } }),
    output: all({ id: text }),
  },
  {
    ...keyed("payment"),
    input: all({ payment: text, cents: integer, reason: { enum: ["broken"] } }),
    output: all({ id: text }),
    changes: [rename("euros", "cents"), { convert: "cents" }],
  },
  {
    ...keyed("payment_id"),
    approval: "required",
    input: all({ payment_id: text, cents: integer, reason: { enum: ["damaged"] }, to: text }),
    output: all({ refund_id: text }),
    changes: [
      rename("payment", "payment_id"),
      { map: { field: "reason", values: { broken: "damaged" } } },
      set("to", "card"),
      rename("id", "refund_id", OUTPUT),
    ],
  },
);

/** Opens one task, handles the responses that it is given, and ends. Each run of the executor leaves a line. */
const SERVER = `
import { appendFileSync } from "node:fs";
import { createGateway, sqliteLedger } from "toolc/runtime";
import { tools } from "./generated/index.js";

const { state, conversation, id, responses } = JSON.parse(process.argv[2]);
const act = {
  run(input) {
    appendFileSync(state + "/runs", JSON.stringify(input) + "\\n");
    return input.payment ? { id: "for " + input.payment } : { refund_id: "for " + input.payment_id };
  },
  convert: { v2: { cents: (euros) => Math.round(euros * 100) } },
};
const authorize = ({ input }) => (input.euros > 100 ? "ask" : "allow");
const gateway = createGateway({ tools, executors: { act }, authorize, ledger: sqliteLedger(state + "/ledger.db") });
const task = await gateway.task({ provider: "openai", conversation, id, principal: { id: "u1" } });
const shown = JSON.stringify(task.request.tools);
const calls = [];
for (const response of responses) calls.push(...(await task.handle(response)).calls);
await gateway.close();
console.log(JSON.stringify({ shown, calls }));
`;

function release(versions) {
  const root = tempProject({ ...filesOf(versions), "server.js": SERVER });
  expect(toolc(root, ["generate"]).status).toBe(0);
  return root;
}

const [FIRST, THIRD] = [VERSIONS.slice(0, 1), VERSIONS].map(release);
const TSX = pathToFileURL(join(repository, "node_modules/tsx/dist/loader.mjs")).href;

function world() {
  const state = tempDirectory();
  writeFiles(state, { runs: "" });
  const ledger = (...args) => toolc(state, ["ledger", ...args, "--ledger", "ledger.db"]).stdout;
  return {
    ledger,
    statsIn: (root) => toolc(root, ["ledger", "stats", "--ledger", join(state, "ledger.db")]).stdout,
    approve: ({ approval }) => ledger("approve", approval.id, "--by", "kim"),
    runs: () =>
      readFileSync(join(state, "runs"), "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    serve(root, conversation, id, ...responses) {
      const request = JSON.stringify({ state, conversation, id, responses });
      const { status, stdout, stderr } = run(root, process.execPath, ["--import", TSX, "server.js", request]);
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout);
    },
  };
}

const oldCall = (payment, euros) => responseOf([["act", { payment, euros, reason: "broken" }]]);
const outcomes = ({ calls }) =>
  calls.map(({ state, error, replayed, output }) =>
    [error?.code ?? state, replayed, output?.id].filter(Boolean).join(" "),
  );

test("a conversation with a finished write and a pending approval goes from version 1 to 3", () => {
  const { serve, approve, runs, ledger } = world();
  const [finished, pending] = [oldCall("p1", 5), oldCall("p2", 199.99)];
  const before = serve(FIRST, "c1", "t1", finished, pending);
  expect(outcomes(before)).toEqual(["succeeded for p1", "pending_approval"]);

  approve(before.calls[1]);
  const resumed = serve(THIRD, "c1", "t1", finished, pending, pending);
  expect(outcomes(resumed)).toEqual(["succeeded true for p1", "succeeded for p2", "succeeded true for p2"]);

  // Version 1 asked nobody about so small a refund.
  const next = serve(THIRD, "c1", "t2", oldCall("p1", 5), oldCall("p2", 199.99), oldCall("p3", 1));
  expect(outcomes(next)).toEqual(["succeeded true for p1", "succeeded true for p2", "pending_approval"]);
  expect([resumed.shown, next.shown]).toEqual([before.shown, before.shown]);
  expect(runs()).toEqual([
    { payment: "p1", euros: 5, reason: "broken" },
    { payment_id: "p2", cents: 19999, reason: "damaged", to: "card" },
  ]);

  expect(serve(THIRD, "c2", "t1").shown).toContain("payment_id");
  expect(ledger("stats")).toMatch(/Old versions still in use:\n.*\nact v1 +1 /);
});

test("an old version is known to be in use before any conversation has been shown the new one", () => {
  const { serve, statsIn } = world();
  serve(FIRST, "c1", "t1");
  expect(statsIn(THIRD)).toMatch(/Old versions still in use:\n.*\nact v1 +1 /);
});

test("a rollback runs nothing twice, and what waited goes on when version 3 is back", () => {
  const { serve, approve, runs } = world();
  serve(FIRST, "old", "t1");
  const done = oldCall("p1", 5);
  approve(serve(THIRD, "old", "t1", done).calls[0]);
  expect(outcomes(serve(THIRD, "old", "t1", done))).toEqual(["succeeded for p1"]);
  const newCall = responseOf([["act", { payment_id: "p9", cents: 1, reason: "damaged", to: "card" }]]);
  const waiting = serve(THIRD, "new", "t1", newCall);
  approve(waiting.calls[0]);

  const old = serve(FIRST, "old", "t1", done, oldCall("p1", 5), oldCall("p2", 7));
  expect(old.calls.map(({ state, replayed }) => [state, replayed])).toEqual([
    ["succeeded", true],
    ["succeeded", true],
    ["succeeded", undefined],
  ]);
  const stranded = serve(FIRST, "new", "t1", newCall);
  expect([outcomes(stranded), stranded.shown]).toEqual([["TEMPORARY_UNAVAILABLE"], waiting.shown]);

  expect(outcomes(serve(THIRD, "new", "t1", newCall))).toEqual(["succeeded"]);
  expect(runs().map((input) => input.payment_id ?? input.payment)).toEqual(["p1", "p2", "p9"]);
});
