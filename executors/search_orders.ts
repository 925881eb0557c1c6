import type { SearchOrdersContext, SearchOrdersExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const searchOrders: SearchOrdersExecutor<Context> = {
  async run(_input, _ctx: SearchOrdersContext<Context>) {
    throw new Error("The executor of search_orders has not been written yet.");
  },
};
