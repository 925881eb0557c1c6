import { compileTools, send, testGateway } from "../support/gateway.js";
import { open } from "./stores.js";

export const CARD = "4111-secret";

const text = { type: "string" };

/** A write whose key is the order, and whose card and receipt are sensitive. */
export const write = (name, fields = {}) => ({
  name,
  version: 1,
  purpose: "Move money for an order.",
  idempotency: { class: "non_idempotent_write", key: ["order"], scope: "principal" },
  input: {
    type: "object",
    required: ["order"],
    properties: { order: text, card: { ...text, "x-sensitive": true } },
  },
  output: {
    type: "object",
    required: ["receipt"],
    properties: { receipt: { ...text, "x-sensitive": true } },
  },
  ...fields,
});

export const REFUND = write("refund", { approval: "required" });
export const tools = await compileTools([write("pay"), REFUND]);

/** An order that starts with "lost" has an unknown outcome, and one that starts with "odd" a withheld output. */
function run({ order }) {
  if (order.startsWith("lost")) throw new Error("connection reset");
  return order.startsWith("odd") ? { odd: "withheld-secret" } : { receipt: "receipt-secret" };
}

/** A gateway on a real store, whose clock is `ago` behind. Each order has its own conversation unless one is named. */
export function bank(place, { release = tools, ago = 0, executors = {} } = {}) {
  const ledger = open(place, { now: () => Date.now() - ago });
  const given = { ...Object.fromEntries(Object.keys(release).map((name) => [name, run])), ...executors };
  const parts = testGateway(release, given, { ledger });
  const call = async (tool, order, { task = "t1", conversation = order, principal = "ann" } = {}) => {
    const opened = await parts.open(task, { conversation, principal: { id: principal } });
    return send(opened, tool, { order, card: CARD }, `${tool} ${order}`);
  };
  const ask = async (order, options) => (await call("refund", order, options)).approval.id;
  return { ...parts, call, ask };
}

export const HOUR = 3_600_000;
