import assert from "node:assert/strict";
import { isObject } from "../../runtime/core/json.js";
import { assemble } from "../../runtime/providers/assemble.js";
import { protocolFor } from "../../runtime/providers/protocols.js";
import { scriptedStream } from "../../runtime/testing/scripted.js";
import { anyJson, KEYS, mutateValue, partsOf, several } from "./mutate.js";

const DECLARED = /^Not a (stream|whole response) of the provider/;
const PATH_STEPS = [
  ...KEYS.flatMap((key) => [`.${key}`, `['${key}']`]),
  "[0]",
  "[1]",
  "[4294967294]",
  "[]",
  "{}",
];

/** What real streams have and scripted ones lack. */
const RARE = {
  openai: () => ({ type: "response.function_call_arguments.done", item_id: "fc_1", arguments: "{}" }),
  "openai-chat": () => ({
    choices: [{ delta: { content: [{ type: "text" }], function_call: { arguments: "{" } } }],
  }),
  anthropic: () => ({
    type: "content_block_delta",
    index: 0,
    delta: { type: "citations_delta", citation: {} },
  }),
  bedrock: () => ({
    contentBlockDelta: {
      contentBlockIndex: 0,
      delta: { reasoningContent: { redactedContent: { data: [1] } } },
    },
  }),
  "gemini-interactions": () => ({ event_type: "step.delta", index: 0, delta: { annotations: [{}] } }),
  gemini(random) {
    const partialArgs = several(random, 4, () => ({
      jsonPath: `$${several(random, 3, () => random.pick(PATH_STEPS)).join("")}`,
      [random.pick(["stringValue", "numberValue", "nullValue", "willContinue"])]: anyJson(random, 0),
    }));
    const functionCall = {
      ...(random.chance(0.5) && { name: "tool" }),
      partialArgs,
      willContinue: random.chance(0.5),
    };
    return { candidates: [{ content: { parts: [{ functionCall }] } }] };
  },
};

const argumentsOf = ({ calls }) =>
  calls.map(({ arguments: sent }) => (typeof sent === "string" ? JSON.parse(sent) : sent));

export const streamTarget = (provider) => () => ({
  make(random) {
    const sent = several(random, 3, () => ({ a: anyJson(random, 1) })).filter(({ a }) => a !== 2 ** 53);
    const script = {
      id: "r1",
      text: random.pick(["", "One moment."]),
      reasoning: random.pick(["", "Think."]),
      calls: sent.map((value) => ({ name: "tool", arguments: value })),
    };
    let events = JSON.parse(
      JSON.stringify(scriptedStream(provider, script, { chunk: random.integer(3, 40) })),
    );
    if (random.chance(0.05)) return { events, sent, isWhole: true };
    if (random.chance(0.05)) return { events: events.slice(0, random.integer(0, events.length)), sent };
    if (random.chance(0.3)) events.splice(random.integer(0, events.length), 0, RARE[provider](random));
    const parts = partsOf(events);
    const other = () => (random.chance(0.5) ? random.pick(parts) : anyJson(random, 2));
    for (let edits = random.integer(1, 6); edits > 0; edits--) {
      const changed = mutateValue(random, events, other);
      // What is no event ends the reading, so it is rare.
      if (Array.isArray(changed) && (changed.every(isObject) || random.chance(0.05))) events = changed;
    }
    return { events: JSON.parse(JSON.stringify(events)) };
  },
  async check({ events, sent, isWhole }) {
    const protocol = protocolFor(provider);
    const before = JSON.stringify(events);
    const reading = await assemble(provider, events)
      .then((whole) => protocol.read(whole))
      .catch((error) => {
        if (isWhole || !DECLARED.test(error.message)) throw error;
      });
    if (!reading) return "not a stream";
    const { calls, ending, response } = reading;
    if (isWhole) assert.equal(ending, sent.length > 0 ? "calls" : "finished");
    if (sent && ending === "calls") assert.deepEqual(argumentsOf(reading), sent);
    assert.equal(new Set(calls.map(({ id }) => id)).size, calls.length, "two calls share an id");
    assert.equal(typeof reading.text(), "string");
    JSON.stringify(reading.messages(calls.map(() => ({ text: "{}", isError: false }))));
    const stored = protocol.read(JSON.parse(JSON.stringify(response)));
    assert.deepEqual([stored.ending, stored.calls], [ending, calls], "it reads otherwise once stored");
    assert.equal(JSON.stringify(events), before, "the caller's events were changed");
    return ending;
  },
});
