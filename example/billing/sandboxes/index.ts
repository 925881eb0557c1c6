import { pythonSandbox } from "toolc/python";
import type { Sandboxes } from "toolc/testing";
import { type Tools, tools } from "../generated/index.js";

// service/sandbox.py puts a database of its own in this one's place.
const env = { BILLING_DB: "unused" };
const principal = { id: "ada" };
const credit = { invoice_id: "inv_1", amount_cents: 500, reason: "outage" } as const;

export const sandboxes: Sandboxes<Tools> = {
  get_invoice: {
    ...pythonSandbox(tools.get_invoice, env),
    principal,
    succeeds: [{ input: { invoice_id: "inv_1" }, output: { total_cents: 4500 } }],
    fails: { INVOICE_NOT_FOUND: { input: { invoice_id: "inv_2" } } },
  },
  credit_invoice: {
    ...pythonSandbox(tools.credit_invoice, env),
    principal,
    fails: {
      INVOICE_NOT_FOUND: { input: { ...credit, invoice_id: "inv_2" } },
      TOO_MUCH: { input: { ...credit, amount_cents: 4501 } },
    },
  },
};
