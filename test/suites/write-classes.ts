import { contract } from "../support/project.js";

const write = (more = {}) => ({ class: "non_idempotent_write", ...more });
const shape = {
  input: {
    type: "object",
    required: ["text"],
    properties: { text: { type: "string", maxLength: 20 }, ref: { type: "string", maxLength: 20 } },
  },
  output: {
    type: "object",
    required: ["id", "token"],
    properties: { id: { type: "integer" }, token: { type: "string", "x-sensitive": true } },
  },
  errors: { BUSY: { kind: "TEMPORARY_UNAVAILABLE", message: "Busy.", repair: "Try later." } },
  examples: [{ input: { text: "one" } }, { input: { text: "two", ref: "r1" } }],
};

/** For each tool, which of the executors of classes.test.ts it has, and its policy. */
export const TOOLS = {
  set: ["set", { idempotency: "idempotent_write" }],
  shell: ["append", { idempotency: "repeatable_write", approval: "required" }],
  poll: ["look", { idempotency: { class: "repeatable_write", assumed: true } }],
  guess: ["append", { idempotency: write({ assumed: true }) }],
  post: ["append", { idempotency: write() }],
  post_once: ["append", { idempotency: write({ scope: "conversation" }) }],
  post_each: ["append", { idempotency: write({ scope: "call" }) }],
  book: ["append", { idempotency: write({ key: ["ref"], scope: "principal" }) }],
  pay: ["appendOnce", { idempotency: write({ resend: true }), approval: "required" }],
  pay_each: ["appendOnce", { idempotency: write({ resend: true, scope: "call" }) }],
  pay_slowly: [
    "appendOnce",
    { idempotency: write({ resend: true, key: ["ref"] }), approval: "required", retry: { attempts: 1 } },
  ],
};

export const WRITE_CONTRACTS = Object.entries(TOOLS).map(([name, [, policy]]) =>
  contract(name, { ...shape, ...policy }),
);
