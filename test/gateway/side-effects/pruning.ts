import { expect, test } from "vitest";
import { listCalls } from "../../../runtime/ledger/operations.js";
import { pruneLedger } from "../../../runtime/ledger/prune.js";
import { brief, responseOf, send } from "../../support/gateway.js";

const DAY = 86_400_000;
const RENT = { invoice: "I7", cents: 900 };
const KINDS = ["conversation", "task", "call", "action", "fact"];

const lose = () => Promise.reject(new Error("socket hang up"));

export function pruningCases(world) {
  const prune = (olderThanMs = 0) => world.advance(1) ?? pruneLedger(world.ledger, olderThanMs);
  const allRecords = async () =>
    (await Promise.all(KINDS.map((kind) => world.ledger.scan({ kind })))).flatMap(({ records }) => records);

  test("a finished task is erased after 30 days, and its mark refuses every delivery, even after a restart", async () => {
    const { open, ran } = world.start();
    const task = await open();
    await send(task, "shell", {}, "s");
    await send(task, "refund", { cents: 5 }, "r");
    world.advance(29 * DAY);
    expect(await pruneLedger(world.ledger)).toBe(0);
    world.advance(2 * DAY);
    expect([
      await pruneLedger(world.ledger),
      await pruneLedger(world.ledger),
      await listCalls(world.ledger),
    ]).toEqual([2, 0, []]);
    for (const resumed of [task, await open("t1", { restart: "r1" })]) {
      for (const tool of ["shell", "look"])
        expect(brief(await send(resumed, tool, {}, "s"))).toBe("rejected TASK_EXPIRED");
      expect(resumed.stop.code).toBe("TASK_EXPIRED");
    }
    expect(ran()).toEqual(["shell"]);
  });

  test("an action that lasts beyond its task still counts as done", async () => {
    const { open, runs } = world.start();
    const calls = [
      ["pay", RENT],
      ["pay_for_good", RENT],
      ["post", { to: "ann" }],
      ["pay_per_task", RENT],
      ["send", { to: "ann" }],
    ];
    const play = async (id) => {
      const states = [];
      for (const call of calls) states.push(brief(await send(await open(id), ...call)));
      return states;
    };
    await play("t1");
    await prune();
    expect(await play("t2")).toEqual([
      "rejected ALREADY_DONE",
      "rejected ALREADY_DONE",
      "succeeded replayed",
      "succeeded",
      "succeeded",
    ]);
    expect(new Set(runs.map(({ key }) => key)).size).toBe(7);
  });

  test.each([
    ["log_in", (secret) => ({ api_token: secret })],
    ["issue_card", (secret) => ({ to: "ann", pin: secret })],
  ])("nothing that is left of %s depends on a sensitive argument", async (tool, inputWith) => {
    const { open, gateway } = world.start({ [tool]: lose });
    await open("t0");
    const [{ key, kind, owner, label, body }] = (await world.ledger.scan({ kind: "conversation" })).records;
    // The same conversation twice, salt and all: a digest of the secret is in one run and not in the other.
    const digestsOf = async (secret) => {
      await world.ledger.erase(owner);
      await world.ledger.commit([{ key, kind, owner, label, body, expected: 0 }]);
      const task = await open();
      const { unknownWrite } = await send(task, tool, inputWith(secret), "a");
      await send(task, tool, inputWith(secret), "b");
      await gateway.settle(unknownWrite, { state: "succeeded", by: "kim" });
      const digests = async () => JSON.stringify(await allRecords()).match(/[0-9a-f]{32}/g);
      const before = await digests();
      await prune();
      return { before, after: await digests() };
    };
    const [one, other] = [await digestsOf("493817"), await digestsOf("000000")];
    const revealing = one.before.filter((digest) => !other.before.includes(digest));
    expect(revealing).not.toEqual([]);
    expect(one.after.filter((digest) => revealing.includes(digest))).toEqual([]);
  });

  test("a late success that nobody was told of still puts the next call in doubt", async () => {
    const { open, gateway } = world.start({ send: lose });
    const { unknownWrite } = await send(await open(), "send", { to: "ann" });
    await gateway.settle(unknownWrite, { state: "succeeded", by: "kim" });
    expect(await prune()).toBe(1);
    expect(brief(await send(await open("t2"), "send", { to: "ann" }))).toBe("rejected CONFIRM_REPEAT");
  });

  test("a task is left alone while it has an unknown write or a waiting call, or is in the middle of its loop", async () => {
    const { open } = world.start({ send: lose, shell: lose });
    await send(await open("unknown"), "send", { to: "ann" });
    await send(await open("waiting"), "refund", { cents: 5 });
    await (await open("looping", { provider: "openai" })).handle(responseOf([["ping", { q: null }]]));
    await send(await open("finished"), "shell");
    const left = async () => (await listCalls(world.ledger)).map(({ task }) => task).sort();
    await prune();
    expect(await left()).toEqual(["looping", "unknown", "waiting"]);
    world.advance(DAY);
    await prune();
    expect(await left()).toEqual(["unknown"]);
  });

  test("a claim that is overtaken by the pruning of its task does not run", async () => {
    const { open, link, mend, runs } = world.start();
    const task = await open();
    link.before = async (method) => {
      if (method !== "commit") return;
      mend();
      await send(await world.start().open(), "shell", {}, "s");
      await prune();
    };
    expect([brief(await send(task, "shell", {}, "s")), runs]).toEqual(["rejected TASK_EXPIRED", []]);
  });
}
