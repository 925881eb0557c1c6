import fc from "fast-check";
import { memoryLedger } from "toolc/runtime";
import { describe, expect, test } from "vitest";
import { change, onEachStore, open, readOne, times } from "./stores.js";

const keysOf = ({ records }) => records.map((record) => record?.key);

/** What every store must do. */
function conformance(create) {
  test("creates, reads and replaces a record", async () => {
    let time = 1_800_000_000_000;
    const ledger = await create({ now: () => time });
    expect(await ledger.read(["a"])).toEqual({ now: time, records: [undefined] });
    expect(await ledger.commit([change("a", 0, { body: { n: 1 } })])).toBe(true);
    time += 5;
    expect(await ledger.commit([change("a", 1, { label: "x", body: { n: 2 } })])).toBe(true);
    const record = {
      key: "a",
      kind: "call",
      owner: "ann",
      label: "x",
      body: { n: 2 },
      revision: 2,
      updatedAt: time,
    };
    expect(await ledger.read(["b", "a", "a"])).toEqual({ now: time, records: [undefined, record, record] });
    expect(await ledger.read([])).toEqual({ now: time, records: [] });
    expect(await ledger.commit([])).toBe(true);
  });

  test("has a clock of its own, in whole milliseconds", async () => {
    const ledger = await create({});
    await ledger.commit([change("a")]);
    const { now, records } = await ledger.read(["a"]);
    expect(Number.isInteger(now)).toBe(true);
    expect(Math.abs(now - Date.now())).toBeLessThan(60_000);
    expect(now - records[0].updatedAt).toSatisfy((age) => age >= 0 && age < 60_000);
  });

  test.each([
    ["exists", change("a", 0)],
    ["is older", change("a", 2)],
    ["is missing", change("z", 1)],
  ])("applies nothing if one record %s", async (_, stale) => {
    const ledger = await create({});
    await ledger.commit([change("a"), change("b")]);
    expect(await ledger.commit([change("b", 1), change("c"), stale])).toBe(false);
    const { records } = await ledger.read(["a", "b", "c", "z"]);
    expect(records.map((record) => record?.revision)).toEqual([1, 1, undefined, undefined]);
  });

  test("of racing commits one wins, and their neighbours are not harmed", async () => {
    const ledger = await create({});
    await ledger.commit([change("old")]);
    const results = await Promise.all([
      ledger.commit([change("prize"), change("old")]),
      ...times(300, (i) => ledger.commit([change("prize", 0, { body: { i } }), change(`racer${i}`)])),
      ...times(300, (i) => ledger.commit([change(`neighbour${i}`)])),
    ]);
    expect(results).toEqual([false, true, ...times(299, () => false), ...times(300, () => true)]);
    expect((await readOne(ledger, "prize")).body).toEqual({ i: 0 });
    expect(await ledger.tally("call")).toMatchObject([{ count: 303 }]);
  });

  test("a read sees every commit that has resolved, under load", async () => {
    const ledger = await create({});
    await Promise.all(
      times(20, async (i) => {
        for (let revision = 0; revision < 5 + i; revision++) {
          await ledger.commit([change(`k${i}`, revision)]);
          expect((await readOne(ledger, `k${i}`)).revision).toBe(revision + 1);
        }
      }),
    );
  });

  test("keeps any text apart and intact, and keys in order", async () => {
    const ledger = await create({});
    const texts = [
      "",
      "a\0b",
      "a\0c",
      "\ud800",
      "\udc00",
      "\ufffd",
      "\\u0000",
      "\n\r\t\u2028",
      "é",
      "e\u0301",
      "😀",
    ];
    const bodies = [...texts, "x".repeat(3_000_000)].map((text) => ({
      z: text,
      [text]: [1e21, 0.1],
      a: null,
    }));
    const keys = ["", " ", "NULL", "a", "A", "a ", "'", '"', "\\", "{a,b}", "%", "k".repeat(64)];
    await Promise.all(
      keys.map((key, i) => ledger.commit([change(key, 0, { owner: key, label: key, body: bodies[i] })])),
    );
    const { records } = await ledger.read(keys);
    expect(records.map(({ owner, label }) => [owner, label])).toEqual(keys.map((key) => [key, key]));
    expect(records.map(({ body }) => JSON.stringify(body))).toEqual(
      bodies.map((body) => JSON.stringify(body)),
    );
  });

  test("scans, tallies and erases", async () => {
    let time = 0;
    const ledger = await create({ now: () => time });
    for (const [key, fields] of Object.entries({
      a: { label: "x" },
      b: { label: "y", owner: "bob" },
      c: { label: "x", owner: "bob" },
      d: { label: "z" },
      e: { label: "x", kind: "task" },
    })) {
      time += 10;
      await ledger.commit([change(key, 0, fields)]);
    }
    const scan = async (query) => keysOf(await ledger.scan({ kind: "call", ...query })).join("");
    expect(await scan({})).toBe("dcba");
    expect(await scan({ labels: ["x", "y", "x"] })).toBe("cba");
    expect(await scan({ labels: ["x", "y"], limit: 2 })).toBe("cb");
    expect(await scan({ owner: "bob", before: 30 })).toBe("b");
    expect(await scan({ kind: "task" })).toBe("e");
    expect(await ledger.scan({ kind: "call", labels: [] })).toEqual({ now: 50, records: [] });
    expect(await ledger.tally("call")).toContainEqual({ label: "x", count: 2, updatedAt: 30 });
    expect(await ledger.tally("fact")).toEqual([]);
    expect(await ledger.erase("ann")).toBe(3);
    expect(await ledger.erase("ann")).toBe(0);
    expect(keysOf(await ledger.read([..."abcde"])).join("")).toBe("bc");
  });

  test("closing waits for commits under way, and may be repeated", async () => {
    const ledger = await create({});
    const commit = ledger.commit([change("a")]);
    await Promise.all([ledger.close(), ledger.close()]);
    expect(await Promise.race([commit, "pending"])).toBe(true);
  });
}

describe("conformance in memory", () => conformance(async (options) => memoryLedger(options)));

onEachStore("conformance", (newPlace) => {
  conformance(async (options) => open(await newPlace(), options));

  test("answers as the memory store does", async () => {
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

  test("several connections create one ledger at once, and lose no update", async () => {
    const place = await newPlace();
    const keys = times(6, (i) => `k${i}`);
    const add = async (ledger, pair) => {
      for (;;) {
        const { records } = await ledger.read(pair);
        if (await ledger.commit(pair.map((key, i) => change(key, records[i]?.revision)))) return;
      }
    };
    await Promise.all(
      times(4, () => open(place)).flatMap((ledger, n) =>
        times(30, (i) => add(ledger, [keys[i % 6], keys[(i + 1 + n) % 6]])),
      ),
    );
    const { records } = await open(place).read(keys);
    expect(records.map(({ revision }) => revision)).toEqual(times(6, () => 40));
  });
});
