import { expect, test } from "vitest";
import { clusterOf, taskKeys } from "../../runtime/ledger/keys.js";
import { brief, compileTools, send } from "../support/gateway.js";
import { bank, write } from "./bank.js";
import { operator } from "./operator.js";
import { onEachStore } from "./stores.js";

const KINDS = ["conversation", "task", "call", "action", "fact", "shared"];

async function owned(ledger) {
  const found = await Promise.all(KINDS.map((kind) => ledger.scan({ kind })));
  return found
    .flatMap(({ records }) => records.filter(({ owner }) => owner !== ""))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}

const prefixOf = (conversation) => clusterOf(taskKeys("ann", conversation, "").conversation);

/** Two conversations of ann's whose keys start alike. */
const TWINS = (() => {
  const seen = new Map();
  for (let i = 0; ; i++) {
    const prefix = prefixOf(`c${i}`);
    if (seen.has(prefix)) return [seen.get(prefix), `c${i}`];
    seen.set(prefix, `c${i}`);
  }
})();

const filing = await compileTools([
  write("pay", { idempotency: { class: "non_idempotent_write" } }),
  write("file", {
    input: {
      type: "object",
      properties: {
        folder: { type: "string", "x-choices": true },
        receipt: { type: "string", "x-from": "pay.receipt" },
      },
    },
    idempotency: { class: "idempotent_write" },
  }),
]);

onEachStore("forgetting a conversation", (newPlace) => {
  test("leaves nothing that names it, and its payment still counts as done", async () => {
    const place = await newPlace();
    const { json, text, refusal } = operator(place);
    const { call, ask, ledger, runs, gateway } = bank(place);
    const chat = { conversation: "private chat", task: "private task" };
    const forget = ["ledger", "forget", "ann", "--conversation", chat.conversation];
    await call("pay", "paid", chat);
    await ask("waiting", chat);
    await gateway.approve(await ask("shared"), { by: "kim" });
    await call("refund", "shared", chat);
    const { unknownWrite } = await call("pay", "lost", chat);
    await call("pay", "lost elsewhere");
    expect(refusal(...forget)).toMatch(new RegExp(`Settle them first: ${unknownWrite}\\.`));
    text("ledger", "settle", unknownWrite, "failed");

    expect(json(...forget)).toMatchObject({ kept: 1, undecided: 0 });
    expect(JSON.stringify(await owned(ledger))).not.toMatch(
      new RegExp(`private|${prefixOf(chat.conversation)}`),
    );
    expect(json(...forget).erased).toBe(0);
    const ran = runs.length;
    for (const options of [chat, { conversation: "new" }])
      expect((await call("pay", "paid", options)).error.code).toBe("ALREADY_DONE");
    expect((await call("refund", "shared", { conversation: "new" })).replayed).toBe(true);
    expect([brief(await call("refund", "waiting")), runs.length]).toEqual(["pending_approval", ran]);
  });

  test("erases its facts, and its choices unless another conversation has them", async () => {
    const place = await newPlace();
    const { text } = operator(place);
    const { open, ledger } = bank(place, { release: filing });
    const chat = async (conversation, folder) => {
      const task = await open("t1", {
        conversation,
        principal: { id: "ann" },
        choices: { "file.folder": [folder] },
      });
      await send(task, "pay", { order: "a" });
    };
    await chat("kept", "home");
    const before = await owned(ledger);
    expect(new Set(before.map(({ kind }) => kind))).toEqual(new Set(KINDS));
    for (const folder of ["home", "work"]) {
      await chat(folder, folder);
      text("ledger", "forget", "ann", "--conversation", folder);
      expect(await owned(ledger)).toEqual(before);
    }
  });

  test("takes nothing from a conversation whose keys start alike", async () => {
    const place = await newPlace();
    const { json } = operator(place);
    const { open, ledger } = bank(place, { release: filing });
    const chat = async (conversation) =>
      send(await open("t1", { conversation, principal: { id: "ann" }, tools: ["pay"] }), "pay", {
        order: "a",
      });
    await chat(TWINS[0]);
    const before = await owned(ledger);
    await chat(TWINS[1]);
    expect(json("ledger", "forget", "ann", "--conversation", TWINS[1]).undecided).toBe(3);
    const after = await owned(ledger);
    expect(after).toEqual(expect.arrayContaining(before));
    expect(after.filter(({ key }) => !before.some((old) => old.key === key))).toMatchObject([
      { kind: "fact" },
    ]);
    json("ledger", "forget", "ann", "--conversation", TWINS[0]);
    expect(await owned(ledger)).toEqual([]);
  });
});
