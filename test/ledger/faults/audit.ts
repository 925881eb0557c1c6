import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listCalls } from "../../../runtime/ledger/operations.js";
import { ledgerAt, openDesk } from "../desk/open.js";
import { act, canLookUp, effectsIn, lookUp } from "./world.js";

function readJournal(folder) {
  const journal = { committed: [], started: [], returned: [], told: [] };
  for (const line of readFileSync(join(folder, "journal"), "utf8").split("\n")) {
    if (!line.endsWith("\t")) continue;
    const entry = JSON.parse(line);
    journal[entry.is].push(entry);
  }
  return journal;
}

const repeated = (names) => names.toSorted().filter((name, i, sorted) => name === sorted[i - 1]);
const callOf = (job) => ({ tool: job.split(" ")[0], invoice: job.split(" ")[1], task: crypto.randomUUID() });

/** Every commit that a worker saw succeed is still there, and no other took its place. */
async function lostCommits(ledger, committed) {
  const { records } = await ledger.read(committed.map(({ key }) => key));
  const lost = committed.filter(
    ({ revision, result }, i) =>
      !(records[i]?.revision >= revision) || (result && records[i].body.output?.text !== result),
  );
  return [
    ...lost.map(({ key }) => key),
    ...repeated(committed.map(({ key, revision }) => `${key} ${revision}`)),
  ];
}

/** Every call, once the leases of the dead have run out. */
async function restingCalls(ledger) {
  for (;;) {
    const calls = await listCalls(ledger, { limit: Number.MAX_SAFE_INTEGER });
    if (!calls.some(({ live }) => live)) return calls;
    await sleep(100);
  }
}

/** Holds the ledger and the answers of a `storm` against the world, then finishes every job. */
export async function audit({ root, place, folder }) {
  const world = join(folder, "world");
  const { committed, started, returned, told } = readJournal(folder);
  const ledger = ledgerAt(place);
  let reachable = false;
  const desk = await openDesk(root, ledger, {
    run: (_, ctx) => act(world, ctx),
    reconcile: (_, ctx) => (reachable ? lookUp(world, ctx) : { state: "outcome_unknown" }),
  });
  try {
    const lost = await lostCommits(ledger, committed);
    const calls = await restingCalls(ledger);
    const states = new Map(calls.map((call) => [`${call.conversation} ${call.task}`, call.state]));
    const finished = new Set(returned.map(({ attempt }) => attempt));
    const interrupted = started.filter(({ attempt }) => !finished.has(attempt));
    const unreconciled = interrupted.filter(({ invoice }) => !canLookUp(invoice));
    const notHeld = [];
    for (const { job, attempt } of unreconciled) {
      const { error } = await desk.call(callOf(job));
      if (states.get(attempt) !== "outcome_unknown" || error?.code !== "OUTCOME_UNKNOWN")
        notHeld.push(attempt);
    }

    const before = effectsIn(world);
    const untrue = told.filter(({ job, attempt, state, receipt }) =>
      state === "succeeded"
        ? !before.get(job)?.includes(receipt)
        : state === "failed" && finished.has(attempt),
    );

    reachable = true;
    const jobs = [...new Set([...calls.map((call) => call.conversation), ...started.map(({ job }) => job)])];
    for (let i = 0; i < jobs.length; i += 64)
      await Promise.all(jobs.slice(i, i + 64).map((job) => desk.call(callOf(job))));
    const after = effectsIn(world);
    return {
      counts: {
        calls: told.length,
        writes: jobs.length,
        interrupted: interrupted.length,
        held: unreconciled.length,
      },
      faults: {
        doubled: [
          ...jobs.filter((job) => after.get(job)?.length > 1),
          ...repeated(started.map(({ attempt }) => attempt)),
        ],
        lost,
        notHeld,
        untrue: untrue.map(({ attempt }) => attempt),
        unfinished: [
          ...jobs.filter((job) => !after.has(job)),
          ...(await restingCalls(ledger)).filter(({ needs }) => needs).map(({ id }) => id),
        ],
      },
    };
  } finally {
    await desk.close();
  }
}
