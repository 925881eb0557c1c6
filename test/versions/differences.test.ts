import { expect, test } from "vitest";
import { differencesBetween } from "../../generator/breaking/differences.js";
import { loadFiles } from "../support/contracts.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { filesOf, integer, rename, text, versionsOf } from "./support.js";

async function between(before, after) {
  const others = ["find", "look"].map((name) => contract(name, { output: object({ id: text }) }));
  const { tools, diagnostics } = await loadFiles(filesOf([...versionsOf(before, after), ...others]));
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return differencesBetween(...tools[0].versions).map(({ weight, text }) => `${weight}: ${text}`);
}

const field = (a, required) => ({ input: object({ a }, required) });
const errors = (code, more) => ({ errors: { [code]: { kind: "CONFLICT", message: "No.", ...more } } });
const write = (more) => ({
  idempotency: { class: "non_idempotent_write", ...more },
  input: object({ a: text, b: text }),
});
const SECRET = { ...text, "x-sensitive": true };
const sent = (fields, request = "POST /pay") => ({ ...write(), backend: { name: "api", request, fields } });

test("a version that drops x-sensitive, raises a limit and swaps its errors says each", async () => {
  const version = (card, maximum) => ({ input: object({ card, amount: { ...integer, maximum } }) });
  expect(
    await between(
      { ...version(SECRET, 100), ...errors("LATE") },
      { ...version(text, 500), ...errors("HIGH") },
    ),
  ).toEqual([
    "weakened: `card` of the input is no longer `x-sensitive`: its value is no longer treated as a secret.",
    "change: The error `LATE` has been removed.",
    "change: The error `HIGH` is new.",
    "change: The `maximum` of `amount` of the input is raised from 100 to 500.",
  ]);
});

test.each([
  [{}, {}, "wording: Only the version's number differs."],
  [{}, { approval: "required" }, "change: Approval is now required."],
  [{}, { timeout: "1500ms" }, "and is now `1500ms`"],
  [{}, { dependsOn: [{ tool: "find", required: true }] }, "change: A success of find is now required first."],
  [{}, { owner: "payments" }, "change: `owner` is now `payments`."],
  [{}, { purpose: "Other." }, 'wording: The purpose has been reworded: "Other."'],
  [errors("LATE"), errors("LATE", { message: "Late." }), "wording: The message of the error `LATE`"],
  [field(text), field(SECRET), "change: `a` of the input is now `x-sensitive`."],
  [field(text), field(text, ["a"]), "change: `a` of the input is now required."],
  [field(text), field(integer), "was of type string and is now integer"],
  [field(text), field({ ...text, default: "x" }), "The `default` of `a` of the input is now `x`."],
  [field({ enum: ["x", "y"] }), field({ enum: ["y", "z"] }), "gains `z`, and loses `x`"],
  [field(text), field({ ...text, not: { const: "x" } }), "has other conditions"],
  [field(text), { input: object({ b: text }), changes: [rename("a", "b")] }, "is renamed to `b`"],
  [field(text), { ...field(text), changes: [{ narrow: "a" }] }, "breaking: Old calls may be refused"],
  [field(text), { input: object({ a: text, b: object({ c: text }) }) }, "`b` of the input is new: object"],
  [
    { output: object({ a: text, b: text }) },
    { output: object({ a: text }) },
    "`b` of the output has been removed",
  ],
  [{ input: object({ a: text, b: text }) }, { input: object({ b: text, a: text }) }, "ordered or grouped"],
  [
    { input: object({ a: text }) },
    { input: { ...object({ a: text }), title: "T" } },
    "The title of the input is new",
  ],
  [write({ scope: "task" }), write({ scope: "conversation" }), "change: The scope was `task`"],
])("one difference is told once: %#", async (before, after, words) => {
  expect(await between(before, after)).toEqual([expect.stringContaining(words)]);
});

test.each([
  ["a narrower scope", write({ scope: "conversation" }), write({ scope: "task" }), "outside the task"],
  ["a longer key", write({ key: ["a"], scope: "task" }), write({ key: ["a", "b"], scope: "task" }), "in `b`"],
  ["no key", write({ key: ["a"], scope: "task" }), write(), "any argument"],
  ["parallel", write(), { ...write(), parallel: true }, "beside others"],
  ["no stop", errors("LATE", { stop: true }), errors("LATE"), "no longer ends the task"],
  ["another kind", errors("NO", { kind: "NOT_AUTHORIZED" }), errors("NO"), "no longer ends the task"],
  ["no stopping error", errors("LATE", { stop: true }), {}, "no longer declared"],
  ["no check", { output: text }, { output: text, result: { check: false } }, "unchecked"],
  [
    "a secret in an output that is gone",
    { output: object({ a: SECRET }) },
    {},
    "`a` of the output is no longer",
  ],
  [
    "a secret that an open object lets through",
    field(SECRET),
    { input: object({}, [], { additionalProperties: true }) },
    "`a` of the input is no longer",
  ],
  [
    "every part of a secret",
    field({ ...object({ b: text, c: text }), "x-sensitive": true }),
    field(object({ b: text, c: text })),
    "`a.b` and `a.c`",
  ],
  [
    "another way to meet a dependency",
    { dependsOn: [{ tool: "find", required: true }] },
    { dependsOn: [{ tool: ["find", "look"], required: true }] },
    "one of find or look",
  ],
  ["another request", sent(), sent(undefined, "POST /send"), "act elsewhere"],
  ["another context", sent({ c: { from: "context.a" } }), sent({ c: { from: "context.b" } }), "context.b"],
  ["no fixed value", sent({ dry: { value: true } }), sent(), "fixed value"],
  ["another fixed value", sent({ dry: { value: true } }), sent({ dry: { value: false } }), "another fixed"],
  [
    "a fixed value under another name",
    sent({ dry: { value: true } }),
    sent({ dry: { value: true, name: "x" } }),
    "now sent in the body `x`",
  ],
  [
    "a value from the context in another place",
    sent({ c: { from: "context.a" } }),
    sent({ c: { from: "context.a", in: "query" } }),
    "now sent in the query `c`",
  ],
  [
    "the idempotency key in another header",
    sent({ k: { in: "header", from: "idempotencyKey" } }),
    sent({ j: { in: "header", from: "idempotencyKey" } }),
    "may not tell a repeat",
  ],
  [
    "fields that swap their places in a path",
    { ...sent(undefined, "POST /{a}/to/{b}"), input: object({ a: text, b: text }, ["a", "b"]) },
    { ...sent(undefined, "POST /{b}/to/{a}"), input: object({ a: text, b: text }, ["a", "b"]) },
    "act elsewhere",
  ],
  [
    "a read that calls another MCP tool",
    { backend: { name: "api", tool: "read" } },
    { backend: { name: "api", tool: "delete" } },
    "treated as a read",
  ],
  [
    "a stopping error that loses its status",
    { ...sent(), ...errors("NO", { stop: true, status: 403 }) },
    { ...sent(), ...errors("NO", { stop: true }) },
    "The status 403 no longer",
  ],
  [
    "an error that no longer keeps the key",
    { ...write(), ...errors("BUSY", { kind: "TEMPORARY_UNAVAILABLE" }) },
    { ...write(), ...errors("BUSY") },
    "a new idempotency key",
  ],
  [
    "a secret that gains parts",
    { output: object({ card: SECRET }) },
    { output: object({ card: object({ number: text }) }) },
    "`card.number` of the output",
  ],
  [
    "a secret whose parts are others",
    { output: object({ card: { ...object({ number: text }), "x-sensitive": true } }) },
    { output: object({ card: object({ pan: text }) }) },
    "`card.pan` of the output",
  ],
  ["no idempotency key", sent({ k: { in: "header", from: "idempotencyKey" } }), sent(), "tell a repeat"],
])("a weakening comes first: %s", async (_, before, after, words) => {
  const weakened = (await between(before, after)).filter((line) => line.startsWith("weakened"));
  expect(weakened).toContainEqual(expect.stringContaining(words));
  expect((await between(before, after))[0]).toBe(weakened[0]);
});

test.each([
  [
    "a field of the path that is renamed",
    { ...sent(undefined, "POST /pay/{a}"), input: object({ a: text }, ["a"]) },
    { ...sent(undefined, "POST /pay/{b}"), input: object({ b: text }, ["b"]), changes: [rename("a", "b")] },
  ],
  [
    "a fixed header that is written in another way",
    sent({ "X-Mode": { in: "header", value: "test" } }),
    sent({ mode: { in: "header", name: "x-mode", value: "test" } }),
  ],
  [
    "a mark that moves from a secret to all its parts",
    { output: object({ card: { ...object({ number: text }), "x-sensitive": true } }) },
    { output: object({ card: object({ number: SECRET }) }) },
  ],
])("nothing is weakened by %s", async (_, before, after) => {
  const differences = await between(before, after);
  expect(differences).not.toEqual([]);
  expect(differences.filter((line) => line.startsWith("weakened"))).toEqual([]);
});
