import type { GetOrderContext, GetOrderExecutor } from "../generated/index.js";
import { findOrder } from "./_shared.js";
import type { Context } from "./context.js";

export const getOrder: GetOrderExecutor<Context> = {
  run({ order_id }, ctx: GetOrderContext<Context>) {
    const { shop } = ctx.context;
    // Its kind is TEMPORARY_UNAVAILABLE, so the gateway retries it with backoff.
    if (shop.row("SELECT 1 FROM settings WHERE in_maintenance")) ctx.fail("SHOP_UNAVAILABLE");
    // Another customer's order gets the same answer as one that does not exist.
    const order = findOrder(ctx, order_id) ?? ctx.fail("ORDER_NOT_FOUND");
    // Whole rows are safe to return: the gateway drops the columns that the contract does not declare.
    return {
      ...order,
      shipping_address: JSON.parse(order.shipping_address),
      items: shop.rows("SELECT * FROM items WHERE order_id = ?", order_id),
      payments: shop.rows("SELECT * FROM balances WHERE order_id = ?", order_id),
    };
  },
};
