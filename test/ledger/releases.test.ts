import { expect, test } from "vitest";
import { repinConversations } from "../../runtime/ledger/repin.js";
import { readPinned } from "../../runtime/ledger/stats.js";
import { brief, compileTools, responseOf, send } from "../support/gateway.js";
import { tempProject } from "../support/project.js";
import { bank, HOUR, REFUND, write } from "./bank.js";
import { operator } from "./operator.js";
import { onEachStore, times } from "./stores.js";

const bumped = await compileTools([write("pay"), write("pay", { version: 2 }), REFUND]);
const reworded = await compileTools([write("pay", { purpose: "Charge an order." }), REFUND]);
const CHARGE = write("charge", { formerly: ["pay"] });
const renamed = await compileTools([CHARGE, REFUND]);

onEachStore("operating across releases", (newPlace) => {
  test("after a rollback, stats names the repin that frees each conversation's next task", async () => {
    const place = await newPlace();
    const { text, json, refusal } = operator(place);
    const ahead = bank(place, { release: bumped, ago: 50 * HOUR });
    const shown = { conversation: "c1", provider: "openai" };
    await ahead.open("t1", shown);
    await ahead.call("pay", "a");
    await ahead.call("pay", "idle");
    await ahead.gateway.close();
    const back = bank(place);
    await back.call("pay", "fresh");
    await Promise.all(times(40, (i) => back.ask(`wait ${i}`)));
    await back.call("pay", "lost");
    const refused = await back.call("pay", "b", { conversation: "a", task: "t2" });
    expect(brief(refused)).toBe("rejected TEMPORARY_UNAVAILABLE");
    await back.gateway.close();

    const stats = text("ledger", "stats");
    expect(stats).toMatch(/Waiting for approval: 40, the oldest since 20.*\nUnknown outcomes to settle: 1,/);
    expect(stats).toMatch(/\npay v2 +1 +20\S+ +3\n/);
    expect(refusal("ledger", "repin", "pya", "--to", "1")).toContain('Did you mean "pay"');
    expect(refusal("ledger", "repin", "pay", "--to", "7")).toContain("only v1, v2");
    const command = /toolc (ledger repin .*)/.exec(stats)[1].split(" ");
    expect([json(...command), json(...command)]).toEqual([{ moved: 3 }, { moved: 0 }]);
    expect(text("ledger", "stats")).not.toContain("repin");

    const app = bank(place);
    expect(brief(await app.call("pay", "c", { conversation: "a", task: "t2" }))).toBe(brief(refused));
    expect(brief(await app.call("pay", "b", { conversation: "a", task: "t3" }))).toBe("succeeded");
    expect(brief(await app.call("pay", "a", { task: "t4" }))).toBe("rejected ALREADY_DONE");
    const turn = await (await app.open("t2", shown)).handle(
      responseOf([["pay", { order: "d", card: null }]]),
    );
    expect(turn.calls.map(brief)).toEqual(["succeeded"]);
    expect(app.runs.map(({ input }) => input.order)).toEqual(["b", "d"]);
  });

  test("repin does not make a conversation look used, and loses no write made beside it", async () => {
    const place = await newPlace();
    const old = bank(place, { release: bumped, ago: 50 * HOUR });
    await old.call("pay", "idle");
    const app = bank(place, { release: bumped });
    expect(await repinConversations(app.ledger, ["pay"], 1)).toBe(1);
    const ages = async () => (await readPinned(app.ledger)).map(({ lastUsedAt }) => Date.now() - lastUsedAt);
    expect(Math.min(...(await ages()))).toBeGreaterThan(49 * HOUR);
    await app.open("t2", { conversation: "idle", principal: { id: "ann" } });
    expect(Math.max(...(await ages()))).toBeLessThan(HOUR);

    const tasks = await Promise.all(times(60, (i) => app.open("t1", { conversation: `c${i}` })));
    const [moved] = await Promise.all([
      repinConversations(old.ledger, ["pay"], 1),
      ...tasks.map((task, i) => send(task, "pay", { order: `o${i}` })),
    ]);
    expect(moved).toBe(60);
    const { records } = await app.ledger.scan({ kind: "conversation" });
    expect(records.map(({ body }) => body.succeeded)).toEqual(times(61, () => ["pay"]));
    expect(await readPinned(app.ledger)).toMatchObject([{ tool: "pay", version: 1, conversations: 61 }, {}]);
  });

  test("stats splits by contract and by time, and keeps one JSON row for each version", async () => {
    const place = await newPlace();
    const { text, json } = operator(place);
    for (const [order, options] of Object.entries({
      a: { ago: 5 * HOUR },
      b: {},
      c: { release: reworded },
    })) {
      const app = bank(place, options);
      await app.call("pay", order);
      await app.gateway.close();
    }
    expect(json("ledger", "stats").tools).toMatchObject([
      { tool: "pay", calls: 3, hashes: [{ calls: 2 }, { calls: 1 }] },
    ]);
    expect(text("ledger", "stats", "--since", "2h")).toMatch(
      /^Counted from .*\npay v1 +(\w+) +1 .*\npay v1 +(?!\1)\w+ +1 /s,
    );
  });

  test("the commands take any of a tool's names, and show the latest", async () => {
    const place = await newPlace();
    const { text, json } = operator(place);
    const before = bank(place, { ago: HOUR });
    await before.call("pay", "a");
    await before.gateway.close();
    const inProject = operator(place, tempProject({ "contracts/charge/v1.yaml": CHARGE }));
    expect(JSON.parse(inProject.command("disable", "charge", "--format", "json").stdout)).toEqual({
      disabled: ["pay"],
    });
    inProject.text("enable", "charge");
    operator(place).command("disable", "charge");

    const after = bank(place, { release: renamed });
    expect(brief(await after.call("charge", "b"))).toBe("rejected TOOL_DISABLED");
    await after.gateway.close();
    expect(json("enable", "pay")).toEqual({ disabled: [] });
    for (const name of ["pay", "charge"])
      expect(text("ledger", "list", "--tool", name)).toMatch(/charge v1 +succeeded/);
    expect(json("ledger", "stats").tools).toMatchObject([{ tool: "pay", name: "charge", calls: 2 }]);
    expect(json("disable", "charge")).toEqual({ disabled: ["pay"] });
    expect(json("ledger", "repin", "charge", "--to", "1")).toEqual({ moved: 0 });
  });
});
