import type { CancelOrderContext, CancelOrderExecutor, CancelOrderInput } from "../generated/index.js";
import { hasLeft, ownOrder } from "./_shared.js";
import type { Context } from "./context.js";

function check({ order_id }: CancelOrderInput, ctx: CancelOrderContext<Context>): void {
  if (hasLeft(ownOrder(ctx, order_id))) ctx.fail("ALREADY_SHIPPED");
}

// Cancelling twice is the same as cancelling once, so this needs no idempotency key and no `reconcile`.
export const cancelOrder: CancelOrderExecutor<Context> = {
  check,
  run(input, ctx) {
    const { shop } = ctx.context;
    return shop.transaction(() => {
      // The parcel may have left since the gateway's check.
      check(input, ctx);
      shop.change("UPDATE orders SET status = 'cancelled' WHERE id = ?", input.order_id);
      return { status: "cancelled" };
    });
  },
};
