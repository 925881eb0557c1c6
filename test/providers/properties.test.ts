import fc from "fast-check";
import { assemble } from "toolc/runtime";
import { scriptedResponse, scriptedStream } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { deepFreeze, historyFault, read, readStream, refusedAll, runnable, stored } from "./support.js";

const BROKEN = ['{"a":', '{"a":1,"a":2}', '{"n":7205759403792793611}', "{}{}", "[1]", '"text"', "null"];
const words = fc.oneof(fc.constantFrom("", " "), fc.string({ unit: "grapheme", maxLength: 12 }));
const call = fc.record({
  id: fc.constantFrom(undefined, undefined, "", " ", "same"),
  name: fc.constantFrom("ping", "stock", "crm.note add", "", "x".repeat(200)),
  arguments: fc.oneof(
    fc.dictionary(words, fc.oneof(words, fc.integer()), { maxKeys: 3 }),
    fc.constantFrom(...BROKEN),
  ),
});
const scripts = fc.record({
  id: fc.constant("r1"),
  reasoning: words,
  text: words,
  calls: fc.array(call, { maxLength: 4 }),
});
const chunks = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 4 });
const check = (numRuns, ...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 3, numRuns });

/** Chat cannot tell a call with no name of its own from more of the call that has its id. */
const tellable = (provider, script) =>
  provider !== "openai-chat" || !script.calls.some(({ id, name }) => id === "same" && name === "");

describe.each(MODEL_PROVIDERS)("%s", (provider) => {
  const script = scripts.filter((candidate) => tellable(provider, candidate));

  test("however a stream is chunked, it reads as the whole response does", () =>
    check(150, script, chunks, async (turn, chunk) => {
      let text = "";
      const events = deepFreeze(scriptedStream(provider, turn, { chunk }));
      const streamed = read(
        provider,
        await assemble(provider, events, { onText: (piece) => (text += piece) }),
      );
      const whole = read(provider, deepFreeze(scriptedResponse(provider, turn)));
      expect(streamed.calls).toEqual(whole.calls);
      expect(streamed.calls.map(({ name }) => name)).toEqual(turn.calls.map(({ name }) => name));
      expect(streamed.ending).toBe(turn.calls.length > 0 ? "calls" : "finished");
      expect(refusedAll(streamed)).toEqual(refusedAll(whole));
      expect([text, streamed.text(), whole.text()]).toEqual([turn.text, turn.text, turn.text]);
    }));

  test("wherever a stream is cut short, nothing is runnable and the history is valid, also once stored", () =>
    check(40, script, async (turn) => {
      const events = scriptedStream(provider, turn);
      for (let length = 0; length <= events.length; length++) {
        const reading = await readStream(provider, events.slice(0, length));
        if (length < events.length) expect([reading.ending, runnable(reading)]).toEqual(["incomplete", []]);
        expect(historyFault(provider, refusedAll(reading))).toBeUndefined();
        expect(stored(reading.response)).toStrictEqual(reading.response);
        const again = read(provider, stored(reading.response));
        expect([again.ending, again.calls]).toEqual([reading.ending, reading.calls]);
      }
    }));

  test("every call gets one result, in order, under an id of its own", () =>
    check(150, script, async (turn) => {
      const reading = read(provider, scriptedResponse(provider, turn));
      const messages = refusedAll(reading);
      const ids = reading.calls.map(({ id }) => id);
      expect(new Set(ids).size).toBe(turn.calls.length);
      for (const id of ids) expect(id).toMatch(/^(same|call_r1_\d|[A-Za-z0-9]{9})$/);
      expect(JSON.stringify(messages).match(/result-\d/g) ?? []).toEqual(ids.map((_, at) => `result-${at}`));
      expect(historyFault(provider, messages)).toBeUndefined();
    }));

  test.each(BROKEN)("the streamed text %s is never turned into a value", async (text) => {
    const events = scriptedStream(provider, { calls: [{ name: "ping", arguments: text }] }, { chunk: 1 });
    expect(read(provider, stored(await assemble(provider, events))).calls[0].arguments).toBe(text);
  });

  test("events of any shape, in any order, neither crash it nor reach a prototype", () => {
    const calls = [{ name: "ping", arguments: { a: 1 } }];
    const events = scriptedStream(provider, { id: "r1", reasoning: "Hm.", text: "Hi.", calls });
    const junk = fc.constantFrom(
      null,
      1e99,
      -1,
      "__proto__",
      [],
      [null],
      JSON.parse('{"__proto__":{"hit":1}}'),
    );
    const damage = (value, next) => {
      const replacement = next();
      if (replacement !== undefined) return replacement;
      if (typeof value !== "object" || value === null) return value;
      if (Array.isArray(value)) return value.map((item) => damage(item, next));
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, damage(item, next)]));
    };
    const faults = fc.infiniteStream(
      fc.oneof({ weight: 12, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: junk }),
    );
    return check(300, fc.shuffledSubarray(events), faults, async (some, stream) => {
      const damaged = some.map((event) => ({ ...damage(event, () => stream.next().value) }));
      const reading = await readStream(provider, deepFreeze([events[0], ...damaged]));
      refusedAll(reading);
      expect(read(provider, stored(reading.response)).calls).toEqual(reading.calls);
      expect({}.hit).toBeUndefined();
    });
  });
});
