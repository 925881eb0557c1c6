import fc from "fast-check";
import { memoryLedger } from "toolc/runtime";
import { ledgerSuite } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { change, onEachStore, open } from "./stores.js";

function conformance(options) {
  for (const { name, check } of ledgerSuite(options)) test(name, check);
}

describe("conformance in memory", () => conformance({ create: memoryLedger, open: (ledger) => ledger }));

onEachStore("conformance", (newPlace) => {
  conformance({ create: newPlace, open });

  test("behaves as the memory store does", async () => {
    const options = { now: () => 7 };
    const [ledger, model] = [open(await newPlace(), options), memoryLedger(options)];
    const step = fc.tuple(fc.constantFrom(..."abcd"), fc.nat(2), fc.constantFrom({}, {}, null));
    const commits = fc.array(fc.uniqueArray(step, { selector: ([key]) => key, maxLength: 3 }), {
      maxLength: 12,
    });
    const play = async (store, list) => {
      await store.erase("ann");
      const results = [];
      for (const steps of list)
        results.push(await store.commit(steps.map(([key, n, body]) => change(key, n, { body }))));
      return [results, await store.read([..."abcd"])];
    };
    await fc.assert(
      fc.asyncProperty(commits, async (list) => {
        expect(await play(ledger, list)).toEqual(await play(model, list));
      }),
      { seed: 4, numRuns: 40 },
    );
  });

  test("a bad commit fails alone, and a closed ledger refuses", async () => {
    const ledger = open(await newPlace());
    const commits = [change("a\0"), change("b", 0, { body: { n: 1n } }), change("c")];
    const results = await Promise.allSettled(commits.map((one) => ledger.commit([one])));
    expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected", "fulfilled"]);
    await ledger.close();
    await expect(ledger.read(["c"])).rejects.toThrow("has been closed");
  });

  test("commits that share a batch keep their order around a deletion", async () => {
    const ledger = open(await newPlace());
    await ledger.commit([change("a")]);
    const steps = [
      [1, null],
      [1, {}],
      [0, null],
      [0, { n: 2 }],
      [0, null],
      [0, {}],
    ];
    const results = await Promise.all(steps.map(([n, body]) => ledger.commit([change("a", n, { body })])));
    expect(results).toEqual([true, false, true, true, false, false]);
    expect((await ledger.read(["a"])).records).toMatchObject([{ revision: 1, body: { n: 2 } }]);
  });
});

const mapChanges = (map) => (ledger) => ({ commit: (changes) => ledger.commit(changes.flatMap(map)) });

/** Each replaces some methods of a sound store. */
const BROKEN = {
  "applies part of a commit": [
    "applies nothing",
    (ledger) => ({
      commit: async (changes) =>
        (await Promise.all(changes.map((one) => ledger.commit([one])))).every(Boolean),
    }),
  ],
  "checks revisions outside its transaction": [
    "racing commits",
    (ledger) => ({
      async commit(changes) {
        const read = async () => (await ledger.read(changes.map(({ key }) => key))).records;
        if ((await read()).some((found, i) => (found?.revision ?? 0) !== changes[i].expected)) return false;
        for (;;) {
          const latest = (await read()).map((found, i) => ({
            ...changes[i],
            expected: found?.revision ?? 0,
          }));
          if (await ledger.commit(latest)) return true;
        }
      },
    }),
  ],
  "keeps a deleted record": ["deletes a record", mapChanges((one) => ({ ...one, body: one.body ?? {} }))],
  "ignores that a record must be absent": [
    "keeps a record absent",
    mapChanges((one) => (one.body === null && one.expected === 0 ? [] : one)),
  ],
  "sorts a body's keys": [
    "keys in order",
    mapChanges((one) => ({ ...one, body: one.body && Object.fromEntries(Object.entries(one.body).sort()) })),
  ],
  "caches reads": [
    "shows every commit",
    (ledger, cache = {}) => ({ read: (keys) => (cache[keys] ??= ledger.read(keys)) }),
  ],
  "counts time in seconds": [
    "its own clock",
    (ledger) => ({
      read: (keys) => ledger.read(keys).then((found) => ({ ...found, now: found.now / 1000 })),
    }),
  ],
  "scans without a limit": ["scans", (ledger) => ({ scan: ({ limit, ...query }) => ledger.scan(query) })],
  "purges live records": ["purges", (ledger) => ({ purge: () => ledger.erase("ann") })],
  "closes before its commits end": [
    "when it closes",
    (ledger) => ({ commit: (changes) => new Promise(setImmediate).then(() => ledger.commit(changes)) }),
  ],
};

test.each(Object.entries(BROKEN))("the suite catches a store that %s", async (_, [caughtBy, replace]) => {
  const suite = ledgerSuite({ create: memoryLedger, open: (ledger) => ({ ...ledger, ...replace(ledger) }) });
  const { check } = suite.find(({ name }) => name.includes(caughtBy));
  await expect(check()).rejects.toMatchObject({ code: "ERR_ASSERTION" });
});
