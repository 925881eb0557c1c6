import type { ExecutorContext, Reconciliation } from "toolc/runtime";
import type { GetOrderOutput } from "../generated/index.js";
import type { Context } from "./context.js";

type Caller = Pick<ExecutorContext<never, Context>, "context" | "principal">;

interface Order {
  id: string;
  status: GetOrderOutput["status"];
  shipping_address: string;
}

/** Every query is limited to the principal's own rows: a model's id is never proof of ownership. */
export function findOrder({ context, principal }: Caller, id: string): Order | undefined {
  return context.shop.row<Order>("SELECT * FROM orders WHERE id = ? AND customer_id = ?", id, principal.id);
}

/** For an id that `x-from` has vouched for. If it is missing, the fault is ours and no declared error fits. */
export function ownOrder(ctx: Caller, id: string): Order {
  const order = findOrder(ctx, id);
  if (!order) throw new Error(`The customer has no order ${id}.`);
  return order;
}

export function hasLeft({ status }: Order): boolean {
  return status === "shipped" || status === "delivered";
}

/**
 * Answers `reconcile` by looking for the row that an attempt would have written under its idempotency key.
 * "Failed" is true here only because the lookup waits for any open transaction, and none is ever queued. Over
 * a network a request may still be on its way, and a missing row must be answered with `outcome_unknown`.
 */
export function reconcileBy<Output>(
  { context }: Caller,
  find: () => Output | undefined,
): Reconciliation<Output> {
  const output = context.shop.transaction(find);
  return output ? { state: "succeeded", output } : { state: "failed" };
}
