import { contract } from "../support/project.js";

const object = (properties, required = Object.keys(properties), more = {}) => ({
  type: "object",
  required,
  properties,
  ...more,
});
const string = { type: "string" };
const secret = (schema) => ({ ...schema, "x-sensitive": true });
const write = (more = {}) => ({ class: "non_idempotent_write", ...more });
const RIDDLE = { type: "string", pattern: "^(?=.*open)(?=.*sesame).{10}$" };

export const UNGUESSABLE = contract("unguessable", {
  input: object({ word: RIDDLE }),
  errors: { GONE: { kind: "CONFLICT", message: "Gone." } },
});

/** Valid contracts that are unlike the example's. */
export const ODD_CONTRACTS = [
  UNGUESSABLE,
  contract("guessed", { input: object({ word: RIDDLE }), examples: [{ input: { word: "opensesame" } }] }),
  contract("riddle_out", { output: object({ word: RIDDLE }) }),
  contract("after_unguessable", { dependsOn: [{ tool: "unguessable", required: true }] }),
  contract("login", {
    idempotency: "idempotent_write",
    approval: "required",
    input: object(
      {
        pin: secret({ type: "integer", minimum: 1000, maximum: 9999 }),
        card: secret({ type: "string", pattern: "^\\d{16}$" }),
        born: secret({ type: "string", format: "date" }),
        blood: secret({ type: "string", enum: ["positive", "negative"] }),
        smoker: secret({ type: "boolean" }),
        headers: { type: "object", additionalProperties: secret(string) },
        anything: secret({}),
        either: { anyOf: [secret({ type: "string", minLength: 9 }), { type: "integer" }] },
        name: string,
      },
      ["pin"],
    ),
    output: object({
      token: secret(string),
      accounts: { type: "array", items: object({ id: { type: "integer" } }) },
    }),
  }),
  contract("account.open", {
    approval: "required",
    dependsOn: [{ tool: "login", required: true }],
    input: object({ account: { type: "string", "x-from": "login.accounts[].id" } }),
    output: object({ cards: { type: "object", additionalProperties: { type: "string", format: "uuid" } } }),
  }),
  contract("page", {
    input: object({ cursor: { type: ["string", "null"], default: null, "x-from": "page.next" } }, []),
    output: object({ next: string }),
  }),
  contract("pay", {
    idempotency: write({ key: ["cards[]"], scope: "principal", statusTool: "page" }),
    dependsOn: [{ tool: ["account.open", "page"], required: true }, "login"],
    input: object({
      cards: {
        type: "array",
        minItems: 1,
        maxItems: 3,
        uniqueItems: true,
        items: { type: "string", "x-from": '"account.open".cards.*' },
      },
      amount: { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1, multipleOf: 0.05 },
    }),
    errors: {
      BUSY: { kind: "TEMPORARY_UNAVAILABLE", message: "Busy. ".repeat(300), repair: "Später.".repeat(200) },
      NO: { kind: "NOT_AUTHORIZED", message: "No." },
      BANNED: { kind: "CONFLICT", message: "Banned.", stop: true },
    },
  }),
  contract("per_call", { idempotency: write({ scope: "call" }), parallel: true }),
  contract("per_task", {
    idempotency: write({ key: ["id"], scope: "task" }),
    approval: "required",
    input: object(
      { id: { type: "integer", "x-from": "per_call.made.id" }, note: { type: "string", default: "none" } },
      ["id"],
    ),
  }),
  contract("toggle", {
    idempotency: "idempotent_write",
    retry: { attempts: 5 },
    errors: { BUSY: { kind: "TEMPORARY_UNAVAILABLE", message: "Busy." } },
  }),
  contract("shell", { idempotency: "repeatable_write", dependsOn: ["toggle", "page"] }),
  contract("per_ref", { idempotency: write({ key: ["ref"] }), input: object({ ref: string }, []) }),
  contract("shapes", {
    parallel: false,
    input: {
      ...object(
        {
          tree: { $ref: "#/$defs/Tree" },
          pair: {
            type: "array",
            prefixItems: [string, { type: "integer", enum: [1, 2] }],
            items: false,
            minItems: 2,
          },
          one: {
            oneOf: [
              { type: "integer", minimum: 5 },
              { type: "number", maximum: 7 },
            ],
          },
          mode: { enum: ["on", 1, true, null] },
          tags: {
            type: "object",
            patternProperties: { "^x-": string },
            additionalProperties: false,
            maxProperties: 2,
          },
          some: { type: "array", contains: { const: 3 }, maxItems: 2 },
          constructor: { type: "string", minLength: 2, maxLength: 2 },
        },
        [],
      ),
      if: { required: ["mode"] },
      then: { required: ["pair"] },
      $defs: {
        Tree: object({ name: string, kids: { type: "array", items: { $ref: "#/$defs/Tree" } } }, ["name"]),
      },
    },
  }),
  contract("weigh", {
    input: object({
      kilos: { type: "integer", minimum: 0, maximum: 90 },
      parts: { type: "array", items: object({ label: string }) },
    }),
    output: object({ ok: { type: "boolean" } }),
  }),
  contract("weigh", {
    version: 2,
    input: object({
      grams: { type: "integer", minimum: 0 },
      items: { type: "array", items: object({ label: { type: "string", minLength: 1, maxLength: 9 } }) },
    }),
    output: object({ ok: { type: "string", enum: ["yes", "no"] } }),
    changes: [
      { rename: { from: "kilos", to: "grams" } },
      { convert: "grams" },
      { narrow: "parts[].label" },
      { rename: { from: "parts", to: "items" } },
      { convert: "ok", in: "output" },
    ],
  }),
];

export const ODD_EXECUTOR = `
  import { writeFileSync } from "node:fs";
  const mark = () => writeFileSync("ran", "");
  export const weigh = {
    run: mark,
    check: mark,
    reconcile: mark,
    convert: { v2: { grams: (kilos) => kilos * 1000 } },
    convertOutput: { v2: { ok: (word) => word === "yes" } },
  };`;
