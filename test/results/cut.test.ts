import fc from "fast-check";
import { expect, test } from "vitest";
import { cutToFit } from "../../runtime/results/cut.js";
import { resultText } from "../../runtime/results/text.js";

const shown = (value, limit) => resultText(cutToFit(value, limit));
const size = (value) => Buffer.byteLength(resultText(value));

const piece = fc.oneof(
  fc.string({ minLength: 1 }),
  fc.constantFrom("😀", "漢字", '"\\\n', "\u0001", "\ud83d", "\\ud83d"),
);
const longText = fc
  .tuple(piece, fc.integer({ min: 600, max: 4000 }))
  .map(([text, times]) => text.repeat(times));
const short = fc.oneof(
  fc.integer(),
  fc.boolean(),
  fc.constant(null),
  fc.string({ maxLength: 15 }),
  fc.constant([1, "b"]),
);
const longList = fc
  .tuple(fc.oneof(short, fc.record({ id: fc.nat(), note: piece })), fc.integer({ min: 300, max: 2000 }))
  .map(([item, length]) => Array.from({ length }, () => item));
const long = fc.oneof(longText, longList, fc.array(longText, { minLength: 1, maxLength: 3 }));
const keys = fc.stringMatching(/^[a-z]{1,8}$/);

test("a cut result is within its limit, well-formed, says what is missing, and keeps every short field", () => {
  const fields = fc.dictionary(
    keys,
    fc.oneof(
      short.map((value) => ({ value, isShort: true })),
      long.map((value) => ({ value })),
    ),
    { maxKeys: 8 },
  );
  fc.assert(
    fc.property(fields, fields, fc.integer({ min: 1024, max: 6000 }), (outer, inner, limit) => {
      const values = (part, all) =>
        Object.fromEntries(
          Object.entries(part).flatMap(([key, { value, isShort }]) => (all || isShort ? [[key, value]] : [])),
        );
      const whole = { ...values(outer, true), NESTED: values(inner, true) };
      fc.pre(size(whole) > limit);
      const text = shown(whole, limit);
      const read = JSON.parse(text, (_, part) => {
        expect(typeof part !== "string" || part.isWellFormed()).toBe(true);
        return part;
      });
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(limit);
      expect(text).toMatch(/\d+ characters cut|\d+ of \d+ items cut/);
      expect(read).toMatchObject({ ...values(outer), NESTED: values(inner) });
      expect(Object.keys(read)).toEqual(Object.keys(whole));
    }),
    { seed: 13, numRuns: 300 },
  );
});

test("any JSON fits any limit, and each mark counts what is gone", () => {
  const check = (cut, whole) => {
    if (typeof cut === "string" && cut !== whole) {
      const [, head, count, tail] = /^(.*)\[… (\d+) characters cut …\](.*)$/s.exec(cut);
      expect([
        whole.startsWith(head),
        whole.endsWith(tail),
        head.length + Number(count) + tail.length,
      ]).toEqual([true, true, whole.length]);
    } else if (Array.isArray(cut)) {
      const [, gone = 0] =
        /^\[… (\d+) of \d+ items cut\]$/.exec(typeof cut.at(-1) === "string" ? cut.at(-1) : "") ?? [];
      const kept = gone ? cut.slice(0, -1) : cut;
      expect(kept.length + Number(gone)).toBe(whole.length);
      for (const [index, item] of kept.entries()) check(item, whole[index]);
    } else if (cut && typeof cut === "object") {
      const kept = Object.entries(cut).filter(([key]) => key !== "…");
      expect(kept.length + Number(/\d+/.exec(cut["…"] ?? 0)[0])).toBe(Object.keys(whole).length);
      for (const [key, part] of kept) check(part, whole[key]);
    } else expect(cut).toBe(whole);
  };
  const any = fc.oneof(
    fc.jsonValue({ stringUnit: "grapheme" }),
    long,
    fc.dictionary(keys, long, { maxKeys: 4 }),
  );
  fc.assert(
    fc.property(any, fc.integer({ min: 64, max: 400 }), (value, limit) => {
      const cut = cutToFit(value, limit);
      expect(size(cut)).toBeLessThanOrEqual(limit);
      check(cut, value);
    }),
    { seed: 13, numRuns: 500 },
  );
});

test("a text keeps its start and its end, and uses the room that it has", () => {
  const text = shown(`START${"x".repeat(1e6)}END`, 1000);
  expect(text).toMatch(/^STARTx+\[… \d+ characters cut …\]x+END$/);
  expect(Buffer.byteLength(text)).toBeGreaterThan(990);
});

test("a few long texts in a list are each cut, and many short rows stay whole", () => {
  const files = ["a", "b", "c"].map((name) => ({ name, text: name.repeat(50_000) }));
  expect(cutToFit({ files }, 4000).files.map(({ name }) => name)).toEqual(["a", "b", "c"]);
  const rows = Array.from({ length: 5000 }, (_, id) => ({ id, note: "n".repeat(200) }));
  const kept = cutToFit({ rows }, 4000).rows;
  expect(kept.slice(0, -1)).toEqual(rows.slice(0, kept.length - 1));
});

test("only a map that cannot fit otherwise loses keys", () => {
  const map = Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`k${index}`, index]));
  expect(cutToFit({ id: 7, map, status: "ok" }, 1000)).toMatchObject({
    id: 7,
    status: "ok",
    map: { k0: 0, "…": expect.stringMatching(/of 50000 keys cut/) },
  });
});
