import { deepEqual, equal, ok } from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Ledger, RecordChange, RecordQuery } from "../ledger/ledger.js";

/** How {@link ledgerSuite} reaches a store. `Place` is whatever names one ledger, such as a path or a URL. */
export interface LedgerSuiteOptions<Place> {
  /** Returns a place that holds no records. It is called once for each check. */
  create(): Place | Promise<Place>;
  /** Connects to the ledger at a place, as another process would. The suite closes it. */
  open(place: Place): Ledger | Promise<Ledger>;
}

/** One promise of the `Ledger` interface. `check` rejects if the store breaks it. */
export interface LedgerCheck {
  name: string;
  check(): Promise<void>;
}

/**
 * The checks that every store must pass, for any test runner. They cannot see whether a commit survives a
 * power cut, what `purge` leaves on disk, or what happens when the store is out of reach.
 *
 * @example
 * ```ts
 * const checks = ledgerSuite({ create: newDatabaseUrl, open: (url) => myLedger(url) });
 * for (const { name, check } of checks) test(name, check);
 * ```
 */
export function ledgerSuite<Place>(options: LedgerSuiteOptions<Place>): LedgerCheck[] {
  return Object.entries(CHECKS).map(([name, run]) => ({
    name,
    async check() {
      const place = await options.create();
      const opened: Ledger[] = [];
      const connect = async (): Promise<Ledger> => {
        const ledger = await options.open(place);
        opened.push(ledger);
        return ledger;
      };
      try {
        await run(await connect(), connect);
      } finally {
        await Promise.allSettled(opened.map((ledger) => ledger.close()));
      }
    },
  }));
}

function put(key: string, expected = 0, fields: Partial<RecordChange> = {}): RecordChange {
  return { key, kind: "call", owner: "ann", label: "", body: {}, expected, ...fields };
}

const remove = (key: string, expected: number): RecordChange => put(key, expected, { body: null });

const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

async function apply(ledger: Ledger, ...changes: RecordChange[]): Promise<void> {
  equal(await ledger.commit(changes), true, "A commit whose revisions all stand must return true.");
}

/** 0 stands for a missing record. */
async function revisions(ledger: Ledger, keys: Iterable<string>): Promise<number[]> {
  return (await ledger.read([...keys])).records.map((record) => record?.revision ?? 0);
}

/** Waits until the ledger's clock has moved on, and returns it. */
async function tick(ledger: Ledger): Promise<number> {
  const start = (await ledger.read([])).now;
  for (let tries = 0; tries < 1000; tries++) {
    await sleep(2);
    const { now } = await ledger.read([]);
    if (now > start) return now;
  }
  throw new Error("The ledger's clock does not advance.");
}

const CHECKS: Record<string, (ledger: Ledger, connect: () => Promise<Ledger>) => Promise<void>> = {
  async "creates, reads and replaces a record"(ledger) {
    deepEqual((await ledger.read(["a"])).records, [undefined]);
    await apply(ledger, put("a", 0, { body: { n: 1 } }));
    await apply(ledger, put("a", 1, { label: "x", body: { n: 2 } }));
    const { records } = await ledger.read(["b", "a", "a"]);
    const record = { key: "a", kind: "call", owner: "ann", label: "x", body: { n: 2 }, revision: 2 };
    const stored = { ...record, updatedAt: records[1]?.updatedAt };
    deepEqual(
      records.map((found) => found && { ...found }),
      [undefined, stored, stored],
    );
    deepEqual((await ledger.read([])).records, []);
    await apply(ledger);
  },

  async "stamps each change by its own clock, in whole milliseconds"(ledger) {
    for (const expected of [0, 1]) {
      const before = await tick(ledger);
      await apply(ledger, put("a", expected));
      const { now, records } = await ledger.read(["a"]);
      const updatedAt = records[0]?.updatedAt ?? Number.NaN;
      ok(Number.isInteger(now) && Number.isInteger(updatedAt), "Times must be whole numbers.");
      ok(Math.abs(now - Date.now()) < 3_600_000, "The clock must count milliseconds since 1970.");
      ok(before <= updatedAt && updatedAt <= now, "updatedAt must be the time of the last commit.");
    }
  },

  async "applies nothing if one revision is not as expected"(ledger) {
    await apply(ledger, put("a"), put("b"), put("c"));
    await apply(ledger, put("a", 1));
    for (const make of [put, remove]) {
      for (const stale of [make("a", 0), make("a", 1), make("a", 3), make("z", 1)]) {
        equal(await ledger.commit([put("b", 1), remove("c", 1), put("d"), stale]), false);
        deepEqual(await revisions(ledger, "abcdz"), [2, 1, 1, 0, 0]);
      }
    }
  },

  async "deletes a record, which can then be created again"(ledger) {
    await apply(ledger, put("a"), put("b"));
    await apply(ledger, remove("a", 1), put("b", 1), remove("absent", 0));
    deepEqual(await revisions(ledger, ["a", "b", "absent"]), [0, 2, 0]);
    equal((await ledger.scan({ kind: "call" })).records.length, 1);
    equal((await ledger.tally("call"))[0]?.count, 1);
    equal(await ledger.commit([put("a", 1)]), false);
    await apply(ledger, put("a"), put("absent"));
    deepEqual(await revisions(ledger, ["a", "absent"]), [1, 1]);
  },

  async "lets one of several racing commits win, and harms no other"(ledger, connect) {
    const other = await connect();
    const commit = (i: number, ...changes: RecordChange[]): Promise<boolean> =>
      (i % 2 ? ledger : other).commit(changes);
    for (const prize of [put("prize"), put("prize", 1), remove("prize", 2)]) {
      const racers = times(100, (i) => `racer ${prize.expected} ${i}`);
      const [won, bystanders] = await Promise.all([
        Promise.all(racers.map((key, i) => commit(i, prize, put(key)))),
        Promise.all(racers.map((key, i) => commit(i, put(`beside ${key}`)))),
      ]);
      equal(won.filter(Boolean).length, 1, "Exactly one racing commit must win.");
      deepEqual(await revisions(ledger, racers), won.map(Number));
      ok(bystanders.every(Boolean), "A commit that conflicts with none must win.");
    }
  },

  async "keeps a record absent while a commit requires it"(ledger, connect) {
    const other = await connect();
    for (let i = 0; i < 20; i++) {
      const won = await Promise.all([
        ledger.commit([put(`a${i}`), remove(`b${i}`, 0)]),
        other.commit([put(`b${i}`), remove(`a${i}`, 0)]),
      ]);
      equal(won.filter(Boolean).length, 1, "Of two commits that exclude each other, exactly one must win.");
    }
    const won = await Promise.all(times(5, () => ledger.commit([remove("absent", 0)])));
    ok(won.every(Boolean), "Commits that only require a record to be absent do not conflict.");
  },

  async "loses no update between connections, and reads one moment"(ledger, connect) {
    const ledgers = [ledger, ...(await Promise.all(times(3, connect)))];
    const increment = async (one: Ledger): Promise<void> => {
      // Each conflict means that another of the 40 increments won.
      for (let conflicts = 0; conflicts < 1000; conflicts++) {
        const [a, b] = await revisions(one, "ab");
        equal(a, b, "A read must see all of a commit or none of it.");
        if (await one.commit([put("a", a), put("b", b)])) return;
      }
      throw new Error("A commit keeps losing, although its revisions were just read.");
    };
    await Promise.all(ledgers.flatMap((one) => times(10, () => increment(one))));
    deepEqual(await revisions(ledger, "ab"), [40, 40]);
  },

  async "shows every commit that has resolved to every connection"(ledger, connect) {
    const other = await connect();
    await Promise.all(
      times(20, async (i) => {
        for (let revision = 0; revision < 5 + i; revision++) {
          await apply(ledger, put(`k${i}`, revision));
          deepEqual(await revisions(i % 2 ? ledger : other, [`k${i}`]), [revision + 1]);
        }
      }),
    );
  },

  async "keeps any text intact, and a body's keys in order"(ledger) {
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
    ];
    const bodies = [...texts, "😀", "x".repeat(3_000_000)].map((text) => ({
      z: text,
      [text]: [1e21, 0.1],
      a: null,
    }));
    const keys = ["", " ", "NULL", "a", "A", "a ", "'", '"', "\\", "{a,b}", "%", "k".repeat(64)];
    await Promise.all(
      keys.map((key, i) => apply(ledger, put(key, 0, { owner: key, label: key, body: bodies[i] }))),
    );
    const { records } = await ledger.read(keys);
    for (const [i, key] of keys.entries()) {
      deepEqual([records[i]?.key, records[i]?.owner, records[i]?.label], [key, key, key]);
      ok(JSON.stringify(records[i]?.body) === JSON.stringify(bodies[i]), `The body of "${key}" has changed.`);
    }
  },

  async "scans, tallies and erases"(ledger) {
    for (const change of [
      put("a", 0, { label: "x" }),
      put("b", 0, { label: "y", owner: "bob" }),
      put("c", 0, { label: "x", owner: "bob" }),
      put("d", 0, { label: "z" }),
      put("e", 0, { label: "x", kind: "task" }),
    ]) {
      await apply(ledger, change);
      await tick(ledger);
    }
    const updatedAt = (await ledger.read(["c"])).records[0]?.updatedAt;
    const scan = async (query: Partial<RecordQuery>): Promise<string> =>
      (await ledger.scan({ kind: "call", ...query })).records.map(({ key }) => key).join("");
    equal(await scan({}), "dcba");
    equal(await scan({ labels: ["x", "y", "x"] }), "cba");
    equal(await scan({ labels: ["x", "y"], limit: 2 }), "cb");
    equal(await scan({ labels: [] }), "");
    equal(await scan({ owner: "bob", before: updatedAt }), "b");
    equal(await scan({ kind: "task", labels: ["x"], before: await tick(ledger), limit: 10_000 }), "e");
    const counts = await ledger.tally("call");
    deepEqual({ ...counts.find(({ label }) => label === "x") }, { label: "x", count: 2, updatedAt });
    equal(counts.length, 3);
    deepEqual(await ledger.tally("fact"), []);
    deepEqual([await ledger.erase("ann"), await ledger.erase("ann")], [3, 0]);
    deepEqual(await revisions(ledger, "abcde"), [0, 1, 1, 0, 0]);
  },

  async "changes no record when it purges"(ledger) {
    await apply(ledger, put("a"), put("b"));
    await apply(ledger, put("a", 1), remove("b", 1));
    const { records } = await ledger.read(["a", "b"]);
    await ledger.purge();
    deepEqual((await ledger.read(["a", "b"])).records, records);
    await apply(ledger, put("a", 2), put("b"));
  },

  async "finishes commits under way when it closes, and keeps them"(ledger, connect) {
    const commit = ledger.commit([put("a")]);
    await Promise.all([ledger.close(), ledger.close()]);
    equal(await Promise.race([commit, "pending"]), true, "close must wait for commits under way.");
    deepEqual(await revisions(await connect(), "a"), [1]);
  },
};
