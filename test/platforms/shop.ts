import { expect } from "vitest";
import { contract } from "../support/project.js";
import { application, succeed } from "./application.js";

const input = (properties) => ({ type: "object", required: Object.keys(properties), properties });
const order = { type: "string", pattern: "^(?!ord_0)ord_\\d+$" };

/** Makes the same checked calls wherever it runs, and says how each ended. */
const SHOP = `
import { hostTask } from "toolc/host";
import { createGateway } from "toolc/runtime";
import { tools } from "./generated/index.ts";

export function openShop(ledger, options = {}) {
  const executors = {
    find: { run: async ({ order }) => ({ order }) },
    search: { run: async () => ({}) },
    refund: {
      async run({ order }, { context }) {
        await new Promise((resolve) => setTimeout(resolve, 5));
        return { refunds: context.push(order) };
      },
    },
  };
  const authorize = ({ input }) => (input.order === "ord_13" ? "deny" : "allow");
  return createGateway({ tools, executors, authorize, ledger, budget: { repairs: 20 }, ...options });
}

export async function visit(gateway, conversation) {
  const refunds = [];
  const task = await gateway.task({ provider: "openai", conversation, id: "m1", principal: { id: conversation }, context: refunds });
  const call = async (id, name, input) => {
    const item = { type: "function_call", call_id: id, name, arguments: JSON.stringify(input) };
    const { calls } = await task.handle({ id, object: "response", status: "completed", output: [item] });
    return calls[0].error?.code ?? calls[0].output;
  };
  return {
    listed: hostTask(task).listTools().length,
    write: await call("c1", "refund", { order: "ord_1" }),
    redelivery: await call("c1", "refund", { order: "ord_1" }),
    repeat: await call("c2", "refund", { order: "ord_1" }),
    read: await call("c3", "find", { order: "ord_1" }),
    misfit: await call("c4", "find", { order: "ord_01" }),
    longText: await call("c5", "search", { words: "many words ".repeat(5000) }),
    slowPattern: await call("c6", "search", { words: "a".repeat(60) + "!" }),
    slowFormat: await call("c7", "search", { words: "a", site: "http://" + ":".repeat(100000) }),
    denied: await call("c8", "refund", { order: "ord_13" }),
    refunds,
  };
}`;

/** What `visit` answers for a new conversation. */
export const FIRST_VISIT = {
  listed: 3,
  write: { refunds: 1 },
  redelivery: { refunds: 1 },
  repeat: { refunds: 1 },
  read: { order: "ord_1" },
  misfit: "INVALID_ARGUMENTS",
  longText: {},
  slowPattern: "ARGUMENTS_TOO_LARGE",
  slowFormat: "ARGUMENTS_TOO_LARGE",
  denied: "NOT_AUTHORIZED",
  refunds: ["ord_1"],
};

/** The same conversation again, on a ledger that has kept it. */
export const SECOND_VISIT = expect.objectContaining({ write: { refunds: 1 }, refunds: [] });

/** An application with generated tools, and `shop.js` to call them. */
export function shopApplication(files, packages) {
  const words = { type: "string", pattern: "^(\\w+\\s?)+$" };
  const root = application(
    {
      "contracts/find/v1.yaml": contract("find", { idempotency: "read_only", input: input({ order }) }),
      "contracts/refund/v1.yaml": contract("refund", {
        idempotency: "non_idempotent_write",
        input: input({ order }),
      }),
      "contracts/search/v1.yaml": contract("search", {
        idempotency: "read_only",
        input: { ...input({ words }), properties: { words, site: { type: "string", format: "url" } } },
      }),
      "shop.js": SHOP,
      ...files,
    },
    packages,
  );
  succeed(root, "npx", "toolc", "generate");
  return root;
}
