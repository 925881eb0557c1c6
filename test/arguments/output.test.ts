import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { writeOutput } from "../../runtime/arguments/output.js";
import { object, validatorOf } from "../support/schemas.js";

const write = (returned, validator = undefined, bytes = 65_536) => writeOutput(validator, returned, bytes);
const cycle = {};
cycle.self = cycle;

describe("an executor's result", () => {
  it.each([
    [undefined, "null"],
    [{ id: 18014398509481985n, gone: undefined }, '{"id":"18014398509481985"}'],
    [[new Date(0), new URL("https://example.com/")], '["1970-01-01T00:00:00.000Z","https://example.com/"]'],
    [new Map([["__proto__", new Set([1n])]]), '{"__proto__":["1"]}'],
    [
      new (class Row {
        id = 1;
      })(),
      '{"id":1}',
    ],
  ])("writes %o", (returned, text) => {
    expect(write(returned)).toEqual({ output: JSON.parse(text), text });
  });

  const endless = { toJSON: () => ({ ...endless }) };
  it.each([
    ["NaN", Number.NaN],
    ["a cycle", cycle],
    ["undefined in an array", [undefined]],
    ["an invalid date", new Date(Number.NaN)],
    ["a map with other keys", new Map([[{}, 1]])],
    ["a promise that was not awaited", Promise.resolve(1)],
    ["an error", Object.assign(new Error("x"), { code: "x" })],
    [
      "an instance that hides its data",
      new (class Money {
        get cents() {
          return 1;
        }
      })(),
    ],
    ["a toJSON that throws", { toJSON: () => JSON.parse("{") }],
    ["a toJSON that never ends", endless],
  ])("refuses %s", (_, value) => {
    expect(write({ value }).failure.code).toBe("INVALID_OUTPUT");
  });

  const rows = validatorOf(
    object({ rows: { type: "array", items: object({ id: { type: "string" } }, ["id"]) } }),
    "output",
  );

  it("drops undeclared keys, whatever they hold, before it measures", () => {
    const returned = { rows: [{ id: "a", owner: cycle, blob: "x".repeat(100_000), save() {} }] };
    expect(write(returned, rows, 21).text).toBe('{"rows":[{"id":"a"}]}');
    expect(write(returned, rows, 20).failure.code).toBe("RESULT_TOO_LARGE");
    expect(Object.keys(returned.rows[0])).toHaveLength(4);
  });

  it("says what broke the contract without a value", () => {
    expect(write({ rows: [{ id: 1 }, {}, {}] }, rows).failure).toEqual({
      code: "INVALID_OUTPUT",
      faults: ["rows[].id required", "rows[].id type"],
    });
  });

  it("gives up on a small value that stands for a huge one", () => {
    let value = [1];
    for (let level = 0; level < 60; level++) value = [value, value];
    expect(write(value).failure.code).toBe("RESULT_TOO_LARGE");
  });

  it("never throws, and its text is its output", () => {
    const options = {
      withBigInt: true,
      withDate: true,
      withMap: true,
      withSet: true,
      withBoxedValues: true,
      withTypedArray: true,
    };
    fc.assert(
      fc.property(fc.anything(options), (value) => {
        const { failure, output, text } = write(value);
        expect(failure?.code ?? text).toBe(failure ? "INVALID_OUTPUT" : JSON.stringify(output));
      }),
      { seed: 2, numRuns: 500 },
    );
  });
});
