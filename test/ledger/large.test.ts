import { memoryLedger } from "toolc/runtime";
import { expect, test, vi } from "vitest";
import { auditCall } from "../../runtime/ledger/audit.js";
import { Counters } from "../../runtime/ledger/counters.js";
import { callKey } from "../../runtime/ledger/keys.js";
import { scanPages } from "../../runtime/ledger/pages.js";
import { pruneLedger } from "../../runtime/ledger/prune.js";
import { readCounts } from "../../runtime/ledger/stats.js";
import { bank, HOUR } from "./bank.js";
import { change, newFile, onEachStore, open, times } from "./stores.js";

onEachStore("long work", (newPlace) => {
  test("pages miss no record that shares a timestamp, or that is written meanwhile", async () => {
    let now = 1000;
    const ledger = open(await newPlace(), { now: () => now });
    const keys = [];
    for (const size of [1, 40, 3, 3, 25, 2]) {
      now++;
      const batch = times(size, (i) => `${now} ${i}`);
      keys.push(...batch);
      await ledger.commit(batch.map((key) => change(key)));
    }
    now++;
    const seen = [];
    for await (const { records } of scanPages(ledger, { kind: "call", limit: 4 })) {
      if (seen.length === 0) await ledger.commit([change(keys[0], 1)]);
      seen.push(...records.map(({ key }) => key));
    }
    expect(seen.sort()).toEqual(keys.sort());
  });

  test("several processes prune at once, and each call is erased once", async () => {
    const place = await newPlace();
    const old = bank(place, { ago: HOUR });
    await Promise.all(
      times(60, (i) => old.call("pay", `o${i}`, { conversation: `c${i % 20}`, task: `t${i}` })),
    );
    const counts = await Promise.all(times(3, () => pruneLedger(open(place), 60_000)));
    expect(counts.reduce((a, b) => a + b)).toBe(60);
    expect(await old.ledger.tally("call")).toMatchObject([{ label: "succeeded:tombstone", count: 60 }]);
  });
});

test("pruning purges only after it has erased something, and stops when it is told to", async () => {
  const place = newFile();
  await bank(place, { ago: HOUR }).call("pay", "a");
  const ledger = open(place);
  const [purge, commit] = [vi.spyOn(ledger, "purge"), ledger.commit];
  const prune = async (...args) => [await pruneLedger(ledger, ...args), purge.mock.calls.length];
  expect(await prune()).toEqual([0, 0]);
  const stop = new AbortController();
  vi.spyOn(ledger, "commit").mockImplementation((changes) => commit(changes).finally(() => stop.abort()));
  expect(await prune(0, { signal: stop.signal })).toEqual([0, 0]);
  expect([await prune(0), await prune(0), await prune(0, { alwaysPurge: true })]).toEqual([
    [1, 1],
    [0, 1],
    [0, 2],
  ]);
});

test("half a year of counts stays small, keeps its total, and is exact to its buckets", async () => {
  const STEP = HOUR / 2;
  const FLUSHES = 48 * 180;
  let now = Date.UTC(2027, 0, 1);
  const ledger = memoryLedger({ now: () => now });
  const counters = new Counters(ledger, expect.unreachable);
  for (let i = 0; i < FLUSHES; i++) {
    now += STEP;
    counters.of({ tool: "pay", name: "pay", version: 1, hash: "abc" }).calls++;
    await counters.flush();
  }
  const { records } = await ledger.scan({ kind: "counts" });
  expect(records).toHaveLength(9);
  expect(records.flatMap(({ body }) => body.buckets).length).toBeLessThan(210);
  expect((await readCounts(ledger)).tools).toMatchObject([{ calls: FLUSHES }]);
  for (const [age, slack] of [
    [2.2 * HOUR, 0],
    [30.5 * HOUR, HOUR],
    [700 * HOUR, 24 * HOUR],
  ]) {
    const { tools, countedFrom } = await readCounts(ledger, now - age);
    expect(now - age - countedFrom).toBeLessThanOrEqual(slack);
    expect(tools[0].calls).toBe(Math.floor((now - countedFrom) / STEP) + 1);
  }
});

test("an audit follows a resend to the call whose outcome it shares", async () => {
  const ledger = memoryLedger();
  const [resend, first] = ["a", "b"].map((digit) => digit.repeat(32));
  const record = (body) => change(callKey(body.id), 0, { body });
  await ledger.commit([
    record({ id: resend, state: "outcome_unknown", resendOf: first }),
    record({ id: first, state: "succeeded" }),
  ]);
  expect((await auditCall(ledger, resend)).ended).toMatchObject({ state: "succeeded", call: first });
});
