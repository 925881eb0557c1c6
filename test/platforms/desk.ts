import { contract } from "../support/project.js";

export const TYPESCRIPT = ["typescript@6.0.3", "@types/node@22.20.8"];

export const REFUND = contract("refund", {
  idempotency: "non_idempotent_write",
  input: {
    type: "object",
    required: ["payment_id"],
    properties: { payment_id: { type: "string", pattern: "^pay_[0-9]+$" } },
  },
  errors: { DISPUTED: { kind: "CONFLICT", message: "This payment is under dispute." } },
});

/** Turns the stub of `refund` into an executor that runs `effect`. */
export const filled = (stub, effect = "(_ctx.context as string[]).push(_input.payment_id);") =>
  stub.replace(
    /throw new Error.*/,
    `if (_input.payment_id === "pay_2") _ctx.fail("DISPUTED");\n${effect}\nreturn { refunded: true };`,
  );

export const SANDBOXES = `
  export const sandboxes = {
    refund: {
      setUp: (): string[] => [],
      snapshot: (refunds: string[]) => refunds,
      succeeds: [{ input: { payment_id: "pay_1" } }],
      fails: { DISPUTED: { input: { payment_id: "pay_2" } } },
    },
  };`;

/** A program that sends one refund twice and a bad one, on SQLite. It prints `OUTCOME`. */
export const program = (generated, executors) => `
  import { createGateway, sqliteLedger } from "toolc/runtime";
  import { executors } from "${executors}";
  import { tools } from "${generated}";

  export async function refundTwice(): Promise<string> {
    const refunds: string[] = [];
    const gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: sqliteLedger("ledger.db") });
    const ids = { conversation: String(process.pid), id: "m1" };
    const task = await gateway.task({ ...ids, principal: { id: "me" }, context: refunds });
    const codes: string[] = [];
    for (const [id, payment_id] of [["a", "pay_1"], ["a", "pay_1"], ["b", "1"]] as const) {
      const { result } = await task.call({ id, name: "refund", arguments: { payment_id } });
      codes.push(JSON.parse(result).error?.code ?? "ok");
    }
    return [...codes, ...refunds].join(" ");
  }`;

export const OUTCOME = "ok ok INVALID_ARGUMENTS pay_1";
