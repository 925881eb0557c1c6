// Makes writes until it is killed: `node worker.js <root> <ledger> <folder>`.
import { fstatSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ledgerAt, openDesk } from "../desk/open.js";
import { act, attemptOf, canLookUp, lookUp } from "./world.js";

/** Invoices come with progress, not with time, so that a slow machine sees as many races on each. */
const JOURNAL_BYTES_PER_INVOICE = 4000;
const CALLS_AT_ONCE = 6;

const [root, place, folder] = process.argv.slice(2);
const world = join(folder, "world");
const journal = openSync(join(folder, "journal"), "a");
// A killed write can be cut short, so each entry starts a line of its own, and a tab shows that it is whole.
const note = (entry) => writeSync(journal, `\n${JSON.stringify(entry)}\t`);
const below = (limit) => Math.floor(Math.random() * limit);

const store = ledgerAt(place);
const ledger = {
  ...store,
  async commit(changes) {
    const applied = await store.commit(changes);
    for (const { key, expected, label, body } of applied ? changes : []) {
      note({
        is: "committed",
        key,
        revision: expected + 1,
        result: label === "succeeded" ? body.output?.text : undefined,
      });
    }
    return applied;
  },
};

const executor = {
  async run({ invoice }, ctx) {
    process.send("writing");
    note({ is: "started", job: ctx.conversationId, attempt: attemptOf(ctx), invoice });
    await sleep(below(30));
    const output = act(world, ctx);
    await sleep(below(30));
    note({ is: "returned", attempt: attemptOf(ctx) });
    return output;
  },
  reconcile: ({ invoice }, ctx) => (canLookUp(invoice) ? lookUp(world, ctx) : { state: "outcome_unknown" }),
};
// The server's crashes are meant, and would each write a line to standard error.
const onError = (error) => error.name === "LedgerUnavailable" || console.error(error);
const desk = await openDesk(root, ledger, executor, { limits: { leaseMs: 500 }, onError });

/** Every worker goes for the newest invoices, and now and then back to an old one. */
async function callOnce() {
  const newest = Math.floor(fstatSync(journal).size / JOURNAL_BYTES_PER_INVOICE);
  const invoice = String(below(2) === 0 ? newest + below(4) : below(newest));
  const tool = below(2) === 0 ? "pay" : "mail";
  const isRedelivery = below(2) === 0;
  const task = isRedelivery ? "first" : crypto.randomUUID();
  const memo = !isRedelivery && tool === "pay" && below(2) === 0 ? "once more" : "";
  const { state, output } = await desk.call({ tool, invoice, task, memo });
  note({
    is: "told",
    job: `${tool} ${invoice}`,
    attempt: `${tool} ${invoice} ${task}`,
    state,
    receipt: output?.receipt,
  });
}

async function keepCalling() {
  for (;;) {
    try {
      await callOnce();
    } catch (error) {
      if (error.name !== "LedgerUnavailable") throw error;
    }
    await sleep(below(20));
  }
}

process.on("disconnect", () => process.exit());
await Promise.all(Array.from({ length: CALLS_AT_ONCE }, keepCalling));
