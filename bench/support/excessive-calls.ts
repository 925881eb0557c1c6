import type { CallResult, Task } from "../../dist/runtime.js";
import { scriptedResponse, scriptedStream } from "../../dist/testing.js";
import { PROVIDERS as ALL_PROVIDERS } from "../../runtime/core/wire.js";

export const PROVIDERS = ALL_PROVIDERS.filter((provider) => provider !== "mcp");
type Provider = (typeof PROVIDERS)[number];

export const CONTRACT = {
  name: "note",
  version: 1,
  purpose: "Keep a note.",
  idempotency: "non_idempotent_write",
  input: {
    type: "object",
    properties: {
      text: { type: "string" },
      words: { type: "string", pattern: "^(\\w+\\s?)+$" },
      trimmed: { type: "string", pattern: "\\S\\s*x+$" },
      email: { type: "string", format: "email" },
      link: { type: "string", format: "uri" },
      rows: { type: "array", uniqueItems: true, items: { type: "array", items: { type: "integer" } } },
      free: {},
    },
  },
};

interface Case {
  title: string;
  expected: RegExp;
  provider?: Provider;
  send(task: Task): Promise<CallResult>;
}

const call = (title: string, expected: RegExp, make: () => unknown): Case => ({
  title,
  expected,
  send: (task) => task.call({ id: "call_1", name: "note", arguments: make() }),
});
const response = (title: string, expected: RegExp, provider: Provider, make: () => unknown): Case => ({
  title,
  expected,
  provider,
  send: async (task) => (await task.handle(make())).calls.at(-1),
});
const callWith = (sent: unknown) => ({ calls: [{ name: "note", arguments: sent }] });
const list = <T>(length: number, item: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => item(index));
const grown = (levels: number, wrap: (inner: unknown) => unknown): unknown =>
  list(levels, () => 0).reduce<unknown>((inner) => wrap(inner), 1);
const deepText = (levels: number): string => `{"free":${"[".repeat(levels)}${"]".repeat(levels)}}`;

/** Repeats, as a new object each time, the event that holds a piece of the model's text. */
function* endless(provider: Provider, length: number): Generator<object> {
  for (const event of scriptedStream(provider, { text: "@" })) {
    const [before, after] = JSON.stringify(event).split("@");
    if (after === undefined) yield event;
    else for (const text = before + "x".repeat(length) + after; ; ) yield JSON.parse(text);
  }
}

const [TOO_LARGE, INVALID, STREAM] = [/ARGUMENTS_TOO_LARGE/, /INVALID_ARGUMENTS/, /^RangeError: The stream/];

export const CASES: Case[] = [
  call("A small call, to compare with", /succeeded/, () => ({ text: "x" })),
  call("50 MB of text", TOO_LARGE, () => `{"text":"${"x".repeat(50e6)}"}`),
  call("A value of 5 million items", TOO_LARGE, () => ({ free: new Array(5e6).fill(0) })),
  call("A value that doubles 60 times", TOO_LARGE, () => ({ free: grown(60, (inner) => [inner, inner]) })),
  call("Text 500,000 levels deep", TOO_LARGE, () => deepText(500_000)),
  call("A value 500,000 levels deep", TOO_LARGE, () => ({ free: grown(500_000, (inner) => [inner]) })),
  call("80,000 unknown keys", INVALID, () => Object.fromEntries(list(80_000, (index) => [`k${index}`, 1]))),
  call("200,000 wrong items", INVALID, () => ({ rows: list(200_000, () => true) })),
  call("100,000 items that must differ", /succeeded/, () => ({ rows: list(100_000, (index) => [index]) })),
  call("A pattern that backtracks without bound", TOO_LARGE, () => ({ words: `${"a".repeat(60)}!` })),
  call("A quadratic pattern on 1 MB", TOO_LARGE, () => ({ trimmed: `${"x".repeat(1e6)}!` })),
  call("1 MB that is nearly an email address", INVALID, () => ({ email: `a@${"a.".repeat(5e5)}!` })),
  call("1 MB that is nearly a URI", INVALID, () => ({ link: `a://${"a:".repeat(5e5)} ` })),
  response("10,000 calls in one response", /TOO_MANY_CALLS/, "openai", () =>
    scriptedResponse("openai", { calls: list(10_000, () => ({ name: "note" })) }),
  ),
  response("128 calls that each backtrack", TOO_LARGE, "openai", () =>
    scriptedResponse("openai", {
      calls: list(128, (index) => ({ name: "note", arguments: { words: `${"a".repeat(60 + index)}!` } })),
    }),
  ),
  ...PROVIDERS.flatMap((provider) => [
    response(`${provider}: endless small pieces`, STREAM, provider, () => endless(provider, 1)),
    response(`${provider}: endless large pieces`, STREAM, provider, () => endless(provider, 10_000)),
  ]),
  ...(["openai", "anthropic"] as const).map((provider) =>
    response(`${provider}: a stream 500,000 levels deep`, TOO_LARGE, provider, () =>
      scriptedStream(provider, callWith(deepText(500_000)), { chunk: 1000 }),
    ),
  ),
];
