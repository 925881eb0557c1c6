import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { listCalls } from "../../runtime/ledger/operations.js";
import { pruneLedger } from "../../runtime/ledger/prune.js";
import { brief, compileTools, responseOf, testGateway } from "../support/gateway.js";
import { open } from "./stores.js";

const OLD = JSON.parse(
  readFileSync(new URL("fixtures/format-1.conversations.json", import.meta.url), "utf8"),
);
const tools = await compileTools(OLD.contracts);
const DAY = 86_400_000;

const quote = (value) => `'${String(value).replaceAll("'", "''")}'`;
const ROWS = OLD.records.map(({ key, kind, owner, label, revision, updatedAt, body }) =>
  [key, kind, owner, label, revision, updatedAt, JSON.stringify(body)].map(quote).join(),
);

/** Conversations that the first release left finished, unknown and waiting carry on. The arguments are `formatTests`'. */
export function oldConversationTests({ restore, connect }) {
  async function resume() {
    const place = await restore();
    const run = await connect(place);
    await run("DELETE FROM toolc_records");
    await run(`INSERT INTO toolc_records VALUES (${ROWS.join("), (")})`);
    const clock = { time: OLD.now + 60_000 };
    const parts = testGateway(tools, {}, { ledger: open(place, { now: () => clock.time }) });
    const deliver = async ({ conversation, task, tool, response }) => {
      const options = { conversation, principal: { id: "ann" }, provider: "openai-chat", tools: [tool] };
      return (await (await parts.open(task, options)).handle(response)).calls[0];
    };
    /** A new call, in a conversation that is named after its tool. */
    const again = async (conversation, task, item = "a") => {
      const [tool] = conversation.split(" ");
      const response = responseOf([[tool, { item, ref: null }]], {}, "openai-chat");
      return brief(await deliver({ conversation, task, tool, response }));
    };
    return { ...parts, clock, deliver, again };
  }

  test("every redelivery gets its old answer, and a waiting call runs once it is approved", async () => {
    const { deliver, runs, gateway } = await resume();
    for (const delivery of OLD.deliveries) {
      const { state, output, error, replayed, approval } = await deliver(delivery);
      expect({ state, output, code: error?.code, replayed, approval: approval?.id }).toEqual(delivery.answer);
    }
    const waiting = OLD.deliveries.at(-1);
    await gateway.approve(waiting.answer.approval, { by: "kim" });
    expect([brief(await deliver(waiting)), runs.length]).toEqual(["succeeded", 1]);
  });

  test("an old response is not counted as a new turn", async () => {
    const { deliver, ledger } = await resume();
    const turns = async () =>
      (await ledger.scan({ kind: "task" })).records.map(({ key, body }) => `${key} ${body.turns}`).sort();
    const before = await turns();
    for (const delivery of OLD.deliveries) await deliver(delivery);
    expect(await turns()).toEqual(before);
  });

  test("old writes hold back new calls", async () => {
    const { again, runs } = await resume();
    const unknown = "rejected OUTCOME_UNKNOWN";
    for (const [conversation, task, state] of [
      ["pay done", "t2", "succeeded replayed"],
      ["book done", "t1", "succeeded replayed"],
      ["book rerun", "t1", "succeeded replayed"],
      ["mail done", "t1", "rejected CONFIRM_REPEAT"],
      ["order done", "t1", "rejected CONFIRM_REPEAT"],
      ["mail late", "t2", "rejected CONFIRM_REPEAT"],
      ...["mail", "pay", "book", "order"].map((tool) => [`${tool} unknown`, "t2", unknown]),
    ])
      expect([conversation, await again(conversation, task)]).toEqual([conversation, state]);
    expect([await again("dim unknown", "t2", "b"), runs]).toEqual([unknown, []]);
  });

  test("a rerun keeps the old key where the new rules do, and settles every old attempt", async () => {
    const { again, runs, ledger } = await resume();
    const kept = {
      "mail lost": true,
      "pay busy": true,
      "dim unknown": true,
      "mail declined": false,
      "dim done": false,
    };
    for (const [conversation, isKept] of Object.entries(kept)) {
      // A task does not send a call again that it saw declined.
      expect(await again(conversation, conversation === "mail declined" ? "t2" : "t1")).toBe("succeeded");
      expect([conversation, runs.at(-1).key === OLD.firstKeys[conversation]]).toEqual([conversation, isKept]);
    }
    expect((await listCalls(ledger)).filter(({ tool, needs }) => tool === "dim" && needs)).toEqual([]);
  });

  test("pruning erases old tasks, and leaves no action that points at nothing", async () => {
    const { again, clock, ledger } = await resume();
    clock.time += 31 * DAY;
    await pruneLedger(ledger);
    const calls = await listCalls(ledger, { limit: 100 });
    expect(calls.filter(({ conversation, pruned }) => !pruned && !conversation.endsWith("unknown"))).toEqual(
      [],
    );
    const pointedAt = (await ledger.scan({ kind: "action" })).records.map(({ body }) => body.call);
    expect(calls.map(({ id }) => id)).toEqual(expect.arrayContaining(pointedAt));
    expect([await again("pay done", "t2"), await again("pay done", "t1")]).toEqual([
      "rejected ALREADY_DONE",
      "rejected TASK_EXPIRED",
    ]);
  });
}
