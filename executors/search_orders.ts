import type { SearchOrdersContext, SearchOrdersExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const searchOrders: SearchOrdersExecutor<Context> = {
  run: ({ status = null, placed_after = "", limit }, ctx: SearchOrdersContext<Context>) => ({
    orders: ctx.context.shop.rows(
      `SELECT id, status, placed_on, sum(quantity * unit_price_cents) AS total_cents
       FROM orders JOIN items ON order_id = id
       WHERE customer_id = ? AND status = coalesce(?, status) AND placed_on > ?
       GROUP BY id ORDER BY placed_on DESC LIMIT ?`,
      ctx.principal.id,
      status,
      placed_after,
      limit,
    ),
  }),
};
